//! The part of a cabinet's firmware that is the same on every board, for any game.

#![no_std]
#![forbid(unsafe_code)]

mod board;
#[cfg(feature = "embassy-net")]
mod embassy;
mod jamma;
mod memory;
#[doc(hidden)]
pub mod rig;
mod run;
mod screen;
mod settings;

pub use board::{Board, ServicePort};
#[cfg(feature = "embassy-net")]
pub use embassy::{EmbassyService, ServiceStorage};
pub use jamma::{Switch, Switches};
pub use memory::{Memory, States};
pub use run::{Flash, run};
pub use settings::{Key, Mode, Settings, SettingsError};
#[doc(hidden)]
pub use static_cell::ConstStaticCell;

/// The UDP port on which a cabinet answers `tickstep status` and `tickstep pull`.
pub const SERVICE_PORT: u16 = tickstep_hal::LanAddress::PORT + 1;
