//! What the line is taken to carry, in bytes a second.
//!
//! There is no limit while probes find no queue, and a transfer mostly arrives. Otherwise the limit
//! falls below what got through, and creeps up again while it holds anything back.

use super::gauge::Reading;
use super::losses::Losses;

/// In milliseconds, above the jitter. A short queue slows transfers and hellos, a long one play too.
const SHORT_QUEUE: i32 = 30;
const LONG_QUEUE: i32 = 70;
/// A fast line may never hold that many milliseconds, but these bytes.
const SHORT_QUEUE_BYTES: i32 = 160;
/// Enough for a few inputs a second, and the probes.
const LEAST: i32 = 320;
/// Jitter is averaged in sixteenths.
const JITTER_UNIT: i32 = 16;
const UNEVEN: i32 = 12;
/// From here on a limit is not worth keeping.
const MOST: i32 = 1 << 19;

/// What the limit has held back since the last reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pressure {
    None,
    Play,
    Spare,
    /// The spare share, while there is play with others.
    Rivalry,
}

/// What a reading has led to.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Change {
    /// The limit is lower, and about so many bytes stand in the queue.
    Cut { backlog: u16 },
    /// The delay has not given way to the cuts, so it is the way itself that has become longer.
    LongerWay,
}

/// How far a limit may hold play back. That takes one long queue, and then two in a row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Thinning {
    None,
    Half,
    Any,
}

#[derive(Clone, Copy)]
struct Limit {
    rate: i32,
    thinning: Thinning,
    /// It rests on more than one reading, which may have been chance.
    is_sure: bool,
}

pub(super) struct Rate {
    is_measured: bool,
    limit: Option<Limit>,
    /// The limit before the present run of `cuts`, and the time of the last until its effect is read.
    before_cuts: Option<Limit>,
    cuts: u8,
    cut_at: Option<u16>,
    /// Whether the last reading showed a queue, and how many have not since the last cut.
    warned: bool,
    calm: u8,
    last_growth: i32,
    jitter: i32,
    losses: Losses,
}

impl Rate {
    pub const UNKNOWN: Self = Self {
        is_measured: false,
        limit: None,
        before_cuts: None,
        cuts: 0,
        cut_at: None,
        warned: false,
        calm: 0,
        last_growth: 0,
        jitter: 0,
        losses: Losses::NONE,
    };

    pub fn is_measured(&self) -> bool {
        self.is_measured
    }

    /// `needed` gives what a match takes when nothing holds it back.
    pub fn limit(&self, needed: impl FnOnce() -> i32) -> Option<i32> {
        let Limit { rate, thinning, .. } = self.limit?;
        Some(rate.max(match thinning {
            Thinning::None => needed(),
            Thinning::Half => needed() / 2,
            Thinning::Any => 0,
        }))
    }

    pub fn is_lossy(&self) -> bool {
        self.losses.usual() >= 15
    }

    pub fn is_calm(&self) -> bool {
        !self.warned
    }

    /// `concerns_play` is false if the probe went to a bystander, whose own line may be the slow one.
    pub fn note(
        &mut self,
        reading: Reading,
        concerns_play: bool,
        needed: i32,
        pressure: Pressure,
    ) -> Option<Change> {
        let Reading { sent_at, read_at, span, growth, .. } = reading;
        self.is_measured = true;
        self.note_jitter(growth);
        let jitter = self.jitter / JITTER_UNIT;
        // On a line as uneven as that, one reading means nothing.
        self.limit.take_if(|limit| !limit.is_sure && jitter > UNEVEN);
        let queue = reading.queue - 2 * jitter;
        let short_queue = self.limit.map_or(SHORT_QUEUE, |limit| {
            (SHORT_QUEUE_BYTES * 1024 / limit.rate).clamp(SHORT_QUEUE / 5, SHORT_QUEUE)
        });
        let was_warned = core::mem::replace(&mut self.warned, queue >= short_queue);
        let thinning = match concerns_play && queue >= LONG_QUEUE && !reading.drains() {
            true if was_warned => Thinning::Any,
            true => Thinning::Half,
            false => Thinning::None,
        };
        if let Some(limit) = &mut self.limit {
            limit.thinning = limit.thinning.max(thinning);
            limit.is_sure |= was_warned && self.warned;
        }
        if self.cut_at.is_some_and(|at| i32::from(sent_at.wrapping_sub(at) as i16) < span) {
            return None;
        }
        self.cut_at = None;
        let overflow = self.losses.note(reading, self.limit.is_some(), self.calm < 5);
        // One reading is enough if it is plain, or if a transfer is about to delay play.
        let is_urgent = match self.limit {
            None => queue >= LONG_QUEUE || span == 0,
            Some(_) => pressure == Pressure::Rivalry,
        };
        let carried = match overflow {
            Some(carried) if self.warned => carried,
            Some(carried) => carried.max(Losses::LEAST_RATE),
            None if !self.warned => {
                (self.cuts, self.calm) = (0, self.calm.saturating_add(1 + (span / 256) as u8));
                self.creep(pressure, reading.offered_rate());
                return None;
            }
            None if reading.drains() || !(was_warned || is_urgent) => {
                self.calm /= 2;
                return None;
            }
            None if self.cuts >= if reading.loss() < 10 && growth < span / 12 { 3 } else { 6 } => {
                (self.limit, self.cuts) = (self.before_cuts, 0);
                return Some(Change::LongerWay);
            }
            // A short queue drops nothing, so any loss is the line's own.
            None if queue < LONG_QUEUE && reading.offered_rate() < Losses::LEAST_RATE => {
                Reading { carried: reading.offered, ..reading }.carried_rate()
            }
            None => reading.carried_rate(),
        };
        let rate = self.limit(|| needed).map_or(carried, |limit| carried.clamp(limit / 2, limit));
        let rate = (rate - rate / 6).max(LEAST);
        let before = self.limit.replace(match self.limit {
            Some(limit) => Limit { rate, is_sure: true, ..limit },
            None => Limit { rate, thinning, is_sure: false },
        });
        if self.cuts == 0 {
            self.before_cuts = before;
        }
        (self.cuts, self.cut_at, self.calm) = (self.cuts.saturating_add(1), Some(read_at), 0);
        Some(Change::Cut { backlog: (rate * queue.clamp(0, 200) / 1024).min(512) as u16 })
    }

    /// A queue grows or drains for a while. What turns back at once is jitter.
    fn note_jitter(&mut self, growth: i32) {
        let last = core::mem::replace(&mut self.last_growth, growth);
        let zigzag = if (last ^ growth) < 0 { last.abs().min(growth.abs()).min(50) } else { 0 };
        if self.cuts == 0 {
            self.jitter += (zigzag * JITTER_UNIT - self.jitter)
                / if zigzag * JITTER_UNIT > self.jitter { 3 } else { 10 };
        }
    }

    /// The longer all is well, the larger the steps. Play that is thinned out loses a frame of
    /// delay at most, and a queue would cost it more, so for that they are small.
    fn creep(&mut self, pressure: Pressure, offered: i32) {
        let Some(limit) = &mut self.limit else { return };
        let step = limit.rate * i32::from(self.calm);
        limit.rate += match pressure {
            _ if offered < limit.rate / 6 * 5 => 0,
            Pressure::None => 0,
            _ if !limit.is_sure => (step / 24).min(limit.rate / 6),
            Pressure::Play => step / 8192,
            // Back to what got through, and then with care.
            _ if self.calm <= 4 => limit.rate / 32,
            _ => step / 512,
        };
        if limit.rate > MOST {
            self.limit = None;
        }
    }
}
