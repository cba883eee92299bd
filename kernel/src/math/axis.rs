//! Analog controls, quantised.

use super::Fx;
use crate::Input;
use serde::{Deserialize, Serialize};

/// One axis of a stick, wheel or pedal, from -127 to 127. Rest is exactly zero, in value and in
/// packed bits, and both directions reach equally far.
///
/// ```
/// use tickstep::math::{Axis, Fx};
///
/// // A 12-bit converter whose stick rests near 2,048 and travels 2,000 each way.
/// let axis = |reading: i32| Axis::from_offset(reading - 2048, 100, 2000);
/// assert_eq!(axis(2090), Axis::ZERO);
/// assert_eq!(axis(0).to_fx(), -Fx::ONE);
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[serde(from = "i8", into = "i8")]
pub struct Axis(i8);

impl Axis {
    /// At rest.
    pub const ZERO: Self = Self(0);

    /// The axis with this value; -128 counts as -127.
    #[inline]
    pub const fn new(value: i8) -> Self {
        Self(if value == i8::MIN { -i8::MAX } else { value })
    }

    /// The axis for a reading `offset` away from rest. It is zero up to `dead_zone` either way,
    /// and from there rises evenly, to the nearest value, until it is full at `travel`.
    pub const fn from_offset(offset: i32, dead_zone: u16, travel: u16) -> Self {
        let beyond = offset.unsigned_abs().saturating_sub(dead_zone as u32);
        let span = travel.saturating_sub(dead_zone) as u32;
        let magnitude = match beyond {
            0 => 0,
            _ if beyond >= span => i8::MAX,
            _ => ((beyond * 127 + span / 2) / span) as i8,
        };
        Self(if offset < 0 { -magnitude } else { magnitude })
    }

    /// From -127 to 127.
    #[inline]
    pub const fn value(self) -> i8 {
        self.0
    }

    /// From -1 to 1, rounded toward zero, and exact at rest and at both ends.
    #[inline]
    pub const fn to_fx(self) -> Fx {
        Fx::from_bits(Fx::ONE.bits() * self.0 as i32 / 127)
    }
}

impl From<i8> for Axis {
    fn from(value: i8) -> Self {
        Self::new(value)
    }
}

impl From<Axis> for i8 {
    fn from(axis: Axis) -> Self {
        axis.0
    }
}

impl Input for Axis {
    const BITS: u8 = 8;

    #[inline]
    fn pack(self) -> u32 {
        u32::from(self.0 as u8)
    }

    #[inline]
    fn unpack(bits: u32) -> Self {
        Self::new(bits as i8)
    }
}
