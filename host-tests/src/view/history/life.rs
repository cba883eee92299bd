//! The part of a recording that one run of a cabinet's clock has timed.

use super::Known;
use super::clock::Clock;
use tickstep::recording::{Mark, MarkKind};
use tickstep::{Frame, SeatSet};

/// A recording takes up again within so many frames of the mark that says so.
const RESUMES_WITHIN: i32 = 64;
/// Frame numbers further apart than this many milliseconds are taken to be of different matches.
const LONGEST_GAP: f64 = 86_400_000.0;
const UNKNOWN_GAP: f64 = 1000.0;

/// The frames from a start or a reload up to the next.
pub(in crate::view) struct Stretch {
    /// Its number in the file.
    pub number: usize,
    /// The frame of its own state.
    pub first: Frame,
    pub frames: u32,
    pub is_start: bool,
    pub(super) marks: Vec<Mark>,
    /// The index of each frame whose seats are not those of the one before, with both.
    pub(super) seatings: Vec<(u32, SeatSet, SeatSet)>,
    /// The index of each frame that views repeat for long, and for how many ticks.
    pub(super) repeats: Vec<(u32, u32)>,
    /// Digests of a second's inputs, which every cabinet of the match has too, and where it ends.
    pub(super) landmarks: Vec<(u64, u32)>,
    clock: Clock,
    /// The last time that it says anything about.
    end: f64,
}

impl Stretch {
    pub(super) fn new(number: usize, first: Frame, is_start: bool, period: f64) -> Self {
        let (marks, seatings, repeats, landmarks) = Default::default();
        let (clock, frames, end) = (Clock::new(period), 0, 0.0);
        Self { number, first, frames, is_start, marks, seatings, repeats, landmarks, clock, end }
    }

    pub fn time_of(&self, index: u32) -> f64 {
        self.clock.time_of(index)
    }

    /// The frame on show at `time`, or the nearest.
    pub fn index_at(&self, time: f64) -> u32 {
        self.clock.index_at(time, self.frames)
    }

    pub fn end(&self) -> f64 {
        self.end
    }

    /// When the last picture that can be rebuilt went. A cabinet may have gone on to frames that it
    /// never confirmed.
    pub fn end_of_pictures(&self) -> f64 {
        let went_on = self.states().any(|mark| {
            mark.kind != MarkKind::Loaded && mark.frame.is_after(self.first + self.frames)
        });
        if went_on { self.end.min(self.time_of(self.frames.saturating_add(1))) } else { self.end }
    }

    /// The first frame of a desync that its cabinet noted, as an index.
    pub fn desyncs(&self) -> impl Iterator<Item = u32> {
        let desyncs = self.marks.iter().filter(|mark| mark.kind == MarkKind::Desync);
        desyncs.filter_map(|mark| mark.frame.since(self.first).try_into().ok())
    }

    /// The marks that say what the cabinet was doing.
    pub(super) fn states(&self) -> impl DoubleEndedIterator<Item = Mark> + Clone {
        use MarkKind::*;
        let is_event = |kind| matches!(kind, Dropped | Joined | Desync | Lagging);
        self.marks.iter().copied().filter(move |mark| !is_event(mark.kind))
    }

    fn follow_marks(&mut self, period: f64) {
        let mut clock = Clock::new(period);
        let index = |mark: Mark| i64::from(mark.frame.since(self.first));
        // A later load is of the cabinet's next file, and so is its frame.
        let is_own = |mark: &Mark| mark.kind != MarkKind::Loaded || mark.frame == self.first;
        let marks = Vec::from_iter(self.states().filter(is_own));
        let mut visits = marks.chunk_by(|a, b| a.frame == b.frame).peekable();
        while let Some(visit) = visits.next() {
            let (first, last) = (visit[0], visit[visit.len() - 1]);
            if first.kind != MarkKind::Stopped {
                clock.note(index(first), millis(first));
            }
            let left_at = match visits.peek() {
                _ if last.kind == MarkKind::Stopped => continue,
                Some(next) if is_standstill(last.kind) => end_of(last, next[0], period),
                _ => millis(last),
            };
            if left_at > millis(first) {
                clock.note(index(last) + 1, left_at + period);
            }
        }
        self.clock = clock;
    }

    fn follow_views(&mut self, start: f64, period: f64) {
        self.clock.note(0, start);
        for &(index, ticks) in &self.repeats {
            let time = self.clock.time_of(index);
            self.clock.note(index.into(), time);
            self.clock.note(i64::from(index) + 1, time + f64::from(ticks + 1) * period);
        }
    }

    fn find_end(&mut self, period: f64, offset: f64) {
        // A cabinet that is halted or paused goes on showing its last frame.
        let stood = |mark: &Mark| mark.frame.since(self.first + self.frames) <= RESUMES_WITHIN;
        let last = self.states().rfind(stood).map_or(f64::MIN, |mark| millis(mark) + offset);
        self.end = last.max(self.time_of(self.frames) + period);
    }
}

pub(in crate::view) struct Life {
    /// There is at least one.
    pub stretches: Vec<Stretch>,
    /// Of one frame.
    pub period: f64,
    /// Its place on the timeline is not known.
    pub is_guessed: bool,
    /// From its cabinet's clock to the timeline.
    offset: f64,
}

impl Life {
    pub(super) fn new(mut stretches: Vec<Stretch>, period: f64) -> Self {
        for index in 0..stretches.len() {
            let (earlier, [stretch, ..]) = stretches.split_at_mut(index) else { break };
            let mut before = earlier.last_mut();
            // A recording that has rested notes the time before it has a state to go on from.
            let is_near = |mark: &mut Mark| {
                mark.kind == MarkKind::Running
                    && mark.frame.since(stretch.first).unsigned_abs() <= RESUMES_WITHIN as u32
            };
            if stretch.states().next().is_none_or(|mark| mark.kind != MarkKind::Loaded)
                && let Some(mark) = before.as_mut().and_then(|it| it.marks.pop_if(is_near))
            {
                stretch.marks.insert(0, mark);
            }
            stretch.follow_marks(period);
            if stretch.clock.is_empty() {
                let start = before.map_or(0.0, |it| {
                    it.find_end(period, 0.0);
                    it.end + gap_by_frames(it, stretch, period).unwrap_or(0.0)
                });
                stretch.follow_views(start, period);
            }
        }
        let mut life = Self { stretches, period, is_guessed: false, offset: 0.0 };
        life.shift(0.0);
        life
    }

    /// Whether it has marks. Without them its times are counted from its frames.
    pub fn is_timed(&self) -> bool {
        self.stretches.iter().any(|stretch| stretch.states().next().is_some())
    }

    pub fn start(&self) -> f64 {
        self.stretches[0].time_of(0)
    }

    pub fn end(&self) -> f64 {
        self.stretches.iter().map(Stretch::end).fold(f64::MIN, f64::max)
    }

    /// What its cabinet's clock read at `time`.
    pub fn uptime_at(&self, time: f64) -> Option<f64> {
        self.is_timed().then_some(time - self.offset)
    }

    pub(super) fn time_of(&self, mark: Mark) -> f64 {
        millis(mark) + self.offset
    }

    pub(super) fn shift(&mut self, by: f64) {
        self.offset += by;
        for stretch in &mut self.stretches {
            stretch.clock.shift(by);
            stretch.find_end(self.period, self.offset);
        }
    }

    /// Keys that another life has only if it saw the same thing, and when that was.
    pub(super) fn landmarks(&self) -> impl Iterator<Item = (u64, f64)> {
        self.stretches.iter().flat_map(move |stretch| {
            let inputs =
                stretch.landmarks.iter().map(|&(key, index)| (key, stretch.time_of(index)));
            // A load that begins a cabinet's next file also ends this one.
            let loads = stretch.states().filter(|mark| mark.kind == MarkKind::Loaded);
            let key = |mark: Mark| super::outline::key(&(mark.time, mark.frame, mark.cabinets));
            inputs.chain(loads.map(move |mark| (key(mark), self.time_of(mark))))
        })
    }

    /// Takes the times of other cabinets for the frames that they had too.
    pub(super) fn borrow_times(&mut self, known: &Known) {
        for stretch in &mut self.stretches {
            let mut clock = Clock::new(self.period);
            for (key, index) in &stretch.landmarks {
                known.get(key).into_iter().for_each(|&time| clock.note((*index).into(), time));
            }
            if !clock.is_empty() {
                stretch.clock = clock;
            }
        }
        self.shift(0.0);
    }

    pub(super) fn likely_gap_after(&self, earlier: &Self) -> f64 {
        let last = earlier.stretches.last();
        last.and_then(|last| gap_by_frames(last, &self.stretches[0], self.period))
            .unwrap_or(UNKNOWN_GAP)
    }
}

/// How long the frames between two stretches take, if the later may be of the same match.
fn gap_by_frames(earlier: &Stretch, later: &Stretch, period: f64) -> Option<f64> {
    let gap = f64::from(later.first.since(earlier.first + earlier.frames)) * period;
    (!later.is_start && (0.0..LONGEST_GAP).contains(&gap)).then_some(gap)
}

pub(super) fn millis(mark: Mark) -> f64 {
    (mark.time.as_micros() / 1000) as f64
}

fn is_standstill(kind: MarkKind) -> bool {
    matches!(kind, MarkKind::Waiting | MarkKind::Paused | MarkKind::Frozen)
}

/// When a standstill ended, by its cabinet's clock: the `next` mark may come some frames later.
pub(super) fn end_of(standstill: Mark, next: Mark, period: f64) -> f64 {
    let ran = is_standstill(standstill.kind) && next.kind != MarkKind::Loaded;
    let frames = if ran { next.frame.since(standstill.frame).max(0) } else { 0 };
    (millis(next) - f64::from(frames) * period).max(millis(standstill))
}
