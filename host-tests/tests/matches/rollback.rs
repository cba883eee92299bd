//! Wrong guesses.

use crate::games::{Contrary, trace};
use crate::*;

#[test]
fn the_oldest_guess_of_a_full_window_can_be_contradicted() {
    // Cabinet 1 presses a button for one frame: the first that cabinet 0 does not get in time.
    for window in [1, 2, 8] {
        for snapshots in [1, 2, 8] {
            let pads = trace(600, |frame| [0, u16::from(frame == 61)]);
            let line = format!(
                "--window {window} --snapshots {snapshots} --inputs {}",
                pads.path().display()
            );
            let cabinets = play(&format!("{line} --seconds 3; 0.99 cut 1 0; 1.4 heal 1 0"));
            assert!(cabinets[0].stalled_ticks > 10 && cabinets[0].rollbacks >= 1, "{cabinets:#?}");
            assert!(cabinets[0].resimulated_frames >= window);
        }
    }
}

#[test]
fn every_guess_wrong_on_a_slow_link_raises_no_false_alarm_and_hides_no_true_one() {
    let line = "--rtt 300 --jitter 20 --window 14";
    let cabinets = play_as::<Contrary>(line);
    assert_uneventful(&cabinets);
    assert!(cabinets[0].rollbacks > 300);
    let planted = outcome::<Contrary>(&format!("{line}; 3 flip 1"));
    for cabinet in &planted.cabinets {
        assert_eq!(named(cabinet, "desync"), [(1, planted.planted[0].frame.number())]);
    }
}

#[test]
fn fewer_snapshots_cost_more_frames_and_nothing_else() {
    let run = |snapshots| play(&format!("--snapshots {snapshots} {LINK_C}")).remove(0);
    let (one, eight) = (run(1), run(8));
    assert_eq!((&one.checksum, one.rollbacks), (&eight.checksum, eight.rollbacks));
    assert!(one.resimulated_frames > eight.resimulated_frames);
}

#[test]
fn rollback_and_input_delay_mix_in_one_match() {
    let cabinets = play(&format!(
        "--cabinets 3 {LINK_C}; 0 window 1 0; 0 delay 1 6; 0 window 2 3; 0 delay 2 3"
    ));
    assert_uneventful(&cabinets);
    assert!(cabinets[0].rollbacks > 0 && cabinets[1].rollbacks == 0);
    assert!(cabinets.iter().all(|cabinet| stalled_percent(cabinet) < 2.0), "{cabinets:#?}");
}
