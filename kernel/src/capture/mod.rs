//! Captures (`.tsc`): all that is needed to explain one desync, in one file.
//!
//! ```
//! use tickstep::capture::{Capture, Summary, Writer};
//! use tickstep::{Cabinet, CabinetSet, Checksum, Frame, FrameInputs};
//! # use tickstep::{Game, GameId, Start, Step};
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # struct Tally(u8);
//! # impl Game for Tally {
//! #     type Input = u8;
//! #     type Effect = ();
//! #     const ID: GameId = GameId::new("tally", 1);
//! #     fn start(_: &Start) -> Self { Tally(0) }
//! #     fn step(&mut self, _: &mut Step<'_, Self>) {}
//! # }
//!
//! let mut file = Vec::new();
//! let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
//! let (own, frame) = (Cabinet::new(0), Frame::new(61));
//! let summary = Summary::new(own, frame, true, CabinetSet::from_bits(0b10));
//! let mut writer = Writer::new::<Tally>(sink, &[], &[], summary)?;
//! writer.checkpoint(Frame::new(60), Checksum::from_bits(1), &[7])?;
//! writer.side(own, frame, [(FrameInputs::EMPTY, Checksum::from_bits(2))], Some((frame, &[8])))?;
//! writer.finish()?;
//!
//! let capture = Capture::open(&file)?;
//! assert_eq!(capture.own.diverged, Some((frame, &[8][..])));
//! assert!(capture.other.is_none());
//! # Ok::<(), tickstep::file::Error>(())
//! ```

mod reader;
mod writer;

pub use reader::{Capture, Checkpoint, Side};
pub use writer::Writer;

use crate::{Cabinet, CabinetSet, Frame};
use serde::{Deserialize, Serialize};

/// What the cabinet that wrote a capture knew of the desync.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Summary {
    /// The cabinet that wrote it.
    pub cabinet: Cabinet,
    /// The first frame whose states differ.
    pub frame: Frame,
    /// False if `frame` is only the first that may differ.
    pub exact: bool,
    /// Those who were outvoted, which does not prove them wrong.
    pub odd: CabinetSet,
}

impl Summary {
    /// A summary with these fields.
    pub const fn new(cabinet: Cabinet, frame: Frame, exact: bool, odd: CabinetSet) -> Self {
        Self { cabinet, frame, exact, odd }
    }
}
