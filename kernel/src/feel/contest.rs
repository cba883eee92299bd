//! An outcome that is held open until latency can no longer decide it.

use crate::{Seat, SeatSet};
use serde::{Deserialize, Serialize};

/// A race to react to a cue, kept in the game's state.
///
/// Whoever causes a cue sees it at once, and the others see it as late as their view is stale.
/// A contest takes that time off their reactions, and so has to wait for them: it closes at most
/// its window and its margin after the first claim.
///
/// ```
/// use tickstep::feel::{Award, Contest};
/// use tickstep::{Seat, SeatSet};
///
/// let (attacker, defender) = (Seat::new(0), Seat::new(1));
/// let mut contest = Contest::new(SeatSet::EMPTY.with(attacker), 8);
/// let award = (0..).find_map(|frames_since_cue| {
///     match frames_since_cue {
///         12 => contest.claim(attacker, 4),
///         14 => contest.claim(defender, 4), // It saw the cue 4 frames late, so it took 10.
///         _ => {}
///     }
///     contest.end_frame()
/// });
/// assert_eq!(award, Some(Award::Winner(defender)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contest {
    cause: SeatSet,
    window: u8,
    margin: u8,
    /// Frames since the cue.
    age: u16,
    claimants: SeatSet,
    /// In frames, for the claimants.
    reactions: [u16; Seat::COUNT],
}

/// How a [`Contest`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Award {
    /// This seat reacted fastest.
    Winner(Seat),
    /// These seats, two or more, were too close to part.
    Trade(SeatSet),
}

impl Contest {
    /// Opens a contest in the frame of its cue. `cause` are the seats that saw the cue without
    /// lag: the one whose input made it, and any others on its cabinet. No claim of staleness
    /// counts for more than `window` frames, so that is all that a lie can gain.
    pub const fn new(cause: SeatSet, window: u8) -> Self {
        let (claimants, reactions) = (SeatSet::EMPTY, [0; Seat::COUNT]);
        Self { cause, window, margin: 0, age: 0, claimants, reactions }
    }

    /// Makes a trade of reactions within so many frames of the best, not only of equal ones.
    #[must_use]
    pub const fn with_margin(mut self, frames: u8) -> Self {
        self.margin = frames;
        self
    }

    /// `seat` acts in this frame, with the `staleness` from its input. Its first claim stands.
    pub fn claim(&mut self, seat: Seat, staleness: u8) {
        if !self.claimants.contains(seat) {
            let lag = if self.cause.contains(seat) { 0 } else { staleness.min(self.window) };
            self.reactions[seat.index()] = self.age.saturating_sub(lag.into());
            self.claimants = self.claimants.with(seat);
        }
    }

    /// Call it once in every frame from the cue's on, after that frame's claims. Returns the award
    /// once no later claim could change it; drop the contest then.
    pub fn end_frame(&mut self) -> Option<Award> {
        let age = self.age;
        self.age = age.saturating_add(1);
        let reaction = |seat: Seat| self.reactions[seat.index()];
        let good = self.claimants.iter().map(reaction).min()?.saturating_add(self.margin.into());
        if age < good.saturating_add(self.window.into()) {
            return None;
        }
        let best: SeatSet = self.claimants.iter().filter(|&seat| reaction(seat) <= good).collect();
        Some(best.first().filter(|_| best.len() == 1).map_or(Award::Trade(best), Award::Winner))
    }
}
