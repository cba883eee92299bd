//! Cabinets that die, leave, or are cut off.

use crate::games::{Duet, Mixer};
use crate::stalls::Glance;
use crate::*;
use tickstep::Status;
use tickstep_host::sim::Simulation;

fn dropped(cabinet: &CabinetOutcome) -> Vec<u8> {
    named(cabinet, "dropped").into_iter().map(|(number, _)| number).collect()
}

/// Actions that cut or heal every link from one side to the other.
fn across(time: f64, verb: &str, from: &[u8], to: &[u8]) -> String {
    from.iter().flat_map(|a| to.iter().map(move |b| format!("; {time} {verb} {a} {b}"))).collect()
}

#[test]
fn survivors_pass_on_the_inputs_that_only_one_of_them_got() {
    let uneven = "--rtt 40; 1.7 cut 2 1; 1.77 off 2";
    let cabinets = play(&format!("--cabinets 3 {uneven}"));
    assert_together(&cabinets, &[0, 1]);
    let last_heard = |number: usize| events(&cabinets[number], "interrupted")[0].frame;
    assert!(last_heard(0).since(last_heard(1)) >= 4);
    for survivor in &cabinets[..2] {
        assert_eq!(named(survivor, "dropped"), [(2, last_heard(0).number() + 1)]);
    }
}

#[test]
fn a_second_death_during_the_agreement_still_leaves_one_drop_frame() {
    for millis in (3700..3900).step_by(10) {
        let second_death = f64::from(millis) / 1000.0;
        let line = format!(
            "--cabinets 4 --rtt 40 --loss 10; 1.7 cut 2 1; 1.7 cut 2 3; 1.77 off 2; {second_death} off 0"
        );
        let cabinets = play(&line);
        assert_together(&cabinets, &[1, 3]);
        assert_eq!(named(&cabinets[1], "dropped"), named(&cabinets[3], "dropped"));
        assert_eq!(dropped(&cabinets[1]).len(), 2);
    }
}

#[test]
fn each_side_of_a_partition_plays_on() {
    for (left, right) in [(&[0, 1][..], &[2, 3][..]), (&[0, 2, 3], &[1]), (&[0], &[1, 2, 3])] {
        let (there, back) = (across(2.0, "cut", left, right), across(2.0, "cut", right, left));
        for cuts in [format!("{there}{back}"), there, back] {
            let cabinets = play(&format!("--cabinets 4 {LINK_C}{cuts}"));
            assert_together(&cabinets, left);
            assert_together(&cabinets, right);
            assert!(cabinets.iter().all(|cabinet| cabinet.confirmed_frames > 430), "{cuts}");
        }
    }
}

#[test]
fn without_lines_of_two_that_cannot_hear_each_other_the_higher_number_leaves() {
    for (low, high) in [(0, 1), (0, 2), (1, 2)] {
        let (up, down) = (across(2.0, "cut", &[low], &[high]), across(2.0, "cut", &[high], &[low]));
        for cuts in [format!("{up}{down}"), up, down] {
            let cabinets = play(&format!("--cabinets 3 --no-line {LINK_C}{cuts}"));
            assert_together(&cabinets, &[low, 3 - low - high]);
            assert_together(&cabinets, &[high]);
            assert_eq!(dropped(&cabinets[usize::from(low)]), [high]);
        }
    }
}

#[test]
fn after_a_healed_partition_both_sides_are_told_and_the_junior_joins() {
    let (left, right) = (&[0][..], &[1, 2][..]);
    let actions = [(1.0, "cut"), (5.0, "heal")]
        .map(|(time, verb)| across(time, verb, left, right) + &across(time, verb, right, left));
    let cabinets = play(&format!("--cabinets 3 {LINK_C}{}", actions.concat()));
    assert_together(&cabinets, &[0, 1, 2]);
    assert_eq!(named(&cabinets[0], "match_found")[0].0, 1);
    assert_eq!(named(&cabinets[1], "joined")[0].0, 0);
}

#[test]
fn a_game_with_a_minimum_waits_and_goes_on_from_the_same_frame() {
    let waiting = play_as::<Duet>(&format!("{LINK_C}; 2 off 1"));
    let [(1, first_without)] = named(&waiting[0], "dropped")[..] else { panic!("{waiting:#?}") };
    assert_eq!(
        (waiting[0].status, waiting[0].confirmed_frames),
        (Ending::Waiting, first_without - 1)
    );
    for faults in ["2 off 1; 6 on 1", "2 cut 0 1; 2 cut 1 0; 6 heal 0 1; 6 heal 1 0"] {
        let cabinets = play_as::<Duet>(&format!("{LINK_C}; {faults}"));
        assert_together(&cabinets, &[0, 1]);
        assert_eq!(named(&cabinets[0], "joined"), named(&cabinets[0], "dropped"));
    }
}

#[test]
fn a_cabinet_that_keeps_its_link_but_gives_no_input_is_the_only_one_dropped() {
    for (mode, idler) in [("rollback", 0), ("rollback", 2), ("delay", 1)] {
        let cabinets = play(&format!("--cabinets 3 --mode {mode} {LINK_C}; 2 idle {idler} 60000"));
        let others: Vec<u8> = (0..3).filter(|&number| number != idler).collect();
        assert_together(&cabinets, &others);
        assert_eq!(dropped(&cabinets[usize::from(others[0])]), [idler]);
    }
}

#[test]
fn a_caught_up_cabinet_is_dropped_without_a_rollback() {
    for mode in ["--mode delay --delay 0", "--mode rollback --window 1"] {
        let still = games::trace(1, |_| [0, 0]);
        let base = format!("{mode} --seconds 12 --inputs {}", still.path().display());
        let at_once = play(&format!("{base}; 0 idle 1 60000"));
        assert_eq!(named(&at_once[0], "dropped"), [(1, 1)]);
        let later = play(&format!("{base}; 8.325 off 1"));
        assert_eq!(named(&later[0], "dropped"), [(1, 501)]);
        // With a window, only the frame that was guessed with its seat in it is run again.
        let guessed = u64::from(mode.contains("rollback"));
        assert_eq!([at_once[0].resimulated_frames, later[0].resimulated_frames], [guessed; 2]);
    }
}

#[test]
fn a_polite_leave_costs_no_timeout() {
    let cabinets = play(&format!("--cabinets 3 {LINK_C}; 3 leave 0"));
    assert_together(&cabinets, &[1, 2]);
    assert_eq!(cabinets[0].status, Ending::Left);
    assert!(events(&cabinets[1], "dropped")[0].time < 3.3 && cabinets[1].stalled_ticks < 6);
    assert_together(&play(&format!("--cabinets 3 {LINK_C}; 3 leave 0; 3.1 on 0")), &[0, 1, 2]);
}

#[test]
fn a_cabinet_frozen_past_the_timeout_does_not_blame_the_others() {
    let cabinets = play(&format!("--cabinets 3 {LINK_C}; 2 freeze 0 3000"));
    assert_together(&cabinets, &[0, 1, 2]);
    assert_eq!(dropped(&cabinets[1]), [0]);
}

#[test]
fn survivors_play_again_within_the_timeout_and_half_a_second() {
    for seed in 0..40 {
        let scenario =
            scenario(&format!("--cabinets 3 --seed {seed} {LINK_C}; 3 off {}", seed % 3));
        let (mut simulation, mut glance) =
            (Simulation::<Mixer>::new(&scenario).unwrap(), Glance::default());
        simulation.run_until(seconds(5.5), &mut glance).unwrap();
        let survivors = (0..3).filter(|&number| number != seed % 3);
        assert!(
            survivors
                .map(|number| glance.status[number])
                .all(|status| status == Some(Status::Playing))
        );
    }
}

#[test]
fn a_rebooted_cabinet_plays_within_one_and_a_half_seconds_and_stalls_nobody() {
    for (seed, mode) in (0..40).zip(["rollback", "delay"].iter().cycle()) {
        let line = format!("--cabinets 3 --seed {seed} --mode {mode} {LINK_C}; 1 off 1");
        let before = play(&format!("--seconds 5 {line}"));
        let after = play(&format!("--seconds 7 {line}; 5 on 1"));
        assert!(events(&after[1], "joined")[0].time < 6.5, "{after:#?}");
        for other in [0, 2] {
            assert!(after[other].stalled_ticks <= before[other].stalled_ticks + 2, "seed {seed}");
        }
        let quick = play(&format!("--seconds 6 {line}; 1.1 on 1"));
        assert!(events(&quick[1], "joined")[0].time < events(&quick[0], "dropped")[0].time + 1.5);
    }
}

#[test]
fn a_newcomer_and_its_donor_may_die_at_any_moment_of_a_join() {
    for (victim, survivors) in [(0, [1, 2, 3]), (2, [0, 1, 3]), (3, [0, 1, 2])] {
        for millis in (4100..5000).step_by(30) {
            let death = f64::from(millis) / 1000.0;
            assert_together(
                &play(&format!("--cabinets 4 {LINK_C}; 4 on 3; {death} off {victim}")),
                &survivors,
            );
        }
    }
}

#[test]
fn a_leave_during_a_join_costs_no_timeout() {
    for (leaver, survivors) in [(0, [1, 2, 3]), (2, [0, 1, 3])] {
        for millis in (4280..4440).step_by(20) {
            let time = f64::from(millis) / 1000.0;
            let cabinets = play(&format!("--cabinets 4 --rtt 100; 4 on 3; {time} leave {leaver}"));
            assert_together(&cabinets, &survivors);
            assert!(cabinets[1].stalled_ticks < 15, "{time}: {:?}", cabinets[1]);
        }
    }
}

#[test]
fn nobody_leaves_on_the_word_of_a_witness_that_was_frozen() {
    for frozen_for in [1600, 1800, 1950] {
        let cabinets = play(&format!("--cabinets 3 --rtt 20; 1.95 freeze 1 {frozen_for}; 2 off 0"));
        assert_together(&cabinets, &[1, 2]);
        assert_eq!((dropped(&cabinets[1]), dropped(&cabinets[2])), (vec![0], vec![0]));
    }
}

/// Cabinet 1 wakes as a follower of two halves of one match, and wavers between them.
#[test]
fn a_follower_never_splices_the_frames_of_two_donors() {
    let faults =
        "1.275 cut 1 0; 3.666 heal 1 0; 5.167 cut 0 2; 5.405 freeze 1 1769; 7.237 heal 0 2";
    let line = format!("--seed 23819 --cabinets 3 --rtt 300 --eager --seconds 20; {faults}");
    assert_together(&play_as::<brawl::Brawl>(&line), &[0, 1, 2]);
}

/// Cabinet 3 lacks inputs of cabinet 2 from before the state that cabinet 0 loaded.
#[test]
fn a_newcomer_relays_only_the_inputs_that_it_has() {
    for on in [4.05, 4.1, 4.2] {
        let cabinets = play(&format!("--cabinets 4 --rtt 2; 4 cut 2 3; {on} on 0; 4.6 off 2"));
        assert_together(&cabinets, &[0, 1, 3]);
    }
}

/// Cabinet 1 admits cabinet 2, stalls, and only feeds it the frames it lacks after dropping cabinet 3.
#[test]
fn a_follower_does_not_sit_down_in_an_epoch_that_its_donor_has_left() {
    let faults = "6.433 restart 2; 6.674 restart 0; 7.317 cut 3 1; 10.442 heal 3 1";
    let line = format!("--seed 37914 --cabinets 4 --rtt 200 --eager --seconds 16; {faults}");
    assert_together(&play_as::<brawl::Brawl>(&line), &[0, 1, 2, 3]);
}
