//! Matches between Nucleos that run their own image in Renode. Its time is no board's, so this
//! shows that the image works, and not how fast.

mod board;
mod image;
mod process;

pub use board::{Figures, Nucleo};
pub use image::Firmware;

use super::product::{self, Extras, Report, Target};
use crate::files;
use crate::scenario::Scenario;
use anyhow::{Context, Result};
use serde::Serialize;
use std::fmt;
use std::path::Path;
use tickstep::Game;
use tickstep_hal::Playable;

const TARGET: Target = Target {
    name: "nucleo-f767zi",
    rust_target: "thumbv7em-none-eabihf",
    own_directory: "nucleo",
    games: &["brawl", "raid"],
};

/// A match between Nucleos.
pub type Room<'s, G> = product::Room<'s, G, Nucleo>;

impl Firmware {
    /// The image at `path`, built first if that is a crate; without a path, the game's usual one.
    pub fn find<G: Game>(path: Option<&Path>) -> Result<Self> {
        let path = TARGET.elf::<G>(path)?;
        Self::from_elf(&files::read(&path)?)
            .with_context(|| format!("{} is no firmware for the Nucleo", path.display()))
    }
}

pub(super) fn run<G: Playable>(
    scenario: &Scenario,
    path: Option<&Path>,
    extras: Extras,
    json: bool,
) -> Result<bool> {
    let report = product::play::<G, Nucleo>(scenario, &extras, || Firmware::find::<G>(path))?;
    files::print(&Summary(&report), json)?;
    Ok(report.ok)
}

#[derive(Serialize)]
struct Summary<'a>(&'a Report<Figures>);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.summarise(f, "Renode's time is not a board's, so nothing was timed.\n")
    }
}
