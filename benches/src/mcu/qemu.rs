//! Builds the images in `firmware/` and runs them.

use crate::cargo;
use crate::cpu::Cpu;
use anyhow::{Context, Result, bail, ensure};
use object::{Object, ObjectSection, SectionKind};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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
        let bins = programs.into_iter().flat_map(|program| ["--bin", program]);
        let arguments = ["--quiet", "--release"].into_iter().chain(bins);
        let built = cargo::build(&firmware, &cpus.map(Cpu::rust_target), arguments)?;
        let image = |cpu: Cpu, program| {
            let name = Path::new(cpu.rust_target()).join("release").join(program);
            let path = built.iter().find(|path| path.ends_with(&name));
            Self { cpu, path: path.expect("cargo lists all that it builds").clone() }
        };
        Ok(cpus.map(|cpu| programs.map(|program| image(cpu, program))))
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
        // The shifts are those that the firmware's counters expect.
        let shift = if self.cpu == Cpu::Rv32 { 0 } else { 8 };
        let output = Command::new(qemu)
            .args(board.context("only a whole board counts instructions")?)
            .args(["-icount", &format!("shift={shift},sleep=off")])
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
