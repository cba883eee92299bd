//! What the line is taken to carry, in bytes a second.
//!
//! There is no limit while probes find no queue, and a transfer mostly arrives. Otherwise the limit
//! falls below what got through, and creeps up again while it holds anything back.

use super::delays::{Delays, Queue};
use super::gauge::Reading;
use super::losses::Losses;

/// Enough for a few inputs a second, and the probes.
const LEAST: i32 = 560;
/// From here on a limit is not worth keeping.
const MOST: i32 = 1 << 19;
/// Nor after so many calm readings, if no long queue was ever seen.
const LONG_CALM: u8 = 40;
const LONG_QUIET: u8 = 30;
/// The bytes that a queue is taken to hold.
const USUAL_QUEUE: i32 = 512;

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

/// The worst that has been seen, which says how far a limit may hold play back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seen {
    LossOrShortQueue,
    /// Perhaps before its own line, so play is still not held back.
    LongQueueToBystander,
    /// Play may be halved.
    LongQueue,
    /// Play may fall to a third.
    LongQueueTwice,
}

#[derive(Clone, Copy)]
struct Limit {
    rate: i32,
    seen: Seen,
    /// It rests on more than one reading, which may have been chance.
    is_sure: bool,
    /// Nearly all of a transfer was lost, which no jitter explains.
    was_flooded: bool,
}

pub(super) struct Rate {
    is_measured: bool,
    limit: Option<Limit>,
    /// The limit before the present run of `cuts`, and the time of the last until its effect is read.
    before_cuts: Option<Limit>,
    cuts: u8,
    cut_at: Option<u16>,
    /// Readings without a queue since the last cut.
    calm: u8,
    /// Beats since the last reading.
    quiet: u8,
    delays: Delays,
    losses: Losses,
}

impl Rate {
    pub const UNKNOWN: Self = Self {
        is_measured: false,
        limit: None,
        before_cuts: None,
        cuts: 0,
        cut_at: None,
        calm: 0,
        quiet: 0,
        delays: Delays::NONE,
        losses: Losses::NONE,
    };

    /// Whether nothing speaks against its being the slowest of lines. Those are even.
    pub fn may_be_slowest(&self) -> bool {
        !(self.is_measured || self.delays.is_uneven())
    }

    /// `needed` gives what a match takes when nothing holds it back.
    pub fn limit(&self, needed: impl FnOnce() -> i32) -> Option<i32> {
        let Limit { rate, seen, .. } = self.limit?;
        Some(rate.max(match seen {
            Seen::LongQueueTwice => needed() / 3,
            Seen::LongQueue => needed() / 2,
            _ => needed(),
        }))
    }

    /// Whether play has to keep to its share, and do without repeats.
    pub fn holds_play_back(&self) -> bool {
        self.limit.is_some_and(|limit| limit.is_sure || limit.seen > Seen::LossOrShortQueue)
    }

    pub fn is_lossy(&self) -> bool {
        self.losses.usual() >= 15
    }

    pub fn is_calm(&self) -> bool {
        !self.delays.is_queued()
    }

    /// Called for each beat without a need to probe. A limit that jitter may have set lapses then.
    pub fn note_quiet(&mut self) {
        self.quiet = self.quiet.saturating_add(1);
        if self.quiet > LONG_QUIET {
            self.limit.take_if(|limit| self.delays.has_jitter() && !limit.was_flooded);
        }
    }

    /// `to_player` is false if the probe went to a bystander.
    pub fn note(
        &mut self,
        reading: Reading,
        to_player: bool,
        needed: i32,
        pressure: Pressure,
    ) -> Option<Change> {
        if reading.shows_only_jitter() {
            self.delays.note_gap(reading.growth);
            return None;
        }
        (self.is_measured, self.quiet) = (true, 0);
        let queue = self.delays.note(reading, self.limit.map(|limit| limit.rate), self.cuts > 0);
        let seen = self.weigh(queue, to_player);
        let predates = |cut_at: u16| {
            (-4000..reading.span).contains(&(reading.sent_at.wrapping_sub(cut_at) as i16).into())
        };
        if self.cut_at.is_some_and(predates) {
            return None;
        }
        self.cut_at = None;
        let overflow = self.losses.note(reading, self.limit.is_some(), self.calm < 5);
        let carried = match (overflow, queue) {
            (Some(carried), Some(_)) => carried,
            (Some(carried), None) if reading.loss() > 90 => carried.max(needed),
            (Some(carried), None) => carried.max(Losses::LEAST_RATE),
            (None, None) => {
                self.creep(reading, pressure);
                return None;
            }
            (None, Some(queue)) if reading.drains() || !self.is_plain(queue, reading, pressure) => {
                self.calm /= 2;
                return None;
            }
            (None, Some(_)) if self.cuts >= if reading.is_level() { 3 } else { 6 } => {
                (self.limit, self.cuts) = (self.before_cuts, 0);
                return Some(Change::LongerWay);
            }
            // A short queue drops nothing, so any loss is the line's own.
            (None, Some(queue))
                if reading.span == 0
                    || !queue.is_long && reading.offered_rate() < Losses::LEAST_RATE =>
            {
                Reading { carried: reading.offered, ..reading }.carried_rate()
            }
            (None, Some(_)) => reading.carried_rate(),
        };
        let rate = self.cut(carried, needed, seen, overflow.is_some() && reading.loss() > 80);
        self.cut_at = Some(reading.read_at);
        // An overflow without a queue may be one that has been full since the first probe, and passes
        // for the way. Only emptying it shows that.
        let backlog = queue.map_or(USUAL_QUEUE, |queue| rate * queue.millis.min(200) / 1024);
        Some(Change::Cut { backlog: backlog.min(USUAL_QUEUE) as u16 })
    }

    /// Adds a reading to what speaks for the limit, and lifts one for which too little does.
    fn weigh(&mut self, queue: Option<Queue>, to_player: bool) -> Seen {
        let seen = match queue.filter(|queue| queue.is_long) {
            None => Seen::LossOrShortQueue,
            Some(_) if !to_player => Seen::LongQueueToBystander,
            Some(queue) if queue.is_repeated && self.limit.is_some() => Seen::LongQueueTwice,
            Some(_) => Seen::LongQueue,
        };
        self.limit.take_if(|limit| {
            if self.delays.is_wild() && queue.is_none() && !limit.was_flooded {
                limit.seen = Seen::LossOrShortQueue;
            }
            // A line that is really so slow would have shown a long queue.
            let is_noise = self.delays.is_uneven()
                && !limit.was_flooded
                && (!limit.is_sure || limit.rate < Losses::LEAST_RATE);
            let is_lossy = limit.is_sure && !limit.was_flooded && self.losses.usual() >= 25;
            let is_idle = self.calm > LONG_CALM || is_lossy;
            limit.seen.max(seen) == Seen::LossOrShortQueue && (is_noise || is_idle)
        });
        if let Some(limit) = &mut self.limit {
            limit.seen = limit.seen.max(seen);
            limit.is_sure |= queue.is_some_and(|queue| queue.is_repeated);
        }
        seen
    }

    /// One reading is enough if it parted the first probes, or a transfer is about to delay play.
    fn is_plain(&self, queue: Queue, reading: Reading, pressure: Pressure) -> bool {
        queue.is_repeated
            || match self.limit {
                None => queue.is_long || reading.span == 0,
                Some(_) => pressure == Pressure::Rivalry && queue.millis > 20,
            }
    }

    fn cut(&mut self, carried: i32, needed: i32, seen: Seen, was_flooded: bool) -> i32 {
        let rate = self.limit(|| needed).map_or(carried, |limit| carried.clamp(limit / 2, limit));
        let rate = (rate - rate / 6).clamp(LEAST, MOST);
        let before = self.limit.replace(match self.limit {
            Some(limit) => Limit {
                rate,
                is_sure: true,
                was_flooded: was_flooded || limit.was_flooded,
                ..limit
            },
            None => Limit { rate, seen, is_sure: false, was_flooded },
        });
        if self.cuts == 0 {
            self.before_cuts = before;
        }
        (self.cuts, self.calm) = (self.cuts.saturating_add(1), 0);
        rate
    }

    /// The longer all is well, the larger the steps. Play that is thinned out loses a frame of
    /// delay at most, and a queue would cost it more, so for that they are small.
    fn creep(&mut self, reading: Reading, pressure: Pressure) {
        (self.cuts, self.calm) = (0, self.calm.saturating_add(1 + (reading.span / 256) as u8));
        self.limit.take_if(|limit| {
            // Play may have gone beyond it, and met no queue.
            if reading.span > 50 {
                limit.rate = limit.rate.max(reading.carried_rate() / 4 * 3);
            }
            let step = limit.rate * i32::from(self.calm);
            limit.rate += match pressure {
                _ if reading.offered_rate() < limit.rate / 6 * 5 => 0,
                Pressure::None => 0,
                _ if !limit.is_sure => (step / 24).min(limit.rate / 6),
                Pressure::Play => step / 8192,
                // Back to what got through, and then with care.
                _ if self.calm <= 4 => limit.rate / 32,
                _ => step / 512,
            };
            limit.rate > MOST
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEEDED: i32 = 1400;

    /// The limit after each of `N` readings, 200 ms apart, of a sender that has `demand` bytes a
    /// second for a line of `capacity`. From the third on, the way is `longer`.
    fn limits<const N: usize>(
        demand: i32,
        capacity: i32,
        longer: i32,
        to_player: bool,
    ) -> [Option<i32>; N] {
        let (mut rate, mut backlog, mut last, mut base) = (Rate::UNKNOWN, 0, 0, 0);
        core::array::from_fn(|step| {
            let offered = rate.limit(|| NEEDED).map_or(demand, |limit| limit.min(demand)) / 5;
            let lost = (backlog + offered - capacity / 5 - 512).max(0);
            backlog = (backlog + offered - lost - capacity / 5).max(0);
            let queue = backlog * 1024 / capacity + if step < 2 { 0 } else { longer } - base;
            let (at, growth) = (step as u16 * 205, queue - core::mem::replace(&mut last, queue));
            let reading = Reading {
                sent_at: at,
                read_at: at,
                queue,
                span: 205,
                offered,
                carried: offered - lost,
                growth,
            };
            if rate.note(reading, to_player, NEEDED, Pressure::Spare) == Some(Change::LongerWay) {
                (base, last) = (queue, 0);
            }
            rate.limit(|| NEEDED)
        })
    }

    #[test]
    fn a_limit_stays_near_what_the_line_carries_and_a_line_that_keeps_up_has_none() {
        for capacity in [960, 4000, 20_000] {
            let limits = limits::<200>(100_000, capacity, 0, true).map(Option::unwrap);
            let mean = limits[20..].iter().sum::<i32>() / 180;
            assert!(
                (capacity * 85 / 100..capacity * 110 / 100).contains(&mean),
                "{capacity}: {mean}"
            );
        }
        assert_eq!(limits::<50>(3000, 4000, 0, true), [None; 50]);
    }

    #[test]
    fn a_queue_that_overflows_is_emptied_though_no_probe_finds_it() {
        let (mut rate, flood) =
            (Rate::UNKNOWN, Reading { span: 100, offered: 8000, carried: 500, ..Reading::NONE });
        let change = rate.note(flood, true, NEEDED, Pressure::None);
        assert_eq!(change, Some(Change::Cut { backlog: 512 }));
    }

    #[test]
    fn a_slow_bystander_does_not_hold_play_back() {
        assert!(limits::<6>(5000, 900, 0, false).iter().all(|&limit| limit >= Some(NEEDED)));
        assert!(limits::<6>(5000, 900, 0, true)[5] < Some(900));
    }

    #[test]
    fn a_way_that_has_become_longer_is_no_queue_for_long() {
        let limits = limits::<20>(3000, 1_000_000, 150, true);
        assert!(limits[3].is_some() && limits[8..] == [None; 12], "{limits:?}");
    }
}
