//! Measures the time played, without wearing the flash.

use super::{Audits, count};
use core::time::Duration;
use tickstep::Instant;

/// A longer time between two moves is not play. A power cut loses at most this much, too.
const LULL: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Stopwatch {
    moved_at: Option<Instant>,
    /// Not in the audits yet.
    unposted: Duration,
}

impl Stopwatch {
    /// Somebody has moved. Returns whether that begins a spell of play.
    pub fn note_move(&mut self, now: Instant) -> bool {
        let since = self.moved_at.replace(now).map(|then| now.since(then));
        let played = since.filter(|&since| since < LULL);
        self.unposted += played.unwrap_or_default();
        played.is_none()
    }

    pub fn is_due(&self, now: Instant) -> bool {
        self.unposted >= LULL
            || self.seconds() > 0 && self.moved_at.is_some_and(|at| now >= at + LULL)
    }

    pub fn seconds(&self) -> u32 {
        self.unposted.as_secs() as u32
    }

    pub fn post(&mut self, audits: &mut Audits) {
        count(&mut audits.seconds_played, self.seconds());
        self.unposted = Duration::new(0, self.unposted.subsec_nanos());
    }
}
