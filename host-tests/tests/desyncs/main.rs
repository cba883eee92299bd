//! Deliberately broken games and planted faults, each caught by the right tool.

mod commands;
#[cfg(feature = "emulated")]
mod crosscheck;
mod diagnose;
mod offline;
mod synctest;
mod verify;
