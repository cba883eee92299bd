//! A game with one mistake for each value of its first setting. The host's tests include this file.

use serde::{Deserialize, Serialize};
use tickstep::{Game, GameId, Start, Step};

pub const WORD_SIZE: u8 = 1;
pub const BYTE_ORDER: u8 = 2;
pub const OVERFLOW: u8 = 3;
/// The frame from which the mistake shows.
pub const FIRST_BAD_FRAME: u32 = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Unportable {
    mistake: u8,
    spawn_point: u32,
    tile: u16,
    lives: u8,
}

impl Game for Unportable {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("unportable", 1);

    fn start(start: &Start<'_>) -> Self {
        Self { mistake: start.settings()[0], ..Self::default() }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let frame = step.frame().number();
        match self.mistake {
            _ if frame < FIRST_BAD_FRAME => {}
            WORD_SIZE => self.spawn_point = ((frame as usize).wrapping_mul(1 << 30) % 7) as u32,
            BYTE_ORDER => self.tile = u16::from_ne_bytes([frame as u8, 0]),
            // The host's build, which also checks for overflow, has to get through.
            OVERFLOW if cfg!(target_pointer_width = "32") => self.lives -= 1,
            OVERFLOW => self.lives = self.lives.wrapping_sub(1),
            _ => {}
        }
    }
}
