//! Plays a recording.

use crate::arena::{self, Arena, Buffer};
use crate::boundary::{self, checked, guard};
use crate::frontend::State;
use crate::game::{CheckedGame, tickstep_game};
use crate::growable::Theirs;
use crate::handle::{Content, Handle};
use crate::machine::Callbacks;
use crate::result::*;
use crate::status::tickstep_view;
use crate::step::tickstep_bytes;
use core::ffi::c_void;
use tickstep::Frame;

/// A recording that is being played, and checked against its checksums as it goes.
pub struct tickstep_replay(());

type Replay = tickstep::recording::Replay<'static, State, &'static [u8]>;

impl Content for Replay {
    type Opaque = tickstep_replay;
    const SEAL: usize = 0x7473_4e91;
}

fn memory_size(game: &CheckedGame) -> Result<usize> {
    let states = [game.own_state_size(), game.description().buffer_bytes()];
    arena::size_for(
        [size_of::<Handle<Replay>>(), size_of::<CheckedGame>()].into_iter().chain(states),
    )
}

/// Runs a call that runs the game. What the game did wrong explains more than what came of it.
unsafe fn play(
    replay: *mut tickstep_replay,
    body: impl FnOnce(&mut Replay) -> Result,
) -> tickstep_result {
    let body = |replay: &mut Replay| {
        let result = body(replay);
        replay.state().machine().map_or(Ok(()), Callbacks::take_fault).and(result)
    };
    // SAFETY: the caller vouches for the pointer.
    unsafe { Handle::enter(replay, body) }
}

// Each function below is safe because its caller vouches for the pointers.

/// Gives the `size` of the memory that `tickstep_replay_open` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_replay_memory_size(
    game: *const tickstep_game,
    size: *mut usize,
) -> tickstep_result {
    guard(|| unsafe {
        checked(size)?.write(memory_size(&CheckedGame::new(game, 0)?)?);
        Ok(())
    })
}

/// Opens a `recording` at its first state, in `size` bytes of `memory`. The recording and the `assets`
/// must outlast the `replay`, which needs no closing. After an error `replay` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_replay_open(
    game: *const tickstep_game,
    recording: tickstep_bytes,
    assets: tickstep_bytes,
    memory: *mut c_void,
    size: usize,
    replay: *mut *mut tickstep_replay,
) -> tickstep_result {
    guard(|| unsafe {
        let replay = checked(replay)?;
        replay.write(core::ptr::null_mut());
        let game = CheckedGame::new(game, 0)?;
        let recording = boundary::bytes(recording.data, recording.size)?;
        let assets = boundary::bytes(assets.data, assets.size)?;
        let mut arena = Arena::new(memory, size, memory_size(&game)?)?;
        let (handle, game) = (arena.room(), &*arena.place(|| game));
        let machine = Callbacks::within(game, &mut arena);
        let buffer = Buffer(arena.bytes(game.description().buffer_bytes()));
        let state = State::new(game.description(), Some(machine), buffer)?;
        replay.write(Handle::open(handle, Replay::described(recording, assets, state)?));
        Ok(())
    })
}

/// Goes on by one frame, or to a state that the cabinet loaded. It returns `TICKSTEP_NOTHING` at the
/// end. After `TICKSTEP_ERROR_DIVERGED` the frame has been run all the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_replay_advance(replay: *mut tickstep_replay) -> tickstep_result {
    unsafe { play(replay, |replay| replay.advance()?.map(drop).ok_or(TICKSTEP_NOTHING)) }
}

/// Goes to `frame`, forward or back. If that was not recorded, it goes to the beginning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_replay_seek(
    replay: *mut tickstep_replay,
    frame: u32,
) -> tickstep_result {
    unsafe { play(replay, |replay| Ok(replay.seek(Frame::new(frame))?)) }
}

/// Gives the state that has been reached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_replay_get_view(
    replay: *mut tickstep_replay,
    view: *mut tickstep_view,
) -> tickstep_result {
    unsafe {
        Handle::enter(replay, |replay: &mut Replay| {
            let (theirs, frame) = (Theirs::at(view)?, replay.frame());
            theirs.write(&tickstep_view::of(replay.state(), frame, (frame, replay.checksum()))?);
            Ok(())
        })
    }
}
