//! Frame numbers, which wrap.

use core::fmt;
use core::ops::{Add, Sub};
use serde::{Deserialize, Serialize};

/// One step of the game. The start state is frame 0, and the first step makes frame 1.
///
/// The number wraps after 2³² frames (two years at 60 Hz), so frames have no total order:
/// compare them with [`since`](Self::since) or [`is_after`](Self::is_after).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Frame(u32);

impl Frame {
    /// The frame of a match's start state.
    pub const ZERO: Self = Self(0);

    /// The frame with this number.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// This frame's number.
    pub const fn number(self) -> u32 {
        self.0
    }

    /// How many frames this one comes after `other`; negative if it comes before.
    pub const fn since(self, other: Self) -> i32 {
        self.0.wrapping_sub(other.0) as i32
    }

    /// Whether this frame comes later than `other`.
    pub const fn is_after(self, other: Self) -> bool {
        self.since(other) > 0
    }

    /// Whether a frame that a peer names is one that an honest peer could. Distances between such
    /// frames keep their order and can be multiplied.
    pub(crate) const fn is_near(self, other: Self) -> bool {
        self.since(other).unsigned_abs() <= 1024
    }

    /// [`is_after`](Self::is_after) the other way round, which takes an instruction less.
    pub(crate) const fn is_before(self, other: Self) -> bool {
        self.since(other) < 0
    }

    pub(crate) const fn earlier(self, other: Self) -> Self {
        if other.is_before(self) { other } else { self }
    }

    pub(crate) const fn later(self, other: Self) -> Self {
        if other.is_before(self) { self } else { other }
    }
}

impl Add<u32> for Frame {
    type Output = Self;

    #[inline]
    fn add(self, frames: u32) -> Self {
        Self(self.0.wrapping_add(frames))
    }
}

impl Sub<u32> for Frame {
    type Output = Self;

    #[inline]
    fn sub(self, frames: u32) -> Self {
        Self(self.0.wrapping_sub(frames))
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
