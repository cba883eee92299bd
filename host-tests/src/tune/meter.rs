//! Measures one run from inside its sessions.

use super::Row;
use crate::outcome::Outcome;
use crate::sim::Watcher;
use tickstep::described::Facts;
use tickstep::{Cabinet, Frame, Game, Instant, Seat, Session, Stage, Stats};

/// A cabinet at its last turn.
#[derive(Clone, Copy, Default)]
struct Last {
    stats: Stats,
    frame: Frame,
    /// For each remote seat, the last frame that was shown with its true input.
    known: [Option<Frame>; Seat::COUNT],
}

#[derive(Default)]
pub(super) struct Meter {
    cabinets: [Last; Cabinet::COUNT],
    depths: Vec<u64>,
    worst: u64,
    /// Frames of remote input that have come, and the frames that were shown without them.
    arrivals: u64,
    lateness: u64,
    predicted: u64,
    cancelled: u64,
}

impl<G: Game> Watcher<G> for Meter {
    fn polled(&mut self, _: Instant, session: &Session<'_, G>) {
        let (last, stats) = (&mut self.cabinets[session.cabinet().index()], session.stats());
        let rerun = stats.resimulated_frames - last.stats.resimulated_frames;
        self.worst = self.worst.max(rerun);
        if stats.rollbacks > last.stats.rollbacks {
            self.depths.resize(self.depths.len().max(rerun as usize + 1), 0);
            self.depths[rerun as usize] += 1;
        }
        last.stats = stats;
        // Input that arrives between frames reaches the screen only with the next one.
        if last.frame == session.frame() {
            return;
        }
        let remote = session.layout().seats_of(session.players().without(session.cabinet()));
        for (seat, before) in (0..Seat::COUNT as u8).map(Seat::new).zip(&mut last.known) {
            let guessed = u32::from(session.guessed_frames(seat));
            let known = remote.contains(seat).then(|| session.frame() - guessed);
            if let Some((before, known)) = std::mem::replace(before, known).zip(known) {
                // A move may begin in any frame, so every frame counts alike.
                for late in (0..known.since(before)).map(|ahead| last.frame.since(before) - ahead) {
                    self.arrivals += 1;
                    self.lateness += late.max(0) as u64;
                }
            }
        }
        last.frame = session.frame();
    }

    fn effect(&mut self, _: Cabinet, _: Frame, _: G::Effect, stage: Stage) {
        self.predicted += u64::from(stage == Stage::Predicted);
        self.cancelled += u64::from(stage == Stage::Cancelled);
    }
}

impl Meter {
    pub fn has_measured(&self) -> bool {
        self.arrivals > 0
    }

    pub fn row<G: Game>(self, delay: u8, window: u8, depth: u8, outcome: &Outcome) -> Row {
        let ratio = |part: u64, whole: u64| part as f64 / whole.max(1) as f64;
        let (frames, seconds) = Facts::of::<G>().tick_rate.ratio();
        let ticks = outcome.cabinets.iter().map(|cabinet| cabinet.ticks).sum();
        let stalled = outcome.cabinets.iter().map(|cabinet| cabinet.stalled_ticks).sum();
        let rollbacks = self.depths.iter().sum();
        let deep = self.depths.iter().skip(usize::from(depth) + 1).sum();
        let rerun = (0..).zip(&self.depths).map(|(depth, count)| depth * count).sum();
        Row {
            delay,
            window,
            stalled_percent: 100.0 * ratio(stalled, ticks),
            rollbacks_per_second: ratio(rollbacks, ticks) * ratio(frames.into(), seconds.into()),
            mean_depth: ratio(rerun, rollbacks),
            shallow_percent: 100.0 - 100.0 * ratio(deep, rollbacks),
            startup_frames_lost: ratio(self.lateness, self.arrivals),
            effects_cancelled_percent: 100.0 * ratio(self.cancelled, self.predicted),
            worst_resimulated_frames: self.worst,
            depths: self.depths,
        }
    }
}
