//! What a session reports about the match.

use crate::{Cabinet, CabinetSet, Frame, JoinFailure};
use core::fmt;
use serde::{Deserialize, Serialize};

/// Something that happened to the match or to a cabinet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Event {
    /// This cabinet begins to play or to spectate, once for each match.
    Started {
        /// Its first frame.
        frame: Frame,
    },
    /// A cabinet has been silent for the warning time.
    Interrupted {
        /// The silent one.
        cabinet: Cabinet,
    },
    /// An interrupted cabinet is heard again.
    Resumed {
        /// The one that is back.
        cabinet: Cabinet,
    },
    /// All who go on have agreed that a cabinet is out.
    Dropped {
        /// The one that is out.
        cabinet: Cabinet,
        /// The first frame without its seats.
        frame: Frame,
    },
    /// A cabinet, which may be this one, has taken its seats in a running match.
    Joined {
        /// The newcomer.
        cabinet: Cabinet,
        /// The first frame with its seats.
        frame: Frame,
    },
    /// This cabinet and another cannot play together. The other reports the same.
    Refused {
        /// The other one.
        cabinet: Cabinet,
        /// What differs.
        mismatch: Mismatch,
    },
    /// Cabinets computed different states.
    Desync(Desync),
    /// The odd one out of a desync, which may be this one, is back with the others' state.
    Recovered {
        /// The one that reloaded.
        cabinet: Cabinet,
        /// Its first frame back.
        frame: Frame,
    },
    /// Another match is within reach, as after a partition has healed.
    MatchFound(OtherMatch),
    /// A cabinet, which may be this one, does not get into a match. Both sides report it, once for
    /// as long as the reason holds.
    JoinFailed {
        /// The one that stays out.
        cabinet: Cabinet,
        /// Why.
        reason: JoinFailure,
    },
    /// A member has slowed the match for three seconds.
    Lagging {
        /// The slow one.
        cabinet: Cabinet,
    },
    /// The match is paused.
    Paused {
        /// The member that asked for it.
        cabinet: Cabinet,
    },
    /// The match goes on after a pause.
    Unpaused {
        /// The member that asked for it, or that found the pausing one gone.
        cabinet: Cabinet,
    },
    /// The last desync leaves no capture, or one without this cabinet's state: that takes more than
    /// [`Game::MAX_STATE_BYTES`](crate::Game::MAX_STATE_BYTES), or cannot be serialised.
    CaptureFailed,
    /// A rollback went over more writes than a [`Tracked`](crate::tracked::Tracked) can take back.
    /// The state is wrong from here on, so a desync follows.
    UndoFailed,
}

/// A disagreement about a confirmed frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Desync {
    /// The first frame whose states differ.
    pub frame: Frame,
    /// False if the other side went away before the search ended; `frame` is then the first that
    /// may differ.
    pub exact: bool,
    /// Those who differ from the majority or, in a tie, from the lowest number. That restores
    /// agreement; only a diagnosis can say who was right.
    pub odd: CabinetSet,
}

impl Desync {
    /// A desync as another cabinet or a file has reported it.
    #[doc(hidden)]
    pub const fn new(frame: Frame, exact: bool, odd: CabinetSet) -> Self {
        Self { frame, exact, odd }
    }
}

/// A match of the same game that this cabinet is not in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct OtherMatch {
    /// Who plays in it.
    pub cabinets: CabinetSet,
    /// Whether it is the one to keep. A match in which somebody has moved in the last 30 s goes
    /// before an idle one, then the older, then the one with more cabinets, then the lowest number.
    /// Exactly one of the two sides sees true here.
    pub senior: bool,
}

/// Why two cabinets refuse each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Mismatch {
    /// They have no version of the protocol in common.
    Protocol,
    /// They have different shared keys, or only one has a key.
    Key,
    /// They run different games.
    Game,
    /// They run different versions of the game's rules.
    Rules,
    /// Their assets differ.
    Assets,
    /// Their tick rates differ.
    TickRate,
    /// Their inputs have different numbers of bits.
    InputWidth,
    /// They disagree on which cabinet has how many seats.
    Seats,
    /// Their input histories differ in length.
    History,
    /// Both have the same number.
    Number,
    /// One's storage has no room for the other's number.
    Capacity,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Protocol => "no common protocol version",
            Self::Key => "different key",
            Self::Game => "different game",
            Self::Rules => "different version of the rules",
            Self::Assets => "different assets",
            Self::TickRate => "different tick rate",
            Self::InputWidth => "different input width",
            Self::Seats => "different seat counts",
            Self::History => "different history length",
            Self::Number => "duplicate cabinet number",
            Self::Capacity => "no room for that cabinet number",
        })
    }
}
