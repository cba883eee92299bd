//! What is left of an enemy: an explosion, and sometimes a prize.

use crate::geometry::Place;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Blast {
    pub at: Place,
    pub big: bool,
    pub age: u8,
}

impl Blast {
    pub const FRAMES: u8 = 24;

    pub fn small(at: Place) -> Self {
        Self { at, big: false, age: 0 }
    }

    pub fn big(at: Place) -> Self {
        Self { at, big: true, age: 0 }
    }

    /// Returns whether it still burns.
    #[inline]
    pub fn burn(&mut self) -> bool {
        self.age = self.age.saturating_add(1);
        self.age < Self::FRAMES
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Prize {
    #[default]
    Medal,
    Power,
    Bomb,
    Repair,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pickup {
    pub at: Place,
    pub prize: Prize,
}

impl Pickup {
    /// Returns whether it is still in the arena.
    #[inline]
    pub fn drift(&mut self) -> bool {
        self.at = self.at.moved((0, 5));
        self.at.is_within(8)
    }
}
