//! What a swarm checks while a run is under way.

use super::checks::Problem;
use crate::scenario::Scenario;
use crate::sim::Watcher;
use std::time::Duration;
use tickstep::described::Facts;
use tickstep::{Cabinet, CabinetSet, Checksum, Frame, Game, Instant, Session, Stage, Status};

/// A cabinet that shows one frame for so long has to say whom it waits for.
const LONG_WAIT: Duration = Duration::from_millis(500);
/// A longer gap between two turns is a freeze, in which it can say nothing.
const LONGEST_TURN: Duration = Duration::from_millis(20);
/// With this much window and delay, the calm link allows the full rate.
const AMPLE_REACH: u8 = 3;

/// What is kept of one cabinet.
struct Track<G: Game> {
    predicted: Vec<(Frame, G::Effect)>,
    polled_at: Instant,
    shown: Frame,
    shown_for: Duration,
    /// Its confirmed frames in the present stretch, with their checksums.
    stretch: Vec<(Frame, Checksum)>,
    /// In the present stretch, it has been out of the one match of all players.
    strayed: bool,
    reach: u8,
    /// When it was joining: the first and last moment of each spell.
    joining: Vec<(Instant, Instant)>,
}

pub(super) struct Auditor<G: Game> {
    tracks: Vec<Track<G>>,
    players: CabinetSet,
    window: u8,
    in_stretch: bool,
    problem: Option<Problem>,
}

impl<G: Game> Auditor<G> {
    pub fn new(scenario: &Scenario) -> Self {
        let track = |_| Track {
            predicted: Vec::new(),
            polled_at: Instant::default(),
            shown: Frame::ZERO,
            shown_for: Duration::ZERO,
            stretch: Vec::new(),
            strayed: false,
            reach: u8::MAX,
            joining: Vec::new(),
        };
        let (tracks, players) =
            (scenario.everyone().iter().map(track).collect(), scenario.layout.cabinets());
        Self { tracks, players, window: scenario.window(), in_stretch: false, problem: None }
    }

    pub fn begin_stretch(&mut self) {
        self.in_stretch = true;
        for track in &mut self.tracks {
            (track.stretch, track.strayed) = Default::default();
        }
    }

    /// What kept the stretch, of this `length`, from being one match at full speed.
    pub fn unsettled(&self, length: Duration) -> Option<Problem> {
        let tracks = || (0..).map(Cabinet::new).zip(&self.tracks);
        if let Some((cabinet, _)) = tracks().find(|(_, it)| it.strayed || it.stretch.is_empty()) {
            return Some(Problem::Apart(cabinet));
        }
        let (frames, seconds) = Facts::of::<G>().tick_rate.ratio();
        let full = length.as_secs_f64() * f64::from(frames) / f64::from(seconds);
        // With no window and no delay, a frame takes a trip across the link.
        let ample = self.tracks.iter().all(|track| track.reach >= AMPLE_REACH);
        let floor = full * if ample { 0.9 } else { 0.3 };
        let first = &self.tracks[0].stretch;
        tracks().find_map(|(cabinet, Track { stretch, .. })| {
            let differs = |&&(frame, checksum): &&(Frame, Checksum)| {
                first.iter().any(|other| other.0 == frame && other.1 != checksum)
            };
            let gained = stretch[stretch.len() - 1].0.since(stretch[0].0);
            (stretch.iter().find(differs).map(|&(frame, _)| Problem::Disagree(frame)))
                .or((f64::from(gained) < floor).then_some(Problem::Slow(cabinet)))
        })
    }

    /// Whether `cabinet` was on its way into a match at this time.
    pub fn was_joining(&self, cabinet: Cabinet, seconds: f64) -> bool {
        let seconds_of = |at: Instant| at.as_micros() as f64 / 1e6;
        let mut spells = self.tracks[cabinet.index()].joining.iter();
        spells.any(|&(first, last)| (seconds_of(first)..=seconds_of(last)).contains(&seconds))
    }

    pub fn into_problem(self) -> Option<Problem> {
        self.problem
    }
}

impl<G: Game> Track<G> {
    fn waits_in_silence(&mut self, now: Instant, session: &Session<'_, G>) -> bool {
        let turn = now.since(std::mem::replace(&mut self.polled_at, now)).min(LONGEST_TURN);
        if std::mem::replace(&mut self.shown, session.frame()) != self.shown {
            self.shown_for = Duration::ZERO;
            return false;
        }
        // Any other status gives a reason.
        let silent =
            [Status::Playing, Status::Waiting(CabinetSet::EMPTY)].contains(&session.status());
        self.shown_for = if silent { self.shown_for + turn } else { Duration::ZERO };
        self.shown_for >= LONG_WAIT
    }
}

impl<G: Game> Watcher<G> for Auditor<G> {
    fn polled(&mut self, now: Instant, session: &Session<'_, G>) {
        let (cabinet, confirmed) = (session.cabinet(), session.confirmed());
        let track = &mut self.tracks[cabinet.index()];
        if session.state().is_none() {
            // It has lost power, and with it what it had predicted.
            track.predicted.clear();
        }
        if let Some(&(left, _)) = track.predicted.iter().find(|(at, _)| !at.is_after(confirmed.0)) {
            self.problem.get_or_insert(Problem::Effect(cabinet, left));
        }
        // One that is turned away searches again, before the others have agreed that it is out.
        let spell = track.joining.last_mut().filter(|(_, last)| *last == track.polled_at);
        match (session.status(), spell) {
            (Status::Joining | Status::Searching, Some((_, last))) => *last = now,
            (Status::Joining, None) => track.joining.push((now, now)),
            _ => {}
        }
        if track.waits_in_silence(now, session) {
            self.problem.get_or_insert(Problem::Mute(cabinet));
        }
        if self.in_stretch && track.stretch.last() != Some(&confirmed) {
            track.stretch.push(confirmed);
            let inside = matches!(
                session.status(),
                Status::Playing | Status::Spectating | Status::Waiting(_)
            );
            track.strayed |= !inside || session.players() != self.players;
            let seat = session.layout().seats(cabinet).first();
            track.reach = seat.map_or(u8::MAX, |seat| self.window + session.delay(seat));
        }
    }

    fn effect(&mut self, cabinet: Cabinet, frame: Frame, effect: G::Effect, stage: Stage) {
        let predicted = &mut self.tracks[cabinet.index()].predicted;
        if stage == Stage::Predicted {
            predicted.push((frame, effect));
        } else if let Some(index) = predicted.iter().position(|known| *known == (frame, effect)) {
            predicted.swap_remove(index);
        } else {
            self.problem.get_or_insert(Problem::Effect(cabinet, frame));
        }
    }
}
