//! Which match to be in, and when to try for it. All of this is kept in the memory lent for
//! transfers, and knows nothing of datagrams or the game.
//!
//! | file | job |
//! |---|---|
//! | `seniority` | which of two matches goes on |
//! | `custody` | the match that this cabinet has, also while it looks for a better one |
//! | `rivals` | what the others say of theirs, and which to follow |
//! | `attempts` | failed joins, and when to try again |
//! | `fitness` | whether this cabinet could keep up |

mod attempts;
mod custody;
mod fitness;
mod rivals;
mod seniority;

pub(crate) use custody::Spell;
pub(crate) use seniority::Seniority;

use crate::JoinFailure;
use crate::pace::Period;

pub(crate) struct Joiner {
    pub custody: custody::Custody,
    pub rivals: rivals::Rivals,
    pub attempts: attempts::Attempts,
    pub fitness: fitness::Fitness,
}

impl Joiner {
    /// All zeros, so that a static transfer costs no flash.
    pub const BLANK: Self = Self {
        custody: custody::Custody::BLANK,
        rivals: rivals::Rivals::new(0),
        attempts: attempts::Attempts::NONE,
        fitness: fitness::Fitness::NEW,
    };

    pub fn new(period: Period) -> Self {
        Self { rivals: rivals::Rivals::new(period.per_second()), ..Self::BLANK }
    }

    /// Why this cabinet keeps to itself: it neither joins a match nor offers its own.
    pub fn seclusion(&self) -> Option<JoinFailure> {
        let unfit = (!self.fitness.is_fit()).then_some(JoinFailure::Lagging);
        self.attempts.failure().filter(|&failure| failure == JoinFailure::Kicked).or(unfit)
    }

    pub fn may_try(&self) -> bool {
        self.seclusion().is_none() && !self.attempts.is_backing_off()
    }
}
