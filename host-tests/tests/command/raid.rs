//! Every command works on the second reference game, with no flag for its assets.

use serde_json::Value;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// Arguments, then actions after semicolons. The command has to end with `status`.
#[track_caller]
fn raid(directory: &Path, line: &str, status: i32) -> Value {
    let mut parts = line.split(';');
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickstep-raid"));
    command.current_dir(directory).arg("--json").args(parts.next().unwrap().split_whitespace());
    let output = command.args(parts.flat_map(|action| ["--at", action])).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

/// A cabinet drops out and joins again when the state is at its largest.
fn busy_match() -> TempDir {
    let directory = TempDir::new().unwrap();
    let line = "sim --cabinets 4 --rtt 40 --seconds 25 --record v;14 off 3;18 on 3";
    assert_eq!(raid(directory.path(), line, 0)["cabinets"][3]["status"], "playing");
    directory
}

#[test]
fn each_cabinet_of_a_recording_has_its_own_camera() {
    let directory = busy_match();
    let here = directory.path();
    raid(here, "replay verify v/cabinet-0.tsr", 0);
    let clips = [0, 1].map(|cabinet| {
        raid(here, &format!("replay gif v/cabinet-{cabinet}.tsr --from 5 --to 5.02 -o a.gif"), 0);
        std::fs::read(here.join("a.gif")).unwrap()
    });
    assert_ne!(clips[0], clips[1]);
    let page = raid(here, "replay view v/cabinet-0.tsr --from 12 --to 13 -o a.html", 0);
    assert!(page["bytes"].as_u64().unwrap() < 500_000, "{page}");
}

#[test]
fn a_recording_needs_the_map_that_it_was_played_on() {
    let directory = TempDir::new().unwrap();
    let here = directory.path();
    std::fs::write(here.join("map.txt"), format!("{:#^31}\n", "T").repeat(128)).unwrap();
    raid(here, "sim --seconds 2 --assets map.txt --record v", 0);
    raid(here, "replay verify v/cabinet-0.tsr --assets map.txt", 0);
    raid(here, "replay verify v/cabinet-0.tsr", 2);
}

#[cfg(feature = "slow")]
mod slow {
    use super::*;

    #[test]
    fn raid_is_deterministic_under_faults_and_on_every_processor() {
        let directory = busy_match();
        let here = directory.path();
        raid(here, "synctest", 0);
        raid(here, "swarm --seeds 0..100", 0);
        let report = raid(here, "crosscheck v/cabinet-0.tsr", 0);
        assert_eq!(report["targets"].as_array().unwrap().len(), 12);
    }

    #[test]
    fn five_minutes_make_a_page_of_under_twenty_megabytes() {
        let directory = TempDir::new().unwrap();
        let line = "sim --cabinets 4 --rtt 120 --jitter 10 --loss 5 --seconds 300 --record v";
        raid(directory.path(), line, 0);
        let page = raid(directory.path(), "replay view v/cabinet-0.tsr -o a.html", 0);
        assert!(page["bytes"].as_u64().unwrap() < 20_000_000, "{page}");
    }

    #[test]
    fn raid_plays_on_emulated_boards() {
        let report = raid(Path::new("."), "boards --seconds 10 --rtt 40", 0);
        assert_eq!(report["cabinets"][0]["peers"][0], 1);
    }
}
