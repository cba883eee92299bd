//! A firmware: the bytes that its UF2 file puts into the flash, and the names of its functions.

use crate::chip::{FLASH, FLASH_BYTES, RAM, RAM_BYTES};
use object::elf::{EM_ARM, PT_LOAD, SHF_ALLOC};
use object::read::elf::{ElfFile32, FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as LE, Object, ObjectSymbol, SymbolKind};
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

/// The second-stage boot loader, whose last word is its CRC.
pub(crate) const BOOT2_BYTES: usize = 256;

/// A firmware for the RP2040.
pub struct Image {
    flash: Vec<u8>,
    ram_bytes: u32,
    /// By address.
    functions: Vec<Function>,
    symbols: HashMap<String, u32>,
}

pub(crate) struct Function {
    pub name: String,
    pub code: Range<u32>,
}

/// Why a file is no firmware for this board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageError {
    /// It is something else, or damaged.
    NotElf,
    /// It has contents outside the flash.
    OutsideFlash,
    /// The boot ROM would not start it.
    NoBootLoader,
}

impl fmt::Display for ImageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotElf => "it is not an ELF file for 32-bit Arm",
            Self::OutsideFlash => "it is not linked for the Pico's 2 MiB of flash at 0x10000000",
            Self::NoBootLoader => "it does not begin with an RP2040 boot loader",
        })
    }
}

impl std::error::Error for ImageError {}

impl Image {
    /// Takes the loadable segments of an ELF file, as the tools that make a UF2 file do.
    ///
    /// # Errors
    /// If it is no firmware for this board.
    pub fn from_elf(bytes: &[u8]) -> Result<Self, ImageError> {
        let elf = ElfFile32::<LE>::parse(bytes).map_err(|_| ImageError::NotElf)?;
        if elf.elf_header().e_machine(LE) != EM_ARM {
            return Err(ImageError::NotElf);
        }
        let flash = flash_contents(&elf)?;
        let loader = flash.get(..BOOT2_BYTES).and_then(<[u8]>::split_last_chunk);
        if loader.is_none_or(|(code, sum)| crc(code) != u32::from_le_bytes(*sum)) {
            return Err(ImageError::NoBootLoader);
        }
        let in_ram = elf.elf_section_table().iter().filter(|section| {
            section.sh_flags(LE) & SHF_ALLOC != 0
                && (RAM..RAM + RAM_BYTES as u32).contains(&section.sh_addr(LE))
        });
        let named = |it: object::read::elf::ElfSymbol32<'_, '_, LE>| {
            Some((it.name().ok()?.to_owned(), it.address() as u32))
        };
        Ok(Self {
            flash,
            ram_bytes: in_ram.fold(0, |sum, section| section.sh_size(LE).saturating_add(sum)),
            functions: functions(&elf),
            symbols: elf.symbols().filter(ObjectSymbol::is_global).filter_map(named).collect(),
        })
    }

    /// What goes into the flash, from its first byte.
    pub fn flash(&self) -> &[u8] {
        &self.flash
    }

    /// The RAM that variables and copied code take, without the stack.
    pub fn ram_bytes(&self) -> u32 {
        self.ram_bytes
    }

    /// The address of a global symbol.
    pub fn symbol(&self, name: &str) -> Option<u32> {
        self.symbols.get(name).copied()
    }

    pub(crate) fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// An index into [`functions`](Self::functions).
    pub(crate) fn function_at(&self, address: u32) -> Option<usize> {
        let index = self.functions.partition_point(|it| it.code.start <= address).checked_sub(1)?;
        self.functions[index].code.contains(&address).then_some(index)
    }

    /// An address in the code, for people.
    pub(crate) fn place(&self, address: u32) -> String {
        match self.function_at(address) {
            Some(index) => format!("{address:#010x} in {}", self.functions[index].name),
            None => format!("{address:#010x}"),
        }
    }

    /// Thumb code at [`TEST_CODE`], behind a boot loader that jumps there.
    #[cfg(test)]
    pub(crate) fn from_code(
        vectors: &[(usize, u32)],
        code: &[u16],
        functions: &[(&str, u32, u32)],
    ) -> Self {
        let mut flash = vec![0; (TEST_CODE - FLASH) as usize];
        // ldr r0, [pc]; bx r0
        flash[..4].copy_from_slice(&[0x00, 0x48, 0x00, 0x47]);
        flash[4..8].copy_from_slice(&(TEST_CODE | 1).to_le_bytes());
        for (number, address) in vectors {
            flash[BOOT2_BYTES + 4 * number..][..4].copy_from_slice(&(address | 1).to_le_bytes());
        }
        flash.extend(code.iter().flat_map(|halfword| halfword.to_le_bytes()));
        let function = |&(name, start, end): &(&str, u32, u32)| Function {
            name: name.into(),
            code: start..end,
        };
        let functions = functions.iter().map(function).collect();
        Self { flash, ram_bytes: 0, functions, symbols: HashMap::new() }
    }
}

#[cfg(test)]
pub(crate) const TEST_CODE: u32 = FLASH + 0x200;

fn flash_contents(elf: &ElfFile32<'_, LE>) -> Result<Vec<u8>, ImageError> {
    let mut flash = Vec::new();
    for segment in elf.elf_program_headers() {
        let bytes = segment.data(LE, elf.data()).map_err(|()| ImageError::NotElf)?;
        if segment.p_type(LE) != PT_LOAD || bytes.is_empty() {
            continue;
        }
        let start = segment.p_paddr(LE).wrapping_sub(FLASH) as usize;
        let end = start.saturating_add(bytes.len());
        if end > FLASH_BYTES {
            return Err(ImageError::OutsideFlash);
        }
        flash.resize(flash.len().max(end), 0);
        flash[start..end].copy_from_slice(bytes);
    }
    Ok(flash)
}

fn functions(elf: &ElfFile32<'_, LE>) -> Vec<Function> {
    let code = elf.symbols().filter(|it| it.kind() == SymbolKind::Text);
    let function = |it: object::read::elf::ElfSymbol32<'_, '_, LE>| {
        let start = it.address() as u32 & !1;
        let name = format!("{:#}", rustc_demangle::demangle(it.name().ok()?));
        Some(Function { name, code: start..start.saturating_add(it.size() as u32) })
    };
    let mut all: Vec<_> = code.filter_map(function).collect();
    all.sort_by_key(|it| (it.code.start, std::cmp::Reverse(it.code.end)));
    all.dedup_by_key(|it| it.code.start);
    // Assembly may give no size, and then reaches to the next function.
    for index in 1..all.len() {
        let next = all[index].code.start;
        let code = &mut all[index - 1].code;
        code.end = if code.start == code.end { next } else { code.end.min(next) };
    }
    all
}

/// CRC-32/MPEG-2.
fn crc(bytes: &[u8]) -> u32 {
    let shift = |crc: u32, _| crc << 1 ^ if crc >> 31 == 1 { 0x04c1_1db7 } else { 0 };
    bytes.iter().fold(u32::MAX, |crc, &byte| (0..8).fold(crc ^ u32::from(byte) << 24, shift))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_boot_loader_is_checked_as_the_rom_does() {
        assert_eq!(crc(b"123456789"), 0x0376_e6e7);
    }

    #[test]
    fn other_files_are_refused() {
        for file in [&b""[..], b"UF2\n", b"\x7fELF\x01\x01\x01"] {
            assert_eq!(Image::from_elf(file).err(), Some(ImageError::NotElf));
        }
    }
}
