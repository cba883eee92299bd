//! The time.

use core::cell::Cell;
use gba::prelude::*;
use tickstep::Instant;

/// Time from timer 2, in steps of 61 µs. Read it at least every four seconds, or it falls behind.
pub struct Clock {
    /// At the last reading. The timer holds the low 16 bits.
    steps: Cell<u64>,
}

impl Clock {
    /// Starts the timer. Make only one.
    pub fn start() -> Self {
        TIMER2_RELOAD.write(0);
        TIMER2_CONTROL.write(TimerControl::new().with_scale(TimerScale::_1024).with_enabled(true));
        Self { steps: Cell::new(0) }
    }
}

impl tickstep_hal::Clock for Clock {
    fn now(&self) -> Instant {
        let passed = TIMER2_COUNT.read().wrapping_sub(self.steps.get() as u16);
        self.steps.update(|steps| steps + u64::from(passed));
        // There are 2¹⁴ steps in a second.
        Instant::from_micros(self.steps.get() * 15_625 / 256)
    }
}
