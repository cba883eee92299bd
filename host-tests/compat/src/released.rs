//! The crates as they were released.
#![allow(clippy::duplicate_mod)]

use ::released as kernel;
#[cfg(feature = "cabinets")]
use {released_brawl as brawl, released_cabinet as cabinet, released_hal as hal};

#[cfg(feature = "cabinets")]
#[path = "either/files.rs"]
pub mod files;
#[cfg(feature = "cabinets")]
#[path = "either/machine.rs"]
pub mod machine;
#[path = "either/session.rs"]
pub mod session;

fn lend_later_parts<G: kernel::Game, T>(_: &mut kernel::Session<'_, G>, transfer: T, _: u64) -> T {
    transfer
}
