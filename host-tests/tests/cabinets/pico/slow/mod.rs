//! Longer matches, and boards that are treated badly.

mod arcade;
mod controls;
#[cfg(target_os = "linux")]
mod dhcp;
mod faults;
mod numbering;
mod pictures;
mod scenarios;
mod sound;

use super::scenario;
use brawl::Brawl;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_host::Scenario;
use tickstep_host::boards::pico::{Extras, Figures, Firmware, Room};
use tickstep_host::boards::product::{CabinetReport, Report};
use tickstep_host::outcome::Ending;

const FIRST: Cabinet = Cabinet::new(0);
const SECOND: Cabinet = Cabinet::new(1);

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

fn room(scenario: &Scenario) -> Room<'_, Brawl> {
    Room::new(scenario, &Firmware::find::<Brawl>(None).unwrap(), &Extras::default()).unwrap()
}

fn kinds(cabinet: &CabinetReport<Figures>) -> Vec<&'static str> {
    cabinet.events.iter().map(|event| event.kind).collect()
}

#[track_caller]
fn assert_both_play(report: &Report<Figures>) {
    assert!(report.ok, "{report:#?}");
    for (cabinet, other) in report.cabinets.iter().zip([SECOND, FIRST]) {
        assert_eq!(
            (cabinet.status, &cabinet.peers[..]),
            (Ending::Playing, &[other][..]),
            "{report:#?}"
        );
    }
}
