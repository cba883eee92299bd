//! Cabinets, seats and sets of them.

use core::fmt;
use core::ops::{BitAnd, BitOr, Sub};
use serde::{Deserialize, Serialize};

macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident < $count:literal, $(#[$set_doc:meta])* $set:ident($bits:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $name(u8);

        impl $name {
            /// Numbers run from 0 to one less than this.
            pub const COUNT: usize = $count;

            /// The one with this number.
            ///
            /// # Panics
            /// If `number` is not below [`COUNT`](Self::COUNT).
            pub const fn new(number: u8) -> Self {
                assert!(number < $count, "number out of range");
                Self(number)
            }

            /// The one with this number, if it is below [`COUNT`](Self::COUNT).
            pub const fn checked(number: u8) -> Option<Self> {
                if number < $count { Some(Self(number)) } else { None }
            }

            /// Its number.
            pub const fn number(self) -> u8 {
                self.0
            }

            /// Its number, for indexing an array.
            pub const fn index(self) -> usize {
                // The mask lets the compiler drop bounds checks on arrays of `COUNT`.
                self.0 as usize % $count
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Self::checked(u8::deserialize(from)?)
                    .ok_or_else(|| serde::de::Error::custom("number out of range"))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        $(#[$set_doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $set($bits);

        impl $set {
            /// The set with nothing in it.
            pub const EMPTY: Self = Self(0);

            /// The set that holds number `n` if bit `n` is set.
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }

            /// Bit `n` is set if the set holds number `n`.
            pub const fn bits(self) -> $bits {
                self.0
            }

            /// Whether the set holds `member`.
            pub const fn contains(self, member: $name) -> bool {
                self.0 >> member.index() & 1 != 0
            }

            /// This set and `member`.
            #[must_use]
            pub const fn with(self, member: $name) -> Self {
                Self(self.0 | 1 << member.index())
            }

            /// This set less `member`.
            #[must_use]
            pub const fn without(self, member: $name) -> Self {
                Self(self.0 & !(1 << member.index()))
            }

            /// How many the set holds.
            #[inline(never)] // Most microcontrollers count bits in software.
            pub const fn len(self) -> usize {
                self.0.count_ones() as usize
            }

            /// Whether the set holds nothing.
            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// The lowest-numbered member.
            pub const fn first(self) -> Option<$name> {
                if self.0 == 0 { None } else { Some($name(self.0.trailing_zeros() as u8)) }
            }

            /// The members, lowest first.
            #[inline]
            pub fn iter(mut self) -> impl Iterator<Item = $name> + Clone {
                core::iter::from_fn(move || {
                    let first = self.first()?;
                    self.0 &= self.0 - 1;
                    Some(first)
                })
            }
        }

        impl BitOr for $set {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl BitAnd for $set {
            type Output = Self;

            #[inline]
            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl Sub for $set {
            type Output = Self;

            #[inline]
            fn sub(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }
        }

        impl FromIterator<$name> for $set {
            fn from_iter<I: IntoIterator<Item = $name>>(members: I) -> Self {
                members.into_iter().fold(Self::EMPTY, Self::with)
            }
        }

        impl fmt::Debug for $set {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_set().entries(self.iter().map($name::number)).finish()
            }
        }
    };
}

numbered! {
    /// One machine. Numbers 0 to 7 can have seats; a cabinet without any is a spectator.
    Cabinet < 16,
    /// A set of cabinets.
    CabinetSet(u16)
}

numbered! {
    /// One player's place in the match, numbered 0 to 7 across all cabinets.
    Seat < 8,
    /// A set of seats.
    SeatSet(u8)
}

impl CabinetSet {
    pub(crate) const fn of(cabinet: Cabinet) -> Self {
        Self::EMPTY.with(cabinet)
    }

    /// This set with `member` if `included`, and otherwise without.
    pub(crate) const fn with_if(self, member: Cabinet, included: bool) -> Self {
        if included { self.with(member) } else { self.without(member) }
    }
}

/// Where a datagram has to go. Addresses are the link's business.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Destination {
    /// To this cabinet alone. It was heard, or was in the match, moments ago.
    Cabinet(Cabinet),
    /// To every cabinet that may be listening. Hearing one's own broadcast does no harm.
    Everyone,
}

impl CabinetSet {
    /// The first whose number is not below `start`, or else the first of all: for taking turns.
    pub(crate) fn first_from(self, start: u8) -> Option<Cabinet> {
        (self & Self::from_bits(u16::MAX << (start % 16))).first().or(self.first())
    }
}
