//! Matches between emulated Picos that run the image of the UF2 file, in virtual time.

mod figures;
mod lateness;
mod measured;
mod profile;

pub use super::product::{Extras, Watcher};
pub use figures::Figures;
pub use profile::{Calls, Function, Profile};

use super::product::{self, Report, Target};
use crate::files;
use crate::scenario::Scenario;
use anyhow::{Context, Result};
use defmt_decoder::Table;
use measured::Measured;
use serde::Serialize;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use tickstep::{Cabinet, Game};
use tickstep_hal::Playable;
use tickstep_pico_emulator::{Image, Pico};

/// The beginning of the names of `tickstep_hal::poll` and `poll_promptly` in an image.
pub const POLL: &str = "tickstep_hal::drive::poll";

const TARGET: Target = Target {
    name: "w5500-evb-pico",
    rust_target: "thumbv6m-none-eabi",
    own_directory: "pico",
    games: &["brawl", "raid"],
};

/// A Pico's image, with the strings of its defmt log if it has any.
#[derive(Clone)]
pub struct Firmware {
    image: Arc<Image>,
    log_strings: Option<Arc<Table>>,
}

impl Firmware {
    /// The image at `path`, built first if that is a crate; without a path, the game's usual one.
    pub fn find<G: Game>(path: Option<&Path>) -> Result<Self> {
        let path = TARGET.elf::<G>(path)?;
        let elf = files::read(&path)?;
        let image = Image::from_elf(&elf)
            .with_context(|| format!("{} is no firmware for the Pico", path.display()))?;
        Ok(Self {
            image: Arc::new(image),
            log_strings: Table::parse(&elf).ok().flatten().map(Arc::new),
        })
    }
}

/// A match between Picos.
pub type Room<'s, G> = product::Room<'s, G, Measured>;

impl<G: Playable> Room<'_, G> {
    /// A board, for what the scenario's actions cannot do.
    pub fn pico(&mut self, cabinet: Cabinet) -> &mut Pico {
        &mut self.board(cabinet).pico
    }
}

pub(super) fn run<G: Playable>(
    scenario: &Scenario,
    path: Option<&Path>,
    extras: Extras,
    json: bool,
) -> Result<bool> {
    let report = product::play::<G, Measured>(scenario, &extras, || Firmware::find::<G>(path))?;
    files::print(&Summary(&report), json)?;
    Ok(report.ok)
}

#[derive(Serialize)]
struct Summary<'a>(&'a Report<Figures>);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cabinets = &self.0.cabinets;
        let figures = fmt::from_fn(|f| {
            writeln!(f, "cabinet  {}", Figures::HEADING)?;
            cabinets.iter().try_for_each(|it| writeln!(f, "{:7}  {}", it.id, it.figures))?;
            writeln!(f, "These are a model's figures, not a board's.")?;
            let mut profiles =
                cabinets.iter().filter_map(|it| Some((it.id, it.figures.profile.as_ref()?)));
            profiles
                .try_for_each(|(id, profile)| write!(f, "\nProfile of cabinet {id}:\n{profile}"))
        });
        self.0.summarise(f, figures)
    }
}
