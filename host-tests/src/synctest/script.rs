//! Generated matches, in a shape that shrinks well.

use proptest::prelude::{Just, Strategy, any, prop_oneof};
use proptest::{array, collection, option};
use std::iter;
use tickstep::described::Facts;
use tickstep::{FrameInputs, Game, Seat, SeatSet};

#[derive(Clone, Debug)]
pub(super) struct Script {
    pub(super) seed: u64,
    pub(super) seats: SeatSet,
    holds: Vec<Hold>,
}

/// Inputs that are held for some frames, as players hold them.
#[derive(Clone, Debug)]
struct Hold {
    frames: usize,
    new_seats: Option<SeatSet>,
    packed: [u128; Seat::COUNT],
}

impl Script {
    pub(super) fn strategy(
        seats: u8,
        packed: impl Strategy<Value = u128>,
    ) -> impl Strategy<Value = Self> {
        let all = u8::MAX >> (8 - seats.clamp(1, 8));
        let seats = || prop_oneof![Just(all), 1..=all].prop_map(SeatSet::from_bits);
        let hold = (1..=12_usize, option::weighted(0.02, seats()), array::uniform(packed))
            .prop_map(|(frames, new_seats, packed)| Hold { frames, new_seats, packed });
        // The holds come first, so that the match is short before the rest is shrunk.
        (collection::vec(hold, 0..190), seats(), any::<u64>())
            .prop_map(|(holds, seats, seed)| Self { seed, seats, holds })
    }

    /// The inputs from frame 1 on.
    pub(super) fn frames<G: Game>(&self) -> Vec<FrameInputs> {
        let mut seats = self.seats;
        let frames = self.holds.iter().flat_map(|hold| {
            seats = hold.new_seats.unwrap_or(seats);
            iter::repeat_n(row::<G>(seats, |seat| hold.packed[seat.index()]), hold.frames)
        });
        frames.collect()
    }
}

/// A frame in which each of `seats` has as many of its `bits` as the game takes.
pub(super) fn row<G: Game>(seats: SeatSet, bits: impl Fn(Seat) -> u128) -> FrameInputs {
    let mut inputs = FrameInputs::EMPTY;
    for seat in seats.iter() {
        inputs
            .set_packed_wide(seat, bits(seat) & u128::MAX >> (128 - Facts::of::<G>().input_bits()));
    }
    inputs
}
