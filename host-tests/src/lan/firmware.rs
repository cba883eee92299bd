//! Firmware images, and building them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, fs};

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
        let output = Command::new(env::var_os("CARGO").unwrap_or(OsString::from("cargo")))
            .args(["build", "--release", "--target", TARGET])
            .arg("--message-format=json-render-diagnostics")
            .args(cargo_arguments)
            // Cargo looks for the crate's own configuration from here.
            .current_dir(directory)
            // Flags meant for the host, such as for coverage, would replace that configuration.
            .env_remove("RUSTFLAGS")
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo")?;
        ensure!(
            output.status.success(),
            "the firmware in {name} did not build (it needs the Rust target {TARGET})"
        );
        match programs(&output.stdout).as_slice() {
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

/// The executables named in cargo's JSON messages.
fn programs(messages: &[u8]) -> Vec<PathBuf> {
    let messages = messages.split(|&byte| byte == b'\n');
    let messages =
        messages.filter_map(|line| serde_json::from_slice::<serde_json::Value>(line).ok());
    messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).collect()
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
