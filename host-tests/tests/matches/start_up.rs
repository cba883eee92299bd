//! Switching on, rebooting and starting again.

use crate::games::{Duet, Mixer};
use crate::*;
use tickstep::{Game, Instant, Session};
use tickstep_host::sim::{Simulation, Watcher};

#[test]
fn every_order_of_switching_on_ends_in_one_match() {
    for [a, b, c] in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        for gap in [1, 90] {
            let (last, end) = (2 * gap, 2 * gap + 3);
            let cabinets = play(&format!(
                "--cabinets 3 --seconds {end} {LINK_C}; 0 on {a}; {gap} on {b}; {last} on {c}"
            ));
            assert_together(&cabinets, &[0, 1, 2]);
            let late = if gap == 1 { 0 } else { 2 };
            assert_eq!(events(&cabinets[a], "joined").len(), late);
        }
    }
}

#[test]
fn a_cabinet_that_is_on_just_within_the_countdown_starts_with_the_others() {
    for late in [0, 1] {
        let cabinets = play(&format!("--cabinets 3 --rtt 100; 0 off 2; 2.9 on {late}"));
        assert_together(&cabinets, &[0, 1]);
        assert_eq!(named(&cabinets[late], "started"), [(late as u8, 1)]);
    }
}

#[test]
fn a_lone_cabinet_starts_after_the_countdown_unless_the_game_needs_more() {
    let alone = play("; 0 off 1");
    assert_together(&alone, &[0]);
    assert!((3.0..3.1).contains(&alone[0].events[0].time));
    let waiting = play_as::<Duet>("; 0 off 1");
    assert_eq!((waiting[0].status, waiting[0].confirmed_frames), (Ending::Waiting, 0));
    assert_together(&play_as::<Duet>("; 8 on 1"), &[0, 1]);
}

#[test]
fn a_reboot_faster_than_the_timeout_rejoins_and_is_no_duplicate() {
    for timeout in [2000, 5000] {
        let cabinets = play(&format!("--timeout {timeout} {LINK_C}; 2 off 1; 2.05 on 1"));
        assert_together(&cabinets, &[0, 1]);
        assert!(cabinets.iter().all(|cabinet| events(cabinet, "refused").is_empty()));
        assert_eq!(events(&cabinets[0], "joined").len(), 1);
    }
}

#[test]
fn nothing_is_lost_when_one_side_hears_nothing_at_first() {
    // From boot, and from the moment that the match begins.
    for (from, to, begin) in [(0, 1, 0.0), (1, 0, 0.0), (0, 1, 0.015), (1, 0, 0.03), (0, 1, 0.04)] {
        let end = begin + 0.3;
        let cabinets =
            play(&format!("--rtt 20 --seconds 3; {begin} cut {from} {to}; {end} heal {from} {to}"));
        assert_together(&cabinets, &[0, 1]);
        assert_uneventful(&cabinets);
    }
}

#[test]
fn no_honest_packet_is_rejected_for_any_pair_of_delays() {
    for mode in ["rollback", "delay"] {
        for (a, b) in [0, 1, 2, 8].into_iter().flat_map(|a| [0, 1, 2, 8].map(|b| (a, b))) {
            let cabinets = play(&format!(
                "--mode {mode} --seconds 4 {LINK_C} --duplicate 5; 0 delay 0 {a}; 0 delay 1 {b}"
            ));
            assert_uneventful(&cabinets);
            assert_eq!([cabinets[0].delay, cabinets[1].delay], [a, b]);
        }
    }
}

/// Keeps every datagram, and the state that each match began with.
#[derive(Default)]
struct Hoarder {
    datagrams: Vec<(Cabinet, Vec<u8>)>,
    first_checksums: std::collections::HashSet<tickstep::Checksum>,
}

impl<G: Game> Watcher<G> for Hoarder {
    fn sent(&mut self, _: Cabinet, to: Cabinet, datagram: &[u8]) {
        self.datagrams.push((to, datagram.to_vec()));
    }

    fn polled(&mut self, _: Instant, session: &Session<'_, G>) {
        if session.state().is_some() && session.confirmed().0.number() == 0 {
            self.first_checksums.insert(session.confirmed().1);
        }
    }
}

#[test]
fn packets_of_an_earlier_life_with_the_same_nonce_change_nothing() {
    let scenario = scenario("--same-nonce --rtt 40 --seconds 12; 1 off 1; 4 on 1");
    let (mut simulation, mut old) =
        (Simulation::<Mixer>::new(&scenario).unwrap(), Hoarder::default());
    simulation.run_until(seconds(0.99), &mut old).unwrap();
    for (index, (to, datagram)) in old.datagrams.iter().cycle().take(1000).enumerate() {
        simulation.run_until(seconds(4.2 + index as f64 / 200.0), &mut ()).unwrap();
        simulation.inject(*to, datagram);
    }
    let outcome = simulation.finish(&mut ()).unwrap();
    assert!(outcome.ok);
    assert_together(&outcome.cabinets, &[0, 1]);
    assert_eq!(
        outcome.cabinets[0].events.len(),
        4,
        "started, interrupted, dropped, joined\n{outcome}"
    );
    assert!(outcome.cabinets[0].rejected_packets > 100);
}

#[test]
fn a_hundred_rematches_each_have_a_new_seed_and_ignore_the_last_one() {
    let restarts: String = (1..=100).map(|n| format!("; {n} restart 0; {n} restart 1")).collect();
    let scenario = scenario(&format!("--rtt 40 --seconds 101{restarts}"));
    let (mut simulation, mut seen) =
        (Simulation::<Mixer>::new(&scenario).unwrap(), Hoarder::default());
    for round in 1..=100 {
        simulation.run_until(seconds(f64::from(round) - 0.01), &mut seen).unwrap();
        for (index, (to, datagram)) in std::mem::take(&mut seen.datagrams).iter().enumerate() {
            simulation
                .run_until(seconds(f64::from(round) + 0.3 + index as f64 / 300.0), &mut seen)
                .unwrap();
            simulation.inject(*to, datagram);
        }
    }
    let outcome = simulation.finish(&mut seen).unwrap();
    assert!(outcome.ok);
    assert_together(&outcome.cabinets, &[0, 1]);
    assert_eq!(seen.first_checksums.len(), 101);
    assert!(
        outcome.cabinets.iter().all(|cabinet| events(cabinet, "joined").is_empty()),
        "{outcome}"
    );
}

/// The founder never hears its first life, whose input a third cabinet has already confirmed.
#[test]
fn a_cabinet_that_reboots_as_a_match_is_founded_does_not_start_it_again() {
    // With a fourth that stays off, the match starts after the countdown and keeps calling for it.
    for (cabinets, started) in [("3", 0.09), ("4; 0 off 3", 3.05)] {
        for (nonce, again) in ["", "--same-nonce"].into_iter().flat_map(|it| [(it, 0.2), (it, 0.7)])
        {
            let (cut, off, on) = (started - 0.01, started + 0.1, started + again);
            let faults = format!("{cut} cut 1 0; {off} off 1; {on} heal 1 0; {on} on 1");
            let played = play(&format!("--rtt 60 {nonce} --cabinets {cabinets}; {faults}"));
            assert_together(&played, &[0, 1, 2]);
            assert_eq!(named(&played[1], "started")[0], (1, 1));
            assert_eq!(events(&played[0], "joined").len(), 1, "{nonce} {faults}");
        }
    }
}

#[test]
fn the_same_scenario_gives_the_same_outcome_and_another_seed_another() {
    let run =
        |seed| outcome::<Mixer>(&format!("--cabinets 3 --seed {seed} {LINK_C}; 2 off 1; 5 on 1"));
    assert_eq!(run(1), run(1));
    assert_ne!(run(1).cabinets[0].checksum, run(2).cabinets[0].checksum);
}
