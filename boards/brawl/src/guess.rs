//! A predictor that reads the state: the worked example of [`Game::predict`](tickstep::Game).

use crate::Brawl;
use crate::fighter::Action;
use tickstep::Seat;
use tickstep_hal::{Button, Controls};

/// A tap lasts about this many frames.
const TAP_FRAMES: u8 = 6;

impl Brawl {
    /// Repeats `last`, but lets go of buttons that have done their work.
    pub(crate) fn guess(&self, seat: Seat, last: Controls) -> Controls {
        let fighter = &self.fighters[seat.index()];
        let spent: &[Button] = match fighter.action {
            Action::Attack(_) if fighter.timer == TAP_FRAMES - 1 => {
                &[Button::Attack, Button::Special, Button::Grab]
            }
            Action::Free if fighter.frames_since_jump() == Some(TAP_FRAMES) => &[Button::Jump],
            _ => &[],
        };
        spent.iter().copied().fold(last, Controls::without)
    }
}
