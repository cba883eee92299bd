//! Board support for QEMU's `mps2-an385` (Cortex-M3) and `mps2-an386` (Cortex-M4).
//!
//! Depending on this crate gives a firmware its vector table, embassy-time driver, defmt logger,
//! panic handler and linker scripts, so it must pass no `-T` flags of its own. Its `main` is
//! marked [`entry`] and calls [`run`]; `examples/echo.rs` is a whole one.

#![no_std]

mod cabinet;
mod executor;
mod host;
mod interrupt;
mod lan9118;
mod network;
mod register;
mod rig;
mod serial;
mod time;

pub use cortex_m_rt::entry;
pub use host::{argument, exit};
pub use network::NetworkPort;
pub use semihosting::{fs, io};
pub use serial::Serial;

/// The board's devices.
#[non_exhaustive]
pub struct Board {
    /// The Ethernet port.
    pub network: NetworkPort,
    /// UART0, for reports to the host and commands from it.
    pub control: Serial,
    /// UART1, for a service console.
    pub console: Serial,
    /// Starts further tasks.
    pub spawner: embassy_executor::Spawner,
}

/// The whole firmware for the game `G`: an arcade cabinet, as `tickstep cabinets` runs it, or
/// with the argument `rig=1` a board on the test rig of `tickstep boards`.
pub fn main<G: tickstep_hal::Playable>() -> ! {
    if argument("rig") == Some(1) { run(rig::run::<G>) } else { run(cabinet::run::<G>) }
}

/// Starts the board and runs `main`. If that returns, the emulator exits with status 0.
///
/// # Panics
/// If called a second time.
pub fn run(main: impl AsyncFnOnce(Board) + 'static) -> ! {
    executor::run(|spawner| async move {
        let (control, console) = (serial::CONTROL.start(), serial::CONSOLE.start());
        time::start();
        // QEMU notices that a UART has begun to listen only at its next event, such as an alarm.
        embassy_time::Timer::after_millis(1).await;
        main(Board { network: NetworkPort::new(spawner), control, console, spawner }).await;
        exit(0);
    })
}
