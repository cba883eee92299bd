//! Working a board that runs the image that users flash, whichever emulator it is in.
//!
//! Such an image has no test code. It is set up at its console, watched through its service port,
//! and checked by the recordings in its flash.

mod attendant;
mod check;
mod chronicle;
mod film;
mod firmware;
mod report;
pub(crate) mod setup;
mod shelf;

pub(crate) use attendant::Attendant;
pub(crate) use check::{Evidence, judge};
pub(crate) use chronicle::{Chronicle, is_in_match};
pub(crate) use film::Film;
pub(crate) use firmware::Target;
pub use report::{CabinetReport, Report};
pub(crate) use shelf::Shelf;

use anyhow::{Context, Result};
use std::path::Path;

/// Done before a match, so that a bad directory costs no time.
pub(crate) fn make_directory(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path)
        .with_context(|| format!("cannot make the directory {}", path.display()))
}
