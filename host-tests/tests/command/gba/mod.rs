//! The Game Boy Advance's ROM, in mGBA.

mod framing;
#[cfg(feature = "slow")]
mod slow;

use super::run;
use std::path::Path;

#[track_caller]
fn refusal(directory: &Path, line: &str) -> String {
    let output = run(directory, &format!("boards --board gba {line}"));
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn what_a_cable_or_a_rom_cannot_do_is_refused_by_name() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("notes.gba"), [b'x'; 300]).unwrap();
    for (line, words) in [
        ("--cabinets 5", "4 consoles at most"),
        ("--rtt 50", "--rtt does not apply"),
        ("--seats 2", "no setting for --seats"),
        ("--record out", "no setting for --record"),
        ("--countdown 5", "no setting for --countdown"),
        ("--profile", "--profile needs --board pico"),
        (";3 flip 1", "only be switched off and on"),
        ("--firmware notes.gba", "notes.gba is no Game Boy Advance ROM"),
    ] {
        let error = refusal(directory.path(), line);
        assert!(error.contains(words), "{line}: {error}");
    }
}
