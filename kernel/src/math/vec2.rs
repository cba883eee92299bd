//! Points and directions in the plane.

use super::fx::assign_ops;
use super::root::root;
use super::{Angle, Fx, WideFx};
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};
use serde::{Deserialize, Serialize};

/// A point or direction in the plane. It rounds and saturates as [`Fx`] does.
///
/// ```
/// use tickstep::math::{Fx, Vec2};
///
/// assert_eq!(Vec2::from_ints(300, -400).length(), Fx::from_int(500));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Vec2 {
    /// The part along [`Angle::ZERO`].
    pub x: Fx,
    /// The part along [`Angle::QUARTER`].
    pub y: Fx,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(Fx::ZERO, Fx::ZERO);

    /// The vector with these parts.
    #[inline]
    pub const fn new(x: Fx, y: Fx) -> Self {
        Self { x, y }
    }

    /// The vector with these whole parts.
    #[inline]
    pub const fn from_ints(x: i16, y: i16) -> Self {
        Self::new(Fx::from_int(x), Fx::from_int(y))
    }

    /// The vector of length 1 in this direction: its cosine and sine.
    pub const fn from_angle(angle: Angle) -> Self {
        Self::new(angle.cos(), angle.sin())
    }

    /// Its direction; see [`Angle::atan2`].
    pub const fn angle(self) -> Angle {
        Angle::atan2(self.y, self.x)
    }

    /// Its length, rounded down by less than one step. The squares cannot overflow on the way.
    pub const fn length(self) -> Fx {
        let (x, y) = (self.x.bits().unsigned_abs() as u64, self.y.bits().unsigned_abs() as u64);
        Fx::signed(root(x * x + y * y), false)
    }

    /// The dot product, within two steps unless a term saturates, as one can from a length of 181.
    /// [`wide_dot`](Self::wide_dot) is exact.
    #[inline]
    pub fn dot(self, other: Self) -> Fx {
        self.x * other.x + self.y * other.y
    }

    /// The exact dot product.
    #[inline]
    pub fn wide_dot(self, other: Self) -> WideFx {
        self.x.wide_mul(other.x) + self.y.wide_mul(other.y)
    }

    /// The exact cross product. It is positive if `other` has the greater angle, by under half a turn.
    #[inline]
    pub fn wide_cross(self, other: Self) -> WideFx {
        self.x.wide_mul(other.y) - self.y.wide_mul(other.x)
    }

    /// The exact square of its length, for comparing lengths without a root.
    #[inline]
    pub fn length_squared(self) -> WideFx {
        self.wide_dot(self)
    }

    /// How far away `other` is, rounded down by less than one step, and saturated.
    pub fn distance(self, other: Self) -> Fx {
        (other - self).length()
    }

    /// Whether `other` is at most `radius` away. It is exact for all values, and takes no root.
    #[inline]
    pub const fn is_within(self, other: Self, radius: Fx) -> bool {
        let x = self.x.bits().abs_diff(other.x.bits()) as i64;
        let y = self.y.bits().abs_diff(other.y.bits()) as i64;
        let radius = radius.bits() as i64;
        x <= radius && y <= radius && x * x + y * y <= radius * radius
    }

    /// The vector of length 1 in its direction, each part within two steps. Zero stays zero.
    #[must_use]
    pub const fn normalized(self) -> Self {
        self.with_length(Fx::ONE)
    }

    /// The vector of this length in its direction, however short or long it is itself. Each part is
    /// within 2 + |`length`| / 8,192 steps. Zero stays zero, and a negative length turns it round.
    #[must_use]
    pub const fn with_length(self, length: Fx) -> Self {
        // The longer part gets 30 bits, so that the root has as many and still fits.
        let zeros = (self.x.bits().unsigned_abs() | self.y.bits().unsigned_abs()).leading_zeros();
        let x = Fx::saturated(((self.x.bits() as i64) << zeros) / 4);
        let y = Fx::saturated(((self.y.bits() as i64) << zeros) / 4);
        let own = Self::new(x, y).length();
        Self::new(x.mul_div(length, own), y.mul_div(length, own))
    }

    /// This vector, [shortened](Self::with_length) to `most` if it is longer. A negative `most` gives zero.
    #[must_use]
    pub fn limited(self, most: Fx) -> Self {
        if Self::ZERO.is_within(self, most) { self } else { self.with_length(most.max(Fx::ZERO)) }
    }

    /// [`Fx::lerp`] of each part.
    #[inline]
    #[must_use]
    pub const fn lerp(self, goal: Self, part: Fx) -> Self {
        Self::new(self.x.lerp(goal.x, part), self.y.lerp(goal.y, part))
    }

    /// This point moved straight toward `goal` by `step`, or onto it if it is that near. A negative
    /// step is none. The direction is off if they are over 32,767 apart along an axis.
    #[must_use]
    pub fn toward(self, goal: Self, step: Fx) -> Self {
        if self.is_within(goal, step) {
            return goal;
        }
        self + (goal - self).with_length(step.max(Fx::ZERO))
    }

    /// This vector turned by `angle`. Short of saturation, each part is within 2 + |x| + |y| steps.
    #[must_use]
    pub fn rotated(self, angle: Angle) -> Self {
        let (sin, cos) = (angle.sin(), angle.cos());
        Self::new(self.x * cos - self.y * sin, self.x * sin + self.y * cos)
    }
}

impl Add for Vec2 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Vec2 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Mul<Fx> for Vec2 {
    type Output = Self;

    #[inline]
    fn mul(self, scale: Fx) -> Self {
        Self::new(self.x * scale, self.y * scale)
    }
}

impl Div<Fx> for Vec2 {
    type Output = Self;

    #[inline]
    fn div(self, scale: Fx) -> Self {
        Self::new(self.x / scale, self.y / scale)
    }
}

assign_ops!(Vec2: AddAssign<Vec2>::add_assign +, SubAssign<Vec2>::sub_assign -);
assign_ops!(Vec2: MulAssign<Fx>::mul_assign *, DivAssign<Fx>::div_assign /);
