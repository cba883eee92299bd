//! What players press, in the packed form that travels and is recorded.

use crate::message::Lane;
use crate::{Game, Seat, SeatSet};
use serde::{Deserialize, Serialize};

/// One seat's input for one frame, packed explicitly into at most 32 bits.
///
/// Local input is packed and unpacked too, so every cabinet sees the same value. All-zero bits
/// should mean "nothing pressed": that is the first guess for a seat not yet heard from.
pub trait Input: Copy {
    /// How many low bits of the packed value count, 1 to 32. Higher ones are discarded.
    const BITS: u8;

    /// The bits that stand for this input.
    fn pack(self) -> u32;

    /// The input for these bits. It must accept any value of [`BITS`](Self::BITS) bits.
    fn unpack(bits: u32) -> Self;
}

macro_rules! integer_inputs {
    ($($integer:ty),*) => {$(
        impl Input for $integer {
            const BITS: u8 = <$integer>::BITS as u8;

            #[inline]
            fn pack(self) -> u32 {
                self as u32
            }

            #[inline]
            fn unpack(bits: u32) -> Self {
                bits as Self
            }
        }
    )*};
}

integer_inputs!(u8, i8, u16, i16, u32);

/// The bits of `input` that every cabinet gets to see.
pub(crate) fn packed<I: Input>(input: I) -> u32 {
    const { assert!(I::BITS >= 1 && I::BITS <= 32, "Input::BITS must be 1 to 32") };
    input.pack() & u32::MAX >> (32 - I::BITS)
}

/// The input in `bits`, which may also carry a part of a message.
#[inline(always)]
pub(crate) fn unpacked<G: Game>(bits: u32) -> G::Input {
    G::Input::unpack(const { Lane::of::<G>() }.input(bits))
}

/// Which seats are in the match at one frame, and the packed input of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct FrameInputs {
    pub(crate) seats: SeatSet,
    /// Zero for absent seats, so that equal frames compare equal.
    pub(crate) packed: [u32; Seat::COUNT],
}

impl FrameInputs {
    /// A frame with no seats.
    pub const EMPTY: Self = Self { seats: SeatSet::EMPTY, packed: [0; Seat::COUNT] };

    /// `row` has a value for each of `seats`, at the seat's index.
    #[inline]
    pub(crate) fn from_row(seats: SeatSet, row: &[u32]) -> Self {
        let mut inputs = Self { seats, ..Self::EMPTY };
        for (index, (to, &bits)) in inputs.packed.iter_mut().zip(row).enumerate() {
            if u32::from(seats.bits()) >> index & 1 == 1 {
                *to = bits;
            }
        }
        inputs
    }

    /// The seats that are in the match.
    pub const fn seats(&self) -> SeatSet {
        self.seats
    }

    /// The input of `seat`, if it is in the match.
    pub fn input<G: Game>(&self, seat: Seat) -> Option<G::Input> {
        self.packed(seat).map(unpacked::<G>)
    }

    /// The packed input of `seat`, if it is in the match. In a game with [messages](crate::message),
    /// the bits above the input's carry those.
    pub const fn packed(&self, seat: Seat) -> Option<u32> {
        if self.seats.contains(seat) { Some(self.packed[seat.index()]) } else { None }
    }

    /// Puts `seat` in the match with this input.
    pub fn set<I: Input>(&mut self, seat: Seat, input: I) {
        self.set_packed(seat, packed(input));
    }

    /// Puts `seat` in the match with input that is already packed.
    pub const fn set_packed(&mut self, seat: Seat, bits: u32) {
        self.seats = self.seats.with(seat);
        self.packed[seat.index()] = bits;
    }
}
