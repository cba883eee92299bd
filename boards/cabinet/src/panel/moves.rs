//! What a seat has done that no frame has had yet.

use core::time::Duration;
use tickstep::Instant;
use tickstep_hal::Controls;

/// Sixteen taps, which take half a second to play out. Beyond that the oldest are dropped.
const MOST: usize = 32;
/// Longer than the usual timeout. Whoever has not pressed anything for so long has stopped waiting.
const PATIENCE: Duration = Duration::from_secs(3);

/// Each frame gets a state that the controls were really in. As many states are skipped as can be
/// without losing a press or a release.
#[derive(Default)]
pub(super) struct Moves {
    /// What the last frame got.
    taken: Controls,
    waiting: heapless::Deque<Controls, MOST>,
    /// When a switch last changed.
    moved_at: Instant,
}

impl Moves {
    pub fn latest(&self) -> Controls {
        *self.waiting.back().unwrap_or(&self.taken)
    }

    pub fn push(&mut self, state: Controls, now: Instant) {
        let last = self.latest().bits();
        if state.bits() != last {
            self.forget_if_stale(now);
            self.moved_at = now;
        }
        let before = self.waiting.iter().nth_back(1).unwrap_or(&self.taken).bits();
        if (before ^ last) & (last ^ state.bits()) == 0 {
            self.waiting.pop_back();
        } else if self.waiting.is_full() {
            self.waiting.pop_front();
        }
        self.waiting.push_back(state).ok();
    }

    pub fn take(&mut self, now: Instant) -> Controls {
        self.forget_if_stale(now);
        self.taken = self.waiting.pop_front().unwrap_or(self.taken);
        self.taken
    }

    fn forget_if_stale(&mut self, now: Instant) {
        if !self.waiting.is_empty() && now >= self.moved_at + PATIENCE {
            self.forget();
        }
    }

    /// Keeps only what is held now.
    pub fn forget(&mut self) {
        self.taken = self.latest();
        self.waiting.clear();
    }
}
