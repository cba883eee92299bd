//! Deterministic lockstep and rollback netplay with no heap, clock, I/O or floats.

#![no_std]
#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

mod array;
pub mod capture;
mod checksum;
pub mod file;
mod frame;
mod game;
mod ids;
mod input;
pub mod math;
pub mod recording;
mod step;
mod time;

pub use array::Array;
pub use checksum::{Checksum, Digest};
pub use frame::Frame;
pub use game::{Game, GameId, GameSettings, Start};
pub use ids::{Cabinet, CabinetSet, Destination, Seat, SeatSet};
pub use input::{FrameInputs, Input};
pub use step::{MAX_EFFECTS_PER_FRAME, Step};
pub use time::{Instant, TickRate};

/// No datagram is longer than this many bytes.
pub const MAX_DATAGRAM: usize = 512;
