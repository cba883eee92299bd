//! The bytes of every datagram. Nothing here has state; docs/protocol.md describes the layout.

pub(crate) mod body;
pub(crate) mod broadcast;
pub(crate) mod control;
pub(crate) mod hello;
pub(crate) mod line;
pub(crate) mod remarks;
pub(crate) mod steady;
pub(crate) mod tag;
#[cfg(test)]
mod tests;
pub(crate) mod transfer;

use crate::Cabinet;

/// Why a datagram is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reject {
    Malformed,
    BadTag,
    Unexpected,
}

/// What the first byte says a datagram is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Hello = 0,
    Refusal = 1,
    /// A control message under the salt that two members of a match share.
    Member = 2,
    /// A control message under the salt that two cabinets get from their hellos.
    Link = 3,
    Steady,
}

impl Kind {
    /// The first byte of any datagram but a steady one, which needs more of its bits.
    pub fn first_byte(self, from: Cabinet) -> u8 {
        1 | (self as u8) << 1 | from.number() << 4
    }

    #[inline]
    pub fn parse(first: u8) -> Option<(Self, Cabinet)> {
        if first & 1 == 0 {
            return Some((Self::Steady, Cabinet::new(first >> 1 & 7)));
        }
        let kinds = [Self::Hello, Self::Refusal, Self::Member, Self::Link];
        Some((*kinds.get(usize::from(first >> 1 & 7))?, Cabinet::new(first >> 4)))
    }
}
