//! The events that depend on what the app has been told before.

use crate::audit::Verdict;
use crate::engine::App;
use crate::{Cabinet, CabinetSet, Event, Frame};

pub(super) struct Announcer {
    started: bool,
    /// The odd ones of desyncs who have not come back yet.
    recovering: CabinetSet,
}

impl Announcer {
    pub const NEW: Self = Self { started: false, recovering: CabinetSet::EMPTY };

    #[inline]
    pub fn has_started(&self) -> bool {
        self.started
    }

    /// Announces the start, the first time.
    #[cold]
    pub fn start(&mut self, app: &mut dyn App, frame: Frame) {
        if !core::mem::replace(&mut self.started, true) {
            app.event(Event::Started { frame });
        }
    }

    pub fn desync(&mut self, app: &mut dyn App, verdict: Verdict) {
        self.recovering = self.recovering | verdict.odd;
        app.event(Event::Desync(verdict.into()));
    }

    /// Announces that `cabinet` has recovered, if it was away for a desync.
    pub fn back(&mut self, app: &mut dyn App, cabinet: Cabinet, frame: Frame) {
        if self.recovering.contains(cabinet) {
            self.recovering = self.recovering.without(cabinet);
            app.event(Event::Recovered { cabinet, frame });
        }
    }
}
