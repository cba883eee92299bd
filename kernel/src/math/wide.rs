//! Products that lose nothing.

use super::Fx;
use super::fx::assign_ops;
use super::root::root;
use core::ops::{Add, AddAssign, Neg, Sub, SubAssign};
use serde::{Deserialize, Serialize};

/// The exact product of two [`Fx`], or a sum of such: up to 2³¹ either way, in steps of 2⁻³².
/// Compare these where an `Fx` would saturate, as it does from 181 × 181 on. Sums saturate too.
///
/// ```
/// use tickstep::math::{Fx, Vec2};
///
/// let dot = Vec2::from_ints(300, 200).wide_dot(Vec2::from_ints(200, -170));
/// assert_eq!(dot.to_fx(), Fx::from_int(26_000));
/// assert!(dot < Fx::from_int(190).wide_mul(Fx::from_int(190)));
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct WideFx(i64);

impl WideFx {
    /// 0.
    pub const ZERO: Self = Self(0);

    /// The number `bits` / 2³².
    #[inline]
    pub const fn from_bits(bits: i64) -> Self {
        Self(bits)
    }

    /// This number times 2³².
    #[inline]
    pub const fn bits(self) -> i64 {
        self.0
    }

    /// Rounded toward zero, and saturated.
    #[inline]
    pub const fn to_fx(self) -> Fx {
        Fx::saturated(self.0 / (1 << 16))
    }

    /// The square root, rounded down by less than one step, and saturated. That of a negative number
    /// is zero.
    pub const fn sqrt(self) -> Fx {
        if self.0 <= 0 { Fx::ZERO } else { Fx::signed(root(self.0 as u64), false) }
    }
}

impl From<Fx> for WideFx {
    #[inline]
    fn from(number: Fx) -> Self {
        number.wide_mul(Fx::ONE)
    }
}

impl Add for WideFx {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for WideFx {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Neg for WideFx {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

assign_ops!(WideFx: AddAssign<WideFx>::add_assign +, SubAssign<WideFx>::sub_assign -);
