//! `--game`, with the C example and with variants of it.

use super::{report, run};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// A directory with `NAME.so` for each of the variants, which are macros of `variants.c`.
fn libraries(variants: &[&str]) -> TempDir {
    let (directory, api) = (TempDir::new().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
    for variant in variants {
        let status = Command::new("cc")
            .current_dir(api.join("../hal/c"))
            .args("-std=c11 -O1 -Wall -Werror -shared -fPIC -Iinclude -Iexamples/trails".split(' '))
            .args([&format!("-D{variant}"), "tests/variants.c", "-o"])
            .arg(directory.path().join(format!("{variant}.so")))
            .status();
        assert!(status.unwrap().success());
    }
    directory
}

fn paths(fields: &Value) -> Vec<&str> {
    fields.as_array().unwrap().iter().map(|field| field["path"].as_str().unwrap()).collect()
}

#[test]
fn a_sound_game_passes_every_tool_with_its_state_in_a_global_or_with_wide_inputs() {
    let directory = libraries(&["SOUND", "GLOBAL", "WIDE"]);
    let ok = |line: &str| report(directory.path(), line, 0);
    let mut checksums = Vec::new();
    for game in ["--game SOUND.so", "--game GLOBAL.so", "--game WIDE.so"] {
        let outcome =
            ok(&format!("sim {game} --rtt 100 --loss 5 --seconds 8 --record out; 5 on 1"));
        let late = &outcome["cabinets"][1];
        assert!(late["peers"] == json!([0]) && late["rollbacks"].as_u64() > Some(5), "{late}");
        let replay = ok(&format!("replay verify {game} out/cabinet-1.tsr"));
        assert_eq!(replay["checksum"], late["checksum"]);
        checksums.push(late["checksum"].clone());
        ok(&format!("synctest {game} --cases 2"));
        assert_eq!(ok(&format!("swarm {game} --seeds 0..3"))["runs"], 3);
    }
    let tuned = ok("tune --game SOUND.so --rtt 60 --seconds 3 --delays 0 --windows 0,8");
    assert_eq!(tuned["recommendation"]["window"], 8);
    assert!(checksums[0] == checksums[1] && checksums[0] != checksums[2]);
}

#[test]
fn a_bug_in_c_is_named_by_frame_and_field() {
    let directory = libraries(&["SOUND", "HIDDEN_STATE"]);
    let report = |line, status| report(directory.path(), line, status);
    let failure = &report("synctest --game HIDDEN_STATE.so", 1)["failure"];
    assert_eq!(
        (&failure["frame"], paths(&failure["fields"])),
        (&json!(100), vec!["riders[1].wins"])
    );

    report("sim --game HIDDEN_STATE.so --seconds 4 --record out", 1);
    let diagnosis = report("diagnose --game SOUND.so out/cabinet-0.tsc", 0);
    assert_eq!((&diagnosis["frame"], &diagnosis["cabinet"]), (&json!(100), &json!(1)));
    assert_eq!(paths(&diagnosis["fields"]), ["riders[1].wins"]);

    let planted = &report("sim --game SOUND.so --seconds 3; 1 flip 1", 1)["planted"][0];
    assert_eq!(planted["field"], "random");
}

#[test]
fn a_write_without_a_mark_and_a_mark_outside_the_memory_are_caught() {
    let directory = libraries(&["UNMARKED_WRITE", "STRAY_MARK"]);
    let failure = &report(directory.path(), "synctest --game UNMARKED_WRITE.so", 1)["failure"];
    assert_eq!((&failure["frame"], &failure["check"]), (&json!(100), &json!({ "unmarked": 192 })));
    let output = run(directory.path(), "synctest --game STRAY_MARK.so --cases 2");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("outside its tracked memory"));
}

#[test]
fn a_wrong_library_or_file_is_refused_with_the_cause() {
    let directory = libraries(&["SOUND", "NAMELESS"]);
    std::fs::write(directory.path().join("text.so"), "no library").unwrap();
    report(directory.path(), "sim --seconds 1 --record brawl", 0);
    for (line, cause) in [
        ("sim --game missing.so", "--game missing.so: cannot find it"),
        ("swarm --game text.so", "cannot load it"),
        ("synctest --game NAMELESS.so", "needs a name"),
        ("swarm --game SOUND.so --assets missing", "cannot read missing"),
        ("replay verify --game SOUND.so brawl/cabinet-0.tsr", "this is \"trails\""),
        ("boards --game SOUND.so", "--game"),
    ] {
        let output = run(directory.path(), line);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && error.contains(cause), "{line}: {error}");
    }
}
