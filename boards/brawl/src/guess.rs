//! A predictor that reads the state: the worked example of [`Game::predict`](tickstep::Game).

use crate::Brawl;
use crate::fighter::{Action, Facing};
use crate::moves::Move;
use tickstep::Seat;
use tickstep_hal::{Button, Controls};

/// A tap lasts about this many frames.
const TAP_FRAMES: u8 = 6;

impl Brawl {
    /// Repeats `last`, but lets go of buttons that have done their work, and stops a walk that
    /// has come within a jab of its rival.
    pub(crate) fn guess(&self, seat: Seat, last: Controls) -> Controls {
        let fighter = &self.fighters[seat.index()];
        let spent: &[Button] = match fighter.action {
            Action::Attack(_) if fighter.timer == TAP_FRAMES - 1 => {
                &[Button::Attack, Button::Special, Button::Grab]
            }
            Action::Free if fighter.frames_since_jump() == Some(TAP_FRAMES) => &[Button::Jump],
            Action::Free if !fighter.is_airborne() => self.way_into_reach(seat),
            _ => &[],
        };
        spent.iter().copied().fold(last, Controls::without)
    }

    /// The direction, if any, that leads to a rival who is already within reach.
    fn way_into_reach(&self, seat: Seat) -> &'static [Button] {
        let way = self.way_to_rival(seat, self.standing()).map(|(_, way)| way.x);
        match way.filter(|way| way.abs() <= Move::Jab.data().tip.x).and_then(Facing::toward) {
            Some(Facing::Left) => &[Button::Left],
            Some(Facing::Right) => &[Button::Right],
            None => &[],
        }
    }
}
