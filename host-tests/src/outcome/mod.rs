//! How a match went, as `sim` and `boards` report it.

mod loss;
mod reference;
mod summary;
mod tally;

pub(crate) use tally::Tally;

use serde::Serialize;
use std::time::Duration;
use tickstep::{Cabinet, CabinetSet, Event, Frame};

/// The result of a match. It serialises to the JSON of `tickstep sim --json`, and displays as the
/// summary for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Every cabinet matches the reference, none hangs, no match was lost, and there was neither a
    /// desync nor a planted fault.
    pub ok: bool,
    /// A match ended although a cabinet that held it kept its power, and did not leave or rightly
    /// yield to another.
    pub match_lost: bool,
    /// The faults that `flip` planted.
    pub planted: Vec<Planted>,
    /// By number.
    pub cabinets: Vec<CabinetOutcome>,
}

/// A fault that was planted on purpose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Planted {
    /// Where.
    pub cabinet: Cabinet,
    /// The frame whose state went wrong.
    pub frame: Frame,
    /// The path of the field.
    pub field: String,
}

/// What a cabinet is doing at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Ending {
    /// In a match that advances.
    Playing,
    /// Following one.
    Spectating,
    /// Searching, joining, or held up for half a second or more.
    Waiting,
    /// Stopped by a desync.
    Halted,
    /// It quit.
    Left,
    /// Without power.
    Off,
    /// In a paused match, or following one.
    Paused,
}

/// One cabinet's part. Counts cover all its boots.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CabinetOutcome {
    /// Its number.
    pub id: Cabinet,
    /// What it is doing at the end.
    pub status: Ending,
    /// The other playing cabinets in its match at the end.
    pub peers: Vec<Cabinet>,
    /// The number of its last confirmed frame.
    pub confirmed_frames: u32,
    /// That frame's checksum, as eight hexadecimal digits.
    pub checksum: String,
    /// Every checksum that it confirmed equals that of a plain loop over what was pressed.
    pub matches_reference: bool,
    /// The first frame at which that is not so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_wrong_frame: Option<Frame>,
    /// It stood still, or stayed out of any match, for longer than its timeouts explain, and did
    /// not say why.
    pub hangs: bool,
    /// Ticks since its `started` event.
    pub ticks: u64,
    /// Time spent waiting for input, in ticks.
    pub stalled_ticks: u64,
    /// Corrections of wrong guesses.
    pub rollbacks: u64,
    /// Frames run again.
    pub resimulated_frames: u64,
    /// Datagrams sent.
    pub packets_sent: u64,
    /// Their UDP payload.
    pub bytes_sent: u64,
    /// Datagrams dropped as malformed or for their tag.
    pub rejected_packets: u64,
    /// Its input delay at the end, in frames.
    pub delay: u8,
    /// Its estimate of its longest round trip at the end.
    pub round_trip_ms: u64,
    /// In order.
    pub events: Vec<TimedEvent>,
}

impl CabinetOutcome {
    fn saw_desync(&self) -> bool {
        self.events.iter().any(|event| event.kind == "desync")
    }
}

/// An event with its time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TimedEvent {
    /// Seconds since the run began.
    pub time: f64,
    /// `started`, `interrupted`, `resumed`, `dropped`, `joined`, `refused`, `desync`, `recovered`,
    /// `match_found`, `join_failed`, `lagging`, `paused`, `unpaused`, `capture_failed` or
    /// `undo_failed`.
    pub kind: &'static str,
    /// Whom it concerns: for a desync the first odd one out, for a match its lowest cabinet.
    pub cabinet: Cabinet,
    /// The frame that it names, or else the last one confirmed before it.
    pub frame: Frame,
    /// Why a cabinet was refused, or failed to join.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl TimedEvent {
    pub(crate) fn new(
        time: Duration,
        own: Cabinet,
        confirmed: Frame,
        event: Event,
    ) -> Option<Self> {
        let first = |set: CabinetSet| set.first().unwrap_or(own);
        let (kind, cabinet, frame) = match event {
            Event::Started { frame } => ("started", own, frame),
            Event::Interrupted { cabinet } => ("interrupted", cabinet, confirmed),
            Event::Resumed { cabinet } => ("resumed", cabinet, confirmed),
            Event::Dropped { cabinet, frame } => ("dropped", cabinet, frame),
            Event::Joined { cabinet, frame } => ("joined", cabinet, frame),
            Event::Refused { cabinet, .. } => ("refused", cabinet, confirmed),
            Event::Desync(desync) => ("desync", first(desync.odd), desync.frame),
            Event::Recovered { cabinet, frame } => ("recovered", cabinet, frame),
            Event::MatchFound(other) => ("match_found", first(other.cabinets), confirmed),
            Event::JoinFailed { cabinet, .. } => ("join_failed", cabinet, confirmed),
            Event::Lagging { cabinet } => ("lagging", cabinet, confirmed),
            Event::Paused { cabinet } => ("paused", cabinet, confirmed),
            Event::Unpaused { cabinet } => ("unpaused", cabinet, confirmed),
            Event::CaptureFailed => ("capture_failed", own, confirmed),
            Event::UndoFailed => ("undo_failed", own, confirmed),
            _ => return None,
        };
        let reason = match event {
            Event::Refused { mismatch, .. } => Some(mismatch.to_string()),
            Event::JoinFailed { reason, .. } => Some(reason.to_string()),
            _ => None,
        };
        Some(Self { time: time.as_millis() as f64 / 1000.0, kind, cabinet, frame, reason })
    }
}
