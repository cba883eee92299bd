//! The loop's work on the flash.

use super::Cabinet;
use crate::Board;
use embedded_storage::nor_flash::NorFlash;
use tickstep::Instant;
use tickstep_hal::Playable;

impl<G: Playable, B: Board, S: NorFlash, F: NorFlash> Cabinet<'_, G, B, S, F> {
    #[inline(never)]
    pub(super) fn keep_files(&mut self, now: Instant) {
        if let Some(gathered) = self.session.gathered().filter(|it| it.is_complete()) {
            self.player.archive.capture(gathered, now);
        }
        self.player.archive.note_link(&self.session, now);
        let recording = self.player.is_recording();
        self.player.archive.keep_time(&self.session, now, recording);
        self.keep_books(now, false);
        self.player.archive.program(now);
        if !self.player.is_live() {
            self.vault.make_room();
            self.player.archive.make_room(now);
        }
    }

    pub(super) fn keep_books(&mut self, now: Instant, everything: bool) {
        if !self.player.office.keep(&mut self.vault, now, everything) {
            self.console.announce("the flash failed; credits and audits are not kept");
        }
    }
}
