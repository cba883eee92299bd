//! The commands' arguments and verdicts, as the `tickstep` command gets them.

use crate::offline::{record, start};
use brawl::Brawl;
use tickstep::Game;

/// Runs a command line, in which `FILE` stands for a file with these bytes.
fn run(line: &str, bytes: &[u8]) -> Result<bool, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let words = line.split(' ').map(|word| word.replace("FILE", file.path().to_str().unwrap()));
    tickstep_host::run::<Brawl>(words).map_err(|error| format!("{error:#}"))
}

#[test]
fn verdicts_tell_a_failed_check_from_a_passed_one() {
    let sound = record::<Brawl>(0, 100, |_, _| {}).0;
    let faulty = record::<Brawl>(0, 100, |_, state| state.restart(&start(0))).0;
    assert_eq!(run("replay verify FILE", &sound), Ok(true));
    assert_eq!(run("replay verify FILE", &faulty), Ok(false));
    assert_eq!(run("synctest --cases 2 --depth 0 --settings 30,2", &[]), Ok(true));
}

#[test]
fn wrong_calls_name_their_cause() {
    let recording = record::<Brawl>(0, 10, |_, _| {}).0;
    for (line, cause) in [
        ("replay verify FILE.missing", "cannot read"),
        ("diagnose FILE", "captures in .tsc"),
        ("crosscheck FILE --cpu z80", "powerpc"),
        ("synctest --settings 256", "0 to 255"),
        ("synctest --settings 1,2,3,4,5,6,7,8,9", "eight numbers"),
    ] {
        let error = run(line, &recording).unwrap_err();
        assert!(error.contains(cause), "{line}: {error}");
    }
}
