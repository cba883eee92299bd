//! Raid with a bonus counter beside it, in which one bug at a time is planted.

use raid::Raid;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use tickstep::{Game, GameId, Start, Step};
use tickstep_hal::{Controls, Playable};

/// The bonus is first paid at this frame.
pub const PAYDAY: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bug {
    None,
    /// It numbers the bonuses by a static counter.
    Static,
    /// It pays by a streak, which is counted in a field that is skipped.
    SkippedStreak,
    /// It pays by a rate, which only `start` writes into such a field.
    SkippedRate,
    /// It pays by a streak, which `Clone` forgets.
    ForgottenStreak,
    /// It pays by arithmetic in a machine's word.
    WordSize,
}

/// What a computer has that is not in the state. One thread plays several, by swapping this.
#[derive(Clone, Copy)]
pub struct Computer {
    pub counter: u32,
    pub word_bits: u32,
    /// What its build of the game pays beyond the released one.
    pub raise: u32,
}

pub const PC: Computer = Computer { counter: 0, word_bits: 64, raise: 0 };

thread_local! {
    pub static COMPUTER: Cell<Computer> = const { Cell::new(PC) };
    pub static BUG: Cell<Bug> = const { Cell::new(Bug::None) };
}

#[derive(Serialize, Deserialize)]
pub struct Planted {
    raid: Raid,
    bug: Bug,
    pub dice: u32,
    bonus: u32,
    #[serde(skip)]
    streak: u32,
    #[serde(skip)]
    rate: u32,
}

impl Clone for Planted {
    fn clone(&self) -> Self {
        let streak = if self.bug == Bug::ForgottenStreak { 0 } else { self.streak };
        Self { raid: self.raid.clone(), streak, ..*self }
    }
}

impl Game for Planted {
    type Input = u32;
    type Effect = ();
    const ID: GameId = GameId::new("planted", 1);

    fn start(start: &Start<'_>) -> Self {
        Self { raid: Raid::start(start), bug: BUG.get(), dice: 1, bonus: 0, streak: 0, rate: 7 }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let mut pads = tickstep::FrameInputs::EMPTY;
        for (seat, bits) in step.inputs() {
            pads.set(seat, Raid::input(Controls::from_bits(bits as u16)));
        }
        self.raid.step(&mut Step::new(step.frame(), &pads, step.assets()));
        self.dice = self.dice.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.streak += 1;
        if step.frame().number() < PAYDAY {
            return;
        }
        let computer = COMPUTER.get();
        COMPUTER.set(Computer { counter: computer.counter + 1, ..computer });
        let pay = match self.bug {
            Bug::None => 100,
            Bug::Static => computer.counter,
            Bug::SkippedStreak | Bug::ForgottenStreak => self.streak,
            Bug::SkippedRate => self.rate,
            Bug::WordSize => (u64::MAX >> (64 - computer.word_bits)).rem_euclid(1000) as u32,
        };
        self.bonus += pay + computer.raise;
    }
}

impl Playable for Planted {
    const BUILD: Option<&'static str> = Some("1.0");

    fn input(controls: Controls) -> u32 {
        controls.bits().into()
    }
}
