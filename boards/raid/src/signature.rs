//! Entering initials for a high score.

use crate::pad::Key;
use serde::{Deserialize, Serialize};

const LETTERS: u8 = 26;
/// What has been entered after so many frames counts.
const PATIENCE: u16 = 20 * 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Signature {
    /// Counted from A.
    letters: [u8; 3],
    place: u8,
    frames_left: u16,
}

impl Signature {
    pub const BLANK: Self = Self { letters: [0; 3], place: 0, frames_left: PATIENCE };

    pub fn initials(self) -> [u8; 3] {
        self.letters.map(|letter| b'A' + letter.min(LETTERS - 1))
    }

    /// Which letter is being chosen.
    pub fn place(self) -> usize {
        self.place.into()
    }

    /// Runs a frame, and returns whether the initials are complete.
    pub fn write(&mut self, presses: impl Fn(Key) -> bool) -> bool {
        if let Some(letter) = self.letters.get_mut(usize::from(self.place)) {
            if presses(Key::Up) {
                *letter = if *letter >= LETTERS - 1 { 0 } else { *letter + 1 };
            } else if presses(Key::Down) {
                *letter = letter.checked_sub(1).unwrap_or(LETTERS - 1);
            } else if presses(Key::Start) {
                self.place += 1;
            }
        }
        self.frames_left = self.frames_left.saturating_sub(1);
        self.frames_left == 0 || self.place() >= self.letters.len()
    }
}
