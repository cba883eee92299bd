//! The options and actions of `boards`.

use super::{SECOND, assert_both_play, kinds, room, scenario};
use brawl::Brawl;
use std::fs;
use tickstep::recording::{Advance, Replay};
use tickstep::{Seat, SeatSet};
use tickstep_host::boards::pico::Figures;
use tickstep_host::boards::product::Report;
use tickstep_host::outcome::Ending;
use tickstep_host::verify;

fn play(line: &str) -> Report<Figures> {
    room(&scenario(line)).finish(&mut ()).unwrap()
}

#[test]
fn the_same_arguments_give_the_same_match_and_another_seed_another() {
    let play = |seed| play(&format!("--seconds 4 --rtt 50 --jitter 10 --loss 10 --seed {seed}"));
    let first = play(1);
    assert_eq!(first, play(1));
    assert_ne!(first.cabinets[0].checksum, play(2).cabinets[0].checksum);
}

#[test]
fn a_cabinet_that_loses_its_power_is_dropped_and_joins_again_with_one_recording_of_both_lives() {
    let directory = tempfile::tempdir().unwrap();
    let report =
        play(&format!("--seconds 13 --record {};6 off 1;8.5 on 1", directory.path().display()));
    assert_both_play(&report);
    assert_eq!(kinds(&report.cabinets[0]), ["started", "dropped", "joined"]);
    let recording = fs::read(directory.path().join("cabinet-1.tsr")).unwrap();
    let verified = verify::recording::<Brawl>(&recording, &[]).unwrap();
    let second = &report.cabinets[1];
    assert_eq!((verified.frames, &verified.checksum), (second.checked_frames, &second.checksum));
    assert_eq!(verified.metadata.iter().filter(|it| *it == "cabinet 1").count(), 2);
}

#[test]
fn a_flipped_state_fails_the_run_and_leaves_a_capture() {
    let directory = tempfile::tempdir().unwrap();
    let report = play(&format!("--seconds 7 --record {};4 flip 1", directory.path().display()));
    let matches: Vec<_> = report.cabinets.iter().map(|it| it.matches_reference).collect();
    assert_eq!((report.ok, matches), (false, vec![true, false]));
    assert_eq!(kinds(&report.cabinets[1]), ["started", "desync", "recovered"]);
    let capture = directory.path().join("cabinet-0.tsc");
    assert!(tickstep_host::run::<Brawl>(["diagnose".as_ref(), capture.as_os_str()]).unwrap());
}

#[test]
fn a_freeze_shows_in_the_figures_and_one_that_the_watchdog_ends_fails_the_run() {
    let report = play("--seconds 5;4 freeze 1 50");
    assert_both_play(&report);
    let figures = &report.cabinets[1].figures;
    assert!((2..=4).contains(&figures.late_ticks), "{figures:?}");
    assert!((50.0..52.0).contains(&figures.longest_switch_gap_ms), "{figures:?}");

    let report = play("--cabinets 1 --seconds 10;1 freeze 0 9000");
    assert_eq!((report.ok, report.cabinets[0].resets), (false, 1));
}

#[test]
fn a_trace_reaches_every_seat_through_the_switches_and_a_spectator_follows() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    // Each seat presses each button but the coin, at a time of its own.
    let line = |frame: u32| {
        [0, 1, 2, 3].map(|seat| format!("{:x} ", 1 << ((frame / 8 + 2 * seat) % 10))).concat()
            + "\n"
    };
    fs::write(path.join("trace"), (0..80).map(line).collect::<String>()).unwrap();
    let options = "--seconds 5.5 --seats 2 --spectators 1 --key 1234";
    let report = play(&format!("{options} --inputs {0}/trace --record {0}", path.display()));
    assert!(report.ok && report.cabinets[0].peers == [SECOND], "{report:#?}");
    let spectator = &report.cabinets[2];
    assert!(
        spectator.status == Ending::Spectating && spectator.figures.pictures_per_second > 20.0,
        "{spectator:?}"
    );

    let recording = fs::read(path.join("cabinet-2.tsr")).unwrap();
    let mut replay = Replay::<Brawl, _>::open(&recording[..], &[]).unwrap();
    replay.seek(tickstep::Frame::new(60)).unwrap();
    for _ in 0..80 {
        let Some(Advance::Stepped(inputs)) = replay.advance().unwrap() else {
            panic!("it ends early")
        };
        assert_eq!(inputs.seats(), SeatSet::from_bits(0xf));
        let frame = replay.frame().number();
        for seat in 0..4 {
            // The hands begin by a page, whose frame is a few behind, and a release is debounced.
            let held = |lag: u32| 1 << (((frame - lag) / 8 + 2 * seat) % 10);
            let (pressed, possible) =
                (inputs.packed(Seat::new(seat as u8)).unwrap(), held(0) | held(7));
            assert_eq!(pressed & !possible, 0, "frame {frame}, seat {seat}");
            assert!(pressed != 0 || held(0) != held(7), "frame {frame}, seat {seat}");
        }
    }
}
