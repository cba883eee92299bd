//! What players press, in the packed form that travels and is recorded.

use crate::message::Lane;
use crate::packed::{HIGH_WORDS, MAY_BE_WIDE, Packed, is_wide};
use crate::{Game, Seat, SeatSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

/// One seat's input for one frame, packed explicitly into at most 32 bits. For more, implement
/// [`WideInput`] instead.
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

    #[doc(hidden)]
    const IS_WIDE_INPUT: bool = false;

    #[doc(hidden)]
    #[inline(always)]
    fn pack_wide(self) -> u128 {
        self.pack().into()
    }

    #[doc(hidden)]
    #[inline(always)]
    fn unpack_wide(bits: u128) -> Self {
        Self::unpack(bits as u32)
    }
}

/// An [`Input`] of up to 128 bits, such as a keyboard or several analog sticks. More than 32 need
/// the feature `wide-inputs`. [`Input::pack`] and [`Input::unpack`] then see only the low 32.
///
/// ```
/// #[derive(Clone, Copy)]
/// struct Pointer {
///     x: i32,
///     y: i32,
///     pressed: bool,
/// }
///
/// impl tickstep::WideInput for Pointer {
///     const WIDTH: u8 = 65;
///
///     fn to_bits(self) -> u128 {
///         u128::from(self.x as u32) | u128::from(self.y as u32) << 32 | u128::from(self.pressed) << 64
///     }
///
///     fn from_bits(bits: u128) -> Self {
///         Self { x: bits as i32, y: (bits >> 32) as i32, pressed: bits >> 64 == 1 }
///     }
/// }
/// ```
pub trait WideInput: Copy {
    /// How many low bits count, 1 to 128. Higher ones are discarded.
    const WIDTH: u8;

    /// The bits that stand for this input.
    fn to_bits(self) -> u128;

    /// The input for these bits. It must accept any value of [`WIDTH`](Self::WIDTH) bits.
    fn from_bits(bits: u128) -> Self;
}

impl<I: WideInput> Input for I {
    const BITS: u8 = I::WIDTH;
    const IS_WIDE_INPUT: bool = true;

    fn pack(self) -> u32 {
        self.to_bits() as u32
    }

    fn unpack(bits: u32) -> Self {
        Self::from_bits(bits.into())
    }

    fn pack_wide(self) -> u128 {
        self.to_bits()
    }

    fn unpack_wide(bits: u128) -> Self {
        Self::from_bits(bits)
    }
}

impl WideInput for u64 {
    const WIDTH: u8 = 64;

    fn to_bits(self) -> u128 {
        self.into()
    }

    fn from_bits(bits: u128) -> Self {
        bits as Self
    }
}

impl WideInput for u128 {
    const WIDTH: u8 = 128;

    fn to_bits(self) -> u128 {
        self
    }

    fn from_bits(bits: u128) -> Self {
        bits
    }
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

/// The bits of an `I`, if this build can carry them.
pub(crate) const fn width<I: Input>() -> u8 {
    match I::IS_WIDE_INPUT {
        true => assert!(I::BITS >= 1 && I::BITS <= 128, "WideInput::WIDTH must be 1 to 128"),
        false => {
            assert!(I::BITS >= 1 && I::BITS <= 32, "Input::BITS must be 1 to 32: see WideInput")
        }
    }
    assert!(
        I::BITS <= Packed::MAX_INPUT_BITS,
        "over 32 bits need tickstep's feature `wide-inputs`"
    );
    I::BITS
}

#[inline(always)]
fn low_bits<I: Input>(input: I, bits: u8) -> Packed {
    match is_wide(bits) {
        true => Packed::from_u128(input.pack_wide()),
        false => Packed::new(input.pack()),
    }
    .truncated(bits)
}

/// The bits of `input` that every cabinet gets to see.
#[inline(always)]
pub(crate) fn packed<G: Game>(input: G::Input) -> Packed {
    low_bits(input, const { Lane::of::<G>().input_bits() })
}

/// The input in `bits`, which may also carry a part of a message.
#[inline(always)]
pub(crate) fn unpacked<G: Game>(bits: Packed) -> G::Input {
    let lane = const { Lane::of::<G>() };
    match is_wide(lane.input_bits()) {
        true => G::Input::unpack_wide(lane.fit(bits).to_u128()),
        false => G::Input::unpack(lane.input(bits).low),
    }
}

/// Which seats are in the match at one frame, and the packed input of each.
///
/// With bits above the low 32 of a seat, it can be serialised only in formats that are text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct FrameInputs {
    pub(crate) seats: SeatSet,
    /// Zero for absent seats, so that equal frames compare equal.
    pub(crate) packed: [Packed; Seat::COUNT],
}

impl FrameInputs {
    /// A frame with no seats.
    pub const EMPTY: Self = Self { seats: SeatSet::EMPTY, packed: [Packed::ZERO; Seat::COUNT] };

    /// `row` has a value for each of `seats`, at the seat's index.
    #[inline]
    pub(crate) fn from_row(seats: SeatSet, row: &[Packed]) -> Self {
        let mut inputs = Self { seats, ..Self::EMPTY };
        // Zipped with `packed`, this would leave an empty loop where nothing reads the result.
        for (index, &bits) in row.iter().enumerate() {
            let index = index % Seat::COUNT;
            if u32::from(seats.bits()) >> index & 1 == 1 {
                inputs.packed[index] = bits;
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
        self.whole(seat).map(unpacked::<G>)
    }

    /// The packed input of `seat`, if it is in the match. In a game with [messages](crate::message),
    /// the bits above the input's carry those. Of a [`WideInput`] these are the low 32.
    pub const fn packed(&self, seat: Seat) -> Option<u32> {
        if self.seats.contains(seat) { Some(self.packed[seat.index()].low) } else { None }
    }

    /// Like [`packed`](Self::packed), with up to 128 bits.
    #[inline]
    pub fn packed_wide(&self, seat: Seat) -> Option<u128> {
        self.whole(seat).map(Packed::to_u128)
    }

    #[inline(always)]
    pub(crate) const fn whole(&self, seat: Seat) -> Option<Packed> {
        if self.seats.contains(seat) { Some(self.packed[seat.index()]) } else { None }
    }

    /// Puts `seat` in the match with this input.
    pub fn set<I: Input>(&mut self, seat: Seat, input: I) {
        self.set_whole(seat, low_bits(input, const { width::<I>() }));
    }

    /// Puts `seat` in the match with input that is already packed.
    pub const fn set_packed(&mut self, seat: Seat, bits: u32) {
        self.set_whole(seat, Packed::new(bits));
    }

    /// Like [`set_packed`](Self::set_packed), with up to 128 bits.
    #[cfg(feature = "wide-inputs")]
    pub fn set_packed_wide(&mut self, seat: Seat, bits: u128) {
        self.set_whole(seat, Packed::from_u128(bits));
    }

    #[inline(always)]
    pub(crate) const fn set_whole(&mut self, seat: Seat, bits: Packed) {
        self.seats = self.seats.with(seat);
        self.packed[seat.index()] = bits;
    }
}

/// How a [`FrameInputs`] with no more than 32 bits a seat is serialised.
#[derive(Serialize, Deserialize)]
#[serde(rename = "FrameInputs")]
struct Narrow {
    seats: SeatSet,
    packed: [u32; Seat::COUNT],
}

/// Likewise with more, which only a format that names its fields can tell from that.
#[derive(Serialize, Deserialize)]
#[serde(rename = "FrameInputs")]
struct Wide {
    seats: SeatSet,
    packed: [u32; Seat::COUNT],
    #[serde(default)]
    high: [[u32; HIGH_WORDS]; Seat::COUNT],
}

impl Serialize for FrameInputs {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (seats, packed, high) =
            (self.seats, self.packed.map(|it| it.low), self.packed.map(|it| it.high));
        if high.as_flattened().iter().all(|&word| word == 0) {
            Narrow { seats, packed }.serialize(to)
        } else if to.is_human_readable() {
            Wide { seats, packed, high }.serialize(to)
        } else {
            Err(ser::Error::custom("wide inputs: serialise `packed_wide` of each seat"))
        }
    }
}

impl<'de> Deserialize<'de> for FrameInputs {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if MAY_BE_WIDE && from.is_human_readable() {
            let Wide { seats, packed, high } = Wide::deserialize(from)?;
            let packed =
                core::array::from_fn(|seat| Packed { low: packed[seat], high: high[seat] });
            return Ok(Self { seats, packed });
        }
        let Narrow { seats, packed } = Narrow::deserialize(from)?;
        Ok(Self { seats, packed: packed.map(Packed::new) })
    }
}
