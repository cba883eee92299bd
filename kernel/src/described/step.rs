//! All that a machine can see and do during one frame.

use crate::message::Arrivals;
use crate::tracked::Tracker;
use crate::{Frame, MAX_EFFECTS_PER_FRAME, Seat, SeatSet};
use core::ops::Range;

/// The argument of [`Machine::step`](super::Machine::step). Nothing in it differs between cabinets.
pub struct Step<'a> {
    pub(super) frame: Frame,
    pub(super) seats: SeatSet,
    pub(super) inputs: [u128; Seat::COUNT],
    pub(super) assets: &'a [u8],
    pub(super) arrivals: Arrivals<'a>,
    pub(super) effects: heapless::Vec<u32, MAX_EFFECTS_PER_FRAME>,
    pub(super) memory: &'a mut [u8],
    pub(super) tracker: Option<Tracker<'a>>,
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

    /// The [tracked memory](super::Description::with_memory).
    pub fn memory(&self) -> &[u8] {
        self.memory
    }

    /// A part of that memory to write to. Every page of it counts as written.
    ///
    /// # Panics
    /// If the range is not within the memory.
    pub fn memory_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        if let Some(tracker) = &mut self.tracker {
            tracker.mark(self.memory, range.clone());
        }
        &mut self.memory[range]
    }

    /// For code in another language, which calls [`memory_mut`](Self::memory_mut) before it writes.
    #[doc(hidden)]
    pub fn memory_ptr(&mut self) -> *mut u8 {
        self.memory.as_mut_ptr()
    }

    /// Announces an effect, whose meaning is the game's own. Returns false, and drops it, if the
    /// frame already has [`MAX_EFFECTS_PER_FRAME`].
    pub fn emit(&mut self, effect: u32) -> bool {
        self.effects.push(effect).is_ok()
    }
}
