//! Small games that show every fault.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use serde::{Deserialize, Serialize};
use tickstep::{Array, Game, GameId, Seat, Start, Step};
use tickstep_hal::{Button, Controls, Playable};

/// Its state depends on every input so far, and on who was present when.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mixer<const MIN_CABINETS: u8 = 1, const GUESSES_WRONG: bool = false> {
    pub hash: u32,
    pub credits: u32,
    held: [u16; Seat::COUNT],
}

/// Needs two cabinets.
pub type Duet = Mixer<2>;
/// Guesses a button that nobody ever presses.
pub type Contrary = Mixer<1, true>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Coin(Seat),
    /// An attack begins while no other seat guards.
    Hit(Seat),
}

impl<const MIN: u8, const WRONG: bool> Game for Mixer<MIN, WRONG> {
    type Input = u16;
    type Effect = Effect;
    const ID: GameId = GameId::new("mixer", 1);
    const MIN_CABINETS: u8 = MIN;

    fn start(start: &Start<'_>) -> Self {
        let hash = start.seed() as u32 ^ u32::from(start.settings()[0]);
        Self { hash, credits: 0, held: [0; Seat::COUNT] }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let guarded =
            step.inputs().any(|(_, input)| Controls::from_bits(input).holds(Button::Guard));
        for (seat, input) in step.inputs() {
            let word = u32::from(input) << 8 | u32::from(seat.number());
            self.hash = (self.hash ^ word).wrapping_mul(0x0100_0193).rotate_left(7);
            let pressed = Controls::from_bits(input & !self.held[seat.index()]);
            self.held[seat.index()] = input;
            if pressed.holds(Button::Coin) {
                self.credits += 1;
                step.emit(Effect::Coin(seat));
            }
            if pressed.holds(Button::Attack) && !guarded {
                step.emit(Effect::Hit(seat));
            }
        }
    }

    fn predict(&self, _: Seat, last: u16) -> u16 {
        if WRONG { 0x8000 | self.hash as u16 } else { last }
    }
}

impl<const MIN: u8, const WRONG: bool> Playable for Mixer<MIN, WRONG> {
    fn input(controls: Controls) -> u16 {
        controls.bits()
    }

    fn draw<D: DrawTarget<Color = Rgb565>>(&self, _: &mut D) -> Result<(), D::Error> {
        Ok(())
    }
}

/// A trace file in which `buttons` gives each frame's two pads.
pub fn trace(frames: u32, buttons: impl Fn(u32) -> [u16; 2]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let lines = (1..=frames).map(buttons).map(|[first, second]| format!("{first:x} {second:x}\n"));
    std::fs::write(&file, lines.collect::<String>()).unwrap();
    file
}

/// A [`Mixer`] with so many more bytes of state. They are noise, or zeros if the first setting is 1.
#[derive(Clone, Serialize, Deserialize)]
pub struct Heavy<const BYTES: usize> {
    hash: u32,
    cargo: Box<Array<u8, BYTES>>,
}

impl<const BYTES: usize> Game for Heavy<BYTES> {
    type Input = u16;
    type Effect = ();
    const ID: GameId = GameId::new("heavy", 1);
    const MAX_STATE_BYTES: usize = BYTES + 16;

    fn start(start: &Start<'_>) -> Self {
        let mut cargo = Box::new(Array([0; BYTES]));
        if start.settings()[0] != 1 {
            fastrand::Rng::with_seed(start.seed()).fill(&mut cargo.0);
        }
        Self { hash: 0, cargo }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (_, input) in step.inputs() {
            self.hash = (self.hash ^ u32::from(input)).wrapping_mul(0x0100_0193).rotate_left(7);
        }
    }
}

impl<const BYTES: usize> Playable for Heavy<BYTES> {
    fn input(controls: Controls) -> u16 {
        controls.bits()
    }

    fn draw<D: DrawTarget<Color = Rgb565>>(&self, _: &mut D) -> Result<(), D::Error> {
        Ok(())
    }
}
