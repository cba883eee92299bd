//! A game that is quick to run and accepts any state, so that every panic is the library's.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use serde::{Deserialize, Serialize};
use tickstep::{Game, GameId, Start, Step, TickRate};
use tickstep_hal::{Controls, Playable};

pub const HERTZ: u32 = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Churn<const MIN_CABINETS: u8 = 1> {
    pub hash: u32,
    /// As long as the first of the settings says. At its longest a state takes two chunks.
    ballast: heapless::Vec<u64, 48>,
}

impl<const MIN: u8> Game for Churn<MIN> {
    type Input = u16;
    type Effect = u8;
    const ID: GameId = GameId::new("churn", 1);
    // Slow, so that few ticks span the protocol's timeouts.
    const TICK_RATE: TickRate = TickRate::hz(HERTZ);
    const MIN_CABINETS: u8 = MIN;
    const MAX_STATE_BYTES: usize = 500;

    fn start(start: &Start<'_>) -> Self {
        let ballast = [u64::MAX; 48].into_iter().take(start.settings()[0].into()).collect();
        Self { hash: start.seed() as u32, ballast }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (seat, input) in step.inputs() {
            let word = u32::from(input) << 8 | u32::from(seat.number());
            self.hash = (self.hash ^ word).wrapping_mul(0x0100_0193).rotate_left(7);
        }
        if self.hash.is_multiple_of(8) {
            step.emit(self.hash as u8);
        }
    }
}

impl<const MIN: u8> Playable for Churn<MIN> {
    fn input(controls: Controls) -> u16 {
        controls.bits()
    }

    fn draw<D: DrawTarget<Color = Rgb565>>(&self, _: &mut D) -> Result<(), D::Error> {
        Ok(())
    }
}
