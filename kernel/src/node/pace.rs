//! When ticks are due.

use super::clock::Moment;
use super::timing::FRAME;
use crate::TickRate;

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

pub(crate) struct Pace {
    pub period: Period,
    pub due: Moment,
    fraction: u16,
    /// When the present frame fell due.
    pub ticked_at: Moment,
    /// The present frame has not run yet.
    pub owed: bool,
    /// When to send this tick's second datagram.
    pub encore: Option<Moment>,
    stalled_micros: i32,
}

impl Pace {
    /// A late cabinet makes up for this many ticks at most.
    const MAX_BACKLOG: i32 = 4;

    pub const fn new(period: Period, now: Moment) -> Self {
        Self {
            period,
            due: now,
            fraction: 0,
            ticked_at: now,
            owed: false,
            encore: None,
            stalled_micros: 0,
        }
    }

    /// Schedules the next tick. A cabinet that leads the others by `lead`, in 1/256 frames, gives
    /// back a 32nd of that: as much as settles without swinging behind the estimate's lag.
    #[inline]
    pub fn schedule(&mut self, now: Moment, lead: i32) {
        let Period { micros, fraction, .. } = self.period;
        if now.since(self.due) > Self::MAX_BACKLOG * micros {
            self.due = now.plus(-Self::MAX_BACKLOG * micros);
        }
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

    /// Adds waiting time and returns the whole ticks that it completes.
    pub fn stall(&mut self, micros: i32) -> u64 {
        self.stalled_micros += micros;
        let mut ticks = 0;
        while self.stalled_micros >= self.period.micros {
            self.stalled_micros -= self.period.micros;
            ticks += 1;
        }
        ticks
    }
}
