//! The loaded game as a type.

use super::machine::{Aligned, Instance};
use super::{SERDE_NAME, UNDONE_FRAMES, game};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickstep::described::{Described, Origin};
use tickstep::math::{Axis, Rng};
use tickstep::tracked::Tracking;
use tickstep::{Game, GameId, Seat, Start, Step};
use tickstep_hal::{Bot, Controls, Playable};

/// Unlike any other described state, each one has a machine, so that it can be stepped.
pub(crate) struct LibraryGame(Described<Instance, Aligned>);

impl LibraryGame {
    fn blank() -> Self {
        let description = game().description();
        let buffer = Aligned::new(description.buffer_bytes());
        Self(
            Described::new(description, Some(Instance::new()), buffer).expect("it is large enough"),
        )
    }
}

impl Game for LibraryGame {
    type Input = u128;
    type Effect = u32;
    const ID: GameId = GameId::new("", 0);
    const TRACKING: Option<Tracking<Self>> = Some(Tracking::with(UNDONE_FRAMES, 0, |it| &mut it.0));
    const ORIGIN: Origin<Self> = Origin::Process(|| game().description());

    fn start(start: &Start<'_>) -> Self {
        let mut state = Self::blank();
        state.restart(start);
        state
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.0.run(step);
    }

    fn predict(&self, seat: Seat, last: u128) -> u128 {
        self.0.predict(seat, last)
    }

    fn restart(&mut self, start: &Start<'_>) {
        self.0.restart(start);
    }

    fn copy_from(&mut self, other: &Self) {
        self.0.copy_from(&other.0);
    }

    fn restore<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        self.0.restore(from)
    }
}

/// A pad trace gives the low 16 bits. The bot, which is told apart by an axis, presses any.
impl Playable for LibraryGame {
    fn input(controls: Controls) -> u128 {
        let mut bits = u128::from(controls.bits());
        if controls.axes[0] != Axis::ZERO {
            let mut rng = Rng::new(controls.bits().into());
            let width = u32::from(game().description().input_bits());
            // Players mostly hold one button, and many games ignore more.
            bits = match rng.chance(3, 4) {
                true => 1 << rng.below(width),
                false => (0..4).fold(0, |bits, _| bits << 32 | u128::from(rng.next_u32())),
            };
        }
        bits & u128::MAX >> (128 - game().description().input_bits())
    }

    fn bot(&self, _: Seat, bot: &mut Bot) -> Controls {
        bot.react(|rng, _| {
            let mut controls = Controls::from_bits(rng.next_u32() as u16);
            controls.axes[0] = Axis::new(1);
            controls
        })
    }
}

impl Clone for LibraryGame {
    fn clone(&self) -> Self {
        let mut copy = Self::blank();
        copy.copy_from(self);
        copy
    }
}

impl Serialize for LibraryGame {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_newtype_struct(SERDE_NAME, &self.0)
    }
}

impl<'de> Deserialize<'de> for LibraryGame {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut state = Self::blank();
        state.restore(from).map(|()| state)
    }
}
