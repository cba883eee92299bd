//! The single-cycle block's divider and spinlocks. Its pins are in [`Gpio`](super::gpio::Gpio).

const CPUID: u32 = 0x00;
const SPINLOCK_ST: u32 = 0x5c;
const UDIVIDEND: u32 = 0x60;
const UDIVISOR: u32 = 0x64;
const SDIVIDEND: u32 = 0x68;
const SDIVISOR: u32 = 0x6c;
const QUOTIENT: u32 = 0x70;
const REMAINDER: u32 = 0x74;
const DIV_CSR: u32 = 0x78;
const SPINLOCKS: u32 = 0x100;
const SPINLOCKS_END: u32 = 0x180;

/// A result is ready at once. The chip takes 8 cycles, which callers wait out by themselves.
#[derive(Default)]
pub(super) struct Sio {
    dividend: u32,
    divisor: u32,
    quotient: u32,
    remainder: u32,
    /// The quotient has not been read.
    dirty: bool,
    locked: u32,
}

impl Sio {
    pub fn read(&mut self, offset: u32) -> Option<u32> {
        Some(match offset {
            CPUID => 0,
            SPINLOCK_ST => self.locked,
            UDIVIDEND | SDIVIDEND => self.dividend,
            UDIVISOR | SDIVISOR => self.divisor,
            QUOTIENT => {
                self.dirty = false;
                self.quotient
            }
            REMAINDER => self.remainder,
            DIV_CSR => 1 | u32::from(self.dirty) << 1,
            SPINLOCKS..SPINLOCKS_END => {
                let claimed = lock(offset) & !self.locked;
                self.locked |= claimed;
                claimed
            }
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, bits: u32) -> Option<()> {
        match offset {
            UDIVIDEND | SDIVIDEND => self.divide(bits, self.divisor, offset == SDIVIDEND),
            UDIVISOR | SDIVISOR => self.divide(self.dividend, bits, offset == SDIVISOR),
            QUOTIENT => (self.quotient, self.dirty) = (bits, true),
            REMAINDER => (self.remainder, self.dirty) = (bits, true),
            SPINLOCKS..SPINLOCKS_END => self.locked &= !lock(offset),
            _ => return None,
        }
        Some(())
    }

    fn divide(&mut self, dividend: u32, divisor: u32, signed: bool) {
        let (above, below) = (dividend as i32, divisor as i32);
        (self.dividend, self.divisor, self.dirty) = (dividend, divisor, true);
        (self.quotient, self.remainder) = match (divisor, signed) {
            (0, true) if above < 0 => (1, dividend),
            (0, _) => (u32::MAX, dividend),
            (_, true) => (above.wrapping_div(below) as u32, above.wrapping_rem(below) as u32),
            (_, false) => (dividend / divisor, dividend % divisor),
        };
    }
}

fn lock(offset: u32) -> u32 {
    1 << ((offset - SPINLOCKS) / 4)
}
