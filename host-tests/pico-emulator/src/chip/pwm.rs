//! The PWM slices, as far as a filter on a pin shows them: by their duty, without single pulses.

use super::Write;

const SLICES: usize = 8;
// A slice's registers. Its counter is not modelled, and can only be cleared.
const CONTROL: usize = 0;
const COUNTER: usize = 2;
const COMPARE: usize = 3;
const TOP: usize = 4;
const REGISTERS: usize = 5;

// The bits of the control register. The others count the edges of a pin, or shift the phase.
const ENABLE: u32 = 1;
const INVERT_A: u32 = 1 << 2;
const MODELLED: u32 = 0xf;

pub(super) struct Pwm([[u32; REGISTERS]; SLICES]);

impl Default for Pwm {
    fn default() -> Self {
        Self([[0, 0x10, 0, 0, 0xffff]; SLICES])
    }
}

fn locate(offset: u32) -> (usize, usize) {
    (offset as usize / 4 / REGISTERS, offset as usize / 4 % REGISTERS)
}

impl Pwm {
    pub fn read(&self, offset: u32) -> Option<u32> {
        let (slice, register) = locate(offset);
        self.0.get(slice).filter(|_| register != COUNTER).map(|slice| slice[register])
    }

    pub fn write(&mut self, offset: u32, write: Write) -> Option<()> {
        let (slice, register) = locate(offset);
        let held = &mut self.0.get_mut(slice)?[register];
        match (register, write.onto(*held)) {
            (CONTROL, bits) if bits & !MODELLED != 0 => return None,
            (COUNTER, 1..) => return None,
            (_, bits) => *held = bits,
        }
        Some(())
    }

    /// The share of the time for which `pin` is high, of 65,536, if its slice runs.
    pub fn duty(&self, pin: usize) -> Option<u32> {
        let (slice, side) = (&self.0[pin / 2 % SLICES], pin % 2);
        let period = u64::from(slice[TOP] & 0xffff) + 1;
        let high = u64::from(slice[COMPARE] >> (16 * side) & 0xffff).min(period);
        let high = if slice[CONTROL] & INVERT_A << side != 0 { period - high } else { high };
        (slice[CONTROL] & ENABLE != 0).then_some(((high << 16) / period) as u32)
    }
}
