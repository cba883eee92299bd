//! Who is in the match, and how the members agree to change that. Nothing here knows bytes or
//! the game, so the argument in docs/protocol.md can be checked against this alone.
//!
//! An *epoch* lasts from one decision to the next. In it a member's proposal only ever grows, and
//! is decided once every member that it leaves in has reported the very same one.
//!
//! | file | job |
//! |---|---|
//! | this one | the proposal, and what a decision does |
//! | `pair` | deciding with nobody left to ask, which is all that two cabinets need |
//! | `group` | deciding with others: merging and counting their reports |
//! | `roster` | who has seats in which frames |
//! | `watch` | who must go for silence or a standstill |
//! | `timeouts` | how long a silence may last |
//! | `lag` | who slows the match |
//! | `pause` | whether the match is paused |
//! | `farewells` | telling those who have gone |

mod farewells;
mod group;
mod lag;
mod pair;
mod pause;
mod roster;
#[cfg(test)]
mod tests;
mod timeouts;
mod watch;

pub(crate) use farewells::{Cause, Farewells};
pub(crate) use group::{Impossible, Relevance};
pub(crate) use lag::{Blame, Lag};
pub(crate) use pause::Pause;
pub(crate) use roster::Roster;
pub(crate) use timeouts::Timeouts;
pub(crate) use watch::{Complaints, LastReport, Silences, Watch};

use crate::salt::Salt;
use crate::settings::Settings;
use crate::{Cabinet, CabinetSet, Frame, Seat};

/// A cabinet that wants its seats. Of two, the greater goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed)] // With `Join`, it is held twice in every session.
pub(crate) struct Applicant {
    pub cabinet: Cabinet,
    /// New for every attempt, so that an old admission admits nobody.
    pub ticket: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed)]
pub(crate) struct Join {
    pub applicant: Applicant,
    /// The first frame with its seats.
    pub frame: Frame,
}

/// A change of membership: some leave, or one joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Proposal {
    pub excluded: CabinetSet,
    /// For each excluded cabinet, its last input that the proposer has; zero for the others.
    pub ends: [Frame; Seat::COUNT],
    pub join: Option<Join>,
}

impl Proposal {
    pub fn end(&self, cabinet: Cabinet) -> Frame {
        self.ends[cabinet.index() % Seat::COUNT]
    }
}

/// A proposal that has ended an epoch. The roster has the last frames of those dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    Drop(CabinetSet),
    Admit(Join),
}

/// What a member has reported and heard in one epoch. Whom it excludes is in the roster.
#[repr(C)]
struct Ballot {
    /// Those who have reported this cabinet's present proposal.
    agreed: CabinetSet,
    join: Option<Join>,
    /// The earliest joining frame that this cabinet has reported. Any such report may have been
    /// decided elsewhere, so that frame is not confirmed until the epoch ends.
    barrier: Option<Frame>,
}

impl Ballot {
    const EMPTY: Self = Self { agreed: CabinetSet::EMPTY, join: None, barrier: None };
}

#[repr(C)]
pub(crate) struct Membership {
    roster: Roster,
    ballot: Ballot,
    /// A hash of the founding and of every decision since.
    epoch: Salt,
    /// The short name of the epoch before and the decision that ended it, for those who missed that.
    previous: Option<(u32, Decision)>,
}

impl Membership {
    #[inline]
    pub fn new(epoch: Salt, roster: Roster) -> Self {
        Self { roster, ballot: Ballot::EMPTY, epoch, previous: None }
    }

    #[inline]
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub fn epoch(&self) -> Salt {
        self.epoch
    }

    /// The name of the epoch in reports.
    pub fn short_epoch(&self) -> u32 {
        self.epoch.0 as u32
    }

    /// The short name of the epoch before, in which a member may still be.
    pub fn previous_epoch(&self) -> Option<u32> {
        self.previous.map(|(epoch, _)| epoch)
    }

    pub fn has_decided_anything(&self) -> bool {
        self.previous.is_some()
    }

    /// Whether this cabinet proposes anything.
    #[inline]
    pub fn is_agreeing(&self) -> bool {
        !self.roster.excluded().is_empty() || self.ballot.join.is_some()
    }

    /// Those whose report the proposal still needs.
    pub fn awaited(&self) -> CabinetSet {
        if self.is_agreeing() {
            self.roster.active() - self.ballot.agreed
        } else {
            CabinetSet::EMPTY
        }
    }

    pub fn proposal(&self) -> Proposal {
        self.roster.proposal(self.roster.excluded(), self.ballot.join)
    }

    /// Whether [`cap`](Self::cap) may lower a limit.
    #[inline]
    pub fn holds_back(&self) -> bool {
        !self.roster.excluded().is_empty()
            || self.ballot.barrier.is_some()
            || self.roster.stop().is_some()
    }

    /// Lowers `limit` to the last frame that the membership allows to be confirmed.
    #[cold]
    #[inline(never)]
    pub fn cap(&self, limit: Frame) -> Frame {
        let ends = self.roster.excluded().iter().map(|cabinet| self.roster.end(cabinet));
        let limit = ends.fold(limit, Frame::earlier);
        let limit = self.ballot.barrier.map_or(limit, |barrier| limit.earlier(barrier - 1));
        self.roster.stop().map_or(limit, |stop| limit.earlier(stop))
    }

    /// Proposes to go on without `cabinet`, whose input this cabinet has up to `end`. From now on
    /// nothing may be taken from it. Called again when a relay has brought more of its input.
    pub fn exclude(&mut self, cabinet: Cabinet, end: Frame) {
        self.roster.exclude(cabinet, end);
        (self.ballot.join, self.ballot.agreed) = (None, CabinetSet::EMPTY);
    }

    /// Notes the admission of these members, which this cabinet is one of.
    pub fn note_arrivals(&mut self, newcomers: CabinetSet, arrival: Frame, settings: &Settings) {
        self.roster.add(newcomers, arrival, settings);
    }

    /// See [`Roster::retire`].
    pub fn retire_changes(&mut self, oldest: Frame, confirmed: Frame) -> bool {
        self.roster.retire(oldest, confirmed)
    }

    fn drop_members(&mut self, dropped: CabinetSet, settings: &Settings) {
        let epoch =
            dropped.iter().fold(self.epoch.with(dropped.bits().into()), |epoch, cabinet| {
                epoch.with((self.roster.end(cabinet) + 1).number().into())
            });
        self.begin_epoch(epoch, Decision::Drop(dropped));
        self.roster.remove(dropped, settings);
    }

    fn admit(&mut self, join: Join, settings: &Settings) {
        let Join { applicant, frame } = join;
        let name = u64::from(applicant.ticket) << 32 | u64::from(frame.number());
        self.begin_epoch(self.epoch.with(0).with(name), Decision::Admit(join));
        self.roster.add(CabinetSet::of(applicant.cabinet), frame, settings);
    }

    fn begin_epoch(&mut self, epoch: Salt, decision: Decision) {
        self.previous = Some((self.short_epoch(), decision));
        (self.epoch, self.ballot) = (epoch, Ballot::EMPTY);
    }
}
