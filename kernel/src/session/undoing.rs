//! A session's snapshots of a tracked state, which lie in that state.
//!
//! It needs no copy but one to try another's state. A window that is longer than the state's own
//! falls back on copies if there are several, so that the tools can play any game with any window.

use super::storage::{Slot, States};
use crate::described::{Description, Facts, Origin, description_of};
use crate::tracked::Undo;
use crate::{ConfigError, Game};

/// How many snapshots the state keeps itself, unless it is to be copied.
#[inline(always)]
pub(super) fn undone_frames<G: Game>(
    description: Option<&Description>,
    window: u8,
    copies: u8,
) -> Result<Option<u8>, ConfigError> {
    match Facts::or_of::<G>(description).undo_frames {
        Some(limit) if window <= limit => Ok(Some(limit)),
        Some(limit) if copies <= 1 => Err(ConfigError::Window { limit }),
        _ => Ok(None),
    }
}

impl<G: Game> States<'_, G> {
    /// `None` for a typed game.
    #[inline(always)]
    pub fn description(&self) -> Option<&Description> {
        match G::ORIGIN {
            Origin::Process(get) => Some(get()),
            _ => self.live.get().and_then(description_of),
        }
    }

    /// With at most one, a tracked state is undone from now on.
    pub fn keep_snapshots(&mut self, count: u8) {
        let snapshots = core::mem::take(&mut self.snapshots);
        let kept = snapshots.len().min(count.into());
        self.snapshots = &mut snapshots[..kept];
    }

    #[inline(always)]
    pub fn undoes(&self) -> bool {
        Facts::or_of::<G>(self.description()).undo_frames.is_some() && self.snapshots.len() <= 1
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
