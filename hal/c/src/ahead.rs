//! Run-ahead.

use crate::handle::Handle;
use crate::machine::Callbacks;
use crate::result::*;
use crate::session::{Cabinet, tickstep_session};
use crate::status::tickstep_view;
use core::ffi::c_void;
use tickstep::{Frontend, Game};

const MAX_FRAMES: u32 = 47;

/// Calls `draw` with the state of so many `frames` after the present one, to hide as many frames of
/// lag that the game has of its own. The last of them writes to the config's `output`. The match is
/// not touched, and effects are dropped. It costs a copy of the state, tracked memory and all, and
/// `frames` steps. It returns `TICKSTEP_NOTHING` before the first match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_run_ahead(
    session: *mut tickstep_session,
    frames: u32,
    draw: Option<unsafe extern "C" fn(user: *mut c_void, view: *const tickstep_view)>,
    user: *mut c_void,
) -> tickstep_result {
    let body = |Cabinet { session, game, application, ahead, .. }: &mut Cabinet| {
        let draw = draw.ok_or(TICKSTEP_ERROR_POINTER)?;
        let copy = ahead.as_deref_mut().filter(|_| frames <= MAX_FRAMES);
        let copy = copy.ok_or(TICKSTEP_ERROR_RUN_AHEAD)?;
        let frame = session.run_ahead(frames as u8, copy, application.output());
        let view = tickstep_view::of(copy, frame.ok_or(TICKSTEP_NOTHING)?, session.confirmed())?;
        // SAFETY: the caller vouches for the callback.
        unsafe { draw(user, &view) };
        // Both machines are one and the same then, which has to come back to the present.
        if let Some(present) = session.state().filter(|_| game.own_state_size() == 0) {
            copy.copy_from(present);
        }
        copy.machine().map_or(Ok(()), Callbacks::take_fault)
    };
    // SAFETY: the caller vouches for the pointer.
    unsafe { Handle::enter(session, body) }
}
