//! What the operator asks of the cabinet: at the console, on the test page and over the network.

use super::Cabinet;
use crate::console::Order;
use crate::link_page::LinkPage;
use crate::{Board, Settings};
use core::fmt::Display;
use core::time::Duration;
use embedded_storage::nor_flash::NorFlash;
use tickstep::Instant;
use tickstep_hal::{Bot, Clock, Playable};

/// Long enough for word of leaving to get through, and for the console's last words.
const FAREWELL: Duration = Duration::from_millis(500);

pub(super) struct Parting {
    page: LinkPage,
    ends_at: Instant,
    /// The draft is still to be saved.
    save: bool,
}

impl<G: Playable, B: Board, S: NorFlash, F: NorFlash> Cabinet<'_, G, B, S, F> {
    pub(super) fn greet(&mut self, saved: bool) {
        let (game, Settings { number, group, .. }) = (G::ID.name(), self.settings);
        let number: &dyn Display =
            if self.settings.is_unnumbered() { &"without a number" } else { &number };
        self.console.say(format_args!("\n{game}: cabinet {number}, group {group}; type help\n"));
        if !saved {
            self.console.say("no settings are saved; these are the factory's\n");
        }
        if !self.player.archive.works() {
            self.console.say("the flash for files is too small or broken; nothing is recorded\n");
        }
        self.console.prompt();
    }

    pub(super) fn serve(&mut self, now: Instant) {
        if let Some(call) = self.desk.listen(&mut self.numbering, now) {
            let (page, live) = (self.page(), self.player.is_live());
            self.desk.answer(&call, page, &mut self.player.archive, live, now);
        }
        if self.board.is_switching_off() {
            self.leave(false, now);
        } else if let Some(order) = self.console.listen(self.board, &mut self.draft) {
            self.obey(order, now);
        } else if self.numbering.is_due(now) {
            self.call_roll(now);
        }
    }

    fn page(&self) -> LinkPage {
        let statement = Some(self.player.office.statement());
        LinkPage { statement, ..LinkPage::new(&self.session, &self.settings, &self.numbering) }
    }

    #[cold]
    pub(super) fn obey(&mut self, order: Order, now: Instant) {
        match order {
            Order::Save | Order::Restart => return self.leave(order == Order::Save, now),
            Order::ShowLink => {
                self.console.say(format_args!("{}{}", self.page(), self.watch.state()));
            }
            Order::ShowMatchSettings => {
                self.console.say(self.player.office.statement().match_settings(G::SETTINGS));
            }
            Order::ShowAudits => {
                let statement = self.player.office.statement();
                self.console.say(format_args!("{}{}", statement.money(), statement.table()));
            }
            Order::ClearAudits => {
                self.player.office.clear_audits();
                self.console.say("the audits are cleared\n");
            }
            Order::ClearScores => {
                self.player.office.clear_scores();
                self.console.say("the high scores are cleared\n");
            }
            Order::Bot(on) => {
                let seed = now.as_micros() << 3 | u64::from(self.settings.number);
                self.player.bots = on.then(|| [Bot::new(seed), Bot::new(!seed)]);
            }
            Order::Flip => self.player.drill.arm(),
            Order::Pause(on) => {
                let (session, player) = (&mut self.session, &mut self.player);
                if let Err(error) = if on { session.pause(player) } else { session.unpause(player) }
                {
                    self.console.say(format_args!("error: {error}\n"));
                }
            }
            Order::Kick(cabinet) => {
                if !self.session.kick(cabinet, &mut self.player) {
                    self.console
                        .say(format_args!("error: no cabinet {cabinet} plays with this one\n"));
                }
            }
        }
        self.console.prompt();
    }

    pub(super) fn leave(&mut self, save: bool, now: Instant) {
        if self.parting.is_none() {
            self.parting = Some(Parting { page: self.page(), ends_at: now + FAREWELL, save });
            self.session.leave(&mut self.player);
        }
    }

    /// Returns the last page when all is done.
    #[cold]
    pub(super) fn part(&mut self, now: Instant) -> Option<LinkPage> {
        self.keep_books(now, true);
        // The others should hear of a new number before the restart.
        self.desk.listen(&mut self.numbering, now);
        let due =
            |parting: &&mut Parting| now >= parting.ends_at && self.player.office.meter_rests();
        let parting = self.parting.as_mut().filter(due)?;
        if core::mem::take(&mut parting.save) {
            // Only now, since the erase would hold up the match that this cabinet was in.
            let kept = self.vault.save(&self.draft);
            self.console.say(if kept { "saved\n" } else { "error: the flash failed; not saved\n" });
            parting.ends_at = self.link.now() + FAREWELL / 5;
            return None;
        }
        if let Some(gathered) = self.session.gathered() {
            self.player.archive.capture(gathered, now);
        }
        self.player.archive.close(now);
        self.parting.take().map(|parting| parting.page)
    }
}
