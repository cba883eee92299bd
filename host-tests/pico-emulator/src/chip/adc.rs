//! The converter, for single conversions of the three pins. It has no FIFO and no interrupt.

use super::Write;
use crate::parts::potentiometers::{PINS, Potentiometers};
use crate::time::{Cycles, MICROSECOND};

const CS: u32 = 0x00;
const RESULT: u32 = 0x04;

const ENABLE: u32 = 1;
const START_ONCE: u32 = 1 << 2;
const READY: u32 = 1 << 8;
/// The two bits for errors. None happens here.
const ERRORS: u32 = 3 << 9;
const INPUT_SHIFT: u32 = 12;
const INPUT: u32 = 7 << INPUT_SHIFT;

/// 96 cycles of its clock of 48 MHz.
const CONVERSION_TIME: Cycles = 2 * MICROSECOND;

#[derive(Default)]
pub(super) struct Adc {
    control: u32,
    /// The result before the last conversion ends, and after.
    results: [u16; 2],
    ends_at: Cycles,
}

impl Adc {
    fn is_ready(&self, now: Cycles) -> bool {
        self.control & ENABLE != 0 && now >= self.ends_at
    }

    pub fn read(&self, offset: u32, now: Cycles) -> Option<u32> {
        match offset {
            CS => Some(self.control | if self.is_ready(now) { READY } else { 0 }),
            RESULT => Some(self.results[usize::from(now >= self.ends_at)].into()),
            _ => None,
        }
    }

    pub fn write(
        &mut self,
        offset: u32,
        write: Write,
        now: Cycles,
        pins: &mut Potentiometers,
    ) -> Option<()> {
        let control = write.onto(self.control) & !(READY | ERRORS);
        let input = ((control & INPUT) >> INPUT_SHIFT) as usize;
        if offset != CS || control & !(ENABLE | START_ONCE | INPUT) != 0 || input >= PINS {
            return None;
        }
        self.control = control & !START_ONCE;
        if control & START_ONCE != 0 && self.is_ready(now) {
            self.results = [self.results[1], pins.sample(input)];
            self.ends_at = now + CONVERSION_TIME;
        }
        Some(())
    }
}
