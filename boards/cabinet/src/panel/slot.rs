//! A switch that gives money. One that is jammed shut must not give some at every boot.

use super::pulse::Pulse;
use core::time::Duration;
use tickstep::Instant;

/// No falling coin holds its switch for longer.
const LONGEST_COIN: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Default)]
enum Boot {
    #[default]
    Unread,
    /// It has been closed since the first sample, which is a coin only if it opens soon.
    Closed {
        since: Instant,
        counts: bool,
    },
    Over,
}

#[derive(Default)]
pub(super) struct Slot {
    pulse: Pulse,
    boot: Boot,
}

impl Slot {
    /// As [`Pulse::sample`].
    pub fn sample(&mut self, closed: bool, now: Instant) -> bool {
        let counts_now = self.pulse.sample(closed, now);
        let (since, counts) = match self.boot {
            Boot::Over => return counts_now,
            Boot::Unread => (now, false),
            Boot::Closed { since, counts } => (since, counts || counts_now),
        };
        self.boot = if closed { Boot::Closed { since, counts } } else { Boot::Over };
        !closed && counts && now.since(since) < LONGEST_COIN
    }

    pub fn is_undecided(&self) -> bool {
        self.pulse.is_undecided()
    }
}
