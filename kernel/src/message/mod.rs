//! Agreed messages: a few bytes that one cabinet hands in, and that `step` gets on the same frame
//! on all of them.
//!
//! A game sets [`Game::MESSAGES`](crate::Game::MESSAGES) and keeps an [`Inbox`] in its state. A
//! frontend keeps an [`Outbox`]. A message travels above the bits of its sender's input, at up to
//! a byte a frame, so it is resent, rolled back, recorded and replayed just as that input is. While
//! it is on its way the other cabinets roll back as they would for a press in every frame.
//!
//! ```
//! use tickstep::message::{Inbox, Outbox};
//! # use tickstep::*;
//!
//! #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
//! struct Lobby {
//!     inbox: Inbox<3>,
//!     initials: [[u8; 3]; Seat::COUNT],
//! }
//!
//! impl Game for Lobby {
//!     type Input = u8;
//!     type Effect = ();
//!     const ID: GameId = GameId::new("lobby", 1);
//!     const MESSAGES: bool = true;
//!
//!     fn start(_: &Start) -> Self {
//!         Self::default()
//!     }
//!
//!     fn step(&mut self, step: &mut Step<'_, Self>) {
//!         for (seat, message) in self.inbox.receive(step) {
//!             self.initials[seat.index()] = message.try_into().unwrap_or(*b"???");
//!         }
//!     }
//! }
//!
//! let (mut lobby, mut outbox, seat) = (Lobby::default(), Outbox::new(), Seat::new(1));
//! outbox.send(b"ACE")?;
//! // A session does this for the outbox that its frontend has.
//! for frame in (1..=5).map(Frame::new) {
//!     let mut inputs = FrameInputs::EMPTY;
//!     inputs.set(seat, 0_u8);
//!     outbox.feed::<Lobby>(frame, seat, &mut inputs);
//!     lobby.step(&mut Step::new(frame, &inputs, &[]));
//! }
//! assert_eq!(&lobby.initials[1], b"ACE");
//! # Ok::<(), message::SendError>(())
//! ```

mod arrivals;
mod inbox;
mod lane;
mod outbox;
#[cfg(test)]
mod tests;

pub(crate) use arrivals::Arrivals;
pub use inbox::Inbox;
pub(crate) use lane::Lane;
pub use outbox::{Delivery, Outbox, SendError, Ticket};

/// No message is longer than this many bytes.
pub const MAX_BYTES: usize = 64;
