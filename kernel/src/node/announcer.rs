//! The events that depend on what the app has been told before.

use crate::audit::Verdict;
use crate::engine::App;
use crate::{Cabinet, CabinetSet, Event, Frame};

pub(super) struct Announcer {
    started: bool,
    /// The app has asked for another match, so the next state that arrives is a start.
    restarted: bool,
    /// The odd ones of desyncs who have not come back yet.
    recovering: CabinetSet,
}

impl Announcer {
    pub const NEW: Self = Self { started: false, restarted: false, recovering: CabinetSet::EMPTY };

    #[inline]
    pub fn has_started(&self) -> bool {
        self.started
    }

    pub fn note_restart(&mut self) {
        self.restarted = true;
    }

    /// A match is founded, in which nobody has anything to recover from.
    pub fn note_founding(&mut self) {
        *self = Self::NEW;
    }

    /// Another cabinet's state has arrived.
    pub fn note_load(&mut self) {
        self.started &= !core::mem::take(&mut self.restarted);
    }

    /// It plays on with the match that it held.
    pub fn note_return(&mut self) {
        *self = Self { started: self.started, ..Self::NEW };
    }

    /// Announces the start, once for each match.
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
