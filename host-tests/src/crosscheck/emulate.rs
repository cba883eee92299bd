//! Runs a runner under QEMU or Node. The `tickstep-runner` crate documents the files that they exchange.

use super::Cpu;
use anyhow::{Context, Result, bail};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};
use tempfile::TempDir;
use tickstep::Checksum;

/// A runner that finishes no frame in this time is taken to hang.
const PATIENCE: Duration = Duration::from_secs(30);

/// What a runner left behind.
pub(super) struct Run {
    pub(super) checksums: Vec<Checksum>,
    pub(super) crash: Option<String>,
}

/// Whether the emulator of `cpu` is on the path.
pub(super) fn has_emulator(cpu: Cpu) -> bool {
    Command::new(cpu.emulator().0).arg("--version").output().is_ok()
}

/// The emulator's working directory, with the recording in it.
pub(super) struct Bench(TempDir);

impl Bench {
    pub(super) fn new(recording: &[u8]) -> Result<Self> {
        let bench = Self(TempDir::new().context("cannot make a temporary directory")?);
        fs::write(bench.path("recording"), recording).context("cannot write a temporary file")?;
        Ok(bench)
    }

    pub(super) fn directory(&self) -> &Path {
        self.0.path()
    }

    /// `progress` is told how many checksums there are so far.
    pub(super) fn play(&self, cpu: Cpu, program: &Path, progress: &dyn Fn(u64)) -> Result<Run> {
        let status = self.wait(self.start(cpu, program)?, progress)?;
        let text = |name| self.take(name).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if let Some(refusal) = text("refusal") {
            bail!("the runner refuses the recording: {refusal}");
        }
        let log = text("log").unwrap_or_default();
        let crash = text("crash").or_else(|| match status {
            None => Some(format!("it hung: no frame for {} s", PATIENCE.as_secs())),
            Some(status) if status.success() => None,
            Some(status) => Some(format!(
                "{} ended ({status}), as it does when the stack overflows: {}",
                if cpu == Cpu::Wasm32 { "Node" } else { "QEMU" },
                log.lines().find(|line| !line.contains("warning")).unwrap_or("no message")
            )),
        });
        let checksums = self.take("checksums").unwrap_or_default();
        let checksums = checksums.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        Ok(Run { checksums: checksums.map(Checksum::from_bits).collect(), crash })
    }

    /// Plays again, as far as the state that has this index among the checksums.
    pub(super) fn state_after(
        &self,
        cpu: Cpu,
        program: &Path,
        advances: usize,
    ) -> Result<Option<Vec<u8>>> {
        fs::write(self.path("stop"), u32::try_from(advances)?.to_le_bytes())?;
        let run = self.play(cpu, program, &drop)?;
        fs::remove_file(self.path("stop"))?;
        Ok(self.take("state").filter(|_| run.crash.is_none()))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory().join(name)
    }

    /// Reads a file and removes it, lest it pass for the next run's.
    fn take(&self, name: &str) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(name)).ok()?;
        fs::remove_file(self.path(name)).ok().map(|()| bytes)
    }

    fn start(&self, cpu: Cpu, program: &Path) -> Result<Child> {
        let (emulator, board) = cpu.emulator();
        let mut command = Command::new(emulator);
        if let Some(board) = board {
            command.args(board).args(["-display", "none", "-monitor", "none", "-serial", "none"]);
            command.args(["-nic", "none", "-semihosting-config", "enable=on,target=native"]);
            command.arg("-kernel");
        } else if cpu == Cpu::Wasm32 {
            command.args(["--eval", include_str!("wasm.js")]);
        }
        command.arg(program).current_dir(self.directory());
        command.stdin(Stdio::null()).stdout(Stdio::null());
        match command.stderr(fs::File::create(self.path("log"))?).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound && cpu == Cpu::Wasm32 => {
                bail!("node is not on the path; install it (on Debian: apt install nodejs)")
            }
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "{emulator} is not on the path; install QEMU \
                 (on Debian: apt install qemu-system-arm qemu-system-misc qemu-user)"
            ),
            child => child.with_context(|| format!("cannot start {emulator}")),
        }
    }

    /// `None` if it hung and was killed.
    fn wait(&self, mut qemu: Child, progress: &dyn Fn(u64)) -> io::Result<Option<ExitStatus>> {
        let (mut written, mut since) = (0, Instant::now());
        while since.elapsed() < PATIENCE {
            if let Some(status) = qemu.try_wait()? {
                return Ok(Some(status));
            }
            let length = fs::metadata(self.path("checksums")).map_or(0, |file| file.len());
            if length != written {
                (written, since) = (length, Instant::now());
                progress(length / 4);
            }
            thread::sleep(Duration::from_millis(5));
        }
        qemu.kill()?;
        qemu.wait().map(|_| None)
    }
}
