//! When to probe. Steady play on a line that keeps up sends no probe.

use crate::pace::MILLISECOND;

/// In so many stamps even a serial line has answered two probes, unless it has lost them.
const FIRST_ANSWERS: u16 = 400;

pub(super) struct Probing {
    /// When the first was sent, and whether its answer must have come by now.
    first: Option<u16>,
    is_late: bool,
    last: u16,
    /// How many have been sent to the newest cabinet, up to three, which wait for nothing. Only
    /// jitter parts the first two. The third follows a hello, and a slow line parts it from them.
    early: u8,
    /// Since the last probe, more than play has been sent or held back, or a queue has been seen.
    wanted: bool,
    /// Bytes beside play since the first probe. Only the first few hundred matter.
    spare_bytes: u16,
    /// The members' round trip when there was last no queue, in microseconds.
    calm_round_trip: i32,
}

impl Probing {
    pub const NEW: Self = Self {
        first: None,
        is_late: false,
        last: 0,
        early: 0,
        wanted: false,
        spare_bytes: 0,
        calm_round_trip: 0,
    };

    pub fn want(&mut self) {
        self.wanted = true;
    }

    pub fn is_wanted(&self) -> bool {
        self.wanted
    }

    pub fn note_spare(&mut self, bytes: u16) {
        if self.first.is_some() {
            self.spare_bytes = self.spare_bytes.saturating_add(bytes);
        }
    }

    /// Whether more than `bytes` have been sent while the first answers may still be on their way.
    pub fn has_sent_blind(&self, bytes: i32) -> bool {
        !self.is_late && i32::from(self.spare_bytes) > bytes
    }

    pub fn note_time(&mut self, now: u16) {
        self.is_late |= self.first.is_some_and(|first| now.wrapping_sub(first) >= FIRST_ANSWERS);
    }

    pub fn note_reading(&mut self, calm: bool, round_trip: i32) {
        self.wanted |= !calm;
        if calm {
            self.calm_round_trip = round_trip;
        }
    }

    pub fn note_round_trip(&mut self, round_trip: i32) {
        self.wanted |= round_trip > self.calm_round_trip + 40 * MILLISECOND;
        self.calm_round_trip = self.calm_round_trip.min(round_trip);
    }

    pub fn is_early_one_due(&self) -> bool {
        self.early == 1 || self.early == 2 && self.wanted
    }

    pub fn is_due(&self, now: u16, scarce: bool) -> bool {
        self.wanted && now.wrapping_sub(self.last) >= if scarce { 190 } else { 90 }
    }

    pub fn note_probe(&mut self, now: u16, is_first_to_it: bool) {
        self.first.get_or_insert(now);
        (self.last, self.wanted, self.early) =
            (now, false, if is_first_to_it { 1 } else { (self.early + 1).min(3) });
    }
}
