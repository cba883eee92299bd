//! What the operator can set.

use tickstep_hal::{House, Setting};

const DIFFICULTY: Setting = Setting::choice(0, "difficulty", &["easy", "normal", "hard"], 1);
const LIVES: Setting = Setting::number(1, "lives", 1..=5, 3);
const PRICE: Setting = Setting::number(2, "coins-a-credit", 1..=9, 1);
/// With `start` a new game is free, and only going on costs a credit.
const FREE_PLAY: Setting = Setting::choice(3, "free-play", &["off", "start", "on"], 1);

pub(crate) const SETTINGS: &[Setting] = &[DIFFICULTY, LIVES, PRICE, FREE_PLAY];

/// The settings of a match, as the game needs them.
#[derive(Clone, Copy)]
pub(crate) struct Rules<'a>(pub &'a House);

impl Rules<'_> {
    pub fn lives(self) -> u8 {
        self.0.get(LIVES)
    }

    /// Enemies fire half as much.
    pub fn is_easy(self) -> bool {
        self.0.get(DIFFICULTY) == 0
    }

    /// Ships have half their armour.
    pub fn is_hard(self) -> bool {
        self.0.get(DIFFICULTY) == 2
    }

    pub fn price(self) -> u8 {
        self.0.get(PRICE)
    }

    pub fn starts_free(self) -> bool {
        self.0.get(FREE_PLAY) != 0
    }

    /// The coins that a press of start takes.
    pub fn fare(self) -> u8 {
        if self.0.get(FREE_PLAY) == 2 { 0 } else { self.price() }
    }
}
