//! The executor, the log, the panic handler and the flash areas of a Cortex-M board.
//!
//! A panic is logged and then raises a hard fault, which the board turns into a reset.

use core::cell::RefCell;
use core::pin::{Pin, pin};
use embassy_embedded_hal::flash::partition::BlockingPartition;
use embassy_executor::Executor;
use embassy_sync::blocking_mutex::NoopMutex;
use embassy_time::Instant;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use embedded_storage::nor_flash::NorFlash;
use static_cell::StaticCell;
use tickstep_cabinet::{Board, Flash, Memory, SettingsError};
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

type Cabinet<'a> = Pin<&'a mut dyn Future<Output = Result<(), SettingsError>>>;

/// Runs the cabinet, and calls `reset` when its operator restarts it.
///
/// # Panics
/// If called twice.
pub fn run<G: Playable, const SNAPSHOTS: usize>(
    board: &mut impl Board,
    display: &mut impl DrawTarget<Color = Rgb565>,
    flash: Flash<impl NorFlash, impl NorFlash>,
    memory: Memory<'_, G, SNAPSHOTS>,
    reset: fn() -> !,
) -> ! {
    static EXECUTOR: StaticCell<Executor> = StaticCell::new();
    defmt::info!("starting {}", G::ID.name());
    // A task cannot be generic, so the cabinet is made here, in place, and lent to one.
    let cabinet: Cabinet<'_> = pin!(tickstep_cabinet::run(board, display, flash, memory));
    // SAFETY: this function never returns and panics do not unwind, so its borrows last for ever.
    let cabinet = unsafe { core::mem::transmute::<Cabinet<'_>, Cabinet<'static>>(cabinet) };
    let task = run_cabinet(cabinet, reset).expect("a board has one cabinet");
    EXECUTOR.init(Executor::new()).run(|spawner| spawner.spawn(task))
}

#[embassy_executor::task]
async fn run_cabinet(cabinet: Cabinet<'static>, reset: fn() -> !) {
    cabinet.await.expect("the default settings are in range");
    reset()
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
