//! The 30 pins: their functions, pulls, levels and interrupts.

use super::{Write, ones};
use crate::wiring::INPUTS;

const PINS: usize = 30;
const FUNCTION_SPI: u32 = 1;
const FUNCTION_PWM: u32 = 4;
const FUNCTION_SIO: u32 = 5;
const FUNCTION_NONE: u32 = 0x1f;
const PULL_UP: u32 = 1 << 3;

// In SIO. Each of the last two is followed by registers that set, clear and toggle.
const GPIO_IN: u32 = 0x04;
const GPIO_OUT: u32 = 0x10;
const GPIO_OE: u32 = 0x20;
const GPIO_END: u32 = 0x30;

// In IO_BANK0, four words each.
const INTR: u32 = 0xf0;
const INTE: u32 = 0x100;
const INTF: u32 = 0x110;
const INTS: u32 = 0x120;
const INTS_END: u32 = 0x130;

// Each pin has four bits in those.
const LEVEL_LOW: u128 = 1;
const LEVEL_HIGH: u128 = 2;
const EDGE_LOW: u128 = 4;
const EDGE_HIGH: u128 = 8;
const EVERY_PIN: u128 = ((1 << (4 * PINS)) - 1) / 15;

pub(super) struct Gpio {
    functions: [u32; PINS],
    pads: [u32; PINS],
    /// The pins that have each of these.
    sio: u32,
    spi: u32,
    pulled_up: u32,
    out: u32,
    output_enabled: u32,
    levels: u32,
    raised: u128,
    enabled: u128,
}

impl Default for Gpio {
    fn default() -> Self {
        Self {
            functions: [FUNCTION_NONE; PINS],
            pads: [0x56; PINS],
            sio: 0,
            spi: 0,
            pulled_up: 0,
            out: 0,
            output_enabled: 0,
            levels: 0,
            raised: EVERY_PIN * LEVEL_LOW,
            enabled: 0,
        }
    }
}

impl Gpio {
    /// The levels that software has set, and the pins on which they are driven.
    pub fn outputs(&self) -> (u32, u32) {
        (self.out, self.output_enabled & self.sio)
    }

    /// Whether all of `pins` belong to an SPI port.
    pub fn gives_spi(&self, pins: u32) -> bool {
        self.spi & pins == pins
    }

    pub fn gives_pwm(&self, pin: usize) -> bool {
        self.functions[pin] == FUNCTION_PWM
    }

    /// Takes the levels of the pins that the board drives.
    pub fn sense(&mut self, inputs: u32) {
        let (out, driven) = self.outputs();
        let levels = inputs | (out & driven | self.pulled_up & !driven) & !INPUTS;
        for pin in ones(levels ^ std::mem::replace(&mut self.levels, levels)) {
            self.raised ^= (LEVEL_LOW | LEVEL_HIGH) << (4 * pin);
            self.raised |= (if levels >> pin & 1 == 1 { EDGE_HIGH } else { EDGE_LOW }) << (4 * pin);
        }
    }

    pub fn interrupts(&self) -> bool {
        self.raised & self.enabled != 0
    }

    pub fn is_in_sio(offset: u32) -> bool {
        (GPIO_IN..GPIO_END).contains(&offset)
    }

    pub fn read_sio(&self, offset: u32) -> Option<u32> {
        match offset {
            GPIO_IN => Some(self.levels),
            GPIO_OUT => Some(self.out),
            GPIO_OE => Some(self.output_enabled),
            _ => None,
        }
    }

    pub fn write_sio(&mut self, offset: u32, bits: u32) -> Option<()> {
        let register = match offset & !0xf {
            GPIO_OUT => &mut self.out,
            GPIO_OE => &mut self.output_enabled,
            _ => return None,
        };
        Write { bits, alias: [0, 2, 3, 1][offset as usize / 4 % 4] }.apply(register);
        Some(())
    }

    pub fn read_bank(&self, offset: u32) -> Option<u32> {
        let word = |all: u128| Some((all >> (8 * (offset & 0xc))) as u32);
        match offset {
            ..INTR if offset % 8 == 4 => Some(self.functions[offset as usize / 8]),
            INTR..INTE => word(self.raised),
            INTE..INTF => word(self.enabled),
            INTS..INTS_END => word(self.raised & self.enabled),
            _ => None,
        }
    }

    pub fn write_bank(&mut self, offset: u32, write: Write) -> Option<()> {
        let (old, spread) =
            (self.read_bank(offset)?, |word| u128::from(word) << (8 * (offset & 0xc)));
        match offset {
            // The bits above the function override levels, which is not modelled.
            ..INTR if write.onto(old) <= FUNCTION_NONE => {
                self.functions[offset as usize / 8] = write.onto(old);
                self.sio = pins_where(&self.functions, |function| function == FUNCTION_SIO);
                self.spi = pins_where(&self.functions, |function| function == FUNCTION_SPI);
            }
            INTR..INTE => {
                self.raised &= !(spread(write.bits) & (EVERY_PIN * (EDGE_LOW | EDGE_HIGH)))
            }
            INTE..INTF => self.enabled ^= spread(old ^ write.onto(old)),
            _ => return None,
        }
        Some(())
    }

    pub fn pad(&mut self, offset: u32) -> Option<&mut u32> {
        self.pads.get_mut((offset as usize / 4).checked_sub(1)?)
    }

    pub fn write_pad(&mut self, offset: u32, write: Write) -> Option<()> {
        write.apply(self.pad(offset)?);
        self.pulled_up = pins_where(&self.pads, |pad| pad & PULL_UP != 0);
        Some(())
    }
}

fn pins_where(registers: &[u32; PINS], holds: impl Fn(u32) -> bool) -> u32 {
    (0..PINS).map(|pin| u32::from(holds(registers[pin])) << pin).sum()
}
