//! Finding a game's ROM.

use crate::boards::product::Target;
use crate::files;
use anyhow::{Context, Result, ensure};
use object::LittleEndian;
use object::elf::{FileHeader32, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader};
use std::path::Path;
use tickstep::Game;

const TARGET: Target = Target {
    name: "gba",
    rust_target: "thumbv4t-none-eabi",
    own_directory: "gba",
    games: &["brawl"],
};
const CARTRIDGE: usize = 0x0800_0000;
const LARGEST: usize = 32 << 20;
const HEADER_BYTES: usize = 192;

/// The ROM at `path`, which may also be an ELF file or a crate; without one, the game's usual ROM.
pub(super) fn find<G: Game>(path: Option<&Path>) -> Result<Vec<u8>> {
    let path = TARGET.elf::<G>(path)?;
    let file = files::read(&path)?;
    let rom = if file.starts_with(b"\x7fELF") { flatten(&file) } else { Ok(file) };
    rom.and_then(checked).with_context(|| format!("{} is no Game Boy Advance ROM", path.display()))
}

fn checked(rom: Vec<u8>) -> Result<Vec<u8>> {
    const BRANCH: u8 = 0xea;
    let plausible = (HEADER_BYTES..=LARGEST).contains(&rom.len()) && rom[3] == BRANCH;
    ensure!(plausible, "it does not begin with a cartridge's header");
    Ok(rom)
}

/// The header stays blank but for its branch, which is all that mGBA needs.
fn flatten(elf: &[u8]) -> Result<Vec<u8>> {
    let mut rom = Vec::new();
    for segment in FileHeader32::<LittleEndian>::parse(elf)?.program_headers(LittleEndian, elf)? {
        let bytes = segment.data(LittleEndian, elf).ok().context("it is cut short")?;
        if segment.p_type(LittleEndian) != PT_LOAD || bytes.is_empty() {
            continue;
        }
        let start = (segment.p_paddr(LittleEndian) as usize).checked_sub(CARTRIDGE);
        let start = start.filter(|start| start + bytes.len() <= LARGEST);
        let start = start.context("it has parts outside the cartridge")?;
        rom.resize(rom.len().max(start + bytes.len()), 0);
        rom[start..][..bytes.len()].copy_from_slice(bytes);
    }
    Ok(rom)
}
