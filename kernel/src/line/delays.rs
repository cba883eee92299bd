//! Tells a standing queue from jitter.

use super::gauge::Reading;

/// In milliseconds, above the jitter.
const SHORT_QUEUE: i32 = 30;
const LONG_QUEUE: i32 = 70;
/// A fast line may never hold that many milliseconds, but these bytes.
const SHORT_QUEUE_BYTES: i32 = 160;
/// With more jitter than this, one reading means nothing.
const UNEVEN: i32 = 12;
const WILD: i32 = 19;
/// Jitter is averaged in sixteenths.
const UNIT: i32 = 16;

/// A reading has found a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Queue {
    pub millis: i32,
    /// It does not drain, and would stall play.
    pub is_long: bool,
    /// The reading before found one too.
    pub is_repeated: bool,
}

pub(super) struct Delays {
    jitter: i32,
    last_growth: i32,
    is_queued: bool,
    reorders: bool,
}

impl Delays {
    pub const NONE: Self = Self { jitter: 0, last_growth: 0, is_queued: false, reorders: false };

    pub fn is_queued(&self) -> bool {
        self.is_queued
    }

    pub fn is_uneven(&self) -> bool {
        self.jitter > UNEVEN * UNIT
    }

    pub fn has_jitter(&self) -> bool {
        self.reorders || self.is_uneven()
    }

    /// Then even a long queue may have been chance.
    pub fn is_wild(&self) -> bool {
        self.jitter > WILD * UNIT
    }

    /// Two probes in a row came so many milliseconds apart. The slowest line parts them by 20.
    pub fn note_gap(&mut self, gap: i32) {
        self.reorders |= gap < 0;
        let jitter = if gap < 0 { UNEVEN / 2 - gap } else { gap - 20 };
        self.jitter = self.jitter.max(jitter.min(40) * UNIT);
    }

    /// `limit` is the present one. Just after it was cut, a queue turns back without any jitter.
    pub fn note(
        &mut self,
        reading: Reading,
        limit: Option<i32>,
        is_after_cut: bool,
    ) -> Option<Queue> {
        // A queue grows or drains for a while. What turns back at once is jitter.
        let (last, growth) =
            (core::mem::replace(&mut self.last_growth, reading.growth), reading.growth);
        let zigzag =
            if (last ^ growth) < 0 { last.abs().min(growth.abs()).min(50) * UNIT } else { 0 };
        if !(is_after_cut && growth <= 0 || reading.loss() > 60) {
            self.jitter += (zigzag - self.jitter) / if zigzag > self.jitter { 3 } else { 10 };
        }
        let millis = reading.queue - 2 * (self.jitter / UNIT);
        let least = limit.map_or(SHORT_QUEUE, |rate| SHORT_QUEUE_BYTES * 1024 / rate);
        // The quickest probe may itself have met a queue, so with loss less will do.
        let most =
            if reading.loss() > 20 && !self.is_uneven() { SHORT_QUEUE / 2 } else { SHORT_QUEUE };
        let is_repeated =
            core::mem::replace(&mut self.is_queued, millis >= least.clamp(SHORT_QUEUE / 5, most));
        // An uneven line has a long tail, and its jitter is only an estimate.
        let long = if self.has_jitter() { 2 * LONG_QUEUE } else { LONG_QUEUE };
        let is_long = millis >= long && !reading.drains();
        self.is_queued.then_some(Queue { millis, is_long, is_repeated })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repeated_queues(delays: impl Iterator<Item = i32>) -> usize {
        let (mut judge, mut last) = (Delays::NONE, 0);
        let readings = delays.map(|queue| Reading {
            queue,
            span: 100,
            growth: queue - core::mem::replace(&mut last, queue),
            ..Reading::NONE
        });
        readings
            .filter_map(|reading| judge.note(reading, None, false))
            .filter(|it| it.is_repeated)
            .count()
    }

    #[test]
    fn delays_that_rise_are_a_queue_and_the_same_in_disorder_are_not() {
        assert_eq!(repeated_queues((0..20).map(|step| step * 3)), 9);
        assert_eq!(repeated_queues((0..20).map(|step| step * 7 % 20 * 3)), 0);
    }
}
