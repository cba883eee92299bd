//! The std side of tickstep: simulated and emulated matches, for any game.

pub mod link;
