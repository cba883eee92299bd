//! For how long each local seat's input is held back.

use super::FRAME;
use crate::{ConfigError, Delay, Seat, SeatSet};

#[repr(C)]
pub(crate) struct Delays {
    /// The window plus the shortest delay: how late the others' input may be.
    reach: u8,
    window: u8,
    longest_allowed: u8,
    local: SeatSet,
    automatic: SeatSet,
    /// By seat, and zero for the others' seats.
    frames: [u8; Seat::COUNT],
}

impl Delays {
    /// Window and delay may add up to `limit`. `delay` has been checked against that.
    #[inline]
    pub fn new(local: SeatSet, delay: Delay, window: u8, limit: u8) -> Self {
        let (frames, automatic) = match delay {
            Delay::Frames(frames) => (frames, SeatSet::EMPTY),
            Delay::Auto => (0, local),
        };
        let longest_allowed = limit - window;
        let mut delays =
            Self { reach: 0, window, longest_allowed, local, automatic, frames: [0; Seat::COUNT] };
        delays.apply(local, frames);
        delays
    }

    #[inline]
    pub fn of(&self, seat: Seat) -> u8 {
        self.frames[seat.index()]
    }

    pub fn longest(&self) -> u8 {
        self.frames.iter().copied().fold(0, u8::max)
    }

    #[inline]
    pub fn reach(&self) -> u8 {
        self.reach
    }

    pub fn are_automatic(&self) -> bool {
        !self.automatic.is_empty()
    }

    /// Returns whether the reach has changed.
    pub fn set(&mut self, seats: SeatSet, delay: Delay) -> Result<bool, ConfigError> {
        if !(seats - self.local).is_empty() {
            return Err(ConfigError::NotLocal);
        }
        match delay {
            Delay::Auto => {
                self.automatic = self.automatic | seats;
                Ok(false)
            }
            Delay::Frames(frames) if frames <= self.longest_allowed => {
                self.automatic = self.automatic - seats;
                Ok(self.apply(seats, frames))
            }
            Delay::Frames(_) => {
                Err(ConfigError::Lead { limit: self.window + self.longest_allowed })
            }
        }
    }

    #[inline(never)]
    fn apply(&mut self, seats: SeatSet, frames: u8) -> bool {
        let mut shortest = if self.local.is_empty() { 0 } else { u8::MAX };
        for seat in self.local.iter() {
            if seats.contains(seat) {
                self.frames[seat.index()] = frames;
            }
            shortest = shortest.min(self.of(seat));
        }
        core::mem::replace(&mut self.reach, self.window + shortest) != self.reach
    }

    /// Suits the automatic delays to the reach that the slowest link needs, in 1/256 frames, and
    /// returns whether the reach has changed. They rise at once. Unless set `afresh`, they fall a
    /// frame at a time when over half a frame would be to spare: more on a slow link, whose
    /// estimates wander more.
    pub fn adapt(&mut self, needed_reach: i32, afresh: bool) -> bool {
        let Some(seat) = self.automatic.first() else { return false };
        let needed = needed_reach - i32::from(self.window) * FRAME / 2;
        let present = i32::from(self.of(seat));
        let frames = if afresh || needed > present * FRAME {
            (needed + FRAME - 1) / FRAME
        } else {
            let spare = FRAME / 2 + present * FRAME / 16;
            present - i32::from(needed + spare <= (present - 1) * FRAME)
        };
        self.apply(self.automatic, frames.max(0).min(self.longest_allowed.into()) as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEATS: SeatSet = SeatSet::from_bits(0b110);

    #[test]
    fn an_automatic_delay_rises_at_once_and_falls_by_single_frames() {
        let mut delays = Delays::new(SEATS, Delay::Auto, 4, 14);
        let reaches = [7, 99, 0, 0].map(|needed| {
            delays.adapt(needed * FRAME, false);
            delays.reach()
        });
        assert_eq!(reaches, [4 + 5, 14, 13, 12]);
    }

    #[test]
    fn the_reach_follows_the_shortest_local_delay() {
        let mut delays = Delays::new(SEATS, Delay::Frames(3), 4, 14);
        let seat = SeatSet::from_bits;
        assert_eq!(delays.set(seat(0b010), Delay::Frames(5)), Ok(false));
        assert_eq!(delays.set(seat(0b100), Delay::Frames(1)), Ok(true));
        assert_eq!((delays.reach(), delays.longest()), (5, 5));
        assert_eq!(delays.set(seat(1), Delay::Auto), Err(ConfigError::NotLocal));
        assert_eq!(delays.set(SEATS, Delay::Frames(11)), Err(ConfigError::Lead { limit: 14 }));
    }
}
