//! The std side of tickstep: simulated and emulated matches, for any game.
//!
//! [`main`] is the whole `tickstep` command for a game, and [`run`] is one line of it. The modules
//! give a game's own tests the same checks, with their results as values.

mod assignment;
mod cabinet;
mod cargo;
mod cli;
pub mod crosscheck;
pub mod diagnose;
pub mod fields;
mod files;
mod game_options;
mod interrupt;
mod library;
pub mod outcome;
mod outputs;
mod panics;
pub mod pov;
mod progress;
mod salvage;
mod scenario;
pub mod sim;
mod stack;
pub mod swarm;
pub mod synctest;
pub mod verify;
mod view;

pub use cli::{main, run};
pub use scenario::Scenario;

/// The `tickstep` command. Being here, the tools are compiled for brawl once, and the tests and
/// examples link to that code in place of compiling their own.
#[cfg(feature = "brawl")]
#[doc(hidden)]
#[inline(never)]
pub fn brawl_main() -> std::process::ExitCode {
    main::<brawl::Brawl>()
}

// For this crate's tests; no part of the interface.
#[cfg(unix)]
#[doc(hidden)]
pub mod boards;
#[cfg(unix)]
#[doc(hidden)]
pub mod lan;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod tune;
