//! What a session tells C about the match.

use crate::boundary::Text;
use core::ffi::c_char;
use tickstep::message::{Delivery, Ticket};
use tickstep::{Cabinet, CabinetSet, Event, Frame, JoinFailure, Mismatch};
use tickstep_event_kind::*;
use tickstep_reason::*;

/// What happened. Ignore a kind that you do not know.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tickstep_event_kind {
    /// This cabinet begins to play or to spectate, at `frame`.
    TICKSTEP_EVENT_STARTED = 1,
    /// `cabinet` has been silent for a while.
    TICKSTEP_EVENT_INTERRUPTED,
    /// It is heard again.
    TICKSTEP_EVENT_RESUMED,
    /// `cabinet` is out; `frame` is the first without its seats.
    TICKSTEP_EVENT_DROPPED,
    /// `cabinet`, which may be this one, has its seats from `frame` on.
    TICKSTEP_EVENT_JOINED,
    /// This cabinet and `cabinet` cannot play together, for `reason`.
    TICKSTEP_EVENT_REFUSED,
    /// States differ from `frame` on. `cabinets` are the odd ones out.
    TICKSTEP_EVENT_DESYNC,
    /// `cabinet` is back with the others' state, from `frame` on.
    TICKSTEP_EVENT_RECOVERED,
    /// `cabinets` play another match within reach.
    TICKSTEP_EVENT_MATCH_FOUND,
    /// `cabinet`, which may be this one, does not get into a match, for `reason`.
    TICKSTEP_EVENT_JOIN_FAILED,
    /// `cabinet` has slowed the match for three seconds.
    TICKSTEP_EVENT_LAGGING,
    /// `cabinet` has paused the match.
    TICKSTEP_EVENT_PAUSED,
    /// `cabinet` has let it go on.
    TICKSTEP_EVENT_UNPAUSED,
    /// The last desync leaves no capture, or one without this cabinet's state.
    TICKSTEP_EVENT_CAPTURE_FAILED,
    /// The game got this cabinet's message `ticket` in `frame`, which is confirmed.
    TICKSTEP_EVENT_MESSAGE_CONFIRMED,
    /// This cabinet left its match before its message `ticket` was confirmed.
    TICKSTEP_EVENT_MESSAGE_LOST,
    /// Frames wrote more of the tracked memory than the game's `written_size`. A desync follows.
    TICKSTEP_EVENT_UNDO_FAILED,
}

/// Why two cabinets refuse each other, or why one does not get into a match.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum tickstep_reason {
    TICKSTEP_REASON_NONE = 0,
    TICKSTEP_REASON_UNKNOWN,
    TICKSTEP_REASON_PROTOCOL,
    TICKSTEP_REASON_KEY,
    TICKSTEP_REASON_GAME,
    TICKSTEP_REASON_RULES,
    TICKSTEP_REASON_ASSETS,
    TICKSTEP_REASON_RATE,
    TICKSTEP_REASON_INPUT_BITS,
    TICKSTEP_REASON_SEATS,
    TICKSTEP_REASON_HISTORY,
    /// Both have the same number.
    TICKSTEP_REASON_NUMBER,
    /// One has no room for the other's number: raise its `spectators`.
    TICKSTEP_REASON_CAPACITY,
    /// The state is larger than this cabinet's, or cannot be saved.
    TICKSTEP_REASON_TOO_LARGE,
    /// The game refuses to load the state.
    TICKSTEP_REASON_UNREADABLE,
    /// The cabinet, or the whole match, has `joining` off.
    TICKSTEP_REASON_NO_JOINING,
    TICKSTEP_REASON_SLOW_LINE,
    TICKSTEP_REASON_UNREACHABLE,
    TICKSTEP_REASON_NOT_ADMITTED,
    TICKSTEP_REASON_LAGGING,
    TICKSTEP_REASON_KICKED,
}

impl From<Mismatch> for tickstep_reason {
    fn from(mismatch: Mismatch) -> Self {
        match mismatch {
            Mismatch::Protocol => TICKSTEP_REASON_PROTOCOL,
            Mismatch::Key => TICKSTEP_REASON_KEY,
            Mismatch::Game => TICKSTEP_REASON_GAME,
            Mismatch::Rules => TICKSTEP_REASON_RULES,
            Mismatch::Assets => TICKSTEP_REASON_ASSETS,
            Mismatch::TickRate => TICKSTEP_REASON_RATE,
            Mismatch::InputWidth => TICKSTEP_REASON_INPUT_BITS,
            Mismatch::Seats => TICKSTEP_REASON_SEATS,
            Mismatch::History => TICKSTEP_REASON_HISTORY,
            Mismatch::Number => TICKSTEP_REASON_NUMBER,
            Mismatch::Capacity => TICKSTEP_REASON_CAPACITY,
            _ => TICKSTEP_REASON_UNKNOWN,
        }
    }
}

impl From<JoinFailure> for tickstep_reason {
    fn from(failure: JoinFailure) -> Self {
        match failure {
            JoinFailure::TooLarge => TICKSTEP_REASON_TOO_LARGE,
            JoinFailure::Unreadable => TICKSTEP_REASON_UNREADABLE,
            JoinFailure::NoTransferMemory => TICKSTEP_REASON_NO_JOINING,
            JoinFailure::SlowLine => TICKSTEP_REASON_SLOW_LINE,
            JoinFailure::Unreachable => TICKSTEP_REASON_UNREACHABLE,
            JoinFailure::NotAdmitted => TICKSTEP_REASON_NOT_ADMITTED,
            JoinFailure::Lagging => TICKSTEP_REASON_LAGGING,
            JoinFailure::Kicked => TICKSTEP_REASON_KICKED,
            _ => TICKSTEP_REASON_UNKNOWN,
        }
    }
}

/// Something that happened. Members that its kind does not name are 0.
#[repr(C)]
pub struct tickstep_event {
    pub struct_size: u32,
    pub kind: tickstep_event_kind,
    pub cabinet: u32,
    /// Bit n stands for cabinet n.
    pub cabinets: u32,
    pub frame: u32,
    pub reason: tickstep_reason,
    pub ticket: u32,
    /// The same as a sentence for a log. It lasts until the callback returns.
    pub text: *const c_char,
}

/// An event before its text has an address.
pub(crate) struct Notice {
    event: tickstep_event,
    text: Text,
}

impl Notice {
    fn new(kind: tickstep_event_kind, words: core::fmt::Arguments<'_>) -> Self {
        let event = tickstep_event {
            struct_size: size_of::<tickstep_event>() as u32,
            kind,
            cabinet: 0,
            cabinets: 0,
            frame: 0,
            reason: TICKSTEP_REASON_NONE,
            ticket: 0,
            text: core::ptr::null(),
        };
        Self { event, text: Text::of(words) }
    }

    fn about(kind: tickstep_event_kind, cabinet: Cabinet, what: core::fmt::Arguments<'_>) -> Self {
        let mut notice = Self::new(kind, format_args!("cabinet {cabinet} {what}"));
        notice.event.cabinet = cabinet.number().into();
        notice
    }

    fn at(mut self, frame: Frame) -> Self {
        self.event.frame = frame.number();
        self
    }

    fn among(mut self, cabinets: CabinetSet) -> Self {
        self.event.cabinets = cabinets.bits().into();
        self
    }

    fn because(mut self, reason: impl Into<tickstep_reason>) -> Self {
        self.event.reason = reason.into();
        self
    }

    pub fn of(event: Event) -> Option<Self> {
        macro_rules! about {
            ($kind:ident, $cabinet:ident, $what:literal) => {
                Self::about($kind, $cabinet, format_args!($what))
            };
        }
        Some(match event {
            Event::Started { frame } => {
                Self::new(TICKSTEP_EVENT_STARTED, format_args!("started at frame {frame}"))
                    .at(frame)
            }
            Event::Interrupted { cabinet } => {
                about!(TICKSTEP_EVENT_INTERRUPTED, cabinet, "is silent")
            }
            Event::Resumed { cabinet } => about!(TICKSTEP_EVENT_RESUMED, cabinet, "is heard again"),
            Event::Dropped { cabinet, frame } => {
                about!(TICKSTEP_EVENT_DROPPED, cabinet, "is out from frame {frame}").at(frame)
            }
            Event::Joined { cabinet, frame } => {
                about!(TICKSTEP_EVENT_JOINED, cabinet, "joined at frame {frame}").at(frame)
            }
            Event::Refused { cabinet, mismatch } => {
                about!(TICKSTEP_EVENT_REFUSED, cabinet, "is refused: {mismatch}").because(mismatch)
            }
            Event::Desync(tickstep::Desync { frame, odd, .. }) => {
                let words = format_args!("desync at frame {frame}; the odd ones out are {odd:?}");
                Self::new(TICKSTEP_EVENT_DESYNC, words).at(frame).among(odd)
            }
            Event::Recovered { cabinet, frame } => {
                about!(TICKSTEP_EVENT_RECOVERED, cabinet, "recovered at frame {frame}").at(frame)
            }
            Event::MatchFound(tickstep::OtherMatch { cabinets, .. }) => {
                let words = format_args!("cabinets {cabinets:?} play another match");
                Self::new(TICKSTEP_EVENT_MATCH_FOUND, words).among(cabinets)
            }
            Event::JoinFailed { cabinet, reason } => {
                about!(TICKSTEP_EVENT_JOIN_FAILED, cabinet, "cannot join: {reason}").because(reason)
            }
            Event::Lagging { cabinet } => {
                about!(TICKSTEP_EVENT_LAGGING, cabinet, "slows the match")
            }
            Event::Paused { cabinet } => about!(TICKSTEP_EVENT_PAUSED, cabinet, "paused the match"),
            Event::Unpaused { cabinet } => {
                about!(TICKSTEP_EVENT_UNPAUSED, cabinet, "ended the pause")
            }
            Event::CaptureFailed => {
                let words = format_args!("the desync leaves no whole capture");
                Self::new(TICKSTEP_EVENT_CAPTURE_FAILED, words)
            }
            Event::UndoFailed => {
                let words = format_args!("frames wrote more than the game's written_size");
                Self::new(TICKSTEP_EVENT_UNDO_FAILED, words)
            }
            _ => return None,
        })
    }

    pub fn of_delivery(ticket: Ticket, delivery: Delivery) -> Self {
        let ticket = ticket.number();
        let mut notice = match delivery {
            Delivery::Confirmed(frame) => {
                let words = format_args!("message {ticket} arrived in frame {frame}");
                Self::new(TICKSTEP_EVENT_MESSAGE_CONFIRMED, words).at(frame)
            }
            _ => Self::new(TICKSTEP_EVENT_MESSAGE_LOST, format_args!("message {ticket} is lost")),
        };
        notice.event.ticket = ticket;
        notice
    }

    pub fn event(&mut self) -> &tickstep_event {
        self.event.text = self.text.as_ptr();
        &self.event
    }
}
