//! The promises that a swarm holds each run to.

use super::auditor::Auditor;
use super::generate::{FAULTS_END, Recipe};
use crate::outcome::{Outcome, TimedEvent};
use crate::scenario::Scenario;
use crate::sim::Simulation;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Frame};
use tickstep_hal::Playable;

/// The cabinets have to play well together for this long.
const STRETCH: Duration = Duration::from_secs(2);
/// No cabinet's input is further ahead of its confirmed frame.
const MAX_LEAD: i32 = 48;

pub(super) enum Problem {
    Panic,
    Wrong(Cabinet, Frame),
    Hang(Cabinet),
    Mute(Cabinet),
    Lost,
    FalseAlarm(Cabinet, Frame),
    Effect(Cabinet, Frame),
    Bystander(Cabinet, Cabinet),
    Apart(Cabinet),
    Slow(Cabinet),
    Disagree(Frame),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panic => write!(f, "a panic"),
            Self::Wrong(cabinet, frame) => {
                write!(f, "cabinet {cabinet} differs from the reference at frame {frame}")
            }
            Self::Hang(cabinet) => write!(f, "cabinet {cabinet} hangs"),
            Self::Mute(cabinet) => write!(f, "cabinet {cabinet} waits without saying for whom"),
            Self::Lost => write!(f, "a match is lost"),
            Self::FalseAlarm(cabinet, frame) => {
                write!(
                    f,
                    "cabinet {cabinet} reports a desync at frame {frame}, where none was planted"
                )
            }
            Self::Effect(cabinet, frame) => {
                write!(
                    f,
                    "an effect of frame {frame} skips or repeats a stage on cabinet {cabinet}"
                )
            }
            Self::Bystander(cabinet, dropped) => {
                write!(
                    f,
                    "cabinet {cabinet} drops cabinet {dropped}, though no fault struck either"
                )
            }
            Self::Apart(cabinet) => {
                write!(f, "cabinet {cabinet} is not with all others after the faults end")
            }
            Self::Slow(cabinet) => {
                write!(f, "cabinet {cabinet} runs too slowly after the faults end")
            }
            Self::Disagree(frame) => {
                write!(f, "cabinets that go on together differ at frame {frame}")
            }
        }
    }
}

/// `None` also for a recipe that shrinking has made invalid.
pub(super) fn problem<G: Playable>(recipe: &Recipe) -> Option<Problem> {
    let scenario = Scenario::parse(recipe.arguments()).ok()?;
    let mut auditor = Auditor::<G>::new(&scenario);
    let run = AssertUnwindSafe(|| {
        let (mut simulation, mut time) = (Simulation::new(&scenario)?, FAULTS_END);
        simulation.run_until(time, &mut auditor)?;
        loop {
            auditor.begin_stretch();
            time += STRETCH;
            simulation.run_until(time, &mut auditor)?;
            let unsettled = auditor.unsettled(STRETCH);
            if unsettled.is_none() || time >= scenario.options.seconds {
                return simulation.finish_now(&mut auditor).map(|outcome| (outcome, unsettled));
            }
        }
    });
    let Ok(Ok((outcome, unsettled))) = catch_unwind(run) else { return Some(Problem::Panic) };
    safety(&outcome)
        .or(outcome.match_lost.then_some(Problem::Lost))
        .or_else(|| needless_drop(&scenario, &outcome, &auditor))
        .or(unsettled)
        .or(auditor.into_problem())
}

fn safety(outcome: &Outcome) -> Option<Problem> {
    outcome.cabinets.iter().find_map(|cabinet| {
        let planted =
            |frame: Frame| outcome.planted.iter().any(|planted| !planted.frame.is_after(frame));
        // A search that a parting cuts short names an earlier frame, so only honest runs are held to this.
        let alarm = cabinet
            .events
            .iter()
            .find(|event| event.kind == "desync" && outcome.planted.is_empty());
        let wrong = cabinet.first_wrong_frame.filter(|&frame| !planted(frame));
        (wrong.map(|frame| Problem::Wrong(cabinet.id, frame)))
            .or(alarm.map(|event| Problem::FalseAlarm(cabinet.id, event.frame)))
            .or(cabinet.hangs.then_some(Problem::Hang(cabinet.id)))
    })
}

/// Only the cause is dropped: two cabinets that no fault strikes stay together, unless they leave
/// for another match.
fn needless_drop<G: Playable>(
    scenario: &Scenario,
    outcome: &Outcome,
    auditor: &Auditor<G>,
) -> Option<Problem> {
    // Outages strike any link. So does a full queue, and heavy loss where a hello is four fragments.
    let (link, line) = (scenario.link(), scenario.options.line);
    if link.burst > 0.0 || line.rate.is_some() || line.mtu == Some(32) && link.loss > 20.0 {
        return None;
    }
    let struck = scenario.actions.iter().fold(CabinetSet::EMPTY, |all, it| all | it.cabinets());
    let events =
        outcome.cabinets.iter().flat_map(|it| it.events.iter().map(|event| (it.id, event)));
    let found = events.clone().filter(|(_, event)| event.kind == "match_found");
    let first_found = found.map(|(_, event)| event.time).fold(f64::INFINITY, f64::min);
    // One that loses its founder before it has heard from all members searches anew.
    let first_frame = Frame::new(scenario.options.first_frame);
    let is_false_start = |event: &TimedEvent| {
        event.frame.since(first_frame) <= MAX_LEAD + 1 && struck.iter().any(|it| it < event.cabinet)
    };
    events
        .filter(|(_, event)| event.kind == "dropped" && !is_false_start(event))
        .filter(|(_, event)| event.time < first_found)
        // An exclusion takes along a newcomer that has not sat down yet.
        .filter(|(cabinet, event)| {
            ![*cabinet, event.cabinet].iter().any(|&it| auditor.was_joining(it, event.time))
        })
        .find(|(cabinet, event)| !struck.contains(*cabinet) && !struck.contains(event.cabinet))
        .map(|(cabinet, event)| Problem::Bystander(cabinet, event.cabinet))
}
