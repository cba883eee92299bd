//! What a game gets while two opposite directions are held, as a panel of buttons allows.

use crate::SettingsError;
use core::fmt;
use core::str::FromStr;
use tickstep_hal::Button;

const UP: u16 = 1 << Button::Up as u16;
const VERTICAL: u16 = UP | 1 << Button::Down as u16;
const HORIZONTAL: u16 = 1 << Button::Left as u16 | 1 << Button::Right as u16;

/// The rule for left with right, and up with down. A game never gets both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Opposites {
    /// Neither counts.
    #[default]
    Cancel = 0,
    /// The one that was pressed last counts. If both came at once, neither does.
    Last = 1,
    /// The one that was pressed first counts. If both came at once, neither does.
    First = 2,
    /// Up beats down, and left and right cancel.
    Up = 3,
}

impl Opposites {
    /// In the order of their stored numbers.
    pub(crate) const ALL: [Self; 4] = [Self::Cancel, Self::Last, Self::First, Self::Up];

    fn name(self) -> &'static str {
        ["cancel", "last", "first", "up"][self as usize]
    }

    /// The next rule up or down, going round.
    pub(crate) fn turned(self, by: i8) -> Self {
        Self::ALL[(self as usize).wrapping_add_signed(by.into()) % Self::ALL.len()]
    }

    /// The buttons that count of those `held`. Before, `was_held` were, and `counted` counted.
    pub(super) fn resolve(self, held: u16, was_held: u16, counted: u16) -> u16 {
        let clashes = [VERTICAL, HORIZONTAL].into_iter().filter(|&pair| held & pair == pair);
        clashes.fold(held, |buttons, pair| {
            let winner = match (self, was_held & pair) {
                (Self::Up, _) => UP,
                (Self::Cancel, _) | (_, 0) => 0,
                (_, both) if both == pair => counted,
                (Self::Last, older) => !older,
                (Self::First, older) => older,
            };
            buttons & !pair | winner & pair
        })
    }
}

impl FromStr for Opposites {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let named = Self::ALL.into_iter().find(|rule| rule.name().eq_ignore_ascii_case(text));
        named.ok_or(SettingsError::Opposites)
    }
}

impl fmt::Display for Opposites {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
