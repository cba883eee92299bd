//! Deterministic lockstep and rollback netplay with no heap, clock, I/O or floats.
//!
//! Implement [`Game`] on your state. Make a [`Storage`] and a [`Config`], and from them a
//! [`Session`], whose documentation has the whole loop. A [`Frontend`] supplies input and hears of
//! effects and events. A game that is no Rust struct, such as an emulator, is [`described`] instead.
//!
//! The feature `defmt` implements `defmt::Format` for the public types, and `wide-inputs` allows a
//! [`WideInput`].

#![no_std]
#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

mod array;
mod audit;
mod bits;
pub mod capture;
mod checksum;
mod counter;
pub mod described;
mod driver;
mod encode;
mod engine;
pub mod feel;
pub mod file;
mod frame;
mod game;
mod ids;
mod input;
mod joining;
mod lent;
mod line;
mod link;
pub mod math;
mod membership;
pub mod message;
mod node;
mod pace;
mod packed;
pub mod recording;
mod salt;
mod session;
mod settings;
mod sip;
mod step;
mod stream;
mod time;
pub mod tracked;
mod wire;

pub use array::Array;
pub use checksum::{Checksum, Digest};
pub use frame::Frame;
pub use game::{Game, GameId, GameSettings, Start};
pub use ids::{Cabinet, CabinetSet, Destination, Seat, SeatSet};
pub use input::{FrameInputs, Input, WideInput};
pub use lent::{Evidence, Gathered, Transfer, evidence_bytes, transfer_bytes};
pub use line::{Line, Medium};
pub use session::{
    Config, ConfigError, Confirmed, Delay, Desync, Event, Frontend, JoinFailure, Layout, LinkStats,
    Loaded, Mismatch, OnDesync, OtherMatch, PauseError, Prompt, Session, Stage, Stats, Status,
    Storage,
};
pub use step::{MAX_EFFECTS_PER_FRAME, Step};
pub use time::{Instant, TickRate};
pub use wire::tag::SharedKey;

/// No datagram is longer than this many bytes.
pub const MAX_DATAGRAM: usize = 512;
