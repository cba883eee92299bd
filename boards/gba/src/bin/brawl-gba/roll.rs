//! Who is linked.

use crate::art::Palette;
use crate::console::SEATS;
use brawl::Brawl;
use tickstep::{Cabinet, CabinetSet, Seat, Session, Status};
use tickstep_gba::Cable;

/// What is known of one place on the cable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Own,
    /// In this console's match.
    Playing,
    /// In the match, but it does not answer or holds the match up.
    Missed,
    /// On the cable, but not in the match.
    Linked,
    Absent,
}

impl Presence {
    pub fn palette(self, seat: Seat) -> Palette {
        if self == Self::Absent { Palette::DIM } else { Palette::of(seat) }
    }
}

pub struct Roll {
    own: Cabinet,
    others: CabinetSet,
    players: CabinetSet,
    awaited: CabinetSet,
}

impl Roll {
    pub fn of(cable: &Cable) -> Self {
        let (own, none) = (cable.position().unwrap_or(Cabinet::new(0)), CabinetSet::EMPTY);
        Self { own, others: cable.others(), players: none, awaited: none }
    }

    pub fn with_session(self, session: &Session<'_, Brawl>) -> Self {
        let awaited = if let Status::Waiting(set) = session.status() { set } else { self.awaited };
        Self { own: session.cabinet(), players: session.players(), awaited, ..self }
    }

    pub fn own_seat(&self) -> Seat {
        Seat::new(self.own.number())
    }

    pub fn is_alone(&self) -> bool {
        self.others.is_empty()
    }

    pub fn is_waiting(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub fn places(&self) -> impl Iterator<Item = (Seat, Presence)> {
        (0..SEATS as u8).map(|number| (Seat::new(number), self.presence(Cabinet::new(number))))
    }

    fn presence(&self, place: Cabinet) -> Presence {
        match (self.players.contains(place), self.others.contains(place)) {
            _ if place == self.own => Presence::Own,
            (true, true) if !self.awaited.contains(place) => Presence::Playing,
            (true, _) => Presence::Missed,
            (false, true) => Presence::Linked,
            (false, false) => Presence::Absent,
        }
    }
}
