//! One bug of each kind in raid: `diagnose` names it, or says that it cannot tell.

mod game;
mod hall;

use game::{Bug, COMPUTER, Computer, PAYDAY, PC, Planted};
use hall::{Files, Machine, USUAL, play};
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_host::diagnose::RootCause::{
    self, DamagedMemory, OtherBuild, OtherProcessor, OutsideState, UnsavedField,
};
use tickstep_host::diagnose::{self, Diagnosis};

/// It comes when the bonus is being paid already.
const LATE: Machine = Machine { boots_at: Duration::from_secs(5), ..USUAL };
const RAISED: Computer = Computer { raise: 21, ..PC };
const PICO: Machine =
    Machine { computer: Computer { word_bits: 32, ..PC }, processor: "arm", ..USUAL };

/// In a fresh process, with the capture of `cabinet` and these other files.
fn diagnose_with(files: &[Files; 2], cabinet: usize, others: &[&[u8]]) -> Diagnosis {
    COMPUTER.set(PC);
    let diagnosis =
        diagnose::capture_among::<Planted>(&files[cabinet].capture, others, &[]).unwrap();
    println!("{diagnosis}");
    diagnosis
}

fn alone(files: &[Files; 2], cabinet: usize) -> Diagnosis {
    diagnose_with(files, cabinet, &[])
}

fn with_all(files: &[Files; 2], cabinet: usize) -> Diagnosis {
    let others = Vec::from_iter(files.iter().flat_map(|it| [&it.capture[..], &it.recording[..]]));
    diagnose_with(files, cabinet, &others)
}

#[track_caller]
fn assert_points_to(diagnosis: &Diagnosis, cause: RootCause, field: &str) {
    assert_eq!((diagnosis.root_cause, &diagnosis.possible_causes[..]), (Some(cause), &[cause][..]));
    assert_eq!(Vec::from_iter(diagnosis.fields.iter().map(|it| &it.path)), [field]);
    assert!(diagnosis.exact && diagnosis.to_string().contains(&format!("points to {cause}")));
}

#[track_caller]
fn assert_cannot_tell(diagnosis: &Diagnosis, left: &[RootCause]) {
    assert_eq!((diagnosis.root_cause, &diagnosis.possible_causes[..]), (None, left));
    assert!(diagnosis.to_string().contains("cannot tell"));
}

/// The files of a match in which only the joiner, cabinet 1, has seen a desync.
fn joined(bug: Bug, machines: [Machine; 2]) -> [Files; 2] {
    let files = play(bug, machines, false);
    assert!(files[0].capture.is_empty() && !files[1].capture.is_empty());
    files
}

#[test]
fn sound_cabinets_leave_no_capture() {
    assert!(play(Bug::None, [PICO, LATE], true).iter().all(|files| files.capture.is_empty()));
}

#[test]
fn a_static_is_named_from_a_joiners_capture_alone() {
    let diagnosis = alone(&joined(Bug::Static, [USUAL, LATE]), 1);
    assert_points_to(&diagnosis, OutsideState, "bonus");
    assert_eq!(
        (diagnosis.cabinet, diagnosis.fields_frame),
        (Some(Cabinet::new(1)), Some(diagnosis.frame))
    );
    assert!(!diagnosis.to_string().contains("other cabinet's capture"));
}

#[test]
fn a_static_that_rollbacks_upset_is_named_from_either_capture() {
    let files = play(Bug::Static, [USUAL; 2], true);
    for cabinet in 0..2 {
        assert_points_to(&with_all(&files, cabinet), OutsideState, "bonus");
    }
}

#[test]
fn a_skipped_field_is_named_from_a_joiners_capture_alone() {
    let files = joined(Bug::SkippedStreak, [USUAL, LATE]);
    assert_points_to(&alone(&files, 1), UnsavedField, "bonus");
    let diagnosis = with_all(&files, 1);
    assert_points_to(&diagnosis, UnsavedField, "bonus");
    assert_eq!(diagnosis.fields_frame, Some(diagnosis.frame));
}

#[test]
fn a_skipped_field_that_only_start_writes_takes_the_members_recording() {
    let files = joined(Bug::SkippedRate, [USUAL, LATE]);
    assert_cannot_tell(
        &alone(&files, 1),
        &[OutsideState, UnsavedField, OtherBuild, OtherProcessor, DamagedMemory],
    );
    let diagnosis = with_all(&files, 1);
    assert_points_to(&diagnosis, UnsavedField, "bonus");
    let value = |text: &str| text.parse::<u32>().unwrap();
    assert_eq!(value(&diagnosis.fields[0].expected) - value(&diagnosis.fields[0].actual), 7);
}

#[test]
fn a_skipped_field_that_shows_after_the_joiner_is_seated_is_named() {
    let early = Machine { boots_at: Duration::from_millis(1500), ..USUAL };
    let files = play(Bug::SkippedRate, [USUAL, early], false);
    for cabinet in 0..2 {
        let diagnosis = with_all(&files, cabinet);
        assert_points_to(&diagnosis, UnsavedField, "bonus");
        assert_eq!(diagnosis.frame.number(), PAYDAY);
    }
}

#[test]
fn a_field_that_clone_forgets_is_named() {
    assert_points_to(
        &with_all(&play(Bug::ForgottenStreak, [USUAL; 2], true), 0),
        UnsavedField,
        "bonus",
    );
}

#[test]
fn another_build_is_named_once_its_name_is_known() {
    let files = play(Bug::None, [USUAL, Machine { computer: RAISED, build: "1.1", ..USUAL }], true);
    for diagnosis in [with_all(&files, 0), with_all(&files, 1), alone(&files, 1)] {
        assert_points_to(&diagnosis, OtherBuild, "bonus");
        assert_eq!((diagnosis.frame.number(), diagnosis.cabinet), (PAYDAY, Some(Cabinet::new(1))));
    }
    assert_cannot_tell(&alone(&files, 0), &[OutsideState, OtherBuild, OtherProcessor]);
}

#[test]
fn a_joiner_of_another_build_is_named_by_the_members_recording() {
    let files = joined(Bug::None, [USUAL, Machine { computer: RAISED, build: "1.1", ..LATE }]);
    assert_points_to(&with_all(&files, 1), OtherBuild, "bonus");
    let files = joined(Bug::None, [Machine { computer: RAISED, build: "1.1", ..USUAL }, LATE]);
    assert_eq!(with_all(&files, 1).root_cause, Some(OtherBuild));
}

#[test]
fn another_build_under_the_same_name_is_not_guessed() {
    let files = play(Bug::None, [USUAL, Machine { computer: RAISED, ..USUAL }], true);
    assert_cannot_tell(&with_all(&files, 0), &[OutsideState, OtherBuild]);
}

#[test]
fn a_joiner_that_is_off_by_one_bit_is_not_taken_for_damaged() {
    let verdicts = [1, 2, 4, 8].map(|raise| {
        let files =
            joined(Bug::None, [USUAL, Machine { computer: Computer { raise, ..PC }, ..LATE }]);
        with_all(&files, 1)
    });
    assert!(
        verdicts
            .iter()
            .all(|it| it.root_cause.is_none() && it.possible_causes.contains(&OtherBuild))
    );
    assert!(verdicts.iter().any(|it| it.to_string().contains("One flipped bit")));
}

#[test]
fn another_processor_is_named_unless_the_builds_differ_too() {
    let diagnosis = with_all(&play(Bug::WordSize, [PICO, USUAL], true), 1);
    assert_points_to(&diagnosis, OtherProcessor, "bonus");
    assert_eq!(diagnosis.cabinet, Some(Cabinet::new(0)), "the re-run overrules the vote");
    let files = play(Bug::WordSize, [Machine { build: "1.1", ..PICO }, USUAL], true);
    assert_cannot_tell(&with_all(&files, 1), &[OtherBuild, OtherProcessor]);
}

#[test]
fn a_flipped_bit_is_found_though_it_has_spread_and_builds_and_processors_differ() {
    let files = play(
        Bug::None,
        [USUAL, Machine { build: "1.1", damage: Some((100, 1 << 27)), ..PICO }],
        false,
    );
    for cabinet in 0..2 {
        let diagnosis = with_all(&files, cabinet);
        assert_points_to(&diagnosis, DamagedMemory, "dice");
        assert_eq!((diagnosis.frame.number(), diagnosis.cabinet), (100, Some(Cabinet::new(1))));
        assert!(
            diagnosis.fields_frame != Some(diagnosis.frame)
                && diagnosis.to_string().contains("dice went from")
        );
    }
}

#[test]
fn a_flipped_bit_is_not_blamed_on_a_bug_that_the_game_has_elsewhere() {
    let files =
        play(Bug::SkippedStreak, [USUAL, Machine { damage: Some((100, 1)), ..USUAL }], false);
    let diagnosis = with_all(&files, 0);
    assert_points_to(&diagnosis, DamagedMemory, "dice");
    assert!(diagnosis.to_string().contains("That is a bug too"));
}

#[test]
fn a_stray_write_of_many_bits_is_not_guessed() {
    let files =
        play(Bug::None, [USUAL, Machine { damage: Some((100, 0xdead_beef)), ..USUAL }], false);
    assert_cannot_tell(&with_all(&files, 0), &[OutsideState, UnsavedField, DamagedMemory]);
}

#[test]
fn the_files_of_another_match_are_not_believed() {
    let files = play(Bug::None, [USUAL, Machine { computer: RAISED, ..USUAL }], true);
    let [_, stranger] = play(Bug::WordSize, [USUAL, Machine { build: "2.0", ..PICO }], true);
    let diagnosis = diagnose_with(&files, 0, &[&stranger.capture, &stranger.recording, b"junk"]);
    assert_cannot_tell(&diagnosis, &[OutsideState, OtherBuild, OtherProcessor]);
}
