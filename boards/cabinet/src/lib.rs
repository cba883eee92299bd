//! The part of a cabinet's firmware that is the same on every board, for any game.
//!
//! A board implements [`Board`] and calls [`run`] with its display, its [`Flash`] and a
//! [`memory!`] for the game.

#![no_std]
#![forbid(unsafe_code)]

mod archive;
#[doc(hidden)]
pub mod background;
mod board;
mod connection;
mod console;
#[cfg(feature = "embassy-net")]
mod embassy;
#[doc(hidden)]
pub mod emulated;
mod jamma;
mod link_page;
mod memory;
mod menu;
mod panel;
mod player;
#[doc(hidden)]
pub mod rig;
mod run;
mod screen;
#[doc(hidden)]
pub mod service;
mod settings;
mod slack;
mod view;

pub use board::{Board, ServicePort};
pub use connection::Connection;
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
