//! How a Cortex-M board spends its time, its log and its panic handler.
//!
//! There are three priorities, and each interrupts those below it:
//!
//! 1. reading the switches, feeding the display and mixing sound, which take microseconds;
//! 2. the cabinet with its match and its network;
//! 3. painting, which gets whatever is left.
//!
//! A panic is logged and then raises a hard fault, which the board turns into a reset.

mod flash;
mod pictures;
mod sampler;
pub mod speaker;

pub use flash::SharedFlash;
pub use sampler::{Readings, SWITCH_INTERVAL, report_missed};

use crate::display::{self, Display, WordBus};
use crate::switches::Closed;
use core::pin::{Pin, pin};
use embassy_executor::SendSpawner;
use embassy_time::Instant;
use embedded_hal::digital::OutputPin;
use embedded_storage::nor_flash::NorFlash;
use pictures::SharedScene;
use tickstep_cabinet::{Board, Flash, Memory, background};
use tickstep_hal::Playable;
use {defmt_rtt as _, panic_probe as _};

defmt::timestamp!("{=u64:us}", Instant::now().as_micros());

/// What differs between processors.
pub struct Core {
    /// An interrupt executor for the first priority.
    pub devices: SendSpawner,
    /// One for the second.
    pub cabinet: SendSpawner,
    /// Called when the operator restarts the cabinet.
    pub reset: fn() -> !,
}

/// Runs the cabinet. `switches` reads them all, for the board's [`Readings`].
///
/// # Panics
/// If called twice.
pub fn run<G: Playable, const SNAPSHOTS: usize>(
    core: Core,
    board: &mut impl Board,
    switches: impl FnMut() -> Closed,
    display: Display<impl WordBus, impl OutputPin>,
    flash: Flash<impl NorFlash, impl NorFlash>,
    memory: Memory<'static, G, SNAPSHOTS>,
) -> ! {
    defmt::info!("starting {}", G::ID.name());
    let (memory, scene, ref mut painter, buffers) =
        background::divide(memory, board.assets(), display::SIZE);
    let scene = &SharedScene::new(scene());
    let mut presenter = scene;
    // Pinned by itself, as the block below would need as much stack again to make it.
    let cabinet = pin!(background::run(board, &mut presenter, flash, memory));
    let cabinet = pin!(async {
        cabinet.await.expect("the default settings are in range");
        (core.reset)()
    });
    let (sampler, feeder) = (pin!(sampler::sample(switches)), pin!(pictures::feed(display)));
    // SAFETY: this function never returns and panics do not unwind, so the three live for ever.
    // Each owns its devices. All that they share with each other or with the painter is behind a
    // lock or in a channel, and a game's state is plain data, having no heap here.
    unsafe {
        spawn(core.devices, sampler);
        spawn(core.devices, feeder);
        spawn(core.cabinet, cabinet);
    }
    scene.paint(painter, buffers)
}

/// A task cannot be generic, so its future is made elsewhere, in place, and lent to it.
struct Lent(Pin<&'static mut dyn Future<Output = ()>>);

// SAFETY: `spawn` requires it.
unsafe impl Send for Lent {}

/// # Safety
/// `future` and all that it borrows must live for ever, and be safe to use from an interrupt.
unsafe fn spawn<'a>(spawner: SendSpawner, future: Pin<&'a mut (dyn Future<Output = ()> + 'a)>) {
    type Borrowed<'a> = Pin<&'a mut (dyn Future<Output = ()> + 'a)>;
    // SAFETY: only the lifetime changes.
    let future = unsafe { core::mem::transmute::<Borrowed<'a>, Borrowed<'static>>(future) };
    spawner.spawn(task(Lent(future)).expect("a board has one cabinet"));
}

#[embassy_executor::task(pool_size = 3)]
async fn task(future: Lent) {
    future.0.await;
}
