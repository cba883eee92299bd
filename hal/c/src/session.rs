//! The calls that drive a session.

use crate::boundary::{self, checked, optional};
use crate::config::{self, tickstep_sink};
use crate::frontend::{Application, CallbackSink, State};
use crate::game::CheckedGame;
use crate::handle::{Content, Handle};
use crate::result::*;
use core::ffi::c_void;
use tickstep::described::Described;
use tickstep::recording::Recorder;
use tickstep::{Destination, Instant, JoinFailure, MAX_DATAGRAM, Seat, SeatSet, Session, Status};

/// No datagram is longer.
pub const TICKSTEP_MAX_DATAGRAM: usize = 512;
/// As a destination: every cabinet that may be listening. To hear oneself does no harm.
pub const TICKSTEP_EVERYONE: u32 = 255;

const _: () = assert!(TICKSTEP_MAX_DATAGRAM == MAX_DATAGRAM);

/// It leaves the kernel room to add to a time.
const MAX_MICROS: u64 = 1 << 62;

/// One cabinet's part in a match. Any thread may call it, but only one at a time.
pub struct tickstep_session(());

/// A datagram to send.
#[repr(C)]
pub struct tickstep_datagram {
    /// A cabinet's number, or `TICKSTEP_EVERYONE`.
    pub to: u32,
    pub size: u32,
    pub bytes: [u8; TICKSTEP_MAX_DATAGRAM],
}

pub(crate) struct Cabinet {
    pub session: Session<'static, State>,
    pub game: &'static CheckedGame,
    pub application: Application,
    /// A second state with a machine, to run ahead in.
    pub ahead: Option<&'static mut State>,
    now: u64,
}

impl Content for Cabinet {
    type Opaque = tickstep_session;
    const SEAL: usize = 0x7473_5e55;
}

impl Cabinet {
    pub fn new(
        game: &'static CheckedGame,
        session: Session<'static, State>,
        application: Application,
        ahead: Option<&'static mut State>,
    ) -> Self {
        Self { session, game, application, ahead, now: 0 }
    }

    fn time(&mut self, micros: u64) -> Result<Instant> {
        self.now = (self.now..MAX_MICROS)
            .contains(&micros)
            .then_some(micros)
            .ok_or(TICKSTEP_ERROR_CLOCK)?;
        Ok(Instant::from_micros(micros))
    }

    fn yield_to_senior(&mut self) {
        let Self { session, application, .. } = self;
        if application.config.yield_to_senior == 0
            || !session.other_match().is_some_and(|it| it.senior)
        {
            return;
        }
        let own = session.cabinet();
        let ready = match session.status() {
            // With no input to give, it would only hold the other match up too.
            Status::Waiting(awaited) if awaited.contains(own) => false,
            Status::Paused => false,
            _ => session.link(own).join_failure != Some(JoinFailure::NoTransferMemory),
        };
        if ready {
            session.restart(application);
        }
    }
}

/// Runs a call that may run the game, and reports what that or the recording ran into on the way.
unsafe fn drive(
    session: *mut tickstep_session,
    body: impl FnOnce(&mut Cabinet) -> Result,
) -> tickstep_result {
    let body = |cabinet: &mut Cabinet| {
        body(cabinet)?;
        let machine = cabinet.session.state().and_then(Described::machine);
        machine.map_or(Ok(()), |machine| machine.take_fault()).and(cabinet.application.take_fault())
    };
    // SAFETY: the caller vouches for the pointer.
    unsafe { Handle::enter(session, body) }
}

unsafe fn tick(
    session: *mut tickstep_session,
    now: u64,
    frames: *mut u32,
    run: fn(&mut Session<'static, State>, Instant, &mut Application) -> u8,
) -> tickstep_result {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        drive(session, |cabinet| {
            let (frames, now) = (optional(frames)?, cabinet.time(now)?);
            cabinet.yield_to_senior();
            let count = run(&mut cabinet.session, now, &mut cabinet.application);
            frames.inspect(|frames| frames.write(count.into()));
            Ok(())
        })
    }
}

// Each function below is safe because its caller vouches for the pointers.

/// Takes a datagram from any cabinet. `now` is a clock in microseconds, from any origin, that never
/// goes back. Bad datagrams are counted and dropped. Call `tickstep_advance` after the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_receive(
    session: *mut tickstep_session,
    now: u64,
    bytes: *const u8,
    size: usize,
) -> tickstep_result {
    unsafe {
        drive(session, |cabinet| {
            let (datagram, now) = (boundary::bytes(bytes, size)?, cabinet.time(now)?);
            cabinet.session.handle_datagram(now, datagram, &mut cabinet.application);
            Ok(())
        })
    }
}

/// Does what is due at `now`: it asks for input, rolls back, and runs a frame. `frames`, unless it is
/// null, gets how many frames further the state is. It never waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_advance(
    session: *mut tickstep_session,
    now: u64,
    frames: *mut u32,
) -> tickstep_result {
    unsafe { tick(session, now, frames, |session, now, frontend| session.advance(now, frontend)) }
}

/// Ticks a cabinet that is `display_locked`: call it once for each refresh, as well as
/// `tickstep_advance`. It runs 0, 1 or 2 frames, whichever keeps the match level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_vblank(
    session: *mut tickstep_session,
    now: u64,
    frames: *mut u32,
) -> tickstep_result {
    unsafe { tick(session, now, frames, |session, now, frontend| session.vblank(now, frontend)) }
}

/// Gives the next datagram to send. Call it until it returns `TICKSTEP_NOTHING`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_transmit(
    session: *mut tickstep_session,
    datagram: *mut tickstep_datagram,
) -> tickstep_result {
    unsafe {
        Handle::enter(session, |Cabinet { session, .. }| {
            let mut datagram = checked(datagram)?;
            session.may_transmit().then_some(()).ok_or(TICKSTEP_NOTHING)?;
            datagram.write_bytes(0, 1);
            let datagram = datagram.as_mut();
            let (to, bytes) = session.poll_transmit(&mut datagram.bytes).ok_or(TICKSTEP_NOTHING)?;
            datagram.size = bytes.len() as u32;
            datagram.to = match to {
                Destination::Cabinet(cabinet) => cabinet.number().into(),
                Destination::Everyone => TICKSTEP_EVERYONE,
            };
            Ok(())
        })
    }
}

/// Gives the time at which `tickstep_advance` is next needed, unless a datagram comes first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_deadline(
    session: *mut tickstep_session,
    deadline: *mut u64,
) -> tickstep_result {
    unsafe {
        Handle::enter(session, |Cabinet { session, .. }| {
            checked(deadline).map(|deadline| deadline.write(session.deadline().as_micros()))
        })
    }
}

/// Quits, and tells the others so. Keep the loop going for half a second, in case the word is lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_leave(session: *mut tickstep_session) -> tickstep_result {
    unsafe {
        drive(session, |Cabinet { session, application, .. }| {
            session.leave(application);
            Ok(())
        })
    }
}

/// Leaves the match, if any, and searches as after a boot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_restart(session: *mut tickstep_session) -> tickstep_result {
    unsafe {
        drive(session, |Cabinet { session, application, .. }| {
            session.restart(application);
            Ok(())
        })
    }
}

/// Pauses the match on all its cabinets, until any of them ends that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_pause(session: *mut tickstep_session) -> tickstep_result {
    unsafe { drive(session, |it| Ok(it.session.pause(&mut it.application)?)) }
}

/// Ends a pause, whoever began it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_unpause(session: *mut tickstep_session) -> tickstep_result {
    unsafe { drive(session, |it| Ok(it.session.unpause(&mut it.application)?)) }
}

/// Has a fellow member dropped. It plays on alone, and stays out until it is restarted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_kick(
    session: *mut tickstep_session,
    cabinet: u32,
) -> tickstep_result {
    unsafe {
        drive(session, |Cabinet { session, application, .. }| {
            let kicked = session.kick(config::cabinet(cabinet)?, application);
            kicked.then_some(()).ok_or(TICKSTEP_ERROR_NOT_MEMBER)
        })
    }
}

/// Changes the delay of a local seat, at any time, to so many `frames` or to `TICKSTEP_DELAY_AUTO`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_set_delay(
    session: *mut tickstep_session,
    seat: u32,
    frames: u32,
) -> tickstep_result {
    unsafe {
        drive(session, |Cabinet { session, .. }| {
            let seat = seat.try_into().ok().and_then(Seat::checked).ok_or(TICKSTEP_ERROR_SEATS)?;
            let delay = config::delay(frames.try_into().map_err(|_| TICKSTEP_ERROR_WINDOW)?);
            Ok(session.set_delay(SeatSet::EMPTY.with(seat), delay)?)
        })
    }
}

/// Hands in a message, which `step` gets in the same frame on all cabinets, some `size + 2` frames
/// from now. `ticket`, unless it is null, gets the number by which an event will name it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_send_message(
    session: *mut tickstep_session,
    bytes: *const u8,
    size: usize,
    ticket: *mut u32,
) -> tickstep_result {
    unsafe {
        drive(session, |Cabinet { session, game, application, .. }| {
            if game.raw.message_size == 0 || size > game.raw.message_size {
                return Err(TICKSTEP_ERROR_MESSAGE_SIZE);
            } else if session.layout().seats(session.cabinet()).is_empty() {
                return Err(TICKSTEP_ERROR_NOT_PLAYING);
            }
            let (message, ticket) = (boundary::bytes(bytes, size)?, optional(ticket)?);
            let number = application.outbox.send(message)?.number();
            ticket.inspect(|ticket| ticket.write(number));
            Ok(())
        })
    }
}

/// Writes the capture (.tsc) of a desync to `sink`, and frees its memory for the next. It returns
/// `TICKSTEP_NOTHING` until the status has `capture_ready`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_write_capture(
    session: *mut tickstep_session,
    sink: tickstep_sink,
    user: *mut c_void,
) -> tickstep_result {
    unsafe {
        Handle::enter(session, |Cabinet { session, application, .. }| {
            sink.ok_or(TICKSTEP_ERROR_POINTER)?;
            let gathered = session.gathered().filter(|gathered| gathered.is_complete());
            let mut gathered = gathered.ok_or(TICKSTEP_NOTHING)?;
            gathered.write(&mut CallbackSink(sink, user), &application.metadata)?;
            gathered.release();
            Ok(())
        })
    }
}

/// Hands the config's `record` the frames that are still held, which are up to 600.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_flush_recording(
    session: *mut tickstep_session,
) -> tickstep_result {
    unsafe {
        drive(session, |cabinet| {
            cabinet.application.record(Recorder::flush);
            Ok(())
        })
    }
}

/// Ends the recording and gives the memory back. It tells nobody: call `tickstep_leave` first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_close(session: *mut tickstep_session) -> tickstep_result {
    unsafe {
        Handle::close(session, |Cabinet { session, application, .. }| {
            application.record(|recorder, sink| recorder.note(sink, session.link_note()));
            application.take_fault().and(application.finish_recording())
        })
    }
}
