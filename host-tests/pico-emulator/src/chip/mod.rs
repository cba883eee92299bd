//! An RP2040 with one core, and its flash.
//!
//! The processor runs without a look at the devices until [`Bus::deadline`], the next moment at
//! which one of them needs attention. A device also catches up whenever the processor uses it.

mod adc;
mod bus;
mod devices;
mod dma;
mod flash;
mod gpio;
mod names;
mod nvic;
mod processor;
mod pwm;
mod ram;
mod rom;
mod sio;
mod spi;
mod system;
#[cfg(test)]
mod tests;
mod timer;
mod uart;

pub(crate) use bus::Bus;
pub(crate) use flash::{FLASH, FLASH_BYTES};
pub(crate) use processor::Processor;
pub(crate) use ram::{RAM, RAM_BYTES};

use crate::Fault;

/// What ends a life of the processor.
pub(crate) enum Stop {
    Reset,
    Fault(Fault),
}

/// A write to a register, perhaps through the alias that toggles, sets or clears bits.
#[derive(Clone, Copy)]
struct Write {
    bits: u32,
    alias: u32,
}

impl Write {
    fn onto(self, old: u32) -> u32 {
        match self.alias {
            0 => self.bits,
            1 => old ^ self.bits,
            2 => old | self.bits,
            _ => old & !self.bits,
        }
    }

    fn apply(self, register: &mut u32) {
        *register = self.onto(*register);
    }
}

/// The numbers of the bits that are set.
fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
