//! The std side of tickstep: simulated and emulated matches, for any game.

pub mod fields;
#[cfg(unix)]
pub mod lan;
pub mod link;
