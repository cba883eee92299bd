//! Why something that was asked for cannot be done.

use crate::Cabinet;
use core::fmt;
use serde::{Deserialize, Serialize};

/// Why a cabinet does not get into a match that it hears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum JoinFailure {
    /// The state takes more than [`Game::MAX_STATE_BYTES`](crate::Game::MAX_STATE_BYTES), or cannot
    /// be serialised.
    TooLarge,
    /// The state arrived whole, but did not read back as it was written.
    Unreadable,
    /// It, or the whole match, has no [transfer memory](crate::Session::lend_transfer).
    NoTransferMemory,
    /// The state does not arrive, or is out of date each time that it does.
    SlowLine,
    /// It does not hear all members of the match, or the match has gone.
    Unreachable,
    /// The members do not come to let it in.
    NotAdmitted,
    /// It runs at under half speed, or gives no input.
    Lagging,
    /// A member [had it dropped](crate::Session::kick).
    Kicked,
}

/// At most 32 characters.
impl fmt::Display for JoinFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLarge => "state exceeds MAX_STATE_BYTES",
            Self::Unreadable => "state cannot be read back",
            Self::NoTransferMemory => "no transfer memory is lent",
            Self::SlowLine => "line too slow for the state",
            Self::Unreachable => "a member is out of reach",
            Self::NotAdmitted => "the members do not admit it",
            Self::Lagging => "it does not keep up",
            Self::Kicked => "kicked; restart it to rejoin",
        })
    }
}

/// Why a match cannot be paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PauseError {
    /// This cabinet plays in none.
    NotPlaying,
    /// A member runs release 0.1.0, which would drop those who pause.
    OldRelease {
        /// That member.
        cabinet: Cabinet,
    },
}

impl fmt::Display for PauseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotPlaying => f.write_str("this cabinet plays in no match"),
            Self::OldRelease { cabinet } => {
                write!(f, "cabinet {cabinet} is too old to pause; update it")
            }
        }
    }
}

impl core::error::Error for PauseError {}
