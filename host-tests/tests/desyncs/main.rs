//! Deliberately broken games and planted faults, each caught by the right tool.

#[cfg(feature = "raid")]
mod causes;
mod commands;
#[cfg(feature = "emulated")]
mod crosscheck;
mod diagnose;
mod offline;
mod synctest;
mod verify;
