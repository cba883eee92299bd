//! A session's snapshots of a tracked state, which lie in that state.
//!
//! It needs no copy but one to try another's state. A window that is longer than the state's own
//! falls back on copies if there are several, so that the tools can play any game with any window.

use super::storage::{Slot, States};
use crate::tracked::Undo;
use crate::{ConfigError, Game};

/// How many snapshots the state keeps itself, unless it is to be copied.
#[inline(always)]
pub(super) fn undone_frames<G: Game>(window: u8, copies: u8) -> Result<Option<u8>, ConfigError> {
    match G::TRACKING.map(|tracking| tracking.window()) {
        Some(limit) if window <= limit => Ok(Some(limit)),
        Some(limit) if copies <= 1 => Err(ConfigError::Window { limit }),
        _ => Ok(None),
    }
}

impl<G: Game> States<'_, G> {
    /// Has a tracked state undone from now on.
    pub fn keep_one_snapshot(&mut self) {
        let snapshots = core::mem::take(&mut self.snapshots);
        let kept = snapshots.len().min(1);
        self.snapshots = &mut snapshots[..kept];
    }

    #[inline(always)]
    pub fn undoes(&self) -> bool {
        (const { G::TRACKING.is_some() }) && self.snapshots.len() <= 1
    }

    #[inline(always)]
    pub fn undo(&mut self) -> Option<&mut dyn Undo> {
        match (G::TRACKING.filter(|_| self.undoes()), &mut *self.live) {
            (Some(tracking), Slot::Filled(state)) => Some(tracking.undo(state)),
            _ => None,
        }
    }

    /// Calls `read` with the state as it was when `slot` was saved, if that can be reached.
    pub fn look_back<R>(&mut self, slot: u8, read: impl FnOnce(Option<&G>) -> R) -> R {
        let reached = self.undo().is_some_and(|undo| undo.look_back(slot));
        let result = read(self.live.get().filter(|_| reached));
        if let Some(undo) = self.undo().filter(|_| reached) {
            undo.come_back(slot);
        }
        result
    }
}
