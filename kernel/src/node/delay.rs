//! Local input, and for how long it is held back.

use super::Node;
use super::machine::Machine;
use super::timing::FRAME;
use crate::{ConfigError, Delay, Seat, SeatSet};

/// By seat; only the local seats' entries are used.
pub(crate) struct Delays {
    frames: [u8; Seat::COUNT],
    /// How far each seat's input is known beyond the cabinet's head.
    ahead: [u8; Seat::COUNT],
    automatic: SeatSet,
    shortest: u8,
}

impl Delays {
    /// `delay` has been checked, and is that of all the `local` seats.
    #[inline]
    pub fn new(local: SeatSet, delay: Delay) -> Self {
        let (frames, automatic) = match delay {
            Delay::Frames(frames) if !local.is_empty() => (frames, SeatSet::EMPTY),
            _ => (0, local),
        };
        let of = |seat| if local.contains(Seat::new(seat as u8)) { frames } else { 0 };
        let ahead = [0; Seat::COUNT];
        Self { frames: core::array::from_fn(of), ahead, automatic, shortest: frames }
    }

    pub fn of(&self, seat: Seat) -> u8 {
        self.frames[seat.index()]
    }

    pub fn longest(&self) -> u8 {
        self.frames.iter().copied().fold(0, u8::max)
    }

    pub fn restart(&mut self) {
        self.ahead = [0; Seat::COUNT];
    }
}

impl Node<'_> {
    #[inline]
    pub(crate) fn local_seats(&self) -> SeatSet {
        self.settings.layout.seats(self.settings.cabinet)
    }

    /// The window plus the delay: how late the others' input may be.
    #[inline]
    pub(crate) fn reach(&self) -> u8 {
        self.settings.window + self.delay.shortest
    }

    fn longest_allowed_delay(&self) -> u8 {
        self.timeline.max_lead() as u8 - 1 - self.settings.window
    }

    pub(crate) fn set_delay(&mut self, seats: SeatSet, delay: Delay) -> Result<(), ConfigError> {
        if !(seats - self.local_seats()).is_empty() {
            return Err(ConfigError::NotLocal);
        }
        match delay {
            Delay::Auto => self.delay.automatic = self.delay.automatic | seats,
            Delay::Frames(frames) if frames <= self.longest_allowed_delay() => {
                self.delay.automatic = self.delay.automatic - seats;
                self.apply_delay(seats, frames);
            }
            Delay::Frames(_) => {
                return Err(ConfigError::Lead { limit: self.timeline.max_lead() as u8 - 1 });
            }
        }
        Ok(())
    }

    fn apply_delay(&mut self, seats: SeatSet, frames: u8) {
        seats.iter().for_each(|seat| self.delay.frames[seat.index()] = frames);
        let shortest = self.local_seats().iter().map(|seat| self.delay.of(seat)).min().unwrap_or(0);
        if core::mem::replace(&mut self.delay.shortest, shortest) != shortest {
            self.peers.iter_mut().for_each(|peer| peer.timing.unsettle());
        }
    }

    /// Rises at once, and falls a frame at a time when over half a frame would be to spare: more on
    /// a slow link, whose estimates wander more.
    pub(super) fn follow_link(&mut self, afresh: bool) {
        let Some(seat) = self.delay.automatic.first() else { return };
        let reaches = self.open_peers().iter().map(|c| self.peer(c).timing.needed_reach());
        let needed = reaches.max().unwrap_or(0) - i32::from(self.settings.window) * FRAME / 2;
        let present = i32::from(self.delay.of(seat));
        let frames = if afresh || needed > present * FRAME {
            (needed + FRAME - 1) / FRAME
        } else {
            let spare = FRAME / 2 + present * FRAME / 16;
            present - i32::from(needed + spare <= (present - 1) * FRAME)
        };
        let frames = frames.clamp(0, self.longest_allowed_delay().into());
        self.apply_delay(self.delay.automatic, frames as u8);
    }

    /// Asks for each local seat's input for the frame that is due plus its delay. After a rise in
    /// delay that input fills the gap; after a fall nothing is asked until the frames catch up.
    #[inline]
    pub(super) fn sample_inputs(&mut self, machine: &mut dyn Machine) {
        let (head, due, staleness) = (self.head(), self.timeline.current + 1, self.depth());
        let mut gained = u8::MAX;
        for seat in self.local_seats().iter() {
            let target = due + u32::from(self.delay.of(seat));
            let mut filled = head + u32::from(self.delay.ahead[seat.index()]);
            if target.is_after(filled)
                && let Some(bits) =
                    machine.input(seat, target, target.since(filled) as u8, staleness)
            {
                while filled != target {
                    filled = filled + 1;
                    *self.timeline.input_mut(filled, seat.index()) = bits;
                }
            }
            self.delay.ahead[seat.index()] = filled.since(head) as u8;
            gained = gained.min(filled.since(head) as u8);
        }
        if gained > 0 {
            self.local_seats().iter().for_each(|seat| self.delay.ahead[seat.index()] -= gained);
            self.set_have(self.settings.cabinet, head + u32::from(gained));
            self.watch.sampled_at = self.clock.now;
        }
    }
}
