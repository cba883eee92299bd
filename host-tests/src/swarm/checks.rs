//! The promises that a swarm holds each run to.

use super::generate::Recipe;
use crate::outcome::{Ending, Outcome};
use crate::scenario::Scenario;
use crate::sim::{Simulation, Watcher};
use std::collections::HashMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Checksum, Frame, Game, Instant, Session, Stage};
use tickstep_hal::Playable;

pub(super) enum Problem {
    Panic,
    Wrong(Cabinet, Frame),
    Hang(Cabinet),
    FalseAlarm(Cabinet, Frame),
    Effect(Cabinet, Frame),
    Bystander(Cabinet, Cabinet),
    Apart(Cabinet),
    Stuck(Cabinet),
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
            Self::Stuck(cabinet) => {
                write!(f, "cabinet {cabinet} does not advance after the faults end")
            }
            Self::Disagree(frame) => {
                write!(f, "cabinets that go on together differ at frame {frame}")
            }
        }
    }
}

/// Watches the stages of effects throughout, and the checksums of the last seconds.
struct Auditor<G: Game> {
    predicted: Vec<(Cabinet, Frame, G::Effect)>,
    last_stretch: Instant,
    checksums: HashMap<Frame, Checksum>,
    /// For each cabinet, its first and last confirmed frame in the last stretch.
    advance: [Option<(Frame, Frame)>; Cabinet::COUNT],
    problem: Option<Problem>,
}

impl<G: Game> Watcher<G> for Auditor<G> {
    fn polled(&mut self, now: Instant, session: &Session<'_, G>) {
        let (cabinet, (frame, checksum)) = (session.cabinet(), session.confirmed());
        if session.state().is_none() {
            // It has lost power, and with it what it had predicted.
            self.predicted.retain(|&(owner, ..)| owner != cabinet);
        }
        if let Some(&(_, left, _)) =
            self.predicted.iter().find(|&&(c, at, _)| c == cabinet && !at.is_after(frame))
        {
            self.problem.get_or_insert(Problem::Effect(cabinet, left));
        }
        if now >= self.last_stretch {
            self.advance[cabinet.index()].get_or_insert((frame, frame)).1 = frame;
            if *self.checksums.entry(frame).or_insert(checksum) != checksum {
                self.problem.get_or_insert(Problem::Disagree(frame));
            }
        }
    }

    fn effect(&mut self, cabinet: Cabinet, frame: Frame, effect: G::Effect, stage: Stage) {
        let entry = (cabinet, frame, effect);
        if stage == Stage::Predicted {
            self.predicted.push(entry);
        } else if let Some(index) = self.predicted.iter().position(|known| *known == entry) {
            self.predicted.swap_remove(index);
        } else {
            self.problem.get_or_insert(Problem::Effect(cabinet, frame));
        }
    }
}

/// `None` also for a recipe that shrinking has made invalid.
pub(super) fn problem<G: Playable>(recipe: &Recipe) -> Option<Problem> {
    let scenario = Scenario::parse(recipe.arguments()).ok()?;
    let mut auditor = Auditor::<G> {
        predicted: Vec::new(),
        last_stretch: Instant::default() + (scenario.options.seconds - Duration::from_secs(2)),
        checksums: HashMap::new(),
        advance: [None; Cabinet::COUNT],
        problem: None,
    };
    let run = AssertUnwindSafe(|| Simulation::new(&scenario)?.finish(&mut auditor));
    let Ok(Ok(outcome)) = catch_unwind(run) else { return Some(Problem::Panic) };
    safety(&outcome)
        .or_else(|| needless_drop(&scenario, &outcome))
        .or_else(|| liveness(&scenario, &outcome, &auditor.advance))
        .or(auditor.problem)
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
fn needless_drop(scenario: &Scenario, outcome: &Outcome) -> Option<Problem> {
    // Outages strike any link.
    if scenario.link().burst > 0.0 {
        return None;
    }
    let struck = scenario.actions.iter().fold(CabinetSet::EMPTY, |all, it| all | it.cabinets());
    let events =
        outcome.cabinets.iter().flat_map(|it| it.events.iter().map(|event| (it.id, event)));
    let found = events.clone().filter(|(_, event)| event.kind == "match_found");
    let first_found = found.map(|(_, event)| event.time).fold(f64::INFINITY, f64::min);
    // A founder that dies may leave a cabinet untold, which then was never in the match.
    let untold = Frame::new(scenario.options.first_frame) + 1;
    events
        .filter(|(_, event)| event.kind == "dropped" && event.frame != untold)
        .filter(|(_, event)| event.time < first_found)
        .find(|(cabinet, event)| !struck.contains(*cabinet) && !struck.contains(event.cabinet))
        .map(|(cabinet, event)| Problem::Bystander(cabinet, event.cabinet))
}

fn liveness(
    scenario: &Scenario,
    outcome: &Outcome,
    advance: &[Option<(Frame, Frame)>],
) -> Option<Problem> {
    let players = scenario.layout.cabinets();
    outcome.cabinets.iter().find_map(|cabinet| {
        let together = cabinet.peers.iter().copied().eq(players.without(cabinet.id).iter());
        if !together || !matches!(cabinet.status, Ending::Playing | Ending::Spectating) {
            return Some(Problem::Apart(cabinet.id));
        }
        // With no window and no delay, a frame takes a trip across the link.
        let advances =
            advance[cabinet.id.index()].is_some_and(|(first, last)| last.since(first) >= 10);
        (!advances).then_some(Problem::Stuck(cabinet.id))
    })
}
