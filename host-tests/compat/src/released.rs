//! The crates as they were released.

use ::released as kernel;

#[allow(clippy::duplicate_mod)]
#[path = "either/session.rs"]
pub mod session;
