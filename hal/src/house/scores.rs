//! A table of high scores that any two cabinets can merge.

use core::cmp::Reverse;
use serde::{Deserialize, Serialize};

/// One line of a table of [`HighScores`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    points: u32,
    initials: [u8; 3],
}

impl Score {
    /// `initials` are printable ASCII.
    pub const fn new(points: u32, initials: [u8; 3]) -> Self {
        Self { points, initials }
    }

    /// More is better.
    pub const fn points(self) -> u32 {
        self.points
    }

    /// Whose it is, or `???` if that is not printable.
    pub fn initials(&self) -> &str {
        let printable = self.initials.iter().all(|letter| (b' '..=b'~').contains(letter));
        str::from_utf8(&self.initials).ok().filter(|_| printable).unwrap_or("???")
    }

    pub(super) fn to_bytes(self) -> [u8; 7] {
        let ([a, b, c, d], [x, y, z]) = (self.points.to_le_bytes(), self.initials);
        [a, b, c, d, x, y, z]
    }

    pub(super) fn from_bytes([a, b, c, d, x, y, z]: [u8; 7]) -> Self {
        Self::new(u32::from_le_bytes([a, b, c, d]), [x, y, z])
    }

    fn rank(self) -> impl Ord {
        (Reverse(self.points), self.initials)
    }
}

/// The eight best scores. The order in which they come does not matter, so a tie goes by the
/// initials, and equal lines count once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HighScores {
    /// How often an operator has cleared it. A later season replaces an earlier one.
    season: u16,
    /// A line without points is free.
    lines: [Score; 8],
}

impl HighScores {
    /// The scores, best first.
    pub fn iter(&self) -> impl Iterator<Item = Score> {
        self.lines.iter().copied().take_while(|score| score.points > 0)
    }

    /// Whether so many points are enough for the table, whatever the initials.
    pub fn admits(&self, points: u32) -> bool {
        self.lines.last().is_some_and(|last| points > last.points)
    }

    fn place_of(&self, score: Score) -> Option<usize> {
        let place = self.lines.iter().position(|line| score.rank() <= line.rank())?;
        (score.points > 0 && self.lines[place] != score).then_some(place)
    }

    pub(super) fn insert(&mut self, score: Score) {
        if let Some(place) = self.place_of(score) {
            self.lines[place..].rotate_right(1);
            self.lines[place] = score;
        }
    }

    /// Takes a score of another table, or only word of its season.
    pub(super) fn take(&mut self, season: u16, score: Score) {
        if season > self.season {
            *self = Self { season, ..Self::default() };
        }
        if season == self.season {
            self.insert(score);
        }
    }

    /// Something to [`take`](Self::take) that would change `other`.
    pub(super) fn news_for(&self, other: &Self) -> Option<(u16, Score)> {
        let score = match self.season.checked_sub(other.season)? {
            0 => self.iter().find(|&score| other.place_of(score).is_some())?,
            _ => self.lines[0],
        };
        Some((self.season, score))
    }

    /// Takes in what `other` has.
    #[doc(hidden)]
    pub fn merge(&mut self, other: &Self) {
        other.lines.iter().for_each(|&score| self.take(other.season, score));
    }

    /// Empties this table, and every one that it is merged into.
    #[doc(hidden)]
    pub fn clear(&mut self) {
        *self = Self { season: self.season.saturating_add(1), ..Self::default() };
    }
}
