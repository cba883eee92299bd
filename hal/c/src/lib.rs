//! tickstep's C API. `include/tickstep.h` is generated from this crate, and `docs/c.md` is its manual.
//!
//! # Safety
//! All functions have one contract, which the top of the header states: a pointer is null or valid
//! for its type and size, and what a session was given outlives it.

#![no_std]
#![allow(non_camel_case_types, clippy::missing_safety_doc)]

#[cfg(any(feature = "std", test))]
extern crate std;

mod ahead;
mod arena;
mod boundary;
mod config;
mod event;
mod fields;
mod frontend;
mod game;
mod growable;
mod handle;
mod machine;
mod open;
mod replay;
mod result;
mod session;
mod status;
mod step;

/// What the `tickstep` command needs to play a game from a shared library. Any release may change it.
#[doc(hidden)]
pub mod tools {
    pub use crate::fields::{Field, Scalar, Shape, Table, Value};
    pub use crate::game::{CheckedGame, STATE_ALIGNMENT, tickstep_game};
    pub use crate::machine::Callbacks;
    pub use crate::result::tickstep_result;
    pub use crate::step::tickstep_bytes;
}
