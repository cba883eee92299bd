//! The std side of tickstep: simulated and emulated matches, for any game.

#[cfg(unix)]
mod boards;
pub mod cabinet;
mod cli;
pub mod crosscheck;
pub mod diagnose;
pub mod fields;
mod files;
// Public for this crate's tests; no part of the interface.
#[cfg(unix)]
#[doc(hidden)]
pub mod lan;
pub mod link;
pub mod outcome;
pub mod pov;
mod progress;
mod scenario;
pub mod sim;
pub mod swarm;
pub mod synctest;
pub mod tune;
pub mod verify;
pub mod view;

pub use cli::main;
pub use scenario::Scenario;
// For the benchmarks; no part of the interface.
#[doc(hidden)]
pub use scenario::Trace;
