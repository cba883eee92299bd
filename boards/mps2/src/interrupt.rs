//! The interrupt lines in use, and who handles each.

use cortex_m::interrupt::InterruptNumber;
use cortex_m::peripheral::NVIC;
use cortex_m_rt::{ExceptionFrame, exception};

use crate::{lan9118, serial, time};

#[derive(Clone, Copy)]
pub(crate) struct Interrupt(u16);

impl Interrupt {
    pub(crate) const UART0_RX: Self = Self(0);
    pub(crate) const UART1_RX: Self = Self(2);
    pub(crate) const TIMER1: Self = Self(9);
    pub(crate) const ETHERNET: Self = Self(13);

    pub(crate) fn enable(self) {
        // SAFETY: critical sections here mask all interrupts, never single lines.
        unsafe { NVIC::unmask(self) }
    }
}

// SAFETY: each value stands for one fixed line of this board.
unsafe impl InterruptNumber for Interrupt {
    fn number(self) -> u16 {
        self.0
    }
}

#[exception]
unsafe fn DefaultHandler(number: i16) {
    match number.cast_unsigned() {
        line if line == Interrupt::UART0_RX.0 => serial::CONTROL.collect(),
        line if line == Interrupt::UART1_RX.0 => serial::CONSOLE.collect(),
        line if line == Interrupt::TIMER1.0 => time::on_alarm(),
        line if line == Interrupt::ETHERNET.0 => lan9118::on_interrupt(),
        _ => panic!("unexpected interrupt {number}"),
    }
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#010x}", frame.pc())
}
