//! The switches, each on a pin of its own.

use embassy_stm32::Peri;
use embassy_stm32::gpio::{AnyPin, Input, Pin, Pull};
use embassy_stm32::pac::{GPIOD, GPIOE, GPIOF, GPIOG};
use tickstep_parts::switches::{ALL, Closed};

const FIRST_PORT: u8 = 3;

/// The levels of the pins of ports D to G, from the lowest bit up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Levels(pub u64);

/// Which bit of the [`Levels`] each switch is.
#[derive(Clone, Copy)]
pub(crate) struct Wiring {
    bits: [u8; ALL.len()],
    mask: u64,
}

impl Wiring {
    /// Pulls `pins` up for good. They are in the order of [`ALL`], and on ports D to G.
    pub fn new(pins: [Peri<'static, AnyPin>; ALL.len()]) -> Self {
        let bits = pins.map(|pin| {
            let bit = 16 * (pin.port() - FIRST_PORT) + pin.pin();
            core::mem::forget(Input::new(pin, Pull::Up));
            bit
        });
        Self { bits, mask: bits.iter().map(|bit| 1 << bit).sum() }
    }

    /// Those of the switches alone.
    #[inline(always)] // It also runs from RAM, while the flash erases.
    pub fn levels(&self) -> Levels {
        let low = GPIOD.idr().read().0 & 0xffff | GPIOE.idr().read().0 << 16;
        let high = GPIOF.idr().read().0 & 0xffff | GPIOG.idr().read().0 << 16;
        Levels(((high as u64) << 32 | low as u64) & self.mask)
    }

    pub fn closed(&self, levels: Levels) -> Closed {
        Closed::read(|place| levels.0 >> self.bits[place] & 1 == 0)
    }
}
