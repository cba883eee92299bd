//! The interrupt controller: four priorities, with nesting.

use super::ones;

const ISER: u32 = 0x100;
const ICER: u32 = 0x180;
const ISPR: u32 = 0x200;
const ICPR: u32 = 0x280;
const IPR: u32 = 0x400;
const IPR_END: u32 = 0x420;
const CPUID: u32 = 0xd00;
const ICSR: u32 = 0xd04;
const VTOR: u32 = 0xd08;

/// The exception number of interrupt 0.
pub(super) const FIRST_EXCEPTION: u32 = 16;

#[derive(Default)]
pub(super) struct Nvic {
    pub vector_table: u32,
    enabled: u32,
    pending: u32,
    priorities: [u8; 32],
    /// The handlers that have begun and not returned, the running one last.
    active: Vec<usize>,
}

impl Nvic {
    /// A line that is high pends its interrupt, except during its own handler.
    pub fn set_lines(&mut self, lines: u32) {
        self.pending |= self.active.iter().fold(lines, |lines, irq| lines & !(1 << irq));
    }

    /// The interrupt that preempts what is running, unless `PRIMASK` is set.
    pub fn due(&self) -> Option<usize> {
        let first = ones(self.pending & self.enabled).min_by_key(|&irq| self.priorities[irq])?;
        let outranks = |&running: &usize| self.priorities[first] < self.priorities[running];
        self.active.last().is_none_or(outranks).then_some(first)
    }

    pub fn enter(&mut self, irq: usize) {
        self.pending &= !(1 << irq);
        self.active.push(irq);
    }

    pub fn leave(&mut self) {
        self.active.pop();
    }

    pub fn depth(&self) -> usize {
        self.active.len()
    }

    /// The exception number of the running handler, or 0.
    pub fn exception(&self) -> u32 {
        self.active.last().map_or(0, |&irq| FIRST_EXCEPTION + irq as u32)
    }

    pub fn read(&self, offset: u32) -> Option<u32> {
        Some(match offset {
            ISER | ICER => self.enabled,
            ISPR | ICPR => self.pending,
            IPR..IPR_END => {
                u32::from_le_bytes(*self.priorities[(offset - IPR) as usize..].first_chunk()?)
            }
            CPUID => 0x410c_c601,
            ICSR => self.exception(),
            VTOR => self.vector_table,
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, bits: u32) -> Option<()> {
        match offset {
            ISER => self.enabled |= bits,
            ICER => self.enabled &= !bits,
            ISPR => self.pending |= bits,
            ICPR => self.pending &= !bits,
            IPR..IPR_END => {
                let four = self.priorities[(offset - IPR) as usize..].first_chunk_mut()?;
                *four = (bits & 0xc0c0_c0c0).to_le_bytes();
            }
            VTOR => self.vector_table = bits & !0xff,
            _ => return None,
        }
        Some(())
    }
}
