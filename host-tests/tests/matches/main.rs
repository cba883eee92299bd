//! Whole matches in virtual time. Each is checked against the reference loop as well.

mod ahead;
mod bad_input;
mod delay;
mod drops;
mod effects;
mod evidence;
mod exhaustive;
mod failures;
mod frontend;
mod games;
mod hall;
mod holding;
mod hostages;
mod lines;
mod messages;
mod nonsense;
mod pacing;
mod promptly;
mod properties;
mod refusals;
mod rollback;
mod spectators;
mod stalls;
mod start_up;
mod states;
mod tracked;
mod wide;
mod wire;

use games::Mixer;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_hal::Playable;
use tickstep_host::outcome::{CabinetOutcome, Ending, Outcome, TimedEvent};
use tickstep_host::{Scenario, sim};

/// 100 ms round trip, ±10 ms, 5% loss.
const LINK_C: &str = "--rtt 100 --jitter 10 --loss 5";

/// Options, then actions after semicolons: `--cabinets 3; 2 off 1; 5 on 1`.
fn scenario(line: &str) -> Scenario {
    let mut parts = line.split(';');
    let options = parts.next().unwrap().split_whitespace();
    Scenario::parse(options.chain(parts.flat_map(|action| ["--at", action]))).unwrap()
}

fn outcome<G: Playable>(line: &str) -> Outcome {
    sim::play::<G>(&scenario(line)).unwrap()
}

/// Plays a match in which every cabinet must equal the reference and none may hang.
#[track_caller]
fn play_as<G: Playable>(line: &str) -> Vec<CabinetOutcome> {
    let outcome = outcome::<G>(line);
    assert!(outcome.ok, "{line}\n{outcome}");
    outcome.cabinets
}

#[track_caller]
fn play(line: &str) -> Vec<CabinetOutcome> {
    play_as::<Mixer>(line)
}

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

fn events<'c>(cabinet: &'c CabinetOutcome, kind: &str) -> Vec<&'c TimedEvent> {
    cabinet.events.iter().filter(|event| event.kind == kind).collect()
}

/// Whom the events of this kind concern, and at which frames.
fn named(cabinet: &CabinetOutcome, kind: &str) -> Vec<(u8, u32)> {
    let name = |event: &TimedEvent| (event.cabinet.number(), event.frame.number());
    events(cabinet, kind).into_iter().map(name).collect()
}

/// These cabinets end up playing with each other and nobody else.
#[track_caller]
fn assert_together(cabinets: &[CabinetOutcome], side: &[u8]) {
    for &number in side {
        let cabinet = &cabinets[usize::from(number)];
        let others: Vec<_> =
            side.iter().filter(|&&n| n != number).map(|&n| Cabinet::new(n)).collect();
        assert_eq!((cabinet.status, &cabinet.peers), (Ending::Playing, &others), "{cabinets:#?}");
    }
}

/// Nothing happened but the start, and no datagram was rejected.
#[track_caller]
fn assert_uneventful(cabinets: &[CabinetOutcome]) {
    for cabinet in cabinets {
        let kinds: Vec<_> = cabinet.events.iter().map(|event| event.kind).collect();
        assert_eq!((kinds, cabinet.rejected_packets), (vec!["started"], 0), "{cabinets:#?}");
    }
}

fn stalled_percent(cabinet: &CabinetOutcome) -> f64 {
    100.0 * cabinet.stalled_ticks as f64 / cabinet.ticks as f64
}
