//! Today's crates.

use tickstep as kernel;

#[allow(clippy::duplicate_mod)]
#[path = "either/session.rs"]
pub mod session;
