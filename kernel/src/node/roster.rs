//! Who is in the match, frame by frame.

use super::Node;
use crate::{CabinetSet, Frame, SeatSet};

#[derive(Clone, Copy)]
pub(crate) struct Roster {
    /// The cabinets of the present view, this one included.
    pub members: CabinetSet,
    /// `members` without this cabinet.
    pub others: CabinetSet,
    /// `others` without `closed`.
    open: CabinetSet,
    /// The seats of `members`.
    pub seats: SeatSet,
    /// Members that this cabinet no longer hears, on their way out by agreement.
    pub closed: CabinetSet,
    /// Former members whose last frames may still be run. Each one's `have` is its last.
    pub departing: CabinetSet,
    /// Members whose seats count from `arrival` on, while earlier frames may still be run.
    pub arriving: CabinetSet,
    pub arrival: Frame,
    /// With too few members, the last frame that is confirmed until more come.
    pub pause: Option<Frame>,
}

impl Roster {
    pub const EMPTY: Self = Self {
        members: CabinetSet::EMPTY,
        others: CabinetSet::EMPTY,
        open: CabinetSet::EMPTY,
        seats: SeatSet::EMPTY,
        closed: CabinetSet::EMPTY,
        departing: CabinetSet::EMPTY,
        arriving: CabinetSet::EMPTY,
        arrival: Frame::ZERO,
        pause: None,
    };

    pub fn set_closed(&mut self, closed: CabinetSet) {
        (self.closed, self.open) = (closed, self.others - closed);
    }

    #[inline]
    pub fn is_changing(&self) -> bool {
        !(self.departing | self.arriving).is_empty()
    }
}

impl Node<'_> {
    /// The other members that this cabinet still hears.
    #[inline]
    pub(crate) fn open_peers(&self) -> CabinetSet {
        self.roster.open
    }

    pub(super) fn set_members(&mut self, members: CabinetSet) {
        self.roster.members = members;
        self.roster.others = members.without(self.settings.cabinet);
        self.roster.set_closed(self.roster.closed);
        self.roster.seats = self.settings.layout.seats_of(members);
    }

    #[inline]
    pub(super) fn seats_at(&self, frame: Frame) -> SeatSet {
        if self.roster.is_changing() { self.changing_seats_at(frame) } else { self.roster.seats }
    }

    #[cold]
    fn changing_seats_at(&self, frame: Frame) -> SeatSet {
        let Roster { members, departing, arriving, arrival, .. } = self.roster;
        let staying = departing.iter().filter(|&c| !frame.is_after(self.peer(c).have)).collect();
        let early = if arrival.is_after(frame) { arriving } else { CabinetSet::EMPTY };
        self.settings.layout.seats_of((members | staying) - early)
    }

    /// The cabinets whose coming or going is complete by `frame`.
    #[cold]
    pub(super) fn changes_before(&self, frame: Frame) -> CabinetSet {
        let Roster { departing, arriving, arrival, .. } = self.roster;
        let gone: CabinetSet =
            departing.iter().filter(|&c| !self.peer(c).have.is_after(frame)).collect();
        if arrival.is_after(frame) { gone } else { gone | (arriving - departing) }
    }

    /// Forgets the changes that no re-run can reach any more.
    #[cold]
    pub(super) fn retire_changes(&mut self) {
        let done = self.changes_before(self.timeline.base().1);
        self.roster.departing = self.roster.departing - done;
        self.roster.arriving = self.roster.arriving - done;
    }
}
