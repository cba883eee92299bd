//! Who is in the match, frame by frame.

use super::{Join, Proposal};
use crate::settings::Settings;
use crate::{Cabinet, CabinetSet, Frame, Layout, Seat, SeatSet};

#[repr(C)]
pub(crate) struct Roster {
    /// The other members that this cabinet still hears.
    active: CabinetSet,
    /// Members that it no longer hears, on their way out by agreement.
    excluded: CabinetSet,
    /// Former members whose last frames may still be run.
    departing: CabinetSet,
    /// Members whose seats count from `arrival` on, while earlier frames may still be run.
    arriving: CabinetSet,
    /// The cabinets of the present epoch, this one included.
    members: CabinetSet,
    /// The seats of `members`.
    seats: SeatSet,
    own_seats: SeatSet,
    arrival: Frame,
    /// With too few members, the last frame that is confirmed until more come.
    stop: Option<Frame>,
    /// The last input of each excluded or dropped cabinet.
    ends: [Frame; Seat::COUNT],
}

impl Roster {
    /// `members` begin together, with `confirmed` behind them.
    #[inline]
    pub fn new(members: CabinetSet, confirmed: Frame, settings: &Settings) -> Self {
        Self {
            active: members.without(settings.cabinet),
            excluded: CabinetSet::EMPTY,
            departing: CabinetSet::EMPTY,
            arriving: CabinetSet::EMPTY,
            members,
            seats: settings.layout.seats_of(members),
            own_seats: settings.local_seats(),
            arrival: Frame::ZERO,
            stop: settings.are_too_few(members).then_some(confirmed),
            ends: [Frame::ZERO; Seat::COUNT],
        }
    }

    #[inline]
    pub fn members(&self) -> CabinetSet {
        self.members
    }

    #[inline]
    pub fn active(&self) -> CabinetSet {
        self.active
    }

    #[inline]
    pub fn excluded(&self) -> CabinetSet {
        self.excluded
    }

    /// The members but this cabinet.
    #[inline]
    pub fn others(&self) -> CabinetSet {
        self.active | self.excluded
    }

    /// The seats of the [`others`](Self::others).
    #[inline]
    pub fn other_seats(&self) -> SeatSet {
        self.seats - self.own_seats
    }

    /// Those who go on with this cabinet, and itself.
    pub fn staying(&self) -> CabinetSet {
        self.members - self.excluded
    }

    #[inline]
    pub fn arriving(&self) -> CabinetSet {
        self.arriving
    }

    #[inline]
    pub fn arrival(&self) -> Frame {
        self.arrival
    }

    #[inline]
    pub fn stop(&self) -> Option<Frame> {
        self.stop
    }

    pub fn end(&self, cabinet: Cabinet) -> Frame {
        self.ends[cabinet.index() % Seat::COUNT]
    }

    #[inline]
    pub fn is_changing(&self) -> bool {
        !(self.departing | self.arriving).is_empty()
    }

    /// Whether `cabinet` is a member whose seats do not count yet at `frame`.
    pub fn is_early(&self, cabinet: Cabinet, frame: Frame) -> bool {
        self.arriving.contains(cabinet) && self.arrival.is_after(frame)
    }

    /// Whether a cabinet that has arrived by `frame` has not been dropped before it.
    pub fn is_present(&self, cabinet: Cabinet, frame: Frame) -> bool {
        !self.gone_by(frame - 1).contains(cabinet)
    }

    /// Whether earlier changes are far enough along for another cabinet to join.
    pub(super) fn is_settled(&self, confirmed: Frame) -> bool {
        let arrived = match self.stop {
            None => self.arriving.is_empty(),
            // Those who join a stopped match all arrive at the frame after the stop.
            Some(stop) => {
                stop == confirmed && (self.arriving.is_empty() || self.arrival == stop + 1)
            }
        };
        arrived && (self.excluded | self.departing).is_empty()
    }

    #[inline]
    pub fn seats_at(&self, frame: Frame, layout: &Layout) -> SeatSet {
        if self.is_changing() { self.changing_seats_at(frame, layout) } else { self.seats }
    }

    #[cold]
    #[inline(never)]
    fn changing_seats_at(&self, frame: Frame, layout: &Layout) -> SeatSet {
        let early = if self.arrival.is_after(frame) { self.arriving } else { CabinetSet::EMPTY };
        layout.seats_of((self.members | (self.departing - self.gone_by(frame - 1))) - early)
    }

    /// Those departing who have no input after `frame`.
    #[inline(never)]
    fn gone_by(&self, frame: Frame) -> CabinetSet {
        self.departing.iter().filter(|&cabinet| !self.end(cabinet).is_after(frame)).collect()
    }

    /// The cabinets whose coming or going is complete by `frame`.
    fn complete_by(&self, frame: Frame) -> CabinetSet {
        let gone = self.gone_by(frame);
        if self.arrival.is_after(frame) { gone } else { gone | (self.arriving - self.departing) }
    }

    /// Forgets the changes that no re-run from the `oldest` state can reach any more. Returns
    /// whether more could be forgotten if that were the state of `confirmed`.
    #[cold]
    #[inline(never)]
    pub(super) fn retire(&mut self, oldest: Frame, confirmed: Frame) -> bool {
        let done = self.complete_by(oldest);
        (self.departing, self.arriving) = (self.departing - done, self.arriving - done);
        !self.complete_by(confirmed).is_empty()
    }

    pub(super) fn proposal(&self, excluded: CabinetSet, join: Option<Join>) -> Proposal {
        let mut ends = [Frame::ZERO; Seat::COUNT];
        excluded.iter().for_each(|cabinet| ends[cabinet.index() % Seat::COUNT] = self.end(cabinet));
        Proposal { excluded, ends, join }
    }

    pub(super) fn exclude(&mut self, cabinet: Cabinet, end: Frame) {
        (self.active, self.excluded) = (self.active.without(cabinet), self.excluded.with(cabinet));
        self.ends[cabinet.index() % Seat::COUNT] = end;
    }

    /// Ends the seats of these excluded members after their last input.
    pub(super) fn remove(&mut self, dropped: CabinetSet, settings: &Settings) {
        (self.excluded, self.departing) = (self.excluded - dropped, self.departing | dropped);
        self.set_members(self.members - dropped, settings);
    }

    /// Has the seats of `newcomers` count from `arrival` on.
    pub(super) fn add(&mut self, newcomers: CabinetSet, arrival: Frame, settings: &Settings) {
        self.active = (self.active | newcomers).without(settings.cabinet);
        (self.arriving, self.arrival) = (self.arriving | newcomers, arrival);
        self.set_members(self.members | newcomers, settings);
    }

    /// With too few members the match runs to the end of all agreed changes, and stops there.
    fn set_members(&mut self, members: CabinetSet, settings: &Settings) {
        (self.members, self.seats) = (members, settings.layout.seats_of(members));
        let later = |stop: Option<Frame>, frame| Some(stop.map_or(frame, |stop| stop.later(frame)));
        let mut stop =
            self.departing.iter().map(|cabinet| self.end(cabinet)).fold(self.stop, later);
        if !self.arriving.is_empty() {
            stop = later(stop, self.arrival - 1);
        }
        self.stop = stop.filter(|_| settings.are_too_few(members));
    }
}
