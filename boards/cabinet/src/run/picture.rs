//! What the loop puts on the screen.

use super::Cabinet;
use crate::Board;
use crate::link_page::LinkPage;
use crate::menu::Bench;
use crate::view::{self, Presenter, Scene, Showing, Subject};
use embedded_storage::nor_flash::NorFlash;
use tickstep::Instant;
use tickstep_hal::Playable;

impl<G: Playable, B: Board, S: NorFlash, F: NorFlash> Cabinet<'_, G, B, S, F> {
    /// Sets the scene if a picture is due, and returns when the next may be.
    pub(super) fn direct(&mut self, presenter: &mut impl Presenter<G>, now: Instant) -> Instant {
        let (session, settings, menu) = (&self.session, &self.settings, &mut self.menu);
        let live = session.state().filter(|_| self.player.is_live());
        let switches = self.player.panel.switches();
        let subject = match live {
            _ if menu.is_open() => Subject::TestPage(switches),
            Some(_) => Subject::Match(session.frame()),
            None => Subject::Attract,
        };
        let (port, page) =
            (self.watch.state(), || LinkPage::new(session, settings, &self.numbering));
        let (seats, seed) = (self.player.seats(), self.demo_seed);
        let office = &self.player.office;
        let analog = self.board.analog().map(|analog| &*analog);
        let bench = Bench {
            draft: &mut self.draft,
            active: settings,
            declared: G::SETTINGS,
            office,
            switches,
            analog,
            now,
        };
        let compose = |scene: &mut Scene<'_, G>| {
            let showing = match live {
                _ if menu.is_open() => {
                    menu.write(&bench, &format_args!("{}{port}", page()), scene.blank_page());
                    Showing::TestPage
                }
                Some(state) => {
                    scene.hold(state, session);
                    Showing::Match(seats)
                }
                None => {
                    Showing::Attract { seed: seed ^ now.as_micros(), now, scores: *office.scores() }
                }
            };
            let notice = view::notice(session.status(), port, live.is_some(), page);
            let has_credit = notice == Some(view::INSERT_COIN) && office.has_credit();
            scene.show(showing, if has_credit { Some("PRESS START") } else { notice });
        };
        self.director.direct(presenter, subject, now, compose)
    }
}
