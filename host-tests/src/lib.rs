//! The std side of tickstep: simulated and emulated matches, for any game.

#[cfg(unix)]
pub mod boards;
mod cli;
pub mod crosscheck;
pub mod diagnose;
pub mod fields;
mod files;
#[cfg(unix)]
pub mod lan;
pub mod link;
pub mod outcome;
mod progress;
mod scenario;
pub mod sim;
pub mod swarm;
pub mod synctest;
pub mod verify;

pub use cli::main;
pub use scenario::Scenario;
