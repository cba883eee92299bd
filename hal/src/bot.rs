//! A stand-in for a player.

use crate::{Button, Controls};
use tickstep::math::Rng;

/// The memory of a program that plays one seat. It is local to a cabinet, and no part of the
/// game's state: only what it presses is shared.
///
/// ```
/// use tickstep_hal::{Bot, Button, Controls};
///
/// let mut bot = Bot::new(1);
/// let controls = bot.react(|rng, _held| {
///     Controls::NONE.with(if rng.chance(1, 2) { Button::Left } else { Button::Right })
/// });
/// assert_ne!(controls, Controls::NONE);
/// ```
#[derive(Clone, Debug)]
pub struct Bot {
    rng: Rng,
    held: Controls,
    frames_left: u32,
}

impl Bot {
    /// A bot whose choices follow from `seed`. Give each seat another.
    pub const fn new(seed: u64) -> Self {
        Self { rng: Rng::new(seed), held: Controls::NONE, frames_left: 0 }
    }

    /// One frame's controls. Every 2 to 9 calls, about 11 times a second at 60 Hz as with real
    /// players, `decide` is given what is held and chooses what to hold next.
    pub fn react(&mut self, decide: impl FnOnce(&mut Rng, Controls) -> Controls) -> Controls {
        if self.frames_left == 0 {
            self.held = decide(&mut self.rng, self.held);
            self.frames_left = 2 + self.rng.below(8);
        }
        self.frames_left -= 1;
        self.held
    }

    /// One frame of aimless play with the stick and the action buttons; never start or coin.
    pub fn mash(&mut self) -> Controls {
        use Button::{Attack, Down, Grab, Guard, Jump, Left, Right, Special, Up};
        const CHOICES: [Button; 9] = [Up, Down, Left, Right, Attack, Special, Jump, Guard, Grab];

        self.react(|rng, held| {
            let button = CHOICES[rng.below(CHOICES.len() as u32) as usize];
            if held.holds(button) {
                return held.without(button);
            }
            // A stick points one way at a time, and a thumb presses one button.
            let (stick, actions) = CHOICES.split_at(4);
            let rivals = if stick.contains(&button) { stick } else { actions };
            rivals.iter().copied().fold(held, Controls::without).with(button)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(seed: u64) -> [u16; 3600] {
        let mut bot = Bot::new(seed);
        core::array::from_fn(|_| bot.mash().bits())
    }

    #[test]
    fn mashing_changes_input_as_often_as_players_do() {
        for seed in 0..20 {
            let changes = minute(seed).windows(2).filter(|pair| pair[0] != pair[1]).count();
            assert!((8 * 60..=12 * 60).contains(&changes), "{changes} changes in a minute");
        }
    }

    #[test]
    fn mashing_presses_everything_but_start_and_coin() {
        assert_eq!(minute(1).iter().fold(0, |all, bits| all | bits), 0x1ff);
    }

    #[test]
    fn the_seed_decides_what_is_pressed() {
        assert_eq!(minute(1), minute(1));
        assert_ne!(minute(1), minute(2));
    }
}
