//! What becomes of a command's files: after a second run, an interrupt or damage.

use super::{report, run};
use serde_json::Value;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

fn names(directory: &Path) -> Vec<String> {
    let name =
        |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
    let mut names = Vec::from_iter(fs::read_dir(directory).unwrap().map(name));
    names.sort();
    names
}

#[test]
fn a_second_run_leaves_none_of_the_firsts_files_and_all_others() {
    let directory = TempDir::new().unwrap();
    let here = directory.path();
    report(here, "sim --cabinets 3 --seconds 4 --record .; 1 flip 1", 1);
    fs::write(here.join("cabinet-0-00001.tsc"), "pulled").unwrap();
    report(here, "sim --seconds 1 --record .", 0);
    assert_eq!(names(here), ["cabinet-0-00001.tsc", "cabinet-0.tsr", "cabinet-1.tsr"]);
}

#[test]
fn no_command_writes_over_its_own_input() {
    let directory = TempDir::new().unwrap();
    let here = directory.path();
    let mut cases = vec![
        ("cabinet-5.tsc", "sim --record . --inputs"),
        ("cabinet-0.tsr", "sim --record . --assets"),
        ("flash", "play --headless --flash ./flash --assets"),
    ];
    if cfg!(unix) {
        cases.push(("cabinet-1.gif", "boards --board pico --screen . --assets"));
        cases.push(("board-0.flash", "cabinets --flash . --assets"));
    }
    for (name, line) in cases {
        fs::write(here.join(name), "0 0\n").unwrap();
        let said = String::from_utf8(run(here, &format!("{line} {name}")).stderr).unwrap();
        assert!(said.contains("would destroy the input"), "{line}: {said}");
        assert_eq!(fs::read(here.join(name)).unwrap(), b"0 0\n");
    }
}

#[test]
fn a_bad_byte_is_named_and_the_rest_of_the_file_is_used() {
    let directory = TempDir::new().unwrap();
    let here = directory.path();
    report(here, "sim --seconds 300 --on-desync recover --record .; 1 flip 1", 1);
    let spoil = |name: &str, place: fn(usize) -> usize| {
        let mut bytes = fs::read(here.join(name)).unwrap();
        let at = place(bytes.len());
        bytes[at] ^= 4;
        fs::write(here.join(name), bytes).unwrap();
        at as u64
    };
    let whole = report(here, "replay verify cabinet-0.tsr", 0);
    let at = spoil("cabinet-0.tsr", |length| length / 4);
    let rest = report(here, "replay verify cabinet-0.tsr", 2);
    let number = |value: &Value| value.as_u64().unwrap();
    assert!(
        (number(&rest["damaged"][0]["start"])..number(&rest["damaged"][0]["end"])).contains(&at)
    );
    assert_eq!((&rest["ok"], &rest["checksum"]), (&false.into(), &whole["checksum"]));
    assert!(number(&rest["frames"]) < number(&whole["frames"]) && rest["mismatch_frame"].is_null());

    spoil("cabinet-1.tsc", |length| length - 20);
    let found = report(here, "diagnose cabinet-1.tsc", 0);
    assert_eq!(found["fields"][0]["path"], "fighters[0].health");
    assert!(found["notes"].to_string().contains("damaged in the record"), "{found}");
}

#[cfg(target_os = "linux")]
mod interrupted {
    use super::*;
    use rustix::process::{Pid, Signal, kill_process};
    use std::process::Stdio;

    /// Interrupts a command as soon as it listens for that, twice as `timeout` does.
    fn interrupt(directory: &Path, line: &str) -> (Value, String) {
        let mut command = crate::command(directory, &format!("--json {line}"));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let has_second_thread =
            || names(Path::new(&format!("/proc/{}/task", child.id()))).len() > 1;
        for _ in (0..6000).take_while(|_| !has_second_thread()) {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        (0..2).for_each(|_| kill_process(Pid::from_child(&child), Signal::INT).unwrap());
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130), "{line}: {output:?}");
        (serde_json::from_slice(&output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    #[test]
    fn a_simulation_saves_what_it_has_played() {
        let directory = TempDir::new().unwrap();
        let (played, said) = interrupt(directory.path(), "sim --seconds 604800 --record out");
        assert!(said.contains("interrupted at") && said.contains("go to out"), "{said}");
        let replayed = report(directory.path(), "replay verify out/cabinet-0.tsr", 0);
        assert_eq!(
            (&replayed["checksum"], &replayed["truncated"]),
            (&played["cabinets"][0]["checksum"], &false.into())
        );
    }

    #[test]
    fn a_search_counts_only_what_it_has_tried() {
        for (line, count) in
            [("swarm --seeds 0..1000000", "runs"), ("synctest --cases 1000000", "cases")]
        {
            let (report, said) = interrupt(Path::new("."), line);
            assert!(
                report[count].as_u64().unwrap() < 1_000_000 && said.contains("interrupted"),
                "{report}"
            );
        }
    }
}
