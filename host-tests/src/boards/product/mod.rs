//! Working a board that runs the image that users flash, whichever emulator it is in.
//!
//! Such an image has no test code. It is set up at its console, watched through its service port,
//! and checked by the recordings in its flash.

mod attendant;
mod booth;
mod check;
mod chronicle;
mod console;
mod emulator;
mod film;
mod firmware;
mod hands;
mod report;
mod room;
mod round;
pub(crate) mod setup;
mod shelf;
mod tape;

pub(crate) use attendant::Attendant;
pub(crate) use check::{Evidence, judge};
pub(crate) use chronicle::{Chronicle, is_in_match};
pub use emulator::{Emulator, Sign};
pub(crate) use film::{Film, Still};
pub(crate) use firmware::Target;
pub(crate) use hands::Hands;
pub use report::{CabinetReport, Report};
pub use room::{Room, Watcher};
pub use shelf::Shelf;
pub(crate) use tape::Tape;

use crate::outputs::{RunFiles, make_directory};
use crate::scenario::Scenario;
use crate::{interrupt, progress};
use anyhow::Result;
use std::path::PathBuf;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_hal::Playable;

/// What a match on boards can have beyond its scenario.
#[derive(Clone, Default)]
pub struct Extras {
    /// The directory for the GIF and WAV files.
    pub screen: Option<PathBuf>,
    /// Makes a profile, which times the functions whose names begin with this.
    pub profile: Option<String>,
    /// The boards are not set up, and number themselves. Actions then name a board by its port of
    /// the switch, and the report by the number that it has at the end.
    pub blank: bool,
}

/// Plays a scenario for the command, with the boards' lines on standard error.
pub(crate) fn play<G: Playable, E: Emulator>(
    scenario: &Scenario,
    extras: &Extras,
    firmware: impl FnOnce() -> Result<E::Firmware>,
) -> Result<Report<E::Figures>> {
    setup::check(scenario)?;
    if extras.blank {
        setup::check_blank(scenario)?;
    }
    extras.screen.iter().try_for_each(|it| make_directory(it))?;
    scenario.prepare_record()?;
    let firmware = firmware()?;
    extras.screen.iter().try_for_each(|it| RunFiles::of_screen(it).clear())?;
    let seconds = scenario.options.seconds.as_secs();
    let mut log = Log(progress::bar(seconds));
    let mut room = Room::<G, E>::new(scenario, &firmware, extras)?;
    for second in 1..=seconds {
        room.run_until(Duration::from_secs(second), &mut log)?;
        if interrupt::is_requested() {
            log.0.suspend(|| scenario.say_interrupted(Duration::from_secs(second)));
            return room.finish_now(&mut log);
        }
        log.0.inc(1);
    }
    room.finish(&mut log)
}

struct Log(indicatif::ProgressBar);

impl Watcher for Log {
    fn line(&mut self, time: Duration, cabinet: Cabinet, line: &str) {
        self.0.suspend(|| eprintln!("{:8.3} s  board {cabinet}: {line}", time.as_secs_f64()));
    }
}
