//! The roster and the streams, as the engine sees them.

use super::Match;
use crate::engine::{App, Engine, Seating};
use crate::membership::Roster;
use crate::node::Core;
use crate::node::announcer::Announcer;
use crate::node::peers::Peers;
use crate::settings::Settings;
use crate::{Cabinet, CabinetSet, Event, Frame, SeatSet};

pub(in crate::node) struct Lineup<'m, 'a> {
    roster: &'m Roster,
    peers: &'m Peers<'a>,
    settings: &'m Settings<'m>,
    announcer: &'m mut Announcer,
    /// A later frame, if it is run, lacks every other member's input.
    newest: Frame,
}

impl Match {
    #[inline]
    pub(in crate::node) fn engine_and_lineup<'m, 'a>(
        &'m self,
        core: &'m mut Core<'a>,
    ) -> (&'m mut Engine<'a>, Lineup<'m, 'a>) {
        let Core { engine, peers, settings, announcer, .. } = core;
        (
            engine,
            Lineup {
                roster: self.roster(),
                peers,
                settings,
                announcer,
                newest: self.sampler.head(),
            },
        )
    }

    /// The seats of `frame`, and those of them whose input for it is here.
    pub(in crate::node) fn seating(&self, core: &Core<'_>, frame: Frame) -> (SeatSet, SeatSet) {
        let (own, layout) = (core.settings.cabinet, &core.settings.layout);
        let have = |it| if it == own { self.sampler.head() } else { core.peers[it].stream.have() };
        let late = self.roster().others().with(own).iter().filter(|&it| frame.is_after(have(it)));
        let present = self.roster().seats_at(frame, layout);
        (present, present - layout.seats_of(late.collect()))
    }
}

impl Lineup<'_, '_> {
    /// Spares the later frames a look at each member.
    #[inline]
    pub fn with_nothing_after(self, newest: Frame) -> Self {
        Self { newest, ..self }
    }

    #[inline(never)]
    fn late_for(&self, frame: Frame) -> SeatSet {
        let others = self.roster.others().iter();
        let late = others.filter(|&other| frame.is_after(self.peers[other].stream.have()));
        late.fold(SeatSet::EMPTY, |seats, other| seats | self.settings.layout.seats(other))
    }

    /// Announces the start before the first frame with this cabinet's seats.
    #[inline]
    pub fn announce_start(&mut self, app: &mut dyn App, own: Cabinet, frame: Frame) {
        if !self.announcer.has_started() && !self.roster.is_early(own, frame) {
            self.announcer.start(app, frame);
        }
    }

    #[cold]
    #[inline(never)]
    fn announce_arrivals(&mut self, app: &mut dyn App, frame: Frame) {
        self.announcer.start(app, frame);
        for cabinet in self.roster.arriving().iter() {
            let is_alone = self.roster.members() == CabinetSet::of(cabinet);
            if self.roster.is_present(cabinet, frame) && !is_alone {
                app.event(Event::Joined { cabinet, frame });
                self.announcer.back(app, cabinet, frame);
            }
        }
    }
}

impl Seating for Lineup<'_, '_> {
    #[inline]
    fn present(&self, frame: Frame) -> SeatSet {
        self.roster.seats_at(frame, &self.settings.layout)
    }

    #[inline]
    fn missing(&self, frame: Frame) -> SeatSet {
        if self.newest.is_before(frame) { self.roster.other_seats() } else { self.late_for(frame) }
    }

    #[inline]
    fn confirmed(&mut self, app: &mut dyn App, frame: Frame) {
        if !self.roster.arriving().is_empty() && frame == self.roster.arrival() {
            self.announce_arrivals(app, frame);
        }
    }
}
