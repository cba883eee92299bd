//! Tells a coin from static. The service and test switches are read in the same way.

use core::time::Duration;
use tickstep::Instant;

/// A coin of 15 ms can look 2 ms shorter to a board that polls, and bounce for some of the rest.
const SHORTEST: Duration = Duration::from_millis(10);
/// An opening takes back this many times its length, so a burst of static adds up to nothing.
const LEAK: u32 = 2;
/// A shorter opening is the same coin, rattling past its switch.
const QUIET: Duration = Duration::from_millis(12);

/// A switch whose closure counts only once it has lasted.
#[derive(Default)]
pub(super) struct Pulse {
    closed: bool,
    /// When `closed` last changed.
    since: Instant,
    /// For how many microseconds it had been closed by then, less what has leaked.
    charge: u32,
    counted: bool,
}

impl Pulse {
    /// Returns whether a closure counts now. The switch is taken to be unchanged between samples.
    pub fn sample(&mut self, closed: bool, now: Instant) -> bool {
        let lasted = now.since(self.since).min(QUIET.max(SHORTEST)).subsec_micros();
        let charge = match self.closed {
            true => (self.charge + lasted).min(SHORTEST.subsec_micros()),
            false => self.charge.saturating_sub(LEAK * lasted),
        };
        let counts = !self.counted && self.closed && charge == SHORTEST.subsec_micros();
        let is_over = !self.closed && lasted >= QUIET.subsec_micros();
        self.counted = counts || self.counted && !is_over;
        if closed != self.closed {
            (self.closed, self.since, self.charge) = (closed, now, charge);
        }
        counts
    }

    /// Whether a sample without a change could count.
    pub fn is_undecided(&self) -> bool {
        self.closed && !self.counted
    }
}
