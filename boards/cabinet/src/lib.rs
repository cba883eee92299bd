//! The part of a cabinet's firmware that is the same on every board, for any game.
//!
//! A board implements [`Board`] and calls [`run`] with its display, its [`Flash`] and a
//! [`memory!`] for the game.

#![no_std]
#![forbid(unsafe_code)]

mod analog;
mod archive;
#[doc(hidden)]
pub mod background;
mod board;
mod books;
mod connection;
mod console;
#[doc(hidden)]
pub mod drill;
#[cfg(feature = "embassy-net")]
mod embassy;
mod jamma;
mod link_page;
mod memory;
mod menu;
#[doc(hidden)]
pub mod numbering;
mod office;
mod panel;
mod player;
#[doc(hidden)]
pub mod provenance;
mod run;
mod screen;
#[doc(hidden)]
pub mod service;
mod settings;
mod slack;
mod sound;
mod vault;
mod view;

pub use analog::{Analog, Converter};
pub use board::{Board, ServicePort};
pub use connection::Connection;
#[cfg(feature = "embassy-net")]
pub use embassy::{EmbassyService, ServiceStorage};
pub use jamma::{Switch, Switches};
pub use memory::{Memory, States};
pub use panel::Opposites;
pub use run::{Flash, run};
pub use settings::{Key, Mode, Network, Settings, SettingsError, Timeout};
pub use sound::{Mixer, Speaker};
#[doc(hidden)]
pub use static_cell::ConstStaticCell;

/// What the desktop cabinet needs beyond a board's interface.
#[doc(hidden)]
pub mod desktop {
    pub use crate::analog::{Calibration, Quantiser};
    pub use crate::run::run_to_last_page as run;
    pub use crate::screen::picture_size;
    pub use crate::settings::item::{Refusal, names, set};
    pub use crate::settings::stored::load as saved_settings;
}

/// The UDP port on which a cabinet answers `tickstep status` and `tickstep pull`.
pub const SERVICE_PORT: u16 = tickstep_hal::LanAddress::PORT + 1;
