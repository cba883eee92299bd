//! What a session can be asked about itself and its links.

use crate::{CabinetSet, JoinFailure, Mismatch};
use core::time::Duration;
use serde::{Deserialize, Serialize};

/// What a cabinet is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Status {
    /// Looking for others, before a match.
    Searching,
    /// On its way into a running match.
    Joining,
    /// In a match that advances.
    Playing,
    /// Following a match without seats.
    Spectating,
    /// In a match that has stood still for a tenth of a second or more, because of these cabinets.
    Waiting(CabinetSet),
    /// Stopped by a desync.
    Halted,
    /// It left of its own accord.
    Left,
    /// In a paused match, or following one.
    Paused,
}

/// Counters since the session was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Stats {
    /// Ticks spent playing or spectating.
    pub ticks: u64,
    /// The time for which a frame was due and could not run, in ticks.
    pub stalled_ticks: u64,
    /// Corrections of wrong guesses.
    pub rollbacks: u64,
    /// Frames that were run again.
    pub resimulated_frames: u64,
    /// Datagrams handed out.
    pub packets_sent: u64,
    /// Their bytes.
    pub bytes_sent: u64,
    /// Datagrams rejected for their length or contents. These three counts stop at their maximum.
    pub malformed: u32,
    /// Datagrams rejected for their tag: damaged, forged, or from an earlier life of the link.
    pub bad_tag: u32,
    /// Datagrams from a cabinet with no link to this one. A few are normal as cabinets come and go.
    pub unexpected: u32,
}

/// The link to one other cabinet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct LinkStats {
    /// Whether the two hear each other.
    pub connected: bool,
    /// The smoothed round trip; zero until it is known.
    pub round_trip: Duration,
    /// The share of its recent ticks' datagrams that were lost, overtaken, or left out for a slow line.
    pub loss_percent: u8,
    /// Why the two refuse each other, if they have done so in the last two seconds.
    pub mismatch: Option<Mismatch>,
    /// It is a member that has been slowing the match for three seconds or more.
    #[serde(default)]
    pub lagging: bool,
    /// Why it was last known not to get into a match.
    #[serde(default)]
    pub join_failure: Option<JoinFailure>,
}
