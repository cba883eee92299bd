//! One turn of the cabinet's loop: first the panel and the match, then what there is time for.

use super::Cabinet;
use crate::Board;
use crate::link_page::LinkPage;
use crate::view::{Presenter, Progress};
use core::ops::ControlFlow::{self, Break, Continue};
use core::time::Duration;
use embedded_storage::nor_flash::NorFlash;
use tickstep::Instant;
use tickstep_hal::{Clock, Playable};

/// What a match that takes all of the processor leaves of each turn, to keep the screen alive.
const PAINTERS_SHARE: Duration = Duration::from_millis(4);

impl<G: Playable, B: Board, S: NorFlash, F: NorFlash> Cabinet<'_, G, B, S, F> {
    /// Returns when to call it again, until the cabinet has stopped.
    #[inline(never)] // So that a linker script can place it, without the rare parts below.
    pub(super) fn turn(
        &mut self,
        presenter: &mut impl Presenter<G>,
    ) -> ControlFlow<LinkPage, Instant> {
        let now = self.link.now();
        self.player.now = now;
        self.work_panel(now);
        let deadline = self.play(now);
        // A tick's input has been queued. It leaves while the link waits, so nothing comes first.
        if deadline <= now && !core::mem::replace(&mut self.hurried, true) {
            return Continue(now);
        }
        self.hurried = false;
        if !self.director.painter_has_hung(now) {
            self.board.feed_watchdog();
        }
        self.watch_network();
        while let Some(event) = self.player.take_event() {
            self.console.log(event);
        }
        self.console.send(self.board);
        let wake_at = deadline.min(now + B::LONGEST_SLEEP);
        if self.parting.is_some() {
            return self.part(now).map_or(Continue(wake_at), Break);
        }
        let mut wake_at = wake_at.min(self.direct(presenter, now));
        if self.director.painter_is_starved(now) {
            wake_at = wake_at.max(self.link.now() + PAINTERS_SHARE);
        }
        if let Some(opening) = self.slack.opens_after(self.link.now()) {
            return Continue(wake_at.min(opening));
        }
        let beginning = self.slack.take_beginning();
        if beginning {
            self.keep_files(now);
        }
        self.serve(now);
        let progress = presenter.work(&self.slack, beginning, &self.link);
        if progress == Progress::Done {
            self.board.picture_done();
        }
        Continue(if progress == Progress::Unfinished { now } else { wake_at })
    }
}
