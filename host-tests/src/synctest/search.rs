//! Plays matches until one fails, then shorter and simpler ones for as long as there is time.

use super::script::Script;
use super::{Failure, Options, trial};
use crate::{interrupt, panics, progress};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::time::{Duration, Instant};
use tickstep::Game;

type Play<'a> = &'a dyn Fn(&Script) -> Result<(), Box<Failure>>;

/// Returns how many matches passed, and the shortest failure.
pub(super) fn search<G: Game>(
    options: &Options,
    assets: &[u8],
    packed: impl Strategy<Value = u128>,
) -> (u32, Option<Box<Failure>>) {
    let play: Play<'_> = &|script| trial::play::<G>(script, options, assets);
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(options.seed), ..Config::default() });
    let (scripts, bar) =
        (Script::strategy(options.seats, packed), progress::bar(options.cases.into()));
    for passed in 0..options.cases {
        if interrupt::is_requested() {
            bar.suspend(|| eprintln!("interrupted after {passed} of {} matches", options.cases));
            return (passed, None);
        }
        let mut tree = scripts
            .new_tree(&mut runner)
            .unwrap_or_else(|reason| panic!("the input strategy gave up: {reason}"));
        if let Err(failure) = play(&tree.current()) {
            drop(bar);
            eprintln!("match {} fails at frame {}: {}", passed + 1, failure.frame, failure.check);
            failure.fields.iter().take(3).for_each(|field| eprintln!("  {field}"));
            return (passed, Some(shrink(&mut tree, failure, options.shrink_seconds, play)));
        }
        bar.inc(1);
    }
    (options.cases, None)
}

/// Failures are kept as they happen, since a game with hidden state need not fail the same way twice.
fn shrink(
    tree: &mut dyn ValueTree<Value = Script>,
    mut shortest: Box<Failure>,
    seconds: u32,
    play: Play<'_>,
) -> Box<Failure> {
    eprintln!("looking for a shorter match, for up to {seconds} s");
    let (began, bar) = (Instant::now(), progress::bar(seconds.into()));
    let mut has_more = tree.simplify();
    while has_more && !interrupt::is_requested() {
        if began.elapsed() >= Duration::from_secs(seconds.into()) {
            bar.suspend(|| {
                eprintln!("the time is up; a longer --shrink-seconds may find a shorter match")
            });
            break;
        }
        bar.set_position(began.elapsed().as_secs());
        has_more = match panics::muted(|| play(&tree.current())) {
            Some(Err(failure)) => {
                if failure.inputs.len() <= shortest.inputs.len() {
                    shortest = failure;
                }
                tree.simplify()
            }
            _ => tree.complicate() || tree.simplify(),
        };
    }
    shortest
}
