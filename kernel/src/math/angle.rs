//! Angles and trigonometry, in 32-bit arithmetic.

use super::Fx;
use super::fx::{assign_ops, quotient};
use core::ops::{Add, AddAssign, Neg, Sub, SubAssign};
use serde::{Deserialize, Serialize};

/// A direction in 65,536ths of a turn, from the x axis toward the y axis. Sums wrap around.
///
/// The functions have the symmetries of the real ones exactly, so mirrored motion stays mirrored.
///
/// ```
/// use tickstep::math::{Angle, Fx};
///
/// assert_eq!(Angle::from_degrees(-90).sin(), -Fx::ONE);
/// assert_eq!(Angle::atan2(Fx::ONE, -Fx::ONE), Angle::from_degrees(135));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Angle(u16);

impl Angle {
    /// Along the x axis.
    pub const ZERO: Self = Self(0);
    /// Along the y axis.
    pub const QUARTER: Self = Self(1 << 14);
    /// Against the x axis.
    pub const HALF: Self = Self(1 << 15);

    /// `bits` 65,536ths of a turn.
    #[inline]
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// This angle in 65,536ths of a turn.
    #[inline]
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// The angle nearest to so many degrees.
    pub const fn from_degrees(degrees: i32) -> Self {
        Self((((degrees.rem_euclid(360) << 16) + 180) / 360) as u16)
    }

    /// The sine, within one step of `Fx` (1/65,536), and exact on the axes.
    pub const fn sin(self) -> Fx {
        let in_half = self.0 % Self::HALF.0;
        let folded = if in_half > Self::QUARTER.0 { Self::HALF.0 - in_half } else { in_half };
        let magnitude = quarter_sine(folded as u32) as i32;
        Fx::from_bits(if self.0 < Self::HALF.0 { magnitude } else { -magnitude })
    }

    /// The cosine, as accurate as [`sin`](Self::sin).
    pub const fn cos(self) -> Fx {
        Self(self.0.wrapping_add(Self::QUARTER.0)).sin()
    }

    /// The direction of the point (`x`, `y`), within 1.1 steps of a 65,536th of a turn (0.006°), and
    /// exact on the axes and diagonals. That of the origin is zero.
    pub const fn atan2(y: Fx, x: Fx) -> Self {
        let (rise, run) = (y.bits().unsigned_abs(), x.bits().unsigned_abs());
        let mut bits = if rise <= run {
            eighth_arctangent(quotient(rise, run))
        } else {
            Self::QUARTER.0 - eighth_arctangent(quotient(run, rise))
        };
        if x.bits() < 0 {
            bits = Self::HALF.0 - bits;
        }
        Self(if y.bits() < 0 { bits.wrapping_neg() } else { bits })
    }

    /// The angle that is the share `part` of the shorter way to `goal`, rounded toward this one.
    /// Half a turn goes backward.
    #[inline]
    #[must_use]
    pub const fn lerp(self, goal: Self, part: Fx) -> Self {
        let turn = self.way_to(goal) as i64 * part.bits() as i64 / (1 << 16);
        Self(self.0.wrapping_add(turn as u16))
    }

    /// This angle turned the shorter way to `goal` by at most `step`, and not past it. Half a turn
    /// goes backward.
    #[inline]
    #[must_use]
    pub const fn toward(self, goal: Self, step: Self) -> Self {
        match self.way_to(goal) {
            way if way.unsigned_abs() <= step.0 => goal,
            ..0 => Self(self.0.wrapping_sub(step.0)),
            _ => Self(self.0.wrapping_add(step.0)),
        }
    }

    #[inline]
    const fn way_to(self, goal: Self) -> i16 {
        goal.0.wrapping_sub(self.0) as i16
    }
}

/// How far the sine is above the straight line from 0 to 1, at 256 points of a quarter turn, in
/// units of 2⁻¹⁸. Leaving out the line gains two bits of precision in a `u16`.
static BULGE: [u16; 257] = {
    const QUARTER_TURN: i64 = 1_686_629_713; // π/2 × 2³⁰
    let mut table = [0; 257];
    let mut point = 0;
    while point < 256 {
        let x = QUARTER_TURN * point / 256;
        let (mut sine, mut term, mut power) = (0, x, 1);
        while term != 0 {
            sine += term;
            term = -(term * x / (1 << 30) * x / (1 << 30)) / ((power + 1) * (power + 2));
            power += 2;
        }
        table[point as usize] = (((sine + (1 << 11)) >> 12) - (point << 10)) as u16;
        point += 1;
    }
    table
};

/// The bits of the sine of an angle of at most a quarter turn.
const fn quarter_sine(angle: u32) -> u32 {
    let (point, between) = (angle as usize / 64, angle % 64);
    if point >= 256 {
        return 1 << 16;
    }
    let bulge = BULGE[point] as u32 * (64 - between) + BULGE[point + 1] as u32 * between;
    angle * 4 + ((bulge + 128) >> 8)
}

/// The bits of the angle whose tangent is `slope` / 65,536, which is at most 1.
const fn eighth_arctangent(slope: u32) -> u16 {
    if slope >= 1 << 16 {
        return Angle::QUARTER.0 / 2;
    }
    // Hastings' polynomial of degree 9, scaled to quarters of an angle's step.
    let square = (slope * slope) >> 16;
    let mut sum = 3552 - ((869 * square) >> 16);
    sum = 7516 - ((sum * square) >> 16);
    sum = 13_781 - ((sum * square) >> 16);
    sum = 41_716 - ((sum * square) >> 16);
    ((sum * slope + (1 << 17)) >> 18) as u16
}

impl Add for Angle {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

assign_ops!(Angle: AddAssign<Angle>::add_assign +, SubAssign<Angle>::sub_assign -);
