//! Today's crates.
#![allow(clippy::duplicate_mod)]

use tickstep as kernel;
#[cfg(feature = "cabinets")]
use {::brawl, tickstep_cabinet as cabinet, tickstep_hal as hal};

#[cfg(feature = "cabinets")]
#[path = "either/files.rs"]
pub mod files;
#[cfg(feature = "cabinets")]
#[path = "either/machine.rs"]
pub mod machine;
#[path = "either/session.rs"]
pub mod session;
