//! A game for both kernels, in which every input and every change of seats leaves a mark.

use serde::{Deserialize, Serialize};

/// The trail makes the state longer than one datagram.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stir {
    pub pot: u32,
    trail: [[u32; 32]; 4],
}

impl Stir {
    fn new(seed: u64) -> Self {
        Self { pot: seed as u32, trail: [[(seed >> 32) as u32; 32]; 4] }
    }

    fn stir(&mut self, seat: u8, input: u16) {
        let added = u32::from(seat) << 16 | u32::from(input);
        self.pot = (self.pot ^ added).wrapping_mul(0x9e37_79b1).rotate_left(13);
        self.trail.as_flattened_mut()[self.pot as usize % 128] = self.pot;
    }
}

macro_rules! play_on {
    ($($kernel:ident),*) => {$(
        impl $kernel::Game for Stir {
            type Input = u16;
            type Effect = u8;
            const ID: $kernel::GameId = $kernel::GameId::new("stir", 1);

            fn start(start: &$kernel::Start<'_>) -> Self {
                Self::new(start.seed())
            }

            fn step(&mut self, step: &mut $kernel::Step<'_, Self>) {
                step.inputs().for_each(|(seat, input)| self.stir(seat.number(), input));
                if self.pot.is_multiple_of(16) {
                    step.emit((self.pot >> 8) as u8);
                }
            }
        }
    )*};
}

play_on!(released, tickstep);
