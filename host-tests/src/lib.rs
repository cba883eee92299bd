//! The std side of tickstep: simulated and emulated matches, for any game.

pub mod crosscheck;
pub mod diagnose;
pub mod fields;
mod files;
#[cfg(unix)]
pub mod lan;
pub mod link;
pub mod synctest;
pub mod verify;
