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

    pub fn per_second(self) -> i32 {
        self.frames(1_000_000) / FRAME
    }

    /// Up to eight seconds as 1/256 frames.
    #[inline]
    pub fn frames(self, micros: i32) -> i32 {
        self.short_frames(micros.clamp(0, 8_000_000) as u32)
    }

    /// Likewise, for a time that is not negative.
    #[inline]
    pub fn up_to_four_frames(self, micros: i32) -> i32 {
        self.short_frames((micros as u32).min(4 * self.micros as u32))
    }

    #[inline]
    fn short_frames(self, micros: u32) -> i32 {
        (((micros >> 6) * u32::from(self.inverse)) >> 10) as i32
    }

    /// 1/256 frames as microseconds.
    pub fn duration(self, frames: i32) -> i32 {
        frames * (self.micros / 16) / (FRAME / 16)
    }
}

/// When ticks are due.
#[repr(C)]
pub(crate) struct Pace {
    /// When the cabinet has to wake: for the next tick, or before that to resend.
    alarm: Moment,
    due: Moment,
    period: Period,
    /// How much longer than a frame each tick is made, in microseconds.
    stretch: i16,
    fraction: u16,
    /// Ticks come with the display's refreshes, and not when they are due.
    display_locked: bool,
    /// The alarm is for sending the tick's steady datagrams a second time.
    resends: bool,
    /// The stamp of the last tick that came too late to be made up for.
    woke_at: u16,
    /// The recent leads, summed. It stands for a steady difference in speed.
    lead_sum: i32,
    stalled_micros: i32,
    stalled_ticks: Counter,
}

impl Pace {
    /// A late cabinet makes up for this many ticks at most.
    const MAX_BACKLOG: i32 = 4;

    pub const fn new(period: Period, display_locked: bool) -> Self {
        Self {
            alarm: Moment::ZERO,
            due: Moment::ZERO,
            period,
            stretch: 0,
            resends: false,
            woke_at: u16::MAX / 2,
            fraction: 0,
            display_locked,
            lead_sum: 0,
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

    /// Whether what is received now may have waited for this cabinet. A loop can catch up on its
    /// ticks before it reads, so this holds for a frame after that.
    pub fn has_overslept(&self, now: Moment) -> bool {
        let awake = i32::from(now.stamp().wrapping_sub(self.woke_at)) << 10;
        now.since(self.due) > 2 * self.period.micros || awake < self.period.micros
    }

    #[inline]
    pub fn alarm(&self) -> Moment {
        self.alarm
    }

    /// Sets the alarm for the next tick. Returns whether it was set for a resend.
    #[inline]
    pub fn rearm(&mut self, now: Moment) -> bool {
        self.alarm = if self.display_locked { now.plus(self.period.micros) } else { self.due };
        core::mem::take(&mut self.resends)
    }

    /// Sets the alarm for half a tick from now, unless the next tick comes first.
    pub fn plan_resend(&mut self, now: Moment) {
        let at = now.plus(self.period.micros / 2);
        if self.alarm.since(at) > 0 {
            (self.alarm, self.resends) = (at, true);
        }
    }

    /// Brings the alarm forward to `at`.
    pub fn wake_by(&mut self, at: Moment) {
        if self.alarm.since(at) > 0 {
            self.alarm = at;
        }
    }

    pub fn start_at(&mut self, due: Moment) {
        (self.due, self.alarm) = (due, due);
    }

    /// A cabinet that leads the others by `lead`, in 1/256 frames, gives back a 32nd of that at
    /// each tick: as much as settles without swinging behind the estimate's lag. The first frame of
    /// it may be noise, and counts half. A lead that stays comes to count eight times more.
    #[inline]
    pub fn steer(&mut self, mut lead: i32) {
        if !self.display_locked {
            let half = lead.clamp(-FRAME, FRAME) / 2;
            self.lead_sum += half - self.lead_sum / 1024;
            lead += self.lead_sum / 64 - half;
        } else if lead.abs() < FRAME * 5 / 8 {
            // Whole frames are all that a locked cabinet can shift by, so it lets half a one stand.
            lead = 0;
        }
        self.stretch =
            (lead.clamp(-4 * FRAME, 4 * FRAME) * self.period.micros / (32 * FRAME)) as i16;
    }

    /// Goes back to the nominal rate, as the members have changed.
    pub fn straighten(&mut self) {
        (self.lead_sum, self.stretch) = (0, 0);
    }

    /// Schedules the next tick.
    #[inline]
    pub fn schedule(&mut self, now: Moment) {
        let Period { micros, fraction, .. } = self.period;
        if now.since(self.due) > Self::MAX_BACKLOG * micros {
            self.forgo_backlog(now);
        }
        let sum = u32::from(self.fraction) + u32::from(fraction);
        self.fraction = sum as u16;
        self.due = self.due.plus(micros + (sum >> 16) as i32 + i32::from(self.stretch));
        self.rearm(now);
    }

    #[cold]
    #[inline(never)]
    fn forgo_backlog(&mut self, now: Moment) {
        (self.due, self.woke_at) = (now.plus(-Self::MAX_BACKLOG * self.period.micros), now.stamp());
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
        pace.steer(lead);
        (0..ticks).for_each(|_| pace.schedule(pace.due()));
        pace.due().since(Moment::ZERO)
    }

    #[test]
    fn fractions_of_a_microsecond_add_up() {
        assert!((length_of_ticks(3600, 0) - 60_000_000).abs() <= 1);
    }

    #[test]
    fn a_lead_stretches_the_tick_by_an_eighth_at_most() {
        assert_eq!(length_of_ticks(1, FRAME), 16_666 + 264);
        assert_eq!(length_of_ticks(1, -100 * FRAME), 16_666 - 2083);
    }

    #[test]
    fn a_lead_that_stays_counts_eight_times_more() {
        let mut pace = Pace::new(Period::of(TickRate::hz(60)), false);
        (0..10_000).for_each(|_| pace.steer(FRAME / 4));
        assert_eq!(pace.stretch, 130 / 2 + 8 * 130 + 1);
    }

    #[test]
    fn a_late_cabinet_makes_up_for_four_ticks() {
        let mut pace = Pace::new(Period::of(TickRate::hz(100)), false);
        let now = Moment::ZERO.plus(200 * MILLISECOND);
        let ticks = core::iter::from_fn(|| pace.is_due(now).then(|| pace.schedule(now)));
        assert_eq!(ticks.count(), 1 + 4);
    }

    #[test]
    fn a_cabinet_has_overslept_until_a_frame_after_it_has_caught_up() {
        let mut pace = Pace::new(Period::of(TickRate::hz(100)), false);
        let at = |millis| Moment::ZERO.plus(millis * MILLISECOND);
        assert_eq!([0, 20, 200].map(|millis| pace.has_overslept(at(millis))), [false, false, true]);
        (0..5).for_each(|_| pace.schedule(at(200)));
        assert_eq!([200, 208, 212].map(|it| pace.has_overslept(at(it))), [true, true, false]);
    }
}
