//! All that a game can see and do during one frame.

use crate::input::unpacked;
use crate::packed::Packed;
use crate::{Frame, FrameInputs, Game, Seat, SeatSet};

/// A frame keeps its first so many effects and drops the rest, the same way on every cabinet.
pub const MAX_EFFECTS_PER_FRAME: usize = 8;

/// The argument of [`Game::step`]. Nothing in it differs between cabinets: it does not tell which
/// seat is local, whether an input is a guess, or whether the frame is being run again.
pub struct Step<'a, G: Game> {
    frame: Frame,
    seats: SeatSet,
    packed: &'a [Packed],
    assets: &'a [u8],
    output: Option<&'a mut [u8]>,
    effects: heapless::Vec<G::Effect, MAX_EFFECTS_PER_FRAME>,
}

impl<'a, G: Game> Step<'a, G> {
    /// A step for running a game without a session, as in a unit test.
    pub fn new(frame: Frame, inputs: &'a FrameInputs, assets: &'a [u8]) -> Self {
        Self::from_row(frame, inputs.seats, &inputs.packed, assets)
    }

    /// `packed` has a value for each of `seats`, at the seat's index.
    pub(crate) fn from_row(
        frame: Frame,
        seats: SeatSet,
        packed: &'a [Packed],
        assets: &'a [u8],
    ) -> Self {
        Self { frame, seats, packed, assets, output: None, effects: heapless::Vec::new() }
    }

    /// Gives [`output`](Self::output) a buffer to write to.
    #[must_use]
    pub fn with_output(mut self, buffer: &'a mut [u8]) -> Self {
        self.output = Some(buffer);
        self
    }

    /// The frame being made; 1 for a match's first step.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The seats that are in the match at this frame.
    pub fn seats(&self) -> SeatSet {
        self.seats
    }

    /// The input of `seat`, if it is in the match at this frame.
    pub fn input(&self, seat: Seat) -> Option<G::Input> {
        self.seats.contains(seat).then(|| unpacked::<G>(self.packed[seat.index()]))
    }

    /// The same as it travels, with its part of a message.
    #[inline]
    pub(crate) fn packed(&self, seat: Seat) -> Option<Packed> {
        self.seats.contains(seat).then(|| self.packed[seat.index()])
    }

    /// Every seat in the match with its input, lowest first.
    pub fn inputs(&self) -> impl Iterator<Item = (Seat, G::Input)> + use<'a, G> {
        let packed = self.packed;
        self.seats.iter().map(move |seat| (seat, unpacked::<G>(packed[seat.index()])))
    }

    /// The read-only assets, equal on every cabinet.
    pub fn assets(&self) -> &'a [u8] {
        self.assets
    }

    /// Announces an effect. Returns false, and drops it, if the frame already has
    /// [`MAX_EFFECTS_PER_FRAME`].
    pub fn emit(&mut self, effect: G::Effect) -> bool {
        self.effects.push(effect).is_ok()
    }

    /// What has been emitted so far in this frame.
    pub fn effects(&self) -> &[G::Effect] {
        &self.effects
    }

    #[inline]
    pub(crate) fn into_effects(self) -> heapless::Vec<G::Effect, MAX_EFFECTS_PER_FRAME> {
        self.effects
    }

    /// Writes pixels, samples or other output that is not state. `write` is skipped on re-runs and
    /// where no buffer is lent; being `Fn`, it cannot let the state find that out.
    pub fn output(&mut self, write: impl Fn(&mut [u8])) {
        if let Some(buffer) = &mut self.output {
            write(buffer);
        }
    }
}
