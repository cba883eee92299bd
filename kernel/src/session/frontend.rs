//! How a session talks to the application.

use crate::message::{Delivery, Outbox, Ticket};
use crate::{Checksum, Event, Frame, FrameInputs, Game, Seat, Start};

/// The application's side of a session: it supplies input and hears what happened.
///
/// The session calls these as things happen, so there is no queue that could overflow.
/// Only [`input`](Self::input) is required. A closure from a [`Seat`] to its input is a frontend.
pub trait Frontend<G: Game> {
    /// What a local seat presses now. `None` holds the match up until the next tick asks again,
    /// and for no longer than the timeout.
    fn input(&mut self, prompt: &Prompt<'_, G>) -> Option<G::Input>;

    /// An effect of `frame` has reached `stage`.
    fn effect(&mut self, frame: Frame, effect: G::Effect, stage: Stage) {
        let _ = (frame, effect, stage);
    }

    /// A run of `frame` has emitted these effects, in place of what any earlier run did. Unlike
    /// [`effect`](Self::effect), it shows at once what a rollback has undone.
    fn emitted(&mut self, frame: Frame, effects: &[G::Effect]) {
        let _ = (frame, effects);
    }

    /// A frame is final. Called once for each frame, in order, before its confirmed effects.
    fn confirmed(&mut self, confirmed: &Confirmed<'_, G>) {
        let _ = confirmed;
    }

    /// Something happened to the match or to a cabinet.
    fn event(&mut self, event: Event) {
        let _ = event;
    }

    /// The state was replaced: a match starts, or this cabinet took over another's state.
    /// Confirmed frames go on from here. If that is earlier in the same match, some of them come
    /// again, with their effects.
    fn loaded(&mut self, loaded: &Loaded<'_, G>) {
        let _ = loaded;
    }

    /// This cabinet's [messages](crate::message), for a game that takes any.
    fn outbox(&mut self) -> Option<&mut Outbox> {
        None
    }

    /// A message is confirmed or lost. Called once for each that has left, in order.
    fn delivery(&mut self, ticket: Ticket, delivery: Delivery) {
        let _ = (ticket, delivery);
    }

    /// The buffer for [`Step::output`](crate::Step::output), asked for once for each new frame.
    fn output(&mut self) -> Option<&mut [u8]> {
        None
    }

    /// Called after every run of a frame, re-runs too. Changing `state` causes a desync, which is
    /// how tests plant one.
    fn after_step(&mut self, frame: Frame, state: &mut G) {
        let _ = (frame, state);
    }
}

impl<G: Game, F: FnMut(Seat) -> G::Input> Frontend<G> for F {
    fn input(&mut self, prompt: &Prompt<'_, G>) -> Option<G::Input> {
        Some(self(prompt.seat))
    }
}

/// A request for one local seat's input.
#[non_exhaustive]
pub struct Prompt<'a, G> {
    /// Whose input is wanted.
    pub seat: Seat,
    /// The frame that the input is for.
    pub frame: Frame,
    /// How many frames up to `frame` it fills: more than one at the start or after a rise in delay.
    pub span: u8,
    /// The state that the player is looking at.
    pub state: &'a G,
    /// How many of that state's frames rest on guesses.
    pub staleness: u8,
}

/// How sure an effect is. Each one is `Predicted` once, then `Confirmed` or `Cancelled` once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Stage {
    /// It happened in a run of its frame: play the sound.
    Predicted,
    /// It happened on every cabinet: pulse the coin meter.
    Confirmed,
    /// It came from a wrong guess: stop the sound.
    Cancelled,
}

/// A frame that will never be revised.
#[non_exhaustive]
pub struct Confirmed<'a, G> {
    /// Which frame.
    pub frame: Frame,
    /// What it was run with.
    pub inputs: FrameInputs,
    /// The chain up to and including it.
    pub checksum: Checksum,
    /// The state after it. A snapshot ring smaller than the window holds it only for some frames,
    /// though for at least one in any stretch of two windows. A [tracked](crate::tracked) state is
    /// here for at least one frame in 16.
    pub state: Option<&'a G>,
}

/// A state that did not come from the frame before.
#[non_exhaustive]
pub struct Loaded<'a, G> {
    /// The state's frame, which counts as confirmed.
    pub frame: Frame,
    /// The chain up to and including it.
    pub checksum: Checksum,
    /// The state.
    pub state: &'a G,
    /// What the state was made from, if it is [`Game::start`]'s.
    pub start: Option<Start<'a>>,
}
