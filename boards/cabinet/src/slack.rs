//! Decides when slow work may run without holding up a tick.

use core::time::Duration;
use tickstep::Instant;

/// After sending, the network's tasks get this long to put the datagrams on the wire.
const SETTLE: Duration = Duration::from_millis(1);
/// A step that has not fitted for so long is taken anyway, just after a tick.
const PATIENCE: Duration = Duration::from_millis(40);
/// Out of a match the deadline may be far off, and the slack is cut into lengths of this.
const LONGEST: Duration = Duration::from_millis(100);

/// The time between the sending of one tick and the session's next deadline.
#[derive(Default)]
pub struct Slack {
    from: Instant,
    until: Instant,
    /// None of it has gone by, so there is as much as there ever is.
    whole: bool,
}

impl Slack {
    /// Call it after every poll of the session.
    pub fn update(&mut self, now: Instant, deadline: Instant) {
        if !self.whole && now >= self.until.min(self.from + LONGEST) {
            (self.whole, self.from) = (true, now + SETTLE);
        }
        self.until = deadline;
    }

    /// When work may begin, if not yet.
    pub fn opens_after(&self, now: Instant) -> Option<Instant> {
        (now < self.from).then_some(self.from)
    }

    /// Whether this is the first moment of the slack. It says so once.
    pub fn take_beginning(&mut self) -> bool {
        core::mem::take(&mut self.whole)
    }

    pub(crate) fn admits(&self, chore: &mut Chore, now: Instant, beginning: bool) -> bool {
        if beginning && now >= chore.done_at + PATIENCE && now + chore.longest > self.until {
            // Measured afresh, in case the long one was an accident.
            *chore = Chore::default();
        }
        now + chore.longest <= self.until
    }
}

/// One kind of step, and how long it has lately taken.
#[derive(Default)]
pub(crate) struct Chore {
    longest: Duration,
    done_at: Instant,
    /// The longest since `second_began`.
    recent: Duration,
    second_began: Instant,
}

impl Chore {
    /// A long step is remembered for one to two seconds.
    pub fn ran(&mut self, from: Instant, to: Instant) {
        if to.since(self.second_began) >= Duration::from_secs(1) {
            (self.longest, self.second_began) = (core::mem::take(&mut self.recent), to);
        }
        self.recent = self.recent.max(to.since(from));
        (self.longest, self.done_at) = (self.longest.max(self.recent), to);
    }
}
