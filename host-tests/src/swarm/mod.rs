//! Random scenarios of faults, one for each seed, with failures shrunk to a short command line.

mod auditor;
mod checks;
mod generate;

use crate::game_options::GameOptions;
use crate::{files, interrupt, progress};
use anyhow::{Context, Result};
use generate::{Given, Recipe};
use serde::Serialize;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};
use tickstep::described::Facts;
use tickstep_hal::Playable;

/// Shrinking is slow, and many failures mostly have one cause.
const MAX_SHRUNK: usize = 10;
/// For each of those.
const SHRINK_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, clap::Args)]
pub(crate) struct Args {
    /// From A up to, but without, B
    #[arg(long, value_name = "A..B", default_value = "0..100", value_parser = seeds)]
    seeds: Range<u64>,
    #[command(flatten)]
    pub game: GameOptions,
}

fn seeds(text: &str) -> Result<Range<u64>, &'static str> {
    let bounds = text
        .split_once("..")
        .and_then(|(a, b)| Some(a.trim().parse().ok()?..b.trim().parse().ok()?));
    bounds
        .filter(|seeds| !seeds.is_empty())
        .ok_or("expected a range such as 0..1000, with the lower seed first")
}

/// What a swarm found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// No run failed.
    pub ok: bool,
    /// How many seeds were run.
    pub runs: u64,
    /// By seed.
    pub failures: Vec<Failure>,
}

/// A seed on which a promise was broken.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// Which.
    pub seed: u64,
    /// What went wrong.
    pub problem: String,
    /// The command line that repeats it; shrunk for the first ten failures.
    pub command: String,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Failure { seed, problem, command } in self.failures.iter().take(MAX_SHRUNK) {
            writeln!(f, "seed {seed}: {problem}\n  {command}")?;
        }
        write!(f, "{} runs, {} failed", self.runs, self.failures.len())
    }
}

/// `library` is that of `--game`, for the command lines of failures.
pub(crate) fn run<G: Playable>(mut args: Args, library: Option<&Path>, json: bool) -> Result<bool> {
    // A scenario that cannot be read would count as one without problems.
    files::assets(&args.game.assets)?;
    args.game.resolve(G::SETTINGS)?;
    let text = |path: &Path| {
        path.to_str()
            .map(String::from)
            .with_context(|| format!("{} is not Unicode", path.display()))
    };
    let given = Given {
        settings: args.game.settings,
        assets: args.game.assets.as_deref().map(text).transpose()?,
        library: library.map(text).transpose()?,
    };
    let report = explore_with::<G>(args.seeds, &given);
    files::print(&report, json)?;
    Ok(report.ok)
}

/// Runs these seeds on all cores. Each picks cabinets, mode, capacities and some kinds of fault,
/// checks the promises throughout, then ends the faults and requires one match at full speed.
pub fn explore<G: Playable>(seeds: Range<u64>) -> Report {
    explore_with::<G>(seeds, &Given::default())
}

fn explore_with<G: Playable>(seeds: Range<u64>, given: &Given) -> Report {
    let asked = seeds.end.saturating_sub(seeds.start);
    let (queue, failures) = (Mutex::new(seeds), Mutex::new(Vec::new()));
    let (bar, shrunk) = (progress::bar(asked), AtomicUsize::new(0));
    let next = || queue.lock().expect("no thread panics with the lock").next();
    let work = || {
        while let Some(seed) = next().filter(|_| !interrupt::is_requested()) {
            let mut recipe = Recipe::new(seed, Facts::of::<G>().min_cabinets, given);
            if let Some(mut problem) = checks::problem::<G>(&recipe) {
                if shrunk.fetch_add(1, Ordering::Relaxed) < MAX_SHRUNK {
                    bar.suspend(|| eprintln!("seed {seed} fails: {problem}; shrinking it"));
                    shrink::<G>(&mut recipe, &mut problem);
                }
                let failure =
                    Failure { seed, problem: problem.to_string(), command: recipe.command() };
                failures.lock().expect("no thread panics with the lock").push(failure);
            }
            bar.inc(1);
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            thread::Builder::new()
                .stack_size(crate::stack::bytes::<G>())
                .spawn_scoped(scope, work)
                .expect("a thread starts");
        }
    });
    let mut failures = failures.into_inner().expect("no thread panics with the lock");
    failures.sort_by_key(|failure| failure.seed);
    let runs = bar.position();
    if runs < asked {
        bar.suspend(|| eprintln!("interrupted after {runs} of {asked} seeds"));
    }
    Report { ok: failures.is_empty(), runs, failures }
}

/// Leaves out ingredients for as long as the same kind of problem remains.
fn shrink<G: Playable>(recipe: &mut Recipe, problem: &mut checks::Problem) {
    let kind = std::mem::discriminant(problem);
    let began = Instant::now();
    let has_time = |_: &Recipe| began.elapsed() < SHRINK_TIME && !interrupt::is_requested();
    while let Some(smaller) =
        recipe.simpler().into_iter().take_while(has_time).find_map(|smaller| {
            let again = checks::problem::<G>(&smaller)
                .filter(|again| std::mem::discriminant(again) == kind)?;
            Some((smaller, again))
        })
    {
        (*recipe, *problem) = smaller;
    }
}
