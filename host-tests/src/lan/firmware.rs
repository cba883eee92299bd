//! Firmware images, and building them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cargo;
use anyhow::{Context, Result, bail, ensure};
use defmt_decoder::{Encoding, Table};

const TARGET: &str = "thumbv7m-none-eabi";

/// An ELF image for the `mps2-an385` board, with the strings of its defmt log.
#[derive(Clone)]
pub struct Firmware {
    path: PathBuf,
    pub(super) log_strings: Arc<Table>,
}

impl Firmware {
    /// Takes an image that is already built.
    pub fn open(elf: &Path) -> Result<Self> {
        let name = elf.display();
        let image = fs::read(elf).with_context(|| format!("cannot read the firmware {name}"))?;
        ensure!(is_arm_elf(&image), "{name} is not an ELF file for 32-bit Arm");
        let table = Table::parse(&image)
            .with_context(|| format!("cannot read the defmt strings of {name}"))?
            .with_context(|| format!("{name} has no defmt strings; is it stripped?"))?;
        ensure!(table.encoding() == Encoding::Rzcobs, "{name} must use defmt's default encoding");
        Ok(Self { path: elf.to_owned(), log_strings: Arc::new(table) })
    }

    /// Builds the crate in `directory` for release. If it has several programs, `cargo_arguments`
    /// pick one, as in `["--example", "echo"]`. Cargo's progress goes to standard error.
    pub fn build(directory: &Path, cargo_arguments: &[&str]) -> Result<Self> {
        let name = directory.display();
        ensure!(directory.join("Cargo.toml").is_file(), "there is no firmware crate in {name}");
        let arguments = ["--release"].iter().chain(cargo_arguments);
        match cargo::build(directory, &[TARGET], arguments)?.as_slice() {
            [elf] => Self::open(elf),
            found => bail!("expected one program in {name}, but cargo built {}", found.len()),
        }
    }

    /// Where the image is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn is_arm_elf(image: &[u8]) -> bool {
    const MACHINE_ARM: [u8; 2] = 40u16.to_le_bytes();
    image.starts_with(b"\x7fELF") && image.get(18..20) == Some(&MACHINE_ARM)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_name_the_file_and_the_cause() {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        let error = |result: Result<Firmware>| result.err().unwrap().to_string();
        assert!(error(Firmware::open(&here.join("none.elf"))).contains("cannot read the firmware"));
        assert!(
            error(Firmware::open(&here.join("Cargo.toml"))).contains("Cargo.toml is not an ELF")
        );
        assert!(error(Firmware::build(&here.join("src"), &[])).contains("no firmware crate"));
    }
}
