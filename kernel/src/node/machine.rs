//! What the node needs from the generic side, and what optional services need from the node.

use super::Node;
use crate::lent::Casebook;
use crate::wire::{Kind, Reject};
use crate::{Cabinet, Checksum, Digest, Event, Frame, GameSettings, Seat, SeatSet, Start};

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
    /// The frame is confirmed already, and only run to get from an old snapshot to a later frame.
    Settled,
}

#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub frame: Frame,
    pub seats: SeatSet,
    /// The row holds the previous input of these seats; the run replaces it with a guess.
    pub guessed: SeatSet,
    pub pass: Pass,
}

/// The game's states and the application's frontend, with their types erased.
pub(crate) trait Machine {
    /// Makes the start state and announces it.
    fn start(&mut self, seed: u64, settings: GameSettings, seats: SeatSet, at: Frame) -> Checksum;
    /// Announces the live state as a new beginning.
    fn loaded(&mut self, frame: Frame, checksum: Checksum, start: Option<Start<'_>>);
    /// Steps the live state. The digest is meaningless for a settled pass.
    fn run(&mut self, run: Run, row: &mut [u32]) -> Digest;
    fn save(&mut self, slot: u8);
    fn load(&mut self, slot: u8);
    fn confirm(
        &mut self,
        frame: Frame,
        seats: SeatSet,
        row: &[u32],
        sum: Checksum,
        at: Option<Place>,
    );
    /// Cancels the effects of a frame that will never be confirmed.
    fn cancel(&mut self, frame: Frame);
    fn input(&mut self, seat: Seat, frame: Frame, span: u8, staleness: u8) -> Option<u32>;
    fn event(&mut self, event: Event);
    fn digest(&self, place: Place) -> Digest;
    fn encode(&self, place: Place, out: &mut [u8]) -> Option<usize>;
    /// Replaces the live state, with anything at all if the result is false.
    fn decode(&mut self, bytes: &[u8]) -> bool;
}

/// Who a control message is from or for, and what it is.
#[derive(Clone, Copy)]
pub(crate) struct Envelope {
    pub peer: Cabinet,
    pub kind: Kind,
    pub topic: u8,
}

/// A part of the protocol that lives in memory the caller lends. Being behind this trait, it is
/// linked only where it is lent.
pub(crate) trait Service {
    /// Called after anything that may have confirmed frames, replaced the state or ended in a
    /// verdict, and before the node's rings move on.
    fn observe(&mut self, node: &mut Node<'_>, machine: &mut dyn Machine);
    fn tick(&mut self, node: &mut Node<'_>, machine: &mut dyn Machine);
    /// Ignores topics that are not its own.
    fn receive(
        &mut self,
        node: &mut Node<'_>,
        machine: &mut dyn Machine,
        envelope: Envelope,
        body: &[u8],
    ) -> Result<(), Reject>;
    /// Writes the body of a message that is due, and returns how much of `room` is left.
    fn transmit(&mut self, node: &Node<'_>, room: &mut [u8]) -> Option<(Envelope, usize)>;
    fn casebook(&mut self) -> Option<(&mut Casebook, &mut [u8])> {
        None
    }
}
