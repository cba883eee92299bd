//! The game and its frontend, with their types erased so that all below them is compiled once.

use crate::packed::Packed;
use crate::{Checksum, Digest, Event, Frame, GameSettings, Seat, SeatSet, Start};

/// Where a state is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Live,
    Snapshot(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    /// The frame has never been run: it may write output.
    First,
    Again,
    /// Again, and it is the frame that will be on show.
    Last,
    /// The frame is confirmed already, and only run to get from an old snapshot to a later frame.
    Settled,
}

#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub frame: Frame,
    pub seats: SeatSet,
    /// The run first guesses the inputs of these seats, from the row `before`.
    pub guessed: SeatSet,
    pub pass: Pass,
    /// Where among the inputs the rows of this frame and of the one before begin.
    pub row: usize,
    pub before: usize,
}

/// A frame that has just been confirmed.
pub(crate) struct Final<'r> {
    pub frame: Frame,
    pub seats: SeatSet,
    pub row: &'r [Packed],
    pub checksum: Checksum,
    /// Where the state after it is, if it is kept.
    pub place: Option<Place>,
}

pub(crate) trait App {
    /// Makes the start state and announces it.
    fn start(&mut self, seed: u64, settings: GameSettings, seats: SeatSet, at: Frame) -> Checksum;
    /// Announces the live state as a new beginning.
    fn loaded(&mut self, frame: Frame, checksum: Checksum, start: Option<Start<'_>>);
    /// Steps the live state. The digest is meaningless for a settled pass.
    fn run(&mut self, run: &Run, inputs: &mut [Packed]) -> Digest;
    fn save(&mut self, slot: u8);
    fn load(&mut self, slot: u8);
    fn confirm(&mut self, confirmed: &Final<'_>);
    /// The live state has gone back to `confirmed`, and the frames up to `last` are given up.
    fn cancel(&mut self, confirmed: Frame, last: Frame);
    fn input(&mut self, seat: Seat, frame: Frame, span: u8, staleness: u8) -> Option<Packed>;
    fn event(&mut self, event: Event);
    fn digest(&mut self, place: Place) -> Digest;
    fn encode(&mut self, place: Place, out: &mut [u8]) -> Option<usize>;
    /// Replaces the live state, with anything at all if the result is false.
    fn decode(&mut self, bytes: &[u8]) -> bool;
    /// Lets `trial` overwrite the live state, and puts that back unless it returns true. Any snapshot
    /// may be lost. With no room for a copy, it does nothing and gives `None`.
    fn attempt(&mut self, trial: &mut dyn FnMut(&mut dyn App) -> bool) -> Option<bool>;
}
