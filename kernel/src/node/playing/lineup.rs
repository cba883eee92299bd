//! The roster and the streams, as the engine sees them.

use super::Match;
use crate::engine::{App, Engine, Seating};
use crate::membership::Roster;
use crate::node::Core;
use crate::node::announcer::Announcer;
use crate::node::peers::Peers;
use crate::{Cabinet, Event, Frame, Layout, SeatSet};

pub(in crate::node) struct Lineup<'m, 'a> {
    roster: &'m Roster,
    peers: &'m Peers<'a>,
    layout: &'m Layout,
    announcer: &'m mut Announcer,
}

impl Match {
    #[inline]
    pub(in crate::node) fn engine_and_lineup<'m, 'a>(
        &'m self,
        core: &'m mut Core<'a>,
    ) -> (&'m mut Engine<'a>, Lineup<'m, 'a>) {
        let Core { engine, peers, settings, announcer, .. } = core;
        (engine, Lineup { roster: self.roster(), peers, layout: &settings.layout, announcer })
    }
}

impl Lineup<'_, '_> {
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
            if self.roster.is_present(cabinet, frame) {
                app.event(Event::Joined { cabinet, frame });
                self.announcer.back(app, cabinet, frame);
            }
        }
    }
}

impl Seating for Lineup<'_, '_> {
    #[inline]
    fn present(&self, frame: Frame) -> SeatSet {
        self.roster.seats_at(frame, self.layout)
    }

    #[inline]
    fn missing(&self, frame: Frame) -> SeatSet {
        let late = self
            .roster
            .others()
            .iter()
            .filter(|&other| frame.is_after(self.peers[other].stream.have()));
        late.fold(SeatSet::EMPTY, |seats, other| seats | self.layout.seats(other))
    }

    #[inline]
    fn confirmed(&mut self, app: &mut dyn App, frame: Frame) {
        if !self.roster.arriving().is_empty() && frame == self.roster.arrival() {
            self.announce_arrivals(app, frame);
        }
    }
}
