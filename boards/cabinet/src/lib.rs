//! The part of a cabinet's firmware that is the same on every board, for any game.

#![no_std]
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod rig;
