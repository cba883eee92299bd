//! Takes the bounce out of a seat's switches, and keeps their changes in the order of the hands.

use core::time::Duration;
use tickstep::Instant;
use tickstep_hal::Controls;

/// A switch that closes again within this has only bounced.
const BOUNCE: Duration = Duration::from_millis(5);

/// A press counts at once, and a release when it has lasted. What follows a release waits for it:
/// otherwise left and right in turn would overlap.
#[derive(Default)]
pub(super) struct Debouncer {
    settled: Controls,
    /// The states since then, each with its time. There is room for one a millisecond.
    unsettled: heapless::Deque<(Instant, Controls), 6>,
}

impl Debouncer {
    /// Calls `settle` with each state that is sure by now, and the one before it.
    pub fn sample(&mut self, raw: Controls, now: Instant, settle: &mut dyn FnMut([Controls; 2])) {
        self.settle(now, settle);
        let mut before = self.settled;
        for (_, state) in &mut self.unsettled {
            *state = with_bits(*state, state.bits() | before.bits() & raw.bits());
            before = *state;
        }
        match self.unsettled.back_mut() {
            Some((_, last)) if last.bits() == raw.bits() => *last = raw,
            None if raw == self.settled => {}
            _ => {
                if self.unsettled.is_full() {
                    self.unsettled.pop_back();
                }
                self.unsettled.push_back((now, raw)).ok();
            }
        }
        self.settle(now, settle);
    }

    fn settle(&mut self, now: Instant, settle: &mut dyn FnMut([Controls; 2])) {
        while let Some(&(at, state)) = self.unsettled.front()
            && (self.settled.bits() & !state.bits() == 0 || now >= at + BOUNCE)
        {
            self.unsettled.pop_front();
            if state != self.settled {
                settle([core::mem::replace(&mut self.settled, state), state]);
            }
        }
    }

    /// Whether a sample without a change could settle something.
    pub fn is_undecided(&self) -> bool {
        !self.unsettled.is_empty()
    }
}

/// These buttons, with the axes of `controls`.
pub(super) fn with_bits(controls: Controls, bits: u16) -> Controls {
    let mut changed = Controls::from_bits(bits);
    changed.axes = controls.axes;
    changed
}
