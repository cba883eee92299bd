//! Pausing the match for all.

use super::Match;
use crate::engine::App;
use crate::membership::Pause;
use crate::node::Core;
use crate::node::outbox::Due;
use crate::{Cabinet, CabinetSet, PauseError};

impl Match {
    #[inline]
    pub(in crate::node) fn is_paused(&self) -> bool {
        self.pause.on
    }

    pub(in crate::node) fn set_paused(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        on: bool,
    ) -> Result<(), PauseError> {
        let legacy = self.roster().active() & core.links.legacy();
        if let Some(cabinet) = legacy.first().filter(|_| on) {
            return Err(PauseError::OldRelease { cabinet });
        }
        if on != self.pause.on {
            self.merge_pause(core, app, self.pause.next(core.settings.cabinet, on));
        }
        Ok(())
    }

    /// Takes a member's word. A paused one reports every tick, so it is told until it knows.
    pub(super) fn hear_pause(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        from: Cabinet,
        word: Pause,
    ) {
        self.merge_pause(core, app, word);
        if word.on && !self.pause.on {
            core.outbox.owe_one(Due::Report, from);
        }
    }

    /// Nobody should have to wait for a cabinet that is gone.
    pub(super) fn end_pause_of(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        gone: CabinetSet,
    ) {
        if self.pause.on && gone.contains(self.pause.by) {
            self.merge_pause(core, app, self.pause.next(core.settings.cabinet, false));
        }
    }

    #[inline(never)]
    pub(super) fn merge_pause(&mut self, core: &mut Core<'_>, app: &mut dyn App, word: Pause) {
        if let Some(event) = self.pause.merge(word) {
            self.watch.note_sample(core.now());
            self.report_news(core);
            app.event(event);
        }
    }
}
