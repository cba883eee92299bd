//! What the line is taken to carry, in bytes a second.
//!
//! There is no limit until probes find a standing queue, or most of a transfer is lost. Then the
//! limit falls below what got through, and creeps up again while it holds anything back.

use super::gauge::Reading;

/// In milliseconds, above the jitter. A short queue slows transfers and hellos, a long one play too.
const SHORT_QUEUE: i32 = 30;
const LONG_QUEUE: i32 = 80;
/// Enough for a few inputs a second, and the probes.
const LEAST: i32 = 320;
/// A line that is slower than this shows a queue before it loses anything, so loss alone is noise.
const LEAST_FOR_LOSS: i32 = 8000;
/// From here on a limit is not worth keeping.
const MOST: i32 = 1 << 19;

/// What the limit has held back since the last reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pressure {
    None,
    Play,
    Spare,
}

/// The delay has not given way to the cuts, so it is the way itself that has become longer.
pub(super) struct LongerWay;

#[derive(Clone, Copy)]
struct Limit {
    rate: i32,
    /// Play alone was seen to be too much, so it is held back too.
    narrow: bool,
}

pub(super) struct Rate {
    limit: Option<Limit>,
    /// The limit before the present run of `cuts`, and when the last of them was.
    before_cuts: Option<Limit>,
    cuts: u8,
    cut_at: u16,
    /// Readings in a row with and without a sign of too much.
    strikes: u8,
    calm: u8,
    last_growth: i32,
    jitter: i32,
    /// In percent.
    usual_loss: i32,
}

impl Rate {
    pub const UNKNOWN: Self = Self {
        limit: None,
        before_cuts: None,
        cuts: 0,
        cut_at: 0,
        strikes: 0,
        calm: 0,
        last_growth: 0,
        jitter: 0,
        usual_loss: 0,
    };

    /// `needed` is what a match takes when nothing holds it back.
    pub fn limit(&self, needed: i32) -> Option<i32> {
        self.limit.map(|limit| limit.rate.max(if limit.narrow { LEAST } else { needed }))
    }

    pub fn is_limited(&self) -> bool {
        self.limit.is_some()
    }

    pub fn is_calm(&self) -> bool {
        self.strikes == 0
    }

    /// `concerns_play` is false if the probe went to a bystander, whose own line may be the slow one.
    pub fn note(
        &mut self,
        reading: Reading,
        concerns_play: bool,
        needed: i32,
        pressure: Pressure,
    ) -> Option<LongerWay> {
        let Reading { sent_at, queue, span, offered, carried, growth } = reading;
        self.note_jitter(growth);
        let loss = 100 - 100 * carried / offered.max(1);
        let carried = carried * 1024 / (span + growth.max(0));
        let tolerated = if self.limit.is_some() { self.usual_loss + 15 } else { 50 };
        let overflows = offered * 1024 / span > LEAST_FOR_LOSS && loss > tolerated;
        if self.limit.is_some() {
            self.usual_loss += (loss - self.usual_loss) / 8;
        }
        let queue = queue - 2 * self.jitter;
        if queue < SHORT_QUEUE && !overflows {
            (self.strikes, self.cuts) = (0, 0);
            self.creep(pressure);
            return None;
        }
        self.calm = 0;
        // A queue that drains needs no cut. Nor does a cabinet that was frozen, and looks the same.
        let predates_cut =
            self.cuts > 0 && (sent_at.wrapping_sub(self.cut_at) as i16) < span as i16;
        if predates_cut || !overflows && growth < -span / 12 {
            self.strikes = self.strikes.min(1);
            return None;
        }
        self.strikes += 1;
        if self.strikes < 2 {
            return None;
        }
        self.strikes = 1;
        if !overflows && self.cuts >= if loss < 10 && growth < span / 12 { 3 } else { 6 } {
            (self.limit, self.cuts) = (self.before_cuts, 0);
            return Some(LongerWay);
        }
        if self.cuts == 0 {
            self.before_cuts = self.limit;
        }
        let rate = self.limit(needed).map_or(carried, |limit| carried.clamp(limit / 2, limit));
        let least = if queue < SHORT_QUEUE { LEAST_FOR_LOSS } else { LEAST };
        let narrow = self.limit.is_some_and(|limit| limit.narrow);
        let narrow = narrow || concerns_play && queue >= LONG_QUEUE;
        self.limit = Some(Limit { rate: (rate - rate / 6).max(least), narrow });
        (self.cuts, self.cut_at) = (self.cuts.saturating_add(1), sent_at);
        None
    }

    /// A queue grows or drains for a while. What turns back at once is jitter.
    fn note_jitter(&mut self, growth: i32) {
        let last = core::mem::replace(&mut self.last_growth, growth);
        let zigzag = if (last ^ growth) < 0 { last.abs().min(growth.abs()).min(50) } else { 0 };
        self.jitter += (zigzag - self.jitter) / 4;
    }

    /// The longer all is well, the larger the steps. Play that is thinned out loses a frame of
    /// delay at most, and a queue would cost it more, so for that they are small.
    fn creep(&mut self, pressure: Pressure) {
        self.calm = self.calm.saturating_add(1);
        let Some(limit) = &mut self.limit else { return };
        let step = limit.rate * i32::from(self.calm);
        limit.rate += match pressure {
            Pressure::None => 0,
            Pressure::Play => step / 2048,
            Pressure::Spare => step / 128,
        };
        if limit.rate > MOST {
            self.limit = None;
        }
    }
}
