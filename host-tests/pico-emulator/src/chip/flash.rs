//! The W25Q16JV, and the cache through which it is read.

use crate::Fault;
use crate::time::{Cycles, MICROSECOND, MILLISECOND};

pub(crate) const FLASH: u32 = 0x1000_0000;
pub(crate) const FLASH_BYTES: usize = 2 * 1024 * 1024;

/// The cache has 16 KiB in two ways, with lines of 8 bytes.
pub(super) const LINE_SHIFT: u32 = 3;
const SETS: usize = 1024;
/// An assumption: 28 clocks at half the system's rate, and the way there and back.
pub(super) const MISS_TIME: Cycles = 60;
const NO_LINE: u32 = u32::MAX;

const SECTOR: usize = 4096;
const PAGE: usize = 256;
/// The data sheet's typical times. A page takes another 0.1 ms to get there.
const ERASE_TIME: Cycles = 45 * MILLISECOND;
const PROGRAM_TIME: Cycles = 500 * MICROSECOND;

pub(crate) struct Flash {
    bytes: Box<[u8; FLASH_BYTES]>,
    /// The lines in each set, the last used first.
    sets: [[u32; 2]; SETS],
    /// False while it takes commands, and cannot be read through the bus.
    mapped: bool,
}

impl Flash {
    pub fn new(image: &[u8]) -> Self {
        let mut bytes = image.to_vec();
        bytes.resize(FLASH_BYTES, 0xff);
        let bytes = bytes.try_into().expect("it has that length");
        Self { bytes, sets: [[NO_LINE; 2]; SETS], mapped: true }
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &*self.bytes
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut *self.bytes
    }

    /// Whether the line of `address` was in the cache. It is afterwards.
    #[inline(always)]
    pub(super) fn hits(&mut self, address: u32) -> bool {
        let line = address >> LINE_SHIFT;
        let set = &mut self.sets[line as usize % SETS];
        let [newer, older] = *set;
        if newer == line {
            return true;
        }
        *set = [line, newer];
        older == line
    }

    pub(super) fn flush_cache(&mut self) {
        self.sets = [[NO_LINE; 2]; SETS];
    }

    pub(super) fn is_mapped(&self) -> bool {
        self.mapped
    }

    /// Unmapping empties the cache, so that any read is noticed as a miss.
    pub(super) fn set_mapped(&mut self, mapped: bool) {
        self.mapped = mapped;
        if !mapped {
            self.flush_cache();
        }
    }

    /// Returns how long it takes.
    pub(super) fn erase(&mut self, offset: u32, length: u32) -> Result<Cycles, Fault> {
        self.units(offset as usize, length as usize, SECTOR)?.fill(0xff);
        Ok((length as usize / SECTOR) as Cycles * ERASE_TIME)
    }

    /// Returns how long it takes.
    pub(super) fn program(&mut self, offset: u32, bytes: &[u8]) -> Result<Cycles, Fault> {
        let cells = self.units(offset as usize, bytes.len(), PAGE)?;
        cells.iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        Ok((bytes.len() / PAGE) as Cycles * PROGRAM_TIME)
    }

    fn units(&mut self, offset: usize, length: usize, unit: usize) -> Result<&mut [u8], Fault> {
        if self.mapped {
            return Err(Fault("the flash was written without leaving XIP mode".into()));
        }
        let whole = offset.is_multiple_of(unit) && length.is_multiple_of(unit);
        self.bytes.get_mut(offset..offset.saturating_add(length)).filter(|_| whole).ok_or_else(
            || {
                Fault(format!(
                    "{length} bytes at {offset:#x} are not whole units of {unit} in the flash"
                ))
            },
        )
    }
}
