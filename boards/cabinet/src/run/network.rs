//! The loop's work on the network.

use super::Cabinet;
use crate::{Board, Connection};
use core::time::Duration;
use embedded_storage::nor_flash::NorFlash;
use tickstep::{Instant, MAX_DATAGRAM};
use tickstep_hal::{Clock, Link, Playable};

/// Until the search begins there are no ticks, and slow work may take this long.
const UNHURRIED: Duration = Duration::from_millis(100);

impl<G: Playable, B: Board, S: NorFlash, F: NorFlash> Cabinet<'_, G, B, S, F> {
    pub(super) fn watch_network(&mut self) {
        let connection = self.connection();
        if let Some(news) = self.watch.update(connection) {
            self.console.announce(news);
        }
    }

    /// A cabinet that is set to play alone misses no network.
    fn connection(&mut self) -> Connection {
        let alone = self.settings.cabinets == 1 && self.settings.number == 0;
        if alone { Connection::Up } else { self.board.connection() }
    }

    pub(super) fn play(&mut self, now: Instant) -> Instant {
        let wanted = self.player.is_live() || self.player.bots.is_some();
        let deadline = if self.watch.may_search(wanted, now) {
            tickstep_hal::join_senior_match(&mut self.session, &mut self.player);
            tickstep_hal::poll_promptly(&mut self.session, &mut self.link, now, &mut self.player)
        } else {
            // Unread, what arrives would keep the link from ever waiting.
            self.link.receive(&mut [0; MAX_DATAGRAM]);
            now + UNHURRIED
        };
        self.slack.update(self.link.now(), deadline);
        deadline
    }
}
