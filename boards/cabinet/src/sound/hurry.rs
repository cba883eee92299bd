//! Tells frames that are being caught up with from those that are played.

use core::time::Duration;
use tickstep::Instant;

/// So many frames may come at once, as after a stall.
const BURST: u32 = 12;
/// The most that are remembered, so that the silence ends soon after the hurry.
const MOST: u32 = BURST + 4;

/// A bucket that frames fill and time drains, a third faster than play fills it.
pub(super) struct Hurry {
    /// In microseconds, as is the next.
    drop: u32,
    level: u32,
    drained_at: Instant,
}

impl Hurry {
    pub fn new(frame_time: Duration) -> Self {
        let drop = frame_time.as_micros() as u32 / 4 * 3;
        Self { drop, level: 0, drained_at: Instant::default() }
    }

    pub fn note_frame(&mut self, now: Instant) {
        let passed = now.as_micros().saturating_sub(self.drained_at.as_micros());
        let left = u64::from(self.level).saturating_sub(passed) as u32;
        (self.level, self.drained_at) = ((left + self.drop).min(MOST * self.drop), now);
    }

    /// Whether frames of the past are about to follow.
    pub fn expect(&mut self, hurry: bool, now: Instant) {
        (self.level, self.drained_at) = (if hurry { MOST * self.drop } else { 0 }, now);
    }

    pub fn is_on(&self) -> bool {
        self.level > BURST * self.drop
    }
}
