//! Tells what a full queue drops from what the line loses anyway.
//!
//! A fast line's queue is full within milliseconds, which no probe tells from jitter.

use super::gauge::Reading;

/// The share of fewer bytes than this is mostly chance.
const SAMPLE_BYTES: i32 = 5000;

pub(super) struct Losses {
    sample: Reading,
    /// In percent. A high loss counts for this only if a cut does not end it.
    usual: i32,
}

impl Losses {
    /// A slower line shows a queue before it drops anything.
    pub const LEAST_RATE: i32 = 8000;
    pub const NONE: Self = Self { sample: Reading::NONE, usual: 0 };

    pub fn usual(&self) -> i32 {
        self.usual
    }

    /// Returns what the line carries, if too much is lost. Without a limit that takes two thirds.
    pub fn note(&mut self, reading: Reading, is_limited: bool, is_after_cut: bool) -> Option<i32> {
        if reading.offered_rate() < Self::LEAST_RATE / 2 {
            self.sample = Reading::NONE;
            return None;
        }
        self.sample.span += reading.span;
        self.sample.offered += reading.offered;
        self.sample.carried += reading.carried;
        if self.sample.offered < if is_limited { SAMPLE_BYTES } else { SAMPLE_BYTES * 3 / 2 } {
            return None;
        }
        let sample = core::mem::replace(&mut self.sample, Reading::NONE);
        let too_much = sample.loss() > if is_limited { self.usual * 3 / 2 + 12 } else { 65 };
        let carried = sample.carried_rate() / (100 - self.usual) * 100;
        if sample.loss() < self.usual || is_limited && is_after_cut {
            self.usual += (sample.loss().min(50) - self.usual) / 2;
        }
        too_much.then_some(carried)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loss_that_a_cut_does_not_end_is_no_overflow() {
        let reading = |loss: i32| Reading {
            span: 512,
            offered: 10_000,
            carried: 100 * (100 - loss),
            ..Reading::NONE
        };
        let mut losses = Losses::NONE;
        assert_eq!(
            [30, 80].map(|loss| losses.note(reading(loss), false, false)),
            [None, Some(4000)]
        );
        let overflows =
            [20, 20, 20, 60].map(|loss| losses.note(reading(loss), true, true).is_some());
        assert_eq!(overflows, [true, false, false, true]);
    }
}
