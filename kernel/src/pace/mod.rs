//! The cabinet's own time: its clock, when ticks are due, and how long its input is held back.

mod clock;
mod delay;
mod sampler;

pub(crate) use clock::{Clock, MILLISECOND, Moment};
pub(crate) use delay::Delays;
pub(crate) use sampler::Sampler;

use crate::TickRate;
use crate::counter::Counter;

/// One frame, where time is counted in 1/256 frames.
pub(crate) const FRAME: i32 = 256;

/// The length of a frame, worked out at compile time so that no wide division is linked.
#[derive(Clone, Copy)]
pub(crate) struct Period {
    pub micros: i32,
    /// In 1/65,536 µs.
    fraction: u16,
    /// Frames in 2²⁴ µs.
    inverse: u16,
}

impl Period {
    pub const fn of(rate: TickRate) -> Self {
        let (frames, seconds) = rate.ratio();
        let fine = seconds as u128 * 1_000_000 * 65_536 / frames as u128;
        Self {
            micros: (fine >> 16) as i32,
            fraction: fine as u16,
            inverse: ((1 << 40) / fine) as u16,
        }
    }

    /// In 1/256 µs.
    pub const fn fine(self) -> u32 {
        (self.micros as u32) << 8 | self.fraction as u32 >> 8
    }

    /// Up to eight seconds as 1/256 frames.
    #[inline]
    pub fn frames(self, micros: i32) -> i32 {
        (((micros.clamp(0, 8_000_000) >> 6) as u32 * u32::from(self.inverse)) >> 10) as i32
    }

    /// 1/256 frames as microseconds.
    pub fn duration(self, frames: i32) -> i32 {
        frames * (self.micros / 16) / (FRAME / 16)
    }
}

/// When ticks are due.
#[repr(C)]
pub(crate) struct Pace {
    due: Moment,
    period: Period,
    fraction: u16,
    /// Ticks come with the display's refreshes, and not when they are due.
    display_locked: bool,
    stalled_micros: i32,
    stalled_ticks: Counter,
}

impl Pace {
    /// A late cabinet makes up for this many ticks at most.
    const MAX_BACKLOG: i32 = 4;

    pub const fn new(period: Period, display_locked: bool) -> Self {
        let due = Moment::ZERO;
        Self {
            due,
            period,
            fraction: 0,
            display_locked,
            stalled_micros: 0,
            stalled_ticks: Counter::ZERO,
        }
    }

    #[inline]
    pub fn period(&self) -> Period {
        self.period
    }

    pub fn due(&self) -> Moment {
        self.due
    }

    #[inline]
    pub fn is_due(&self, now: Moment) -> bool {
        now.since(self.due) >= 0 && !self.display_locked
    }

    /// When the next tick is expected.
    #[inline]
    pub fn next_tick(&self, now: Moment) -> Moment {
        if self.display_locked { now.plus(self.period.micros) } else { self.due }
    }

    pub fn start_at(&mut self, due: Moment) {
        self.due = due;
    }

    /// Schedules the next tick. A cabinet that leads the others by `lead`, in 1/256 frames, gives
    /// back a 32nd of that: as much as settles without swinging behind the estimate's lag.
    #[inline]
    pub fn schedule(&mut self, now: Moment, lead: i32) {
        let Period { micros, fraction, .. } = self.period;
        if now.since(self.due) > Self::MAX_BACKLOG * micros {
            self.due = now.plus(-Self::MAX_BACKLOG * micros);
        }
        // Whole frames are all that a locked cabinet can shift by, so it lets half a one stand.
        let lead = if self.display_locked && lead.abs() < FRAME * 5 / 8 { 0 } else { lead };
        let carry;
        (self.fraction, carry) = self.fraction.overflowing_add(fraction);
        let stretch = lead.clamp(-4 * FRAME, 4 * FRAME) * micros / (32 * FRAME);
        self.due = self.due.plus(micros + i32::from(carry) + stretch);
    }

    /// How many frames a display's refresh at `now` should run. Anything within three quarters of
    /// a frame counts as on time, so that a display near the game's rate does not flutter.
    pub fn frames_for_refresh(&self, now: Moment) -> u8 {
        let (late, tolerance) = (now.since(self.due), self.period.micros * 3 / 4);
        u8::from(late >= -tolerance) + u8::from(late > tolerance)
    }

    /// Counts time for which a frame was due and could not run.
    #[inline(never)]
    pub fn stall(&mut self, micros: i32) {
        self.stalled_micros += micros;
        while self.stalled_micros >= self.period.micros {
            self.stalled_micros -= self.period.micros;
            self.stalled_ticks.add(1);
        }
    }

    pub fn stalled_ticks(&self) -> u64 {
        self.stalled_ticks.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn length_of_ticks(ticks: u32, lead: i32) -> i32 {
        let mut pace = Pace::new(Period::of(TickRate::hz(60)), false);
        (0..ticks).for_each(|_| pace.schedule(pace.due(), lead));
        pace.due().since(Moment::ZERO)
    }

    #[test]
    fn fractions_of_a_microsecond_add_up() {
        assert!((length_of_ticks(3600, 0) - 60_000_000).abs() <= 1);
    }

    #[test]
    fn a_lead_stretches_the_tick_by_an_eighth_at_most() {
        assert_eq!(length_of_ticks(1, FRAME), 16_666 + 520);
        assert_eq!(length_of_ticks(1, -100 * FRAME), 16_666 - 2083);
    }

    #[test]
    fn a_late_cabinet_makes_up_for_four_ticks() {
        let mut pace = Pace::new(Period::of(TickRate::hz(100)), false);
        let now = Moment::ZERO.plus(200 * MILLISECOND);
        let ticks = core::iter::from_fn(|| pace.is_due(now).then(|| pace.schedule(now, 0)));
        assert_eq!(ticks.count(), 1 + 4);
    }
}
