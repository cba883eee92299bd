//! The books as the console, the test page and `tickstep status` show them.

use crate::books::Audits;
use core::fmt;
use serde::{Deserialize, Serialize};
use tickstep::{Cabinet, GameSettings};
use tickstep_hal::{HighScores, Setting};

/// The fields, in this order, are part of the service protocol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// The coins that each seat has not spent.
    pub held: [u16; 2],
    /// The counts.
    pub audits: Audits,
    /// The high scores that the cabinet keeps.
    pub scores: HighScores,
    /// The game's settings in its match, and whose they are. A cabinet that has joined a game
    /// without a house cannot tell.
    pub settings: Option<(GameSettings, Cabinet)>,
}

impl Statement {
    /// Four lines.
    pub fn money(&self) -> impl fmt::Display {
        let (audits, [first, second]) = (&self.audits, self.held);
        fmt::from_fn(move |f| writeln!(f, "{audits}coins held {first} and {second}"))
    }

    /// A line for each score.
    pub fn table(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let mut lines = (1..).zip(self.scores.iter());
            lines.try_for_each(|(place, it)| {
                writeln!(f, "{place} {} {:7}", it.initials(), it.points())
            })
        })
    }

    /// Whose settings the match uses, and a line for each of those that the game has `declared`.
    pub fn match_settings(&self, declared: &[Setting]) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.settings {
            _ if declared.is_empty() => Ok(()),
            None => f.write_str("a match has the settings of whoever started it\n"),
            Some((values, owner)) => {
                writeln!(f, "the match has the settings of cabinet {owner}:")?;
                declared
                    .iter()
                    .try_for_each(|it| writeln!(f, "  {} {}", it.name(), it.show(values)))
            }
        })
    }
}
