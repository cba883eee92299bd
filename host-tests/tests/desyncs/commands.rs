//! The commands' arguments and verdicts, as the `tickstep` command gets them.

use crate::diagnose::{self, Drift};
use crate::offline::record;
use clap::Parser;
use tickstep_host as host;

#[derive(Parser)]
enum Command {
    Verify(host::verify::Args),
    Diagnose(host::diagnose::Args),
    Synctest(host::synctest::Args),
    Crosscheck(host::crosscheck::Args),
}

/// Runs a command line, in which `FILE` stands for a file with these bytes.
fn run(line: &str, bytes: &[u8]) -> Result<bool, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let words = line.split(' ').map(|word| word.replace("FILE", file.path().to_str().unwrap()));
    let command = Command::try_parse_from(std::iter::once("tickstep".into()).chain(words));
    let verdict = match command.map_err(|error| error.to_string())? {
        Command::Verify(args) => host::verify::run::<Drift>(args, true),
        Command::Diagnose(args) => host::diagnose::run::<Drift>(args, false),
        Command::Synctest(args) => host::synctest::run::<Drift>(args, false),
        Command::Crosscheck(args) => host::crosscheck::run::<Drift>(args, false),
    };
    verdict.map_err(|error| format!("{error:#}"))
}

#[test]
fn verdicts_tell_a_failed_check_from_a_passed_one() {
    let sound = record::<Drift>(0, 100, |_, _| {}).0;
    let faulty = record::<Drift>(0, 100, |_, state| *state = Drift::default()).0;
    assert_eq!(run("verify FILE", &sound), Ok(true));
    assert_eq!(run("verify FILE", &faulty), Ok(false));
    assert_eq!(run("diagnose FILE", &diagnose::sample()), Ok(true));
    assert_eq!(run("synctest --cases 2 --depth 0 --settings 30,2", &[]), Ok(true));
    assert_eq!(run("synctest --seats 3", &[]), Ok(false), "the game has two fighters");
}

#[test]
fn wrong_calls_name_their_cause() {
    let recording = record::<Drift>(0, 10, |_, _| {}).0;
    for (line, cause) in [
        ("verify FILE.missing", "cannot read"),
        ("diagnose FILE", "captures in .tsc"),
        ("crosscheck FILE --cpu cortex-m0", "--runner DIR"),
        ("crosscheck FILE --cpu z80", "powerpc"),
        ("synctest --settings 256", "not a byte"),
        ("synctest --settings 1,2,3,4,5,6,7,8,9", "eight bytes"),
    ] {
        let error = run(line, &recording).unwrap_err();
        assert!(error.contains(cause), "{line}: {error}");
    }
}
