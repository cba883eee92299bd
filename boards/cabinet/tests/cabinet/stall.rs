//! A game that sells plays and keeps scores, and does nothing else.

use serde::{Deserialize, Serialize};
use std::cell::Cell;
use tickstep::{Game, GameId, Seat, Start, Step};
use tickstep_hal::{Button, Controls, House, Playable, Score, Setting};

const PRICE: Setting = Setting::number(0, "price", 1..=9, 1);

thread_local! {
    /// By seat: how often any cabinet has heard that a play of it is confirmed.
    pub static PLAYS_HEARD: Cell<[u32; Seat::COUNT]> = Cell::default();
}

/// Start buys a play. The first button scores the frame's number. As in brawl, coins stay with a
/// seat that has gone, which is the harder case.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stall {
    /// First, so that the drill spoils them.
    coins: [u8; Seat::COUNT],
    held: [u16; Seat::COUNT],
    house: House,
}

impl Game for Stall {
    type Input = Controls;
    type Effect = (Seat, u8);
    const ID: GameId = GameId::new("stall", 1);
    const MESSAGES: bool = true;

    fn start(start: &Start<'_>) -> Self {
        Self { coins: [0; _], held: [0; _], house: House::new(start) }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.house.update(step);
        for (seat, controls) in step.inputs() {
            let held = std::mem::replace(&mut self.held[seat.index()], controls.bits());
            let (pressed, price) = (Controls::from_bits(controls.bits() & !held), self.price());
            let coins = &mut self.coins[seat.index()];
            *coins = coins.saturating_add(pressed.holds(Button::Coin).into());
            if pressed.holds(Button::Start) && *coins >= price {
                *coins -= price;
                step.emit((seat, price));
            }
            if pressed.holds(Button::Attack) {
                self.house.record(Score::new(step.frame().number(), [b'A' + seat.number(); 3]));
            }
        }
    }
}

impl Playable for Stall {
    const SETTINGS: &'static [Setting] = &[PRICE];

    fn input(controls: Controls) -> Controls {
        controls
    }

    fn coins(&self, seat: Seat) -> Option<u8> {
        Some(self.coins[seat.index()])
    }

    fn price(&self) -> u8 {
        self.house.get(PRICE)
    }

    fn payment((seat, coins): (Seat, u8)) -> Option<(Seat, u8)> {
        let mut heard = PLAYS_HEARD.get();
        heard[seat.index()] += 1;
        PLAYS_HEARD.set(heard);
        Some((seat, coins))
    }

    fn house(&self) -> Option<&House> {
        Some(&self.house)
    }
}
