//! What a cabinet's datagrams pass before they are under way: a limit on their length, and a queue
//! that drains at the line's rate.

use crate::scenario::LineOptions;
use std::time::Duration;
use tickstep::Instant;

const QUEUE_BYTES: u64 = 512;

#[derive(Clone, Copy)]
pub(super) struct Transmitter {
    line: LineOptions,
    /// When the last byte in the queue will have left.
    free_at: Instant,
}

impl Transmitter {
    pub fn new(line: LineOptions) -> Self {
        Self { line, free_at: Instant::default() }
    }

    /// When the last byte of a datagram leaves, unless it is too long or the queue too full.
    pub fn accept(&mut self, now: Instant, len: usize) -> Option<Instant> {
        if self.line.mtu.is_some_and(|mtu| len > mtu.into()) {
            return None;
        }
        let Some(rate) = self.line.rate else { return Some(now) };
        let time_of = |bytes: u64| Duration::from_micros((bytes * 1_000_000).div_ceil(rate.into()));
        let done = self.free_at.max(now) + time_of(len as u64);
        (done.since(now) <= time_of(QUEUE_BYTES)).then(|| {
            self.free_at = done;
            done
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn datagrams_leave_at_the_rate_and_vanish_if_too_long_or_too_many() {
        let line = LineOptions { mtu: Some(250), rate: Some(1000), shared: false, no_line: false };
        let mut transmitter = Transmitter::new(line);
        let left = [(0, 251), (0, 250), (0, 250), (0, 13), (1, 13), (900, 10)].map(|(at, len)| {
            transmitter.accept(Instant::from_micros(at * 1000), len).map(|at| at.as_micros() / 1000)
        });
        assert_eq!(left, [None, Some(250), Some(500), None, Some(513), Some(910)]);
    }
}
