//! A W5500-EVB-Pico, wired as a cabinet, that runs a flash image in virtual time.
//!
//! It knows nothing of games. Load an [`Image`] into a [`Pico`], work its switches, console and
//! cable, and read the [`Event`]s at its pins. The same calls give the same events.
//! `docs/emulation.md` has what the model assumes.
//!
//! Give this crate and `rp2040-emu` `opt-level = 3` in every profile, or it is several times slower.
//! It serves `tickstep-host`, and its interface may change with any release.

#![forbid(unsafe_code)]

mod board;
mod chip;
mod event;
mod fault;
mod image;
mod parts;
mod profile;
mod time;
mod wiring;

pub use board::Pico;
pub use event::{Event, Misuse};
pub use fault::Fault;
pub use image::{Image, ImageError};
pub use parts::display::{Display, Picture};
pub use profile::{Call, Cost, Profile};
