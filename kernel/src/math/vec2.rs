//! Points and directions in the plane.

use super::fx::assign_ops;
use super::root::root;
use super::{Angle, Fx};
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

    /// The dot product, within two steps unless a term saturates.
    #[inline]
    pub fn dot(self, other: Self) -> Fx {
        self.x * other.x + self.y * other.y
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
