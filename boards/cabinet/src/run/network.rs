//! The loop's dealings with its network port and the roll call.

use super::Cabinet;
use crate::connection::{Lease, PortState};
use crate::numbering::Situation;
use crate::{Board, Connection, Network, ServicePort, Settings};
use core::time::Duration;
use embedded_storage::nor_flash::NorFlash;
use tickstep::{CabinetSet, Instant, MAX_DATAGRAM, Mismatch, Status};
use tickstep_hal::{Clock, Link, Playable};

/// Until the search begins there are no ticks, and slow work may take this long.
const UNHURRIED: Duration = Duration::from_millis(100);

/// A board without a number would use up a lease for an address that it is about to leave.
pub(super) fn request_lease(board: &mut impl Board, settings: &Settings) -> Lease {
    if settings.network != Network::Dhcp || settings.is_unnumbered() {
        Lease::Unwanted
    } else if board.request_lease() {
        Lease::Awaited
    } else {
        Lease::Impossible
    }
}

impl<G: Playable, B: Board, S: NorFlash, F: NorFlash> Cabinet<'_, G, B, S, F> {
    pub(super) fn watch_network(&mut self) {
        // A cabinet that is set to play alone misses no network.
        let alone = self.settings.cabinets == 1 && self.settings.number == 0;
        let connection = if alone { Connection::Up } else { self.board.connection() };
        let lease = match self.watch.state().lease {
            Lease::Awaited | Lease::Held(_) => {
                self.board.leased_address().map_or(Lease::Awaited, Lease::Held)
            }
            unused => unused,
        };
        let state = PortState { connection, holdup: self.numbering.holdup(), lease };
        self.watch.update(state, &mut |news| self.console.announce(news));
    }

    pub(super) fn play(&mut self, now: Instant) -> Instant {
        let wanted = self.player.is_live() || self.player.bots.is_some();
        let deadline = if self.watch.may_search(wanted, now) {
            tickstep_hal::join_senior_match(&mut self.session, &mut self.player);
            let link = &mut self.watch.gate(&mut self.link);
            tickstep_hal::poll_promptly(&mut self.session, link, now, &mut self.player)
        } else {
            // Unread, what arrives would keep the link from ever waiting.
            self.link.receive(&mut [0; MAX_DATAGRAM]);
            now + UNHURRIED
        };
        self.slack.update(self.link.now(), deadline);
        deadline
    }

    /// A new number means a new address and a new session, and so a restart.
    #[cold]
    pub(super) fn call_roll(&mut self, now: Instant) {
        let (situation, port) = (self.situation(), self.desk.port());
        let send = &mut |to, datagram: &[u8]| port.send(to, datagram);
        if let Some(settings) = self.numbering.poll(situation, now, send) {
            let (number, cabinets, seats) = (settings.number, settings.cabinets, settings.seats);
            if settings.is_unnumbered() {
                self.console.announce(format_args!("another has number {}", self.settings.number));
            } else {
                self.console.announce(format_args!(
                    "taking number {number}, with cabinets {cabinets} and seats {seats}"
                ));
            }
            self.draft = settings;
            self.leave(true, now);
        } else if self.session.status() == Status::Playing
            && !self.player.is_live()
            && self.session.other_match().is_some_and(|other| other.senior)
        {
            // Boards that are plugged together should not wait out a round that nobody plays.
            self.session.restart(&mut self.player);
        }
    }

    fn situation(&self) -> Situation {
        let session = &self.session;
        let is_mid_game = !matches!(session.status(), Status::Spectating | Status::Halted)
            && tickstep_hal::surest_state(session).is_some_and(|state| !state.at_break());
        let refuses = |&it: &_| session.link(it).mismatch == Some(Mismatch::Seats);
        Situation {
            linked: self.watch.state().connection == Connection::Up,
            playing: is_mid_game && self.player.is_live(),
            attended: self.menu.is_open() || self.draft != self.settings,
            refusing: CabinetSet::from_bits(0xff).iter().filter(refuses).collect(),
        }
    }
}
