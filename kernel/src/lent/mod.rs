//! The parts of the protocol that work in memory which the caller lends.

mod chunks;
mod compression;
mod donor;
mod dump;
mod evidence;
mod feed;
mod follower;
mod gathered;
mod journal;
mod room;
mod transfer;

pub use evidence::{Evidence, evidence_bytes};
pub use gathered::Gathered;
pub use transfer::{Transfer, transfer_bytes};

pub(crate) use evidence::{Collector, evidence_room};
pub(crate) use room::Room;
pub(crate) use transfer::transfer_room;

use crate::engine::App;
use crate::node::Node;
use crate::wire::Reject;
use crate::wire::body::Writer;
use crate::wire::control::{Envelope, Message};

/// A service and the bytes that it works in. They are borrowed apart from the caller's type that
/// owns them, so that a session is `Send` whatever that is.
pub(crate) type Lent<'a> = (&'a mut dyn Service, &'a mut [u8]);

/// Being behind this trait, a service is linked only where it is lent.
pub(crate) trait Service: Send {
    /// Called after anything that may have confirmed frames, replaced the state or ended in a
    /// verdict, and before the engine's rings move on.
    fn observe(&mut self, bytes: &mut [u8], node: &mut Node<'_>, app: &mut dyn App);
    /// Observes, and does its own share of a tick. Returns whether it had any.
    fn tick(&mut self, bytes: &mut [u8], node: &mut Node<'_>, app: &mut dyn App) -> bool;
    /// Ignores topics that are not its own.
    fn receive(
        &mut self,
        bytes: &mut [u8],
        node: &mut Node<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
    ) -> Result<(), Reject>;
    /// Writes the body of a message that is due.
    fn transmit(
        &mut self,
        bytes: &mut [u8],
        node: &Node<'_>,
        room: Room,
        body: &mut Writer<'_>,
    ) -> Option<Envelope>;
    fn collector(&mut self) -> Option<&mut Collector> {
        None
    }
}
