//! Decides which marks a recording needs for its timeline.

#[cfg(test)]
mod tests;

use super::{Mark, MarkKind};
use crate::{Cabinet, CabinetSet, Event, Frame, Game, Instant, Session, Status, TickRate};
use core::time::Duration;

const LOOK_INTERVAL: Duration = Duration::from_millis(50);
/// How far a frame may be from when the last mark says that it is due, in microseconds.
const TOLERANCE: u64 = 100_000;
/// A recording whose beginning is overwritten finds its time again after this many microseconds.
const REMINDER: u64 = 30_000_000;
/// However bad the link, stalls cost one mark in this time, after a burst.
const SPACING: Duration = Duration::from_secs(1);
const BURST: Duration = Duration::from_secs(30);

/// Watches a session for what a recording's timeline needs: stalls, pauses, drops, joins, desyncs,
/// and the time of the frames. Give each of its marks to [`Recorder::mark`](super::Recorder::mark).
///
/// Steady play makes two marks a minute, of about 20 bytes each.
///
/// ```
/// use tickstep::file::Sink;
/// use tickstep::recording::{Recorder, Timekeeper};
/// use tickstep::{Game, Instant, Session};
///
/// fn after_each_poll<G: Game>(
///     keeper: &mut Timekeeper,
///     recorder: &mut Recorder<G>,
///     sink: &mut dyn Sink,
///     session: &Session<'_, G>,
///     now: Instant,
/// ) {
///     keeper.poll(now, session, |mark| _ = recorder.mark(sink, mark));
/// }
/// ```
pub struct Timekeeper {
    own: CabinetSet,
    pauser: CabinetSet,
    /// Of one frame, in microseconds.
    period: u32,
    next_look: Instant,
    /// The frame at the last look, and when it came.
    frame: Frame,
    moved_at: Instant,
    looked_at: Instant,
    /// The last mark that says what the cabinet is doing; `None` while nothing is recorded.
    noted: Option<Mark>,
    /// When the marks so far will have been paid for, at one in each `SPACING`.
    paid_at: Instant,
}

impl Timekeeper {
    /// For the recordings of `cabinet`, in a game that runs at `rate`.
    pub fn new(cabinet: Cabinet, rate: TickRate) -> Self {
        let ((frames, seconds), start) = (rate.ratio(), Instant::default());
        Self {
            own: CabinetSet::of(cabinet),
            pauser: CabinetSet::EMPTY,
            period: (u64::from(seconds) * 1_000_000 / u64::from(frames)) as u32,
            next_look: start,
            frame: Frame::ZERO,
            moved_at: start,
            looked_at: start,
            noted: None,
            paid_at: start,
        }
    }

    /// Call it at every tick or more often. It looks at the session 20 times a second.
    #[inline]
    pub fn poll<G: Game>(
        &mut self,
        now: Instant,
        session: &Session<'_, G>,
        mut each: impl FnMut(Mark),
    ) {
        if now >= self.next_look && (self.noted.is_some() || session.state().is_some()) {
            self.look(now, session.frame(), session.status(), &mut each);
        }
    }

    /// Call it from [`Frontend::loaded`](crate::Frontend::loaded), and record the mark after the
    /// state. If that state begins a new file, also end the old one with it, which ties their times.
    pub fn loaded(&mut self, now: Instant, frame: Frame) -> Mark {
        (self.frame, self.moved_at, self.looked_at) = (frame, now, now);
        *self.noted.insert(Mark { kind: MarkKind::Loaded, time: now, frame, cabinets: self.own })
    }

    /// Call it from [`Frontend::event`](crate::Frontend::event).
    pub fn event(&mut self, now: Instant, event: Event) -> Option<Mark> {
        let (kind, frame, cabinets) = match event {
            Event::Dropped { cabinet, frame } => {
                (MarkKind::Dropped, frame, CabinetSet::of(cabinet))
            }
            Event::Joined { cabinet, frame } => (MarkKind::Joined, frame, CabinetSet::of(cabinet)),
            Event::Desync(desync) => (MarkKind::Desync, desync.frame, desync.odd),
            Event::Lagging { cabinet } => (MarkKind::Lagging, self.frame, CabinetSet::of(cabinet)),
            Event::Paused { cabinet } => {
                self.pauser = CabinetSet::of(cabinet);
                return None;
            }
            _ => return None,
        };
        Some(Mark { kind, time: now, frame, cabinets })
    }

    /// Call it when the recording ends or rests. The next [`poll`](Self::poll) takes up again.
    pub fn stop(&mut self, now: Instant) -> Option<Mark> {
        self.noted.take()?;
        Some(Mark { kind: MarkKind::Stopped, time: now, frame: self.frame, cabinets: self.own })
    }

    #[inline(never)]
    fn look(&mut self, now: Instant, frame: Frame, status: Status, each: &mut dyn FnMut(Mark)) {
        self.next_look = now + LOOK_INTERVAL;
        let patience = TOLERANCE + u64::from(self.period);
        let should_tick = |noted: Mark| matches!(noted.kind, MarkKind::Running | MarkKind::Waiting);
        if self.noted.is_some_and(should_tick) && micros(self.looked_at, now) > 2 * patience {
            let (time, cabinets) = (self.looked_at, self.own);
            self.note(
                Mark { kind: MarkKind::Frozen, time, frame: self.frame, cabinets },
                now,
                each,
            );
            self.moved_at = now;
        } else if self.noted.is_none() {
            self.moved_at = now;
        } else if frame != self.frame {
            self.moved_at = now.min(self.due(self.looked_at, self.frame, frame));
        }
        (self.frame, self.looked_at) = (frame, now);

        let (kind, cabinets) = match status {
            Status::Spectating if micros(self.moved_at, now) > patience => {
                (MarkKind::Waiting, CabinetSet::EMPTY)
            }
            Status::Playing | Status::Spectating => (MarkKind::Running, self.own),
            Status::Waiting(awaited) => (MarkKind::Waiting, awaited),
            Status::Paused => (MarkKind::Paused, self.pauser),
            Status::Searching | Status::Joining => (MarkKind::Joining, self.own),
            Status::Halted => (MarkKind::Halted, self.own),
            Status::Left => (MarkKind::Left, self.own),
        };
        // A stall is known only after a while, and is dated back to its frame.
        let has_moved = self.noted.is_some_and(|noted| noted.frame != frame);
        let mark =
            Mark { kind, time: if has_moved { self.moved_at } else { now }, frame, cabinets };
        if self.noted.is_none_or(|noted| !self.follows_from(noted, mark)) {
            self.note(mark, now, each);
        }
    }

    /// Whether a reader that has `noted` can do without `mark`.
    fn follows_from(&self, noted: Mark, mark: Mark) -> bool {
        let due = self.due(noted.time, noted.frame, mark.frame);
        let on_time = matches!(mark.kind, MarkKind::Running | MarkKind::Joining)
            && due.as_micros().abs_diff(mark.time.as_micros()) <= TOLERANCE
            && micros(noted.time, mark.time) < REMINDER;
        (noted.kind, noted.cabinets) == (mark.kind, mark.cabinets)
            && (noted.frame == mark.frame || on_time)
    }

    /// When `to` comes at full speed, if `from` came at `time`.
    fn due(&self, time: Instant, from: Frame, to: Frame) -> Instant {
        let span = u64::from(to.since(from).max(0) as u32) * u64::from(self.period);
        Instant::from_micros(time.as_micros().saturating_add(span))
    }

    fn note(&mut self, mark: Mark, now: Instant, each: &mut dyn FnMut(Mark)) {
        // A standstill is never left open, which would count the play after it into its length.
        let ends_one = self.noted.is_none_or(|noted| noted.kind != MarkKind::Running)
            && mark.kind == MarkKind::Running;
        if ends_one || self.paid_at <= now + BURST {
            self.paid_at = self.paid_at.max(now) + SPACING;
            each(*self.noted.insert(mark));
        }
    }
}

fn micros(from: Instant, to: Instant) -> u64 {
    to.as_micros().saturating_sub(from.as_micros())
}
