//! What a session can be asked.

use crate::config;
use crate::event::tickstep_reason;
use crate::frontend::State;
use crate::growable::{Growable, Theirs};
use crate::handle::Handle;
use crate::result::*;
use crate::session::{Cabinet, tickstep_session};
use crate::step::TICKSTEP_MAX_SEATS;
use core::ffi::c_void;
use tickstep::{CabinetSet, Checksum, Frame, Seat, Status};
use tickstep_phase::*;

/// What a cabinet is doing.
#[repr(u32)]
pub enum tickstep_phase {
    /// Looking for others, before a match.
    TICKSTEP_PHASE_SEARCHING = 1,
    /// On its way into a running match.
    TICKSTEP_PHASE_JOINING,
    TICKSTEP_PHASE_PLAYING,
    TICKSTEP_PHASE_SPECTATING,
    /// In a match that stands still because of the cabinets that are `awaited`.
    TICKSTEP_PHASE_WAITING,
    TICKSTEP_PHASE_PAUSED,
    /// Stopped by a desync.
    TICKSTEP_PHASE_HALTED,
    TICKSTEP_PHASE_LEFT,
}

/// A state to draw. Its pointers last until the next call that may run the game.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tickstep_view {
    /// Set it to `sizeof(tickstep_view)` before the call.
    pub struct_size: u32,
    /// The state's frame, which may rest on guesses.
    pub frame: u32,
    /// The last frame that will never be revised, and its checksum.
    pub confirmed_frame: u32,
    pub checksum: u32,
    /// The game's struct, and its tracked memory.
    pub state: *const c_void,
    pub memory: *const u8,
}

/// A cabinet's condition. Bit n of a set of cabinets stands for cabinet n.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tickstep_status {
    /// Set it to `sizeof(tickstep_status)` before the call.
    pub struct_size: u32,
    /// A `tickstep_phase`.
    pub phase: u32,
    /// The cabinets that play in its match, and those of them that it waits for.
    pub players: u32,
    pub awaited: u32,
    /// The cabinets of a senior match within reach, which `tickstep_restart` would join.
    pub senior_match: u32,
    /// 1 if `tickstep_write_capture` has something to write.
    pub capture_ready: u32,
    /// For each local seat, its present delay in frames.
    pub delay: [u8; TICKSTEP_MAX_SEATS],
    /// For each seat, how many frames of the state rest on guesses about it.
    pub guessed_frames: [u8; TICKSTEP_MAX_SEATS],
    /// These count from the opening of the session.
    pub ticks: u64,
    pub stalled_ticks: u64,
    pub rollbacks: u64,
    pub resimulated_frames: u64,
    pub datagrams_sent: u64,
    pub bytes_sent: u64,
    /// Malformed, damaged or forged.
    pub datagrams_rejected: u64,
}

/// The link to one other cabinet.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tickstep_link {
    /// Set it to `sizeof(tickstep_link)` before the call.
    pub struct_size: u32,
    /// 1 if the two hear each other.
    pub connected: u32,
    /// Smoothed; 0 until it is known.
    pub round_trip_us: u32,
    pub loss_percent: u32,
    /// 1 if it has been slowing the match for three seconds.
    pub lagging: u32,
    /// A `tickstep_reason`: why the two refuse each other, or why it last failed to join.
    pub reason: u32,
}

// SAFETY: they have only numbers and pointers, and their sizes come first.
unsafe impl Growable for tickstep_view {}
unsafe impl Growable for tickstep_status {}
unsafe impl Growable for tickstep_link {}

impl tickstep_view {
    pub(crate) fn of(state: &State, frame: Frame, confirmed: (Frame, Checksum)) -> Result<Self> {
        Ok(Self {
            struct_size: Self::SIZE,
            frame: frame.number(),
            confirmed_frame: confirmed.0.number(),
            checksum: confirmed.1.bits(),
            state: state.machine().ok_or(TICKSTEP_ERROR_INTERNAL)?.state(),
            memory: state.memory().as_ptr(),
        })
    }
}

unsafe fn answer<T: Growable>(
    session: *mut tickstep_session,
    to: *mut T,
    ask: impl FnOnce(&mut tickstep::Session<'static, State>) -> Result<T>,
) -> tickstep_result {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        Handle::enter(session, |Cabinet { session, .. }| {
            let theirs = Theirs::at(to)?;
            ask(session).map(|answer| theirs.write(&answer))
        })
    }
}

/// Gives the newest state: the one to draw. It returns `TICKSTEP_NOTHING` before the first match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_get_view(
    session: *mut tickstep_session,
    view: *mut tickstep_view,
) -> tickstep_result {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        answer(session, view, |session| {
            let state = session.state().ok_or(TICKSTEP_NOTHING)?;
            tickstep_view::of(state, session.frame(), session.confirmed())
        })
    }
}

/// Gives what this cabinet is doing, and its counters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_get_status(
    session: *mut tickstep_session,
    status: *mut tickstep_status,
) -> tickstep_result {
    // SAFETY: the caller vouches for the pointers.
    unsafe { answer(session, status, |session| Ok(status_of(session))) }
}

fn status_of(session: &mut tickstep::Session<'static, State>) -> tickstep_status {
    let (phase, awaited) = match session.status() {
        Status::Joining => (TICKSTEP_PHASE_JOINING, None),
        Status::Playing => (TICKSTEP_PHASE_PLAYING, None),
        Status::Spectating => (TICKSTEP_PHASE_SPECTATING, None),
        Status::Waiting(awaited) => (TICKSTEP_PHASE_WAITING, Some(awaited)),
        Status::Paused => (TICKSTEP_PHASE_PAUSED, None),
        Status::Halted => (TICKSTEP_PHASE_HALTED, None),
        Status::Left => (TICKSTEP_PHASE_LEFT, None),
        _ => (TICKSTEP_PHASE_SEARCHING, None),
    };
    let bits = |cabinets: Option<CabinetSet>| cabinets.unwrap_or_default().bits().into();
    let (stats, seat) = (session.stats(), |number: usize| Seat::new(number as u8));
    let local = session.layout().seats(session.cabinet());
    let delay = |seat| if local.contains(seat) { session.delay(seat) } else { 0 };
    tickstep_status {
        struct_size: tickstep_status::SIZE,
        phase: phase as u32,
        players: bits(Some(session.players())),
        awaited: bits(awaited),
        senior_match: bits(session.other_match().filter(|it| it.senior).map(|it| it.cabinets)),
        delay: core::array::from_fn(|number| delay(seat(number))),
        guessed_frames: core::array::from_fn(|number| session.guessed_frames(seat(number))),
        capture_ready: session.gathered().is_some_and(|it| it.is_complete()).into(),
        ticks: stats.ticks,
        stalled_ticks: stats.stalled_ticks,
        rollbacks: stats.rollbacks,
        resimulated_frames: stats.resimulated_frames,
        datagrams_sent: stats.packets_sent,
        bytes_sent: stats.bytes_sent,
        datagrams_rejected: u64::from(stats.malformed) + u64::from(stats.bad_tag),
    }
}

/// Gives the state of the link to another `cabinet`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickstep_get_link(
    session: *mut tickstep_session,
    cabinet: u32,
    link: *mut tickstep_link,
) -> tickstep_result {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        answer(session, link, |session| {
            let link = session.link(config::cabinet(cabinet)?);
            let reason =
                link.mismatch.map(tickstep_reason::from).or(link.join_failure.map(From::from));
            Ok(tickstep_link {
                struct_size: tickstep_link::SIZE,
                connected: link.connected.into(),
                round_trip_us: link.round_trip.as_micros().try_into().unwrap_or(u32::MAX),
                loss_percent: link.loss_percent.into(),
                lagging: link.lagging.into(),
                reason: reason.map_or(0, |reason| reason as u32),
            })
        })
    }
}
