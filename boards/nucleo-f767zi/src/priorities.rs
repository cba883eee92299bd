//! The two executors, which run in the interrupts of serial ports that the board does not use.

use cortex_m::peripheral::SCB;
use embassy_executor::InterruptExecutor;
use embassy_stm32::interrupt;
use embassy_stm32::interrupt::{InterruptExt, Priority};
use tickstep_parts::runtime::Core;

static DEVICES: InterruptExecutor = InterruptExecutor::new();
static CABINET: InterruptExecutor = InterruptExecutor::new();

/// The drivers' own interrupts keep the highest priority.
pub(crate) fn start() -> Core {
    interrupt::UART4.set_priority(Priority::P6);
    interrupt::UART5.set_priority(Priority::P7);
    let devices = DEVICES.start(interrupt::UART4);
    Core { devices, cabinet: CABINET.start(interrupt::UART5), reset: SCB::sys_reset }
}

#[interrupt]
unsafe fn UART4() {
    // SAFETY: this is its interrupt, which is masked until it has been started.
    unsafe { DEVICES.on_interrupt() }
}

#[interrupt]
unsafe fn UART5() {
    // SAFETY: as above.
    unsafe { CABINET.on_interrupt() }
}
