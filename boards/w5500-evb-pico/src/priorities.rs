//! The two executors, which run in spare interrupts.

use embassy_executor::InterruptExecutor;
use embassy_rp::interrupt;
use embassy_rp::interrupt::{InterruptExt, Priority};
use tickstep_parts::runtime::Core;

static DEVICES: InterruptExecutor = InterruptExecutor::new();
static CABINET: InterruptExecutor = InterruptExecutor::new();

pub(crate) fn start(reset: fn() -> !) -> Core {
    // The drivers' interrupts only wake tasks. embassy-rp gives these two the lowest priority.
    interrupt::DMA_IRQ_0.set_priority(Priority::P0);
    interrupt::IO_IRQ_BANK0.set_priority(Priority::P0);
    interrupt::SWI_IRQ_0.set_priority(Priority::P2);
    interrupt::SWI_IRQ_1.set_priority(Priority::P3);
    let devices = DEVICES.start(interrupt::SWI_IRQ_0);
    Core { devices, cabinet: CABINET.start(interrupt::SWI_IRQ_1), reset }
}

#[interrupt]
unsafe fn SWI_IRQ_0() {
    // SAFETY: this is its interrupt, which is masked until it has been started.
    unsafe { DEVICES.on_interrupt() }
}

#[interrupt]
unsafe fn SWI_IRQ_1() {
    // SAFETY: as above.
    unsafe { CABINET.on_interrupt() }
}
