//! The fixed-point number.

use super::root::root;
use super::{WideFx, decimal};
use core::fmt;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use serde::{Deserialize, Serialize};

/// A number from -32,768 to just under 32,768, in steps of 1/65,536.
///
/// - **Overflow saturates**, in every build, and nothing panics. Dividing by zero saturates too,
///   except that 0 / 0 is 0.
/// - **Products and quotients round toward zero**, by less than one step. So `-a * b` is exactly
///   `-(a * b)`: motion to the left mirrors motion to the right, and friction stops both.
///
/// ```
/// use tickstep::math::Fx;
///
/// const FRICTION: Fx = Fx::from_ratio(7, 8);
/// let speed = Fx::from_int(-3) * FRICTION;
/// assert_eq!(speed.to_string(), "-2.625");
/// assert_eq!(Fx::MAX + Fx::ONE, Fx::MAX);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "tickstep::Fx")]
pub struct Fx(i32);

impl Fx {
    /// 0.
    pub const ZERO: Self = Self(0);
    /// 1.
    pub const ONE: Self = Self(1 << 16);
    /// The lowest value, -32,768.
    pub const MIN: Self = Self(i32::MIN);
    /// The highest value, one step under 32,768.
    pub const MAX: Self = Self(i32::MAX);

    /// An `Fx` serialises as a newtype struct of this name around its [`bits`](Self::bits), by
    /// which a tool can tell it from an integer.
    pub const SERDE_NAME: &'static str = "tickstep::Fx";

    /// The number `bits` / 65,536.
    #[inline]
    pub const fn from_bits(bits: i32) -> Self {
        Self(bits)
    }

    /// This number times 65,536.
    #[inline]
    pub const fn bits(self) -> i32 {
        self.0
    }

    /// A whole number.
    #[inline]
    pub const fn from_int(whole: i16) -> Self {
        Self((whole as i32) << 16)
    }

    /// `numerator` / `denominator`, rounded and saturated like any quotient.
    pub const fn from_ratio(numerator: i32, denominator: i32) -> Self {
        let magnitude = quotient(numerator.unsigned_abs(), denominator.unsigned_abs());
        Self::signed(magnitude, numerator ^ denominator < 0)
    }

    /// The highest whole number that is not above this one.
    #[inline]
    pub const fn floor(self) -> i32 {
        self.0 >> 16
    }

    /// The nearest whole number. Halves go away from zero, so mirrored values stay mirrored.
    #[inline]
    pub const fn round(self) -> i32 {
        let magnitude = ((self.0.unsigned_abs() + (1 << 15)) >> 16) as i32;
        if self.0 < 0 { -magnitude } else { magnitude }
    }

    /// The distance from zero.
    #[inline]
    #[must_use]
    pub const fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// The square root, rounded down by less than one step. That of a negative number is zero.
    #[must_use]
    pub const fn sqrt(self) -> Self {
        if self.0 <= 0 { Self::ZERO } else { Self(root((self.0 as u64) << 16) as i32) }
    }

    /// The exact product.
    #[inline]
    pub const fn wide_mul(self, other: Self) -> WideFx {
        WideFx::from_bits(self.0 as i64 * other.0 as i64)
    }

    /// `self * factor / divisor`, rounded and saturated only at the end.
    #[must_use]
    pub const fn mul_div(self, factor: Self, divisor: Self) -> Self {
        let product = self.wide_mul(factor).bits();
        Self::saturated(match product.checked_div(divisor.0 as i64) {
            Some(quotient) => quotient,
            None => product.saturating_mul(i64::MAX),
        })
    }

    /// The number that is the share `part` of the way to `goal`, rounded toward this one. It is exact
    /// at 0 and 1, goes on beyond them, and saturates only at the end.
    #[inline]
    #[must_use]
    pub const fn lerp(self, goal: Self, part: Self) -> Self {
        Self::saturated(self.0 as i64 + (goal.0 as i64 - self.0 as i64) * part.0 as i64 / (1 << 16))
    }

    /// This number moved toward `goal` by at most `step`, and not past it. A negative step is none.
    #[inline]
    #[must_use]
    pub const fn toward(self, goal: Self, step: Self) -> Self {
        if step.0 <= 0 {
            self
        } else if goal.0.abs_diff(self.0) <= step.0 as u32 {
            goal
        } else {
            Self(if goal.0 > self.0 { self.0 + step.0 } else { self.0 - step.0 })
        }
    }

    #[inline]
    pub(super) const fn saturated(bits: i64) -> Self {
        match (bits as i32 as i64 == bits, bits < 0) {
            (true, _) => Self(bits as i32),
            (false, true) => Self::MIN,
            (false, false) => Self::MAX,
        }
    }

    #[inline]
    pub(super) const fn signed(magnitude: u32, negative: bool) -> Self {
        match (magnitude > i32::MAX as u32, negative) {
            (false, false) => Self(magnitude as i32),
            (false, true) => Self(-(magnitude as i32)),
            (true, false) => Self::MAX,
            (true, true) => Self::MIN,
        }
    }
}

/// `a` × `b` / 65,536, rounded down and saturated, for operands up to 2³¹. By halves, since a
/// Cortex-M0 has no widening multiplication and the 64-bit routine is slow.
#[inline]
const fn product(a: u32, b: u32) -> u32 {
    let (a_whole, a_part, b_whole, b_part) = (a >> 16, a & 0xffff, b >> 16, b & 0xffff);
    let whole = a_whole * b_whole;
    if whole > 0xffff {
        return u32::MAX;
    }
    (whole << 16).saturating_add(a_whole * b_part + a_part * b_whole + ((a_part * b_part) >> 16))
}

/// `dividend` × 65,536 / `divisor`, rounded down and saturated, for operands up to 2³¹. By long
/// division, since the 64-bit routine is large and slow on a Cortex-M0.
pub(super) const fn quotient(dividend: u32, divisor: u32) -> u32 {
    if dividend == 0 {
        return 0;
    }
    if dividend >> 16 >= divisor {
        return u32::MAX;
    }
    let (mut result, mut rest) = (dividend / divisor, dividend % divisor);
    let mut digits = 16;
    while digits > 0 {
        result <<= 1;
        rest <<= 1;
        if rest >= divisor {
            rest -= divisor;
            result |= 1;
        }
        digits -= 1;
    }
    result
}

impl Add for Fx {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Fx {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Neg for Fx {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl Mul for Fx {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let magnitude = product(self.0.unsigned_abs(), other.0.unsigned_abs());
        Self::signed(magnitude, self.0 ^ other.0 < 0)
    }
}

impl Div for Fx {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self::from_ratio(self.0, other.0)
    }
}

impl Mul<i32> for Fx {
    type Output = Self;

    #[inline]
    fn mul(self, whole: i32) -> Self {
        Self(self.0.saturating_mul(whole))
    }
}

impl Div<i32> for Fx {
    type Output = Self;

    #[inline]
    fn div(self, whole: i32) -> Self {
        if whole == 0 { self / Self::ZERO } else { Self(self.0.saturating_div(whole)) }
    }
}

/// Derives `a += b` and its kin from `a + b`.
macro_rules! assign_ops {
    ($type:ty: $($trait:ident<$other:ty>::$method:ident $op:tt),*) => {$(
        impl $trait<$other> for $type {
            #[inline]
            fn $method(&mut self, other: $other) {
                *self = *self $op other;
            }
        }
    )*};
}
pub(super) use assign_ops;

assign_ops!(Fx: AddAssign<Fx>::add_assign +, SubAssign<Fx>::sub_assign -);
assign_ops!(Fx: MulAssign<Fx>::mul_assign *, DivAssign<Fx>::div_assign /);
assign_ops!(Fx: MulAssign<i32>::mul_assign *, DivAssign<i32>::div_assign /);

/// A short decimal. Unless a precision is given, unequal values never print alike.
impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        decimal::write(self.0, f)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Fx {
    fn format(&self, f: defmt::Formatter<'_>) {
        let magnitude = self.0.unsigned_abs();
        let sign = if self.0 < 0 { "-" } else { "" };
        // 100,000 / 65,536 in lowest terms, which keeps the product within 32 bits.
        let decimals = ((magnitude & 0xffff) * 3125 + 1024) / 2048;
        defmt::write!(f, "{=str}{=u32}.{=u32:05}", sign, magnitude >> 16, decimals);
    }
}
