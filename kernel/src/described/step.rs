//! All that a machine can see and do during one frame.

use crate::message::Arrivals;
use crate::{Frame, MAX_EFFECTS_PER_FRAME, Seat, SeatSet};

/// The argument of [`Machine::step`](super::Machine::step). Nothing in it differs between cabinets.
pub struct Step<'a> {
    pub(super) frame: Frame,
    pub(super) seats: SeatSet,
    pub(super) inputs: [u128; Seat::COUNT],
    pub(super) assets: &'a [u8],
    pub(super) arrivals: Arrivals<'a>,
    pub(super) effects: heapless::Vec<u32, MAX_EFFECTS_PER_FRAME>,
}

impl<'a> Step<'a> {
    /// The frame being made; 1 for a match's first step.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The seats that are in the match at this frame.
    pub fn seats(&self) -> SeatSet {
        self.seats
    }

    /// The input of `seat`, if it is in the match at this frame.
    pub fn input(&self, seat: Seat) -> Option<u128> {
        self.seats.contains(seat).then(|| self.inputs[seat.index()])
    }

    /// Every seat in the match with its input, lowest first.
    pub fn inputs(&self) -> impl Iterator<Item = (Seat, u128)> + use<> {
        let inputs = self.inputs;
        self.seats.iter().map(move |seat| (seat, inputs[seat.index()]))
    }

    /// The [messages](super::Description::with_messages) that end in this frame, each with the first
    /// seat of its cabinet, lowest first. As with inputs, any bytes may come.
    pub fn messages(&self) -> impl Iterator<Item = (Seat, &'a [u8])> + use<'a> {
        self.arrivals.whole()
    }

    /// The read-only assets, equal on every cabinet.
    pub fn assets(&self) -> &'a [u8] {
        self.assets
    }

    /// Announces an effect, whose meaning is the game's own. Returns false, and drops it, if the
    /// frame already has [`MAX_EFFECTS_PER_FRAME`].
    pub fn emit(&mut self, effect: u32) -> bool {
        self.effects.push(effect).is_ok()
    }
}
