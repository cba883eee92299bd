//! Sets the released crates against today's. `.ci/compat` builds and runs this.

mod cabinet;
mod evening;
mod game;
mod hall;
mod judge;
mod maths;
mod network;
mod released;
mod today;
#[cfg(feature = "cabinets")]
mod upgrade;

use cabinet::Kernel::{self, Released, Today};
use evening::{Act, Evening};
use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

const USAGE: &str = "usage: compat (play | play-released) [FIRST..END] | maths | upgrade";
const SEEDS: Range<u64> = 0..200;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let seeds = arguments.get(1).map_or(Some(SEEDS), |text| {
        let (first, end) = text.split_once("..")?;
        Some(first.parse().ok()?..end.parse().ok()?).filter(|seeds| !seeds.is_empty())
    });
    let passed = match (arguments.first().map(String::as_str), seeds) {
        (Some("play"), Some(seeds)) => play(seeds),
        // Tells a fault of the release from one of today's kernel.
        (Some("play-released"), Some(seeds)) => {
            each_seed(seeds, |seed| _ = Evening::play(seed, [Released; 2]))
        }
        #[cfg(feature = "cabinets")]
        (Some("upgrade"), _) => {
            upgrade::check();
            true
        }
        (Some("maths"), _) => {
            maths::compare();
            true
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Stops at the third failure.
fn each_seed(seeds: Range<u64>, mut run: impl FnMut(u64)) -> bool {
    let fails = |&seed: &u64| panic::catch_unwind(AssertUnwindSafe(|| run(seed))).is_err();
    let failures = seeds.clone().filter(fails).take(3);
    let passed = failures.inspect(|seed| eprintln!("compat: seed {seed} FAILED\n")).count() == 0;
    if passed {
        println!("compat: seeds {seeds:?} pass");
    }
    passed
}

/// Plays each seed with the kernels in both roles. A full run must have seen each kernel do each
/// act with and without a key, in storage for two cabinets and for more.
fn play(seeds: Range<u64>) -> bool {
    let mut counts = BTreeMap::<(Act, Kernel, bool, bool), u32>::new();
    let full = seeds.end - seeds.start >= SEEDS.end;
    let passed = each_seed(seeds, |seed| {
        for kernels in [[Released, Today], [Today, Released]] {
            for (act, setup) in Evening::play(seed, kernels).deeds() {
                *counts
                    .entry((*act, setup.kernel, setup.pair, setup.key.is_some()))
                    .or_default() += 1;
            }
        }
    });
    let ways = [(false, false), (false, true), (true, false), (true, true)];
    let mut covered = true;
    for act in Act::ALL.into_iter().filter(|_| passed) {
        let [released, today] = [Released, Today].map(|kernel| {
            ways.map(|(pair, key)| counts.get(&(act, kernel, pair, key)).copied().unwrap_or(0))
        });
        let (name, sum) = (format!("{act:?}"), |counts: [u32; 4]| counts.iter().sum::<u32>());
        println!("{name:>10}: released {:>4}, today {:>4}", sum(released), sum(today));
        if full && (released.contains(&0) || today.contains(&0)) {
            eprintln!("compat: {name} never happened in some setup: {released:?} {today:?}");
            covered = false;
        }
    }
    passed && covered
}
