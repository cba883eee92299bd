//! Consoles on a cable, in a program that is built against mGBA when it is needed. The command
//! itself thus builds without mGBA.

use crate::boards::product::Still;
use anyhow::{Context, Result, ensure};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};
use tempfile::TempDir;

pub(super) const PLACES: usize = 4;
pub(super) const SAMPLES_PER_SECOND: u32 = 32_768;
const CYCLES_PER_SECOND: u128 = 1 << 24;

const SOURCES: [(&str, &str); 5] = [
    ("cable.c", include_str!("mgba/cable.c")),
    ("cable.h", include_str!("mgba/cable.h")),
    ("console.c", include_str!("mgba/console.c")),
    ("console.h", include_str!("mgba/console.h")),
    ("table.c", include_str!("mgba/table.c")),
];

#[derive(Clone)]
pub(super) struct Screen(Arc<[u16]>);

impl Still for Screen {
    const WIDTH: usize = 240;
    const HEIGHT: usize = 160;

    fn pixels(&self) -> &[u16] {
        &self.0
    }
}

/// What is done to one console for a turn.
#[derive(Clone, Copy, Default)]
pub(super) struct Handling {
    pub powered: bool,
    /// As in the register KEYINPUT, but set for a key that is down.
    pub keys: u16,
    pub wants_picture: bool,
}

/// What came of a turn.
pub(super) struct Reply {
    /// Whole entries of the logbook.
    pub log: Vec<u8>,
    pub samples: Vec<i16>,
    pub picture: Option<Screen>,
    /// Looks at the processor, and those that found it asleep.
    pub probes: u32,
    pub idle_probes: u32,
}

pub(super) struct Table {
    process: Child,
    replies: BufReader<ChildStdout>,
    cycles: u128,
    _directory: TempDir,
}

impl Table {
    /// Without `watched` there are no pictures and no sound, which is faster.
    pub fn start(rom: &[u8], watched: bool) -> Result<Self> {
        let directory = tempfile::tempdir().context("cannot make a temporary directory")?;
        let path = |name: &str| directory.path().join(name);
        SOURCES.iter().try_for_each(|(name, text)| fs::write(path(name), text))?;
        fs::write(path("game.gba"), rom)?;
        let built = Command::new(env::var_os("CC").unwrap_or("cc".into()))
            .args(["-O2", "-Wall", "-Wextra", "-Werror", "-o", "table"])
            .args(SOURCES.iter().map(|(name, _)| name).filter(|name| name.ends_with(".c")))
            .arg("-lmgba")
            .current_dir(&directory)
            .stdout(io::stderr())
            .status();
        ensure!(
            built.is_ok_and(|status| status.success()),
            "--board gba needs a C compiler and the library of mGBA 0.10, which is Debian's \
             libmgba-dev; `.ci/setup gba` installs them"
        );
        let mut process = Command::new(path("table"))
            .arg(path("game.gba"))
            .args(watched.then_some("watch"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // Ctrl-C is for the command alone, which then has the boards finish.
            .process_group(0)
            .spawn()
            .context("cannot start mGBA")?;
        let replies = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Self { process, replies, cycles: 0, _directory: directory })
    }

    /// One turn, which must be short: a twentieth of a second at most.
    pub fn run_until(
        &mut self,
        time: Duration,
        handling: [Handling; PLACES],
    ) -> Result<Vec<Reply>> {
        let cycles = time.as_nanos() * CYCLES_PER_SECOND / 1_000_000_000;
        let length = (cycles - std::mem::replace(&mut self.cycles, cycles)) as u32;
        let set = |has: fn(&Handling) -> bool| {
            handling.iter().rfold(0, |set, it| set << 1 | u16::from(has(it)))
        };
        let halves = handling
            .iter()
            .map(|it| it.keys)
            .chain([set(|it| it.powered), set(|it| it.wants_picture)]);
        let order = Vec::from_iter(
            length.to_ne_bytes().into_iter().chain(halves.flat_map(u16::to_ne_bytes)),
        );
        let sent = self.process.stdin.as_mut().expect("it is piped").write_all(&order);
        sent.and_then(|()| (0..PLACES).map(|_| self.reply()).collect())
            .ok()
            .with_context(|| format!("mGBA stopped at {:.3} s", time.as_secs_f64()))
    }

    fn reply(&mut self) -> io::Result<Reply> {
        let head = self.read(5, u32::from_ne_bytes)?;
        let log = self.read(head[0], u8::from_ne_bytes)?;
        let samples = self.read(head[1], i16::from_ne_bytes)?;
        let pixels = self.read(head[2], u16::from_ne_bytes)?;
        let picture = (!pixels.is_empty()).then(|| Screen(pixels.into()));
        Ok(Reply { log, samples, picture, probes: head[3], idle_probes: head[4] })
    }

    fn read<T, const N: usize>(
        &mut self,
        count: u32,
        parse: impl Fn([u8; N]) -> T,
    ) -> io::Result<Vec<T>> {
        let mut items = vec![[0; N]; count as usize];
        self.replies.read_exact(items.as_flattened_mut())?;
        Ok(items.into_iter().map(parse).collect())
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
