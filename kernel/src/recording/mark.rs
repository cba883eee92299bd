//! What happened to a cabinet, and when by its own clock.

use crate::file::record::{self, Kind};
use crate::file::{Error, Sink};
use crate::{CabinetSet, Frame, Instant};

/// One entry of a recording's timeline. A [`Timekeeper`](super::Timekeeper) makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Mark {
    /// What happened.
    pub kind: MarkKind,
    /// When, by the recording cabinet's clock. A file keeps whole milliseconds.
    pub time: Instant,
    /// The frame on show then, unless `kind` says otherwise.
    pub frame: Frame,
    /// The recording cabinet, unless `kind` says otherwise.
    pub cabinets: CabinetSet,
}

/// What a [`Mark`] says. The kinds up to `Loaded` hold until the next of them.
// The order of the variants is part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum MarkKind {
    /// The match runs.
    Running,
    /// It stands still for lack of input from the mark's cabinets. A spectator names none.
    Waiting,
    /// It is paused, by the mark's cabinet if it names one.
    Paused,
    /// The cabinet's loop did not run.
    Frozen,
    /// The cabinet looks for a match, or is on its way into one.
    Joining,
    /// A desync has stopped it.
    Halted,
    /// It has left the match.
    Left,
    /// Recording stops on purpose, for good or for a while.
    Stopped,
    /// It has started a match, or taken over another cabinet's state.
    Loaded,
    /// The mark's cabinet is out from the mark's frame on.
    Dropped,
    /// The mark's cabinet plays from the mark's frame on.
    Joined,
    /// The mark's cabinets were outvoted in a desync that began at the mark's frame.
    Desync,
    /// The mark's cabinet has slowed the match for three seconds.
    Lagging,
}

/// The kind, the time in milliseconds, the frame and the cabinets.
pub(super) type Fields = (u8, u64, Frame, CabinetSet);

impl Mark {
    pub(super) fn write(self, sink: &mut dyn Sink) -> Result<(), Error> {
        let fields: Fields =
            (self.kind as u8, self.time.as_micros() / 1000, self.frame, self.cabinets);
        record::write(sink, Kind::MARK, &fields, &[])
    }

    /// `None` for a kind that a later release has added.
    pub(super) fn from_fields((tag, millis, frame, cabinets): Fields) -> Option<Self> {
        use MarkKind::*;
        const KINDS: [MarkKind; 13] = [
            Running, Waiting, Paused, Frozen, Joining, Halted, Left, Stopped, Loaded, Dropped,
            Joined, Desync, Lagging,
        ];
        let time = Instant::from_micros(millis.saturating_mul(1000));
        Some(Self { kind: *KINDS.get(usize::from(tag))?, time, frame, cabinets })
    }
}
