//! Matches between emulated Picos that run the image of the UF2 file, in virtual time.

mod booth;
mod console;
mod figures;
mod hands;
mod lateness;
mod profile;
mod room;

pub use figures::Figures;
pub use profile::{Calls, Function, Profile};
pub use room::{Room, Watcher};

use super::product::{self, Report, Target, setup};
use crate::scenario::Scenario;
use crate::{files, progress};
use anyhow::{Context, Result};
use defmt_decoder::Table;
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tickstep::{Cabinet, Game};
use tickstep_pico_emulator::Image;

/// The beginning of the names of `tickstep_hal::poll` and `poll_promptly` in an image.
pub const POLL: &str = "tickstep_hal::drive::poll";

const TARGET: Target =
    Target { name: "w5500-evb-pico", rust_target: "thumbv6m-none-eabi", own_directory: "pico" };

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

/// What to make besides the report.
#[derive(Clone, Default)]
pub struct Extras {
    /// The directory for the GIFs.
    pub screen: Option<PathBuf>,
    /// Makes a profile, which times the functions whose names begin with this.
    pub profile: Option<String>,
}

pub(super) fn run<G: Game>(
    scenario: &Scenario,
    path: Option<&Path>,
    extras: Extras,
    json: bool,
) -> Result<bool> {
    setup::check(scenario)?;
    extras
        .screen
        .iter()
        .chain(&scenario.options.record)
        .try_for_each(|it| product::make_directory(it))?;
    let firmware = Firmware::find::<G>(path)?;
    let seconds = scenario.options.seconds.as_secs();
    let mut log = Log(progress::bar(seconds));
    let mut room = Room::<G>::new(scenario, &firmware, &extras)?;
    for second in 1..=seconds {
        room.run_until(Duration::from_secs(second), &mut log)?;
        log.0.inc(1);
    }
    let report = room.finish(&mut log)?;
    drop(log);
    files::print(&Summary(&report), json)?;
    Ok(report.ok)
}

struct Log(indicatif::ProgressBar);

impl Watcher for Log {
    fn line(&mut self, time: Duration, cabinet: Cabinet, line: &str) {
        self.0.suspend(|| eprintln!("{:8.3} s  board {cabinet}: {line}", time.as_secs_f64()));
    }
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
