//! A firmware for the Nucleo, as it lies in the flash.

use anyhow::{Context, Result, ensure};
use object::elf::PT_LOAD;
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{LittleEndian as LE, Object, ObjectSymbol};
use std::ops::Range;

const FLASH: u32 = 0x0800_0000;
const FLASH_BYTES: usize = 2 << 20;

/// A Nucleo's image.
pub struct Firmware {
    /// All of it, erased where the image has nothing.
    pub(super) flash: Vec<u8>,
    /// The addresses of the recordings and captures.
    pub(super) files: Range<u32>,
}

impl Firmware {
    /// What the flash holds in the area for recordings and captures, to be changed as by a programmer.
    pub fn files_mut(&mut self) -> &mut [u8] {
        &mut self.flash[(self.files.start - FLASH) as usize..][..self.files.len()]
    }

    pub(super) fn from_elf(bytes: &[u8]) -> Result<Self> {
        let elf = ElfFile32::<LE>::parse(bytes).ok().context("it is not a 32-bit ELF file")?;
        let mut flash = vec![0xff; FLASH_BYTES];
        for segment in elf.elf_program_headers().iter().filter(|it| it.p_type(LE) == PT_LOAD) {
            let content = segment.data(LE, bytes).ok().context("it is damaged")?;
            if !content.is_empty() {
                let start = segment.p_paddr(LE).wrapping_sub(FLASH) as usize;
                let place = flash.get_mut(start..start.saturating_add(content.len()));
                place
                    .context("it is not linked for 2 MiB of flash at 0x08000000")?
                    .copy_from_slice(content);
            }
        }
        let address = |name| {
            let symbol = elf.symbol_by_name(name).map(|symbol| symbol.address() as u32);
            symbol.context("it does not say where its files are; is it stripped?")
        };
        let files = address("_files_start")?..address("_files_end")?;
        let fits = FLASH <= files.start && files.end <= FLASH + FLASH_BYTES as u32;
        ensure!(fits && !files.is_empty(), "its files are not in the flash");
        Ok(Self { flash, files })
    }
}
