//! Builds the images in `firmware/` and runs them.

use anyhow::{Context, Result, bail, ensure};
use object::{Object, ObjectSection, SectionKind};
use serde::Serialize;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cpu {
    CortexM0,
    CortexM3,
    Rv32,
}

impl Cpu {
    pub const ALL: [Self; 3] = [Self::CortexM0, Self::CortexM3, Self::Rv32];

    pub fn name(self) -> &'static str {
        match self {
            Self::CortexM0 => "cortex-m0",
            Self::CortexM3 => "cortex-m3",
            Self::Rv32 => "rv32",
        }
    }

    fn target(self) -> &'static str {
        match self {
            Self::CortexM0 => "thumbv6m-none-eabi",
            Self::CortexM3 => "thumbv7m-none-eabi",
            Self::Rv32 => "riscv32imac-unknown-none-elf",
        }
    }

    /// The shifts are those that the firmware's counters expect.
    fn emulator(self) -> (&'static str, &'static str) {
        match self {
            Self::CortexM0 => ("qemu-system-arm", "-M microbit -icount shift=8,sleep=off"),
            Self::CortexM3 => ("qemu-system-arm", "-M mps2-an385 -icount shift=8,sleep=off"),
            Self::Rv32 => ("qemu-system-riscv32", "-M virt -bios none -icount shift=0,sleep=off"),
        }
    }
}

/// A built program of `firmware/`.
pub struct Image {
    cpu: Cpu,
    path: PathBuf,
}

impl Image {
    /// Every program for every processor, in one run of cargo so that it uses all cores.
    pub fn build<const C: usize, const N: usize>(
        cpus: [Cpu; C],
        programs: [&str; N],
    ) -> Result<[[Self; N]; C]> {
        let firmware = Path::new(env!("CARGO_MANIFEST_DIR")).join("firmware");
        let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--quiet", "--release", "--target-dir=target"])
            .args(cpus.iter().flat_map(|cpu| ["--target", cpu.target()]))
            .args(programs.iter().flat_map(|program| ["--bin", program]))
            .current_dir(&firmware)
            // Flags meant for the host would change the figures.
            .env_remove("RUSTFLAGS")
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .env_remove("CARGO_INCREMENTAL")
            .stdout(Stdio::null())
            .status()
            .context("cannot run cargo")?;
        ensure!(status.success(), "the firmware did not build; `.ci/setup` adds Rust's targets");
        Ok(cpus.map(|cpu| {
            let directory = firmware.join("target").join(cpu.target()).join("release");
            programs.map(|program| Self { cpu, path: directory.join(program) })
        }))
    }

    /// Code, constants and the first values of statics.
    pub fn flash_bytes(&self) -> Result<u64> {
        use SectionKind::{Data, ReadOnlyData, ReadOnlyString, Text};
        let bytes = fs::read(&self.path)?;
        let file = object::File::parse(&*bytes)?;
        let stored = |kind| matches!(kind, Text | Data | ReadOnlyData | ReadOnlyString);
        Ok(file.sections().filter(|it| stored(it.kind())).map(|it| it.size()).sum())
    }

    /// Returns the words of its report.
    pub fn run(&self, script: &[u8]) -> Result<Vec<u32>> {
        let directory = tempfile::tempdir()?;
        fs::write(directory.path().join("script"), script)?;
        let (qemu, board) = self.cpu.emulator();
        let output = Command::new(qemu)
            .args(board.split(' '))
            .args(["-display", "none", "-monitor", "none", "-serial", "none", "-nic", "none"])
            .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
            .arg(&self.path)
            .current_dir(&directory)
            .stdin(Stdio::null())
            .output();
        let output = match output {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("{qemu} is not on the path; install QEMU, or run `.ci/setup`")
            }
            output => output.with_context(|| format!("cannot start {qemu}"))?,
        };
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{} panicked or faulted. {errors}", self.path.display());
        let report = fs::read(directory.path().join("report"))?;
        Ok(report.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }
}
