//! Tactics, for the bots that stand in for players and for the sparring partner.

use crate::Brawl;
use crate::fighter::{Action, FULL_HEALTH};
use tickstep::math::{Fx, Rng};
use tickstep::{Frame, Seat};
use tickstep_hal::Button::{self, *};
use tickstep_hal::Controls;

/// The sparring partner decides once in so many frames, which is slow enough to beat.
const SPARRING_PACE: u32 = 16;

impl Brawl {
    /// What a bot holds next: its tactics, and now and then a coin.
    pub(crate) fn play(&self, seat: Seat, rng: &mut Rng, held: Controls) -> Controls {
        let fighter = &self.fighters[seat.index()];
        let mut controls = self.tactics(seat, rng);
        if fighter.credits == 0 && rng.chance(1, 200) {
            controls = controls.with(Coin);
        }
        if fighter.can_refill() && fighter.health < FULL_HEALTH / 5 && rng.chance(1, 8) {
            controls = controls.with(Start);
        }
        // Real hands are never still, and a bot that was would flatter the predictor.
        if controls == held { controls.with(Up) } else { controls }
    }

    /// The sparring partner's controls. It is part of the state, and so draws on the game's `Rng`.
    pub(crate) fn spar(&mut self, seat: Seat, frame: Frame) -> Controls {
        let held = Controls::from_bits(self.fighters[seat.index()].held);
        if !frame.number().is_multiple_of(SPARRING_PACE) {
            return held;
        }
        let mut rng = self.rng.clone();
        let controls = self.tactics(seat, &mut rng);
        self.rng = rng;
        // A coin that was counted as the seat left must not count again when it returns.
        if held.holds(Coin) { controls.with(Coin) } else { controls }
    }

    fn tactics(&self, seat: Seat, rng: &mut Rng) -> Controls {
        let Some((rival, way)) = self.way_to_rival(seat, self.standing()) else {
            return pick(rng, &[&[], &[Jump], &[Down]]);
        };
        let (ahead, back) = if way.x < Fx::ZERO { (Left, Right) } else { (Right, Left) };
        let near = way.x.abs() < Fx::from_int(46);
        let choices: &[&[Button]] = match self.fighters[rival.index()].action {
            Action::Attack(_) if near => &[&[Guard], &[Guard, back], &[Down], &[Attack], &[back]],
            Action::Guard if near => &[&[Grab], &[ahead], &[ahead, Grab], &[]],
            _ if near && way.y > Fx::from_int(16) => &[&[Up, Attack], &[Guard], &[back]],
            _ if near => &[
                &[Attack],
                &[ahead, Attack],
                &[Down, Attack],
                &[Up, Attack],
                &[Grab],
                &[Guard],
                &[ahead],
                &[back],
                &[back, Jump],
            ],
            _ if self.fireballs[rival.index()].is_some() => {
                &[&[Guard], &[Down], &[ahead, Jump], &[ahead]]
            }
            _ if rng.chance(1, 4) => &[&[Special], &[ahead, Jump], &[back], &[]],
            _ => &[&[ahead], &[ahead], &[ahead, Up], &[]],
        };
        pick(rng, choices)
    }
}

fn pick(rng: &mut Rng, choices: &[&[Button]]) -> Controls {
    let buttons = choices[rng.below(choices.len() as u32) as usize];
    buttons.iter().copied().fold(Controls::NONE, Controls::with)
}
