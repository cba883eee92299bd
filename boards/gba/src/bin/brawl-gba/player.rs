//! The person who holds the console: their thumbs and their ears.

use crate::sound;
use brawl::{Brawl, Effect, Pad};
use tickstep::{Frame, Frontend, Prompt, Stage};
use tickstep_gba::Keypad;
use tickstep_hal::Playable;

#[derive(Default)]
pub struct Player {
    keypad: Keypad,
}

impl Frontend<Brawl> for Player {
    fn input(&mut self, _: &Prompt<'_, Brawl>) -> Option<Pad> {
        Some(Brawl::input(self.keypad.read()))
    }

    fn effect(&mut self, _: Frame, effect: Effect, stage: Stage) {
        // The sounds are too short to be worth stopping after a wrong guess.
        if stage == Stage::Predicted {
            sound::play(effect);
        }
    }
}
