//! The coil of the coin meter.

use core::time::Duration;
use tickstep::Instant;

/// The coil is on for this long, and then off for as long.
const PULSE: Duration = Duration::from_millis(60);

/// A coin is struck from the books before its pulse, so that a power cut never repeats one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Coil {
    #[default]
    Resting,
    Armed,
    Energised,
}

#[derive(Default)]
pub(super) struct Meter {
    coil: Coil,
    busy_until: Instant,
}

impl Meter {
    pub fn rests(&self) -> bool {
        self.coil == Coil::Resting
    }

    /// Takes the next of the `unmetered` coins, if it is free for that. The books have to be
    /// written before the next call of [`work`](Self::work).
    pub fn arm(&mut self, unmetered: &mut u16) {
        if self.rests() && *unmetered > 0 {
            (self.coil, *unmetered) = (Coil::Armed, *unmetered - 1);
        }
    }

    /// The coil's new state, if it changes now.
    pub fn work(&mut self, now: Instant) -> Option<bool> {
        self.coil = match self.coil {
            _ if now < self.busy_until => return None,
            Coil::Armed => Coil::Energised,
            Coil::Energised => Coil::Resting,
            _ => return None,
        };
        self.busy_until = now + PULSE;
        Some(self.coil == Coil::Energised)
    }
}
