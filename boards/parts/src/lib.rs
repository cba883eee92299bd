//! What the Nucleo-F767ZI and the W5500-EVB-Pico have in common, and whatever of their drivers can
//! be tested on a desktop.
//!
//! A game uses [`Options`] and [`Panel`] through its board's crate. The rest serves those crates
//! only, and may change in any release.

#![no_std]

#[doc(hidden)]
pub mod console;
#[doc(hidden)]
pub mod display;
#[doc(hidden)]
pub mod lan8742;
mod options;
#[cfg(target_os = "none")]
#[doc(hidden)]
pub mod runtime;
#[doc(hidden)]
pub mod switches;
#[doc(hidden)]
pub mod w5500;

pub use options::{AnalogPin, AxisPins, Options, Panel};
