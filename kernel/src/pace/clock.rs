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

    /// The round trip in microseconds, from the echo of a stamp. `None` if that is further in the
    /// future than two clocks drift apart, as one of an earlier boot is.
    pub fn echo(self, stamp: u16) -> Option<i32> {
        let stamps = self.stamp().wrapping_sub(stamp) as i16;
        (stamps >= -4).then_some(i32::from(stamps) << 10)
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

    #[inline]
    pub fn observe(&mut self, now: Instant) {
        // A freeze that the low half takes for a short step only counts for less.
        let step = (now.as_micros() as u32).wrapping_sub(self.last.as_micros() as u32);
        if step < self.longest_step {
            (self.last, self.now) = (now, self.now.plus(step as i32));
        } else {
            self.leap(now);
        }
    }

    /// Takes the first reading, or one after a freeze, or one that went back.
    #[cold]
    #[inline(never)]
    fn leap(&mut self, now: Instant) {
        let longest = core::mem::replace(&mut self.longest_step, Self::LONGEST_STEP);
        if now >= { self.last } {
            self.now = self.now.plus(longest as i32);
        }
        self.last = now;
    }

    /// The caller's last reading, in which a freeze counts in full.
    #[inline]
    pub fn reading(&self) -> Instant {
        self.last
    }

    /// The caller's reading for `moment`, or for now if that is past.
    #[inline]
    pub fn instant(&self, moment: Moment) -> Instant {
        let ahead = moment.since(self.now).max(0) as u64;
        Instant::from_micros(self.last.as_micros().wrapping_add(ahead))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_origin_a_freeze_and_a_step_back_do_not_count_in_full() {
        let mut clock = Clock::NEW;
        let times = [1 << 30, (1 << 30) + 7, 1 << 31, 5].map(|at| {
            clock.observe(Instant::from_micros(at));
            clock.now().since(Moment::ZERO)
        });
        assert_eq!(times, [0, 7, 250_007, 250_007]);
        assert_eq!(clock.instant(clock.now().plus(10)), Instant::from_micros(15));
        assert_eq!(clock.instant(Moment::ZERO), Instant::from_micros(5));
    }
}
