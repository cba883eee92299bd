//! A match that somebody holds goes on. Every run here also fails if a match is lost.

use crate::games::{Duet, trace};
use crate::*;

fn unplugged(cabinet: u8, from: f64, to: f64) -> String {
    format!("{from} unplug {cabinet}; {to} plug {cabinet}")
}

#[test]
fn a_newcomer_keeps_the_match_when_the_other_leaves() {
    let cabinets = play("--seconds 26; 8 off 1; 19 on 1; 19.5 leave 0");
    assert!((1430..1470).contains(&cabinets[1].confirmed_frames), "{cabinets:#?}");
}

#[test]
fn a_reboot_with_a_late_link_joins_the_older_match_however_many_it_brings() {
    let cabinets =
        play(&format!("--eager --seconds 30; 10 off 0; 15 on 0; {}", unplugged(0, 14.0, 18.5)));
    assert_together(&cabinets, &[0, 1]);
    assert!(cabinets[0].confirmed_frames > 1650, "{cabinets:#?}");
    let reboots = "10 off 0; 10 off 1; 15 on 0; 15 on 1";
    let cabinets = play(&format!(
        "--eager --cabinets 3 --seconds 30; {reboots}; {}",
        unplugged(2, 14.0, 22.0)
    ));
    assert_together(&cabinets, &[0, 1, 2]);
    assert!(cabinets[0].confirmed_frames > 1650, "{cabinets:#?}");
}

#[test]
fn a_match_that_is_played_goes_before_an_older_one_that_is_idle() {
    // Everybody moves in a match's first 20 s, and nobody after.
    let pads = trace(9000, |frame| [u16::from(frame < 1200 && frame % 40 < 2); 2]);
    let meeting = |at: f64| {
        let (on, end, inputs) = (at - 10.0, at + 5.0, pads.path().display());
        let actions = format!("0 off 1; {on} on 1; {}", unplugged(1, 0.0, at));
        let cabinets = play(&format!("--eager --seconds {end} --inputs {inputs}; {actions}"));
        assert_together(&cabinets, &[0, 1]);
        cabinets[0].confirmed_frames / 60
    };
    assert_eq!([meeting(45.0), meeting(60.0)], [47, 11]);
}

#[test]
fn an_odd_cabinet_plays_on_if_the_other_dies_before_it_has_recovered() {
    let mut held = 0;
    for millis in (30..150).step_by(10) {
        let off = 10.0 + f64::from(millis) / 1000.0;
        let line =
            format!("--seconds 20 --rtt 20 --on-desync recover; 10 flip 1; {off} off 0; 12 on 0");
        let outcome = outcome::<Mixer>(&line);
        assert_together(&outcome.cabinets, &[0, 1]);
        assert!(
            !outcome.match_lost && outcome.cabinets[1].confirmed_frames > 1050,
            "{line}\n{outcome}"
        );
        held += events(&outcome.cabinets[1], "join_failed").len();
    }
    assert!(held >= 3, "it says so");
}

#[test]
fn a_cabinet_keeps_its_match_if_the_senior_one_dies_as_it_changes_over() {
    for millis in (0..1500).step_by(50) {
        let off = 20.0 + f64::from(millis) / 1000.0;
        let actions = format!("0 off 1; 10 on 1; {}; {off} off 0", unplugged(1, 0.0, 20.0));
        let cabinets = play(&format!("--eager --rtt 100 --seconds 30; {actions}"));
        assert_together(&cabinets, &[1]);
        assert!(cabinets[1].confirmed_frames > 650, "{off}: {cabinets:#?}");
    }
}

#[test]
fn a_stopped_match_that_is_held_goes_on_with_one_who_has_the_same_frame() {
    for seed in 0..40 {
        let faults = "1.822 restart 2; 1.692 off 1; 2.403 on 1; 3.257 leave 0; 5.304 on 0";
        play_as::<Duet>(&format!("--seed {seed} --cabinets 3 --eager; {faults}"));
        let faults =
            "0.011 freeze 1 312; 3.124 restart 1; 3.392 off 2; 3.393 on 2; 5.501 off 0; 7.727 on 0";
        play_as::<Duet>(&format!(
            "--seed {seed} --cabinets 3 --eager --rtt 200 --loss 18; {faults}"
        ));
    }
}

#[test]
fn after_a_polite_leave_the_other_has_every_frame_that_the_leaver_confirmed() {
    for seed in 0..200 {
        let cabinets = play(&format!("--rtt 2 --loss 25 --seconds 3 --seed {seed}; 2 leave 0"));
        let first_without = named(&cabinets[1], "dropped")[0].1;
        assert!(first_without > cabinets[0].confirmed_frames, "seed {seed}: {cabinets:#?}");
    }
}

#[test]
fn a_newcomer_gets_into_a_match_that_crawls_over_a_long_link() {
    let cabinets = play("--rtt 300 --mode delay --delay 0 --cabinets 3 --seconds 30; 6 on 2");
    assert_together(&cabinets, &[0, 1, 2]);
    assert!(cabinets.iter().all(|cabinet| events(cabinet, "dropped").is_empty()), "{cabinets:#?}");
}

#[test]
fn those_whom_a_dying_founder_has_parted_start_again_together() {
    let cabinets = play("--cabinets 3 --rtt 100; 0.07 cut 0 2; 0.11 off 0");
    assert_together(&cabinets, &[1, 2]);
    assert_eq!(events(&cabinets[1], "started").len(), 2, "only cabinet 1 was told");
    assert!(cabinets.iter().all(|cabinet| events(cabinet, "dropped").is_empty()), "{cabinets:#?}");
    let line = "--seed 7005735 --cabinets 3 --seconds 26 --history 8 --window 1 --delay auto --timeout 1728 \
                --rtt 300 --loss 20 --duplicate 9 --eager; 0.371 off 0; 1.594 on 0; 12 link 40 5 1";
    let cabinets = play(line);
    assert_together(&cabinets, &[0, 1, 2]);
    assert!(events(&cabinets[1], "dropped").is_empty(), "{cabinets:#?}");
}

#[test]
fn no_newcomer_is_let_in_with_inputs_that_a_member_lacks() {
    // Cabinet 1 lacks the last inputs of 2. Cabinet 3 loads a state with them, and both others die.
    let actions = "0 off 3; 5 cut 2 1; 5.1 on 3; 5.8 off 0; 5.8 off 2";
    let cabinets = play(&format!("--cabinets 4 --rtt 20 --seconds 15 --eager; {actions}"));
    assert_together(&cabinets, &[1, 3]);
    let drops = events(&cabinets[1], "dropped");
    assert!(drops.len() == 2 && drops[1].time < 8.0, "{cabinets:#?}");
}

#[test]
fn a_reboot_with_the_same_nonce_does_not_start_the_match_again() {
    for seed in 0..400 {
        // A life must outlast the slowest round trip to be told from the next.
        let off = 0.15 + f64::from(seed % 20) / 100.0;
        let actions = format!("0.15 cut 1 0; {off} off 1; {} on 1; 1 heal 1 0", off + 0.001);
        let line = format!(
            "--cabinets 3 --same-nonce --rtt 100 --jitter 20 --seed {seed} --seconds 2; {actions}"
        );
        let starts = named(&play(&line)[1], "started");
        assert!(starts.iter().filter(|&&(_, frame)| frame == 1).count() <= 1, "{line}");
    }
    let founder =
        "--seed 40351 --window 0 --delay auto --same-nonce --rtt 300; 0.496 off 0; 0.497 on 0";
    assert_together(&play(founder), &[0, 1]);
}
