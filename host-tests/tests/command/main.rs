//! The `tickstep` command as scripts use it: exit status, JSON and error messages.

#[cfg(unix)]
mod gba;
#[cfg(unix)]
mod library;
mod manual;
#[cfg(all(unix, feature = "slow"))]
mod nucleo;
mod outputs;
#[cfg(feature = "raid")]
mod raid;

use serde_json::{Value, json};
use std::path::Path;
use std::process::{Command, Output};

/// Arguments, then actions after semicolons.
fn command(directory: &Path, line: &str) -> Command {
    let mut parts = line.split(';');
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickstep"));
    command.current_dir(directory).args(parts.next().unwrap().split_whitespace());
    command.args(parts.flat_map(|action| ["--at", action]));
    command
}

fn run(directory: &Path, line: &str) -> Output {
    command(directory, line).output().unwrap()
}

#[track_caller]
fn report(directory: &Path, line: &str, status: i32) -> Value {
    let output = run(directory, &format!("--json {line}"));
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_match_reports_the_documented_fields() {
    let report = report(Path::new("."), "sim --seconds 2", 0);
    assert_eq!((&report["ok"], &report["planted"]), (&json!(true), &json!([])));
    let cabinet = &report["cabinets"][0];
    let expected = json!({
        "id": 0, "status": "playing", "peers": [1], "matches_reference": true, "stalled_ticks": 0,
        "rejected_packets": 0, "events": [{ "time": 0.0, "kind": "started", "cabinet": 0, "frame": 1 }],
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, value)| assert_eq!(&cabinet[name], value));
    for count in ["confirmed_frames", "ticks", "packets_sent", "bytes_sent"] {
        assert!(cabinet[count].as_u64().unwrap() >= 118, "{count}");
    }
    assert!(cabinet["rollbacks"].as_u64() <= cabinet["resimulated_frames"].as_u64());
    assert_eq!(cabinet["checksum"].as_str().unwrap().len(), 8);
}

#[test]
fn a_wrong_call_exits_with_2_and_names_the_cause() {
    for (line, cause) in [
        ("sim --cabinets 5 --seats 2", "more than 8 seats"),
        ("sim --loss 101", "0 to 100 percent"),
        ("sim --seconds nan", "seconds"),
        ("sim --delay 45", "the limit is 47"),
        ("sim --inputs missing.txt", "cannot read missing.txt"),
        ("sim; 1 off 2", "no cabinet 2"),
        ("sim; 1 explode 0", "unknown action"),
        ("sim; 1 cut 0", "cut A B"),
        ("sim; 11 off 1", "past the end, at 10 s"),
        ("boards --seconds 2; 3 off 1", "past the end"),
        ("sim --seconds 604800 --record Cargo.toml/out", "cannot make the directory"),
        ("boards --board pico --settings 0,0,0,0,0,0,0,1", "give --set"),
        ("boards; 1 clock 0 100", "`sim` only"),
        ("boards --firmware Cargo.toml", "not an ELF file"),
        ("swarm --seeds 5..5", "range"),
        ("sim --set lives=2", "this game has round-seconds=1..255"),
        ("swarm --set rounds-to-win=10", "1..9"),
        ("synctest --set grace", "NAME=VALUE"),
        ("diagnose Cargo.toml", "Cargo.toml"),
    ] {
        let output = run(Path::new("."), line);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{line}: {output:?}");
    }
}

#[test]
fn a_setting_by_name_is_the_same_as_its_byte() {
    let checksum = |options: &str| {
        let report = report(Path::new("."), &format!("sim --seconds 1 {options}"), 0);
        report["cabinets"][0]["checksum"].clone()
    };
    let named = checksum("--set Round-Seconds=30");
    assert_eq!(named, checksum("--settings 30"));
    assert_ne!(named, checksum(""));
    assert_eq!(checksum("--settings 30,1 --set rounds-to-win=3"), checksum("--settings 30,3"));
}

#[test]
fn every_command_that_starts_matches_takes_the_games_options() {
    let unix = ["boards", "cabinets"].into_iter().filter(|_| cfg!(unix));
    for name in ["sim", "swarm", "synctest", "tune", "play --headless"].into_iter().chain(unix) {
        let line = format!("{name} --settings 30 --set rounds-to-win=3 --assets missing.bin");
        let said = String::from_utf8(run(Path::new("."), &line).stderr).unwrap();
        assert!(said.contains("cannot read missing.bin"), "{line}: {said}");
    }
}

#[test]
fn a_link_that_carries_nothing_is_not_called_ok() {
    let output = run(Path::new("."), "sim --loss 100 --seconds 5");
    let [printed, said] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(said.contains("no packet gets through"), "{said}");
    assert!(printed.contains("played alone") && !printed.contains("OK"), "{printed}");
}

/// Plants a fault with `player`, which is `sim` or `boards`, and has it explained.
fn plant_and_diagnose(player: &str) {
    let directory = tempfile::tempdir().unwrap();
    let line = format!("{player} --cabinets 3 --seconds 5 --timeout 20000 --record out; 2 flip 1");
    let played = report(directory.path(), &line, 1);
    let planted = &played["planted"][0];
    assert_eq!((&planted["cabinet"], &planted["field"]), (&json!(1), &json!("fighters[0].health")));
    let found = report(directory.path(), "diagnose out/cabinet-0.tsc", 0);
    assert_eq!((&found["frame"], &found["cabinet"]), (&planted["frame"], &planted["cabinet"]));
    assert_eq!(found["fields"][0]["path"], planted["field"]);
    assert_eq!(found["root_cause"], "damaged_memory");
    assert_eq!(found["metadata"][1], format!("build {:?}", env!("CARGO_PKG_VERSION")));
    let replayed = report(directory.path(), "replay verify out/cabinet-2.tsr", 0);
    assert_eq!(replayed["checksum"], played["cabinets"][2]["checksum"]);
}

#[test]
fn a_planted_fault_exits_with_1_and_is_explained() {
    plant_and_diagnose("sim");
}

#[cfg(feature = "emulated")]
mod boards {
    use super::*;

    fn cabinets(line: &str) -> Vec<Value> {
        report(Path::new("."), &format!("boards {line}"), 0)["cabinets"].as_array().unwrap().clone()
    }

    fn kinds(cabinet: &Value) -> Vec<&str> {
        cabinet["events"]
            .as_array()
            .unwrap()
            .iter()
            .map(|event| event["kind"].as_str().unwrap())
            .collect()
    }

    #[test]
    fn two_boards_agree_with_the_std_build_in_both_modes() {
        for mode in ["rollback", "delay"] {
            for cabinet in cabinets(&format!(
                "--mode {mode} --seconds 5 --timeout 20000 --rtt 100 --jitter 10 --loss 5"
            )) {
                assert!(cabinet["confirmed_frames"].as_u64().unwrap() > 60, "{cabinet}");
                assert_eq!(cabinet["rollbacks"] != 0, mode == "rollback", "{cabinet}");
            }
        }
    }

    #[test]
    fn a_planted_fault_exits_with_1_and_is_explained() {
        plant_and_diagnose("boards");
    }

    #[test]
    fn diagnose_tries_a_capture_on_an_emulated_processor() {
        let directory = tempfile::tempdir().unwrap();
        report(directory.path(), "sim --seconds 4 --record .; 2 flip 1", 1);
        let found = report(directory.path(), "diagnose cabinet-0.tsc --cpu cortex-m0", 0);
        assert_eq!(found["evidence"][1], "This build gets one state on this machine, cortex-m0.");
    }

    #[test]
    fn boards_obey_every_action() {
        let actions =
            "1 delay 0 2; 1 freeze 1 200; 2 cut 0 1; 2.2 heal 0 1; 3 leave 2; 4 on 2; 4 off 3";
        let cabinets = cabinets(&format!(
            "--cabinets 3 --spectators 1 --seconds 9 --timeout 20000 --key 7; {actions}"
        ));
        assert_eq!((&cabinets[0]["delay"], &cabinets[0]["peers"]), (&json!(2), &json!([1, 2])));
        assert!(
            kinds(&cabinets[0]).contains(&"dropped") && kinds(&cabinets[0]).contains(&"joined")
        );
        assert_eq!(cabinets[3]["status"], "off");
    }

    #[test]
    fn a_missing_emulator_is_named() {
        let firmware =
            tickstep_host::lan::Firmware::build(Path::new("../boards/mps2"), &[]).unwrap();
        let mut command = command(Path::new("."), "boards --firmware");
        let output = command.arg(firmware.path()).env("PATH", "").output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("install QEMU"));
    }

    #[cfg(feature = "slow")]
    mod slow {
        use super::*;

        /// The pause is longer than the minute after which an ARP cache would forget the dead board.
        #[test]
        fn a_board_rejoins_after_the_others_have_played_on_for_75_seconds() {
            let cabinets =
                cabinets("--cabinets 3 --seconds 85 --rtt 40 --loss 2; 4 off 1; 79 on 1");
            assert!(cabinets.iter().all(|cabinet| cabinet["peers"].as_array().unwrap().len() == 2));
            let frame = |kind| {
                let events = cabinets[0]["events"].as_array().unwrap();
                events.iter().find(|event| event["kind"] == kind).unwrap()["frame"]
                    .as_u64()
                    .unwrap()
            };
            assert!(frame("joined") - frame("dropped") > 70 * 60);
        }
    }
}
