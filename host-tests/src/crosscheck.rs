//! `tickstep crosscheck`: plays one recording on several emulated processors, and compares every
//! frame with this build.

mod build;
mod cpu;
mod emulate;

pub use cpu::Cpu;

use crate::fields::{self, Difference};
use crate::{files, progress, salvage};
use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use emulate::Bench;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};
use tickstep::file::Error;
use tickstep::recording::{Advance, Reader, Replay};
use tickstep::{Checksum, Frame, Game};

/// Runs a recording on each emulated processor and compares every frame with this build.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// The recording (.tsr)
    file: PathBuf,
    #[command(flatten)]
    processors: Processors,
    /// The game's read-only assets, if it has any
    #[arg(long, value_name = "FILE")]
    assets: Option<PathBuf>,
}

// On what a game is run.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Processors {
    /// The game's runner: a crate whose main.rs calls tickstep_runner::main!
    #[arg(long, value_name = "DIR")]
    runner: Option<PathBuf>,
    /// Only this processor; repeatable [default: all]
    #[arg(long = "cpu", value_name = "NAME")]
    cpus: Vec<Cpu>,
}

impl Processors {
    pub fn are_named(&self) -> bool {
        self.runner.is_some() || !self.cpus.is_empty()
    }

    /// The runner's directory and the processors, with the defaults for `game`.
    pub fn resolve(self, game: &str) -> Result<(PathBuf, Vec<Cpu>)> {
        let runner = self.runner.or_else(|| reference_runner(game)).context(
            "name the game's runner crate with --runner DIR; its main.rs calls tickstep_runner::main!",
        )?;
        Ok((runner, if self.cpus.is_empty() { default_cpus() } else { self.cpus }))
    }
}

/// What a build does when an integer overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Arithmetic {
    /// Overflow checks and debug assertions are on.
    Debug,
    /// Both are off.
    Release,
}

/// How the processors compare with this build.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every target matches.
    pub ok: bool,
    /// Whether this build reproduces the checksums in the recording.
    pub host_matches_recording: bool,
    /// One for each processor and kind of arithmetic.
    pub targets: Vec<Target>,
}

/// The run of one build on one processor.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Target {
    /// The processor and the arithmetic, as in `cortex-m0-debug`.
    pub name: String,
    /// The processor.
    pub cpu: Cpu,
    /// The build's arithmetic.
    pub arithmetic: Arithmetic,
    /// Its byte order.
    pub big_endian: bool,
    /// How many frames it ran.
    pub frames: u64,
    /// Its last checksum, in hexadecimal.
    pub checksum: String,
    /// Whether it ran all frames, each with this build's checksum.
    pub matches: bool,
    /// The first frame that differs, or at which it crashed.
    pub mismatch_frame: Option<Frame>,
    /// How its state at that frame differs from this build's.
    pub fields: Vec<Difference>,
    /// Why it did not finish, or why its state could not be fetched.
    pub crash: Option<String>,
}

/// Returns whether every target matches.
pub(crate) fn run<G: Game>(args: Args, json: bool) -> Result<bool> {
    let (file, assets) = (files::read(&args.file)?, files::assets(&args.assets)?);
    let (runner, cpus) = args.processors.resolve(G::ID.name())?;
    let failed = || format!("cannot cross-check {}", args.file.display());
    let salvaged = salvage::recording(&file).with_context(failed)?;
    let report = recording::<G>(&salvaged.bytes, &assets, &runner, &cpus).with_context(failed)?;
    files::print(&report, json)?;
    if let Some(hole) = salvaged.holes.first() {
        let damage = Error::Damaged { offset: hole.start };
        bail!("{}: {damage}. The rest was checked", args.file.display());
    }
    Ok(report.ok)
}

/// All of them, but a machine that has only what the others need goes without WebAssembly.
fn default_cpus() -> Vec<Cpu> {
    let mut cpus = Cpu::value_variants().to_vec();
    if !(emulate::has_emulator(Cpu::Wasm32) && build::has_target(Cpu::Wasm32)) {
        eprintln!(
            "note: wasm32 is left out; it needs Node and Rust's target wasm32-unknown-unknown"
        );
        cpus.retain(|&cpu| cpu != Cpu::Wasm32);
    }
    cpus
}

/// A reference game's runner, while the checkout that this was built from is still there.
fn reference_runner(game: &str) -> Option<PathBuf> {
    let runner = Path::new(env!("CARGO_MANIFEST_DIR")).join("../boards/runner").join(game);
    (matches!(game, "brawl" | "raid") && runner.is_dir()).then_some(runner)
}

/// Builds the crate in `runner` for each of `cpus` and plays the bytes of a recording on it.
///
/// # Errors
/// If the recording is refused, the runner does not build or is another game's, or an emulator is
/// missing.
pub fn recording<G: Game>(
    file: &[u8],
    assets: &[u8],
    runner: &Path,
    cpus: &[Cpu],
) -> Result<Report> {
    files::check::<G>(Reader::open(file)?.header(), assets)?;
    ensure!(!cpus.is_empty(), "name at least one processor");
    let (points, host_matches_recording) = trace::<G>(file, assets)?;
    let bench = Bench::new(file)?;
    let mut targets = Vec::new();
    for arithmetic in [Arithmetic::Release, Arithmetic::Debug] {
        for (cpu, program) in build::runners(runner, cpus, arithmetic, bench.directory())? {
            let bar = progress::bar(points.len() as u64);
            let run = bench.play(cpu, &program, &|played| bar.set_position(played))?;
            let (mut target, wrong) = Target::compare(cpu, arithmetic, &points, run);
            if let Some(index) = wrong {
                let state = bench.state_after(cpu, &program, index)?;
                match state.and_then(|bytes| postcard::from_bytes::<G>(&bytes).ok()) {
                    Some(actual) => {
                        target.fields =
                            fields::diff(advanced(file, assets, index)?.state(), &actual);
                    }
                    None => drop(target.crash.get_or_insert("its state is unreadable".into())),
                }
            }
            targets.push(target);
        }
    }
    targets.sort_by_key(|target| target.cpu);
    Ok(Report { ok: targets.iter().all(|target| target.matches), host_matches_recording, targets })
}

/// Each processor's checksums of a recording's first state and of every advance, as firmware is built.
pub(crate) fn checksums(
    file: &[u8],
    runner: &Path,
    cpus: &[Cpu],
) -> Result<Vec<(Cpu, Vec<Checksum>)>> {
    let bench = Bench::new(file)?;
    let programs = build::runners(runner, cpus, Arithmetic::Release, bench.directory())?;
    let play =
        |(cpu, program): (Cpu, PathBuf)| Ok((cpu, bench.play(cpu, &program, &drop)?.checksums));
    programs.into_iter().map(play).collect()
}

/// This build's first state, or its state after one advance.
struct Point {
    frame: Frame,
    checksum: Checksum,
    stepped: bool,
}

/// Also returns whether the recording's own checksums were reproduced.
fn trace<G: Game>(file: &[u8], assets: &[u8]) -> Result<(Vec<Point>, bool), Error> {
    let mut replay = Replay::<G, _>::open(file, assets)?;
    let (mut points, mut stepped, mut reproduced) = (Vec::new(), false, true);
    loop {
        points.push(Point { frame: replay.frame(), checksum: replay.checksum(), stepped });
        stepped = match replay.advance() {
            Ok(None) => return Ok((points, reproduced)),
            Ok(Some(advance)) => advance != Advance::Loaded,
            Err(Error::Diverged { .. }) => {
                reproduced = false;
                true
            }
            Err(error) => return Err(error),
        };
    }
}

fn advanced<'a, G: Game>(
    file: &'a [u8],
    assets: &'a [u8],
    advances: usize,
) -> Result<Replay<'a, G, &'a [u8]>, Error> {
    let mut replay = Replay::open(file, assets)?;
    for _ in 0..advances {
        match replay.advance() {
            Ok(_) | Err(Error::Diverged { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(replay)
}

impl Target {
    /// Also returns the index of the first wrong checksum.
    fn compare(
        cpu: Cpu,
        arithmetic: Arithmetic,
        points: &[Point],
        run: emulate::Run,
    ) -> (Self, Option<usize>) {
        let pairs = || points.iter().zip(&run.checksums);
        let wrong = pairs().position(|(point, &checksum)| point.checksum != checksum);
        let bad = points.get(wrong.unwrap_or(run.checksums.len()));
        let suffix = if arithmetic == Arithmetic::Debug { "debug" } else { "release" };
        let target = Self {
            name: format!("{cpu}-{suffix}"),
            cpu,
            arithmetic,
            big_endian: cpu == Cpu::Powerpc,
            frames: pairs().filter(|(point, _)| point.stepped).count() as u64,
            checksum: run.checksums.last().copied().unwrap_or_default().to_string(),
            matches: bad.is_none() && run.crash.is_none() && run.checksums.len() == points.len(),
            mismatch_frame: bad.map(|point| point.frame),
            fields: Vec::new(),
            crash: run.crash,
        };
        (target, wrong)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for target in &self.targets {
            let Target { name, frames, checksum, .. } = target;
            write!(f, "{name:<18} {frames} frames, checksum {checksum}: ")?;
            match target.mismatch_frame {
                Some(frame) => writeln!(f, "differs at frame {frame}")?,
                None => writeln!(f, "{}", if target.matches { "matches" } else { "failed" })?,
            }
            let who = target.cpu.to_string();
            target.fields.iter().try_for_each(|field| writeln!(f, "  {}", field.line(&who)))?;
            let mut crash = target.crash.iter().flat_map(|crash| crash.lines());
            crash.try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        if !self.host_matches_recording {
            writeln!(f, "This build does not reproduce the checksums in the recording itself.")?;
        }
        Ok(())
    }
}
