//! The executor, the log, the panic handler and the flash areas of a Cortex-M board.
//!
//! A panic is logged and then raises a hard fault, which the board turns into a reset.

use core::cell::RefCell;
use embassy_embedded_hal::flash::partition::BlockingPartition;
use embassy_executor::raw::TaskStorage;
use embassy_executor::{Executor, Spawner};
use embassy_sync::blocking_mutex::NoopMutex;
use embassy_time::{Instant, Timer};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use embedded_storage::nor_flash::NorFlash;
use static_cell::StaticCell;
use tickstep_cabinet::{Board, Flash, Memory};
use tickstep_hal::Playable;
use {defmt_rtt as _, panic_probe as _};

defmt::timestamp!("{=u64:us}", Instant::now().as_micros());

// The board's `memory.x` places these.
unsafe extern "C" {
    static _settings_start: u8;
    static _settings_end: u8;
    static _files_start: u8;
    static _files_end: u8;
}

/// Runs the task that `first` makes, and all that it spawns, for ever.
///
/// # Panics
/// If called twice.
pub fn execute<F: Future<Output = ()> + 'static>(first: impl FnOnce(Spawner) -> F) -> ! {
    static EXECUTOR: StaticCell<Executor> = StaticCell::new();
    // A static cannot be generic, so this task lives on the stack.
    let storage = TaskStorage::<F>::new();
    // SAFETY: this function never returns and panics do not unwind, so `storage` lasts for ever.
    let storage: &'static TaskStorage<F> = unsafe { &*core::ptr::from_ref(&storage) };
    EXECUTOR.init(Executor::new()).run(|spawner| {
        spawner.spawn(storage.spawn(|| first(spawner)).expect("new storage is free"));
    })
}

/// Runs the cabinet until its operator restarts it.
pub async fn run_cabinet<G: Playable, const SNAPSHOTS: usize>(
    board: &mut impl Board,
    display: &mut impl DrawTarget<Color = Rgb565>,
    settings: impl NorFlash,
    files: impl NorFlash,
    memory: Memory<'_, G, SNAPSHOTS>,
) {
    defmt::info!("starting {}", G::ID.name());
    defmt::unwrap!(tickstep_cabinet::run(board, display, Flash { settings, files }, memory).await);
    // The console's buffer drains in 23 ms.
    Timer::after_millis(50).await;
}

/// A flash driver that its areas can share.
pub struct SharedFlash<F> {
    driver: NoopMutex<RefCell<F>>,
    base: usize,
}

impl<F: NorFlash> SharedFlash<F> {
    /// `base` is the address at which the driver's offset 0 is mapped.
    pub fn new(driver: F, base: usize) -> Self {
        Self { driver: NoopMutex::new(RefCell::new(driver)), base }
    }

    /// The area that `memory.x` sets aside for settings.
    pub fn settings(&self) -> impl NorFlash {
        self.area(&raw const _settings_start, &raw const _settings_end)
    }

    /// The area that `memory.x` sets aside for recordings and captures.
    pub fn files(&self) -> impl NorFlash {
        self.area(&raw const _files_start, &raw const _files_end)
    }

    fn area(&self, start: *const u8, end: *const u8) -> impl NorFlash {
        let (offset, size) = (start.addr() - self.base, end.addr() - start.addr());
        BlockingPartition::new(&self.driver, offset as u32, size as u32)
    }
}
