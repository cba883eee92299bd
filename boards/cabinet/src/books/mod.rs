//! All that a cabinet counts and keeps through power cuts.

mod audits;
mod purse;
mod stopwatch;

pub use audits::Audits;
pub(crate) use purse::Purse;
pub(crate) use stopwatch::Stopwatch;

use serde::{Deserialize, Serialize};
use tickstep::{Digest, Game};
use tickstep_hal::HighScores;

/// The fields, in this order, are a stored format. A new one goes last, with zeros as its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Books {
    pub purses: [Purse; 2],
    /// Coins that the meter has still to count.
    pub unmetered: u16,
    pub audits: Audits,
    /// The game whose scores they are.
    game: u32,
    pub scores: HighScores,
}

/// Tells the stored things of one game from those of another.
pub(crate) fn mark_of<G: Game>() -> u32 {
    Digest::of_bytes(G::ID.name().as_bytes()).bits()
}

impl Books {
    /// Suits what was kept to the game and the seats that the cabinet has now.
    pub fn reopen<G: Game>(&mut self, seats: u8, keep_credits: bool) {
        if core::mem::replace(&mut self.game, mark_of::<G>()) != self.game {
            self.scores = HighScores::default();
        }
        if seats == 1 {
            let second = core::mem::take(&mut self.purses[1]);
            self.purses[0].add(second);
        }
        if !keep_credits {
            for purse in core::mem::take(&mut self.purses) {
                self.unmetered = self.unmetered.saturating_add(purse.unseen_coins());
                count(&mut self.audits.voided, purse.held().into());
            }
        }
    }
}

pub(crate) fn count(audit: &mut u32, more: u32) {
    *audit = audit.saturating_add(more);
}
