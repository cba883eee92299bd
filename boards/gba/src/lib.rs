//! What a tickstep game needs of a Game Boy Advance, on top of the `gba` crate: the link [`Cable`],
//! a [`Clock`] and the [`Keypad`]. It has run only in an emulator.

#![no_std]

mod cable;
mod clock;
mod keypad;
mod logbook;

pub use cable::Cable;
pub use clock::Clock;
pub use keypad::Keypad;
pub use logbook::{Logged, log_panic};
