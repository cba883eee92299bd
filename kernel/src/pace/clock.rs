//! The time for which a cabinet has been awake.

use crate::Instant;

pub(crate) const MILLISECOND: i32 = 1000;

/// A wrapping count of microseconds. Only moments less than half an hour apart are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment(u32);

impl Moment {
    pub const ZERO: Self = Self(0);

    #[inline]
    pub fn since(self, earlier: Self) -> i32 {
        self.0.wrapping_sub(earlier.0) as i32
    }

    #[inline]
    pub fn plus(self, micros: i32) -> Self {
        Self(self.0.wrapping_add_signed(micros))
    }

    /// The short form in hellos, in units of 1,024 µs.
    pub fn stamp(self) -> u16 {
        (self.0 >> 10) as u16
    }
}

#[repr(C, packed(4))] // Aligned to eight bytes, it would leave gaps in RAM.
pub(crate) struct Clock {
    last: Instant,
    now: Moment,
    /// Zero until the first reading, which only sets the origin.
    longest_step: u32,
}

impl Clock {
    /// A longer gap between calls means that this cabinet was frozen. Counting all of it would
    /// make the cabinet blame the others for their silence.
    const LONGEST_STEP: u32 = 250_000;

    pub const NEW: Self =
        Self { last: Instant::from_micros(0), now: Moment::ZERO, longest_step: 0 };

    #[inline]
    pub fn now(&self) -> Moment {
        self.now
    }

    /// Returns the microseconds that this adds.
    #[inline]
    pub fn observe(&mut self, now: Instant) -> i32 {
        let last = self.last;
        self.last = now;
        let mut step = now.as_micros().wrapping_sub(last.as_micros());
        if step >= u64::from(self.longest_step) {
            step = self.leap(last).into();
        }
        self.now = self.now.plus(step as i32);
        step as i32
    }

    /// What the first reading counts for, or one after a freeze, or one that went back.
    #[cold]
    #[inline(never)]
    fn leap(&mut self, before: Instant) -> u32 {
        let longest = core::mem::replace(&mut self.longest_step, Self::LONGEST_STEP);
        if { self.last } < before { 0 } else { longest }
    }

    /// The caller's reading for `moment`, or for now if that is past.
    #[inline]
    pub fn instant(&self, moment: Moment) -> Instant {
        let ahead = moment.since(self.now).max(0) as u64;
        Instant::from_micros(self.last.as_micros().saturating_add(ahead))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_origin_a_freeze_and_a_step_back_do_not_count_in_full() {
        let mut clock = Clock::NEW;
        let steps =
            [1 << 40, (1 << 40) + 7, 1 << 41, 5].map(|at| clock.observe(Instant::from_micros(at)));
        assert_eq!(steps, [0, 7, 250_000, 0]);
        assert_eq!(clock.instant(clock.now().plus(10)), Instant::from_micros(15));
        assert_eq!(clock.instant(Moment::ZERO), Instant::from_micros(5));
    }
}
