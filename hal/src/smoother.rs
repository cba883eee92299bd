//! Smooth drawing at any refresh rate, for any game.

use crate::Playable;
use tickstep::feel::Ease;
use tickstep::math::Fx;
use tickstep::{Frame, Instant, Seat, Session};

/// Nine tenths of an error are gone after a tenth of a second; beyond 64 pixels it is a teleport.
const EASE: Ease = Ease::new(Fx::from_ratio(2, 3), Fx::from_int(64));

/// Makes the state to draw between two ticks: seats [located](Playable::locate) between their last
/// two places with corrections eased out, and [the rest](Playable::steady) from a confirmed state.
/// The session needs a [previous state](Session::lend_previous); without one nothing is moved.
///
/// ```
/// use tickstep::{Instant, Session};
/// use tickstep_hal::{Playable, Smoother};
///
/// fn refresh<G: Playable>(smoother: &mut Smoother, session: &Session<'_, G>, now: Instant) {
///     # let show = |_: &G| {};
///     if let Some(picture) = smoother.picture(session, now) {
///         show(&picture);
///     }
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Smoother {
    frame: Option<Frame>,
    eases: [Option<Ease>; Seat::COUNT],
}

impl Smoother {
    /// A smoother that has shown nothing yet.
    pub const fn new() -> Self {
        Self { frame: None, eases: [None; Seat::COUNT] }
    }

    /// A copy of the session's state, to be drawn at `now`. Call it at every refresh.
    pub fn picture<G: Playable>(&mut self, session: &Session<'_, G>, now: Instant) -> Option<G> {
        let state = session.state()?;
        let is_new = self.frame.replace(session.frame()) != Some(session.frame());
        let mut picture = state.clone();
        for (seat, ease) in (0..).map(Seat::new).take(Seat::COUNT).zip(&mut self.eases) {
            if is_new {
                let previous = session.previous_state().and_then(|state| state.locate(seat));
                match previous.zip(state.locate(seat)) {
                    Some((previous, present)) => ease.get_or_insert(EASE).follow(previous, present),
                    None => *ease = None,
                }
            }
            if let Some(ease) = ease {
                picture.relocate(seat, ease.at(session.fraction(now)));
            }
        }
        if let Some((_, confirmed)) = session.confirmed_state() {
            picture.steady(confirmed);
        }
        Some(picture)
    }
}
