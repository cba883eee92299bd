//! Matches that have to wait, and go on afterwards.

use crate::games::Mixer;
use crate::*;
use tickstep::{CabinetSet, Instant, Session, Status};
use tickstep_host::sim::{Simulation, Watcher};

/// What each cabinet is at.
#[derive(Default)]
pub struct Glance {
    pub confirmed: [u32; Cabinet::COUNT],
    pub status: [Option<Status>; Cabinet::COUNT],
}

impl<G: tickstep::Game> Watcher<G> for Glance {
    fn polled(&mut self, _: Instant, session: &Session<'_, G>) {
        self.confirmed[session.cabinet().index()] = session.confirmed().0.number();
        self.status[session.cabinet().index()] = Some(session.status());
    }
}

#[test]
fn play_resumes_within_two_round_trips_after_a_one_way_cut_fills_both_windows() {
    let scenario = scenario("--rtt 100 --seconds 4; 1 cut 0 1; 2.5 heal 0 1");
    let (mut simulation, mut glance) =
        (Simulation::<Mixer>::new(&scenario).unwrap(), Glance::default());
    simulation.run_until(seconds(2.5), &mut glance).unwrap();
    let waits_for = |number| Some(Status::Waiting(CabinetSet::EMPTY.with(Cabinet::new(number))));
    assert_eq!(glance.status[..2], [waits_for(1), waits_for(0)]);
    simulation.run_until(seconds(2.7), &mut glance).unwrap();
    assert_eq!(glance.status[..2], [Some(Status::Playing); 2]);
    let outcome = simulation.finish(&mut ()).unwrap();
    assert!(outcome.ok);
    let kinds: Vec<_> = outcome.cabinets[1].events.iter().map(|event| event.kind).collect();
    assert_eq!(kinds, ["started", "interrupted", "resumed"]);
}

#[test]
fn a_delay_that_covers_the_one_way_trip_settles_without_stalls_from_any_phase() {
    for phase in (0..17).step_by(2) {
        let stalled = |end: u32| {
            let cabinets = play(&format!(
                "--mode delay --delay 3 --rtt 90 --seconds {end}; 1 freeze 1 {}",
                20 + phase
            ));
            assert!(
                cabinets.iter().all(|c| c.rollbacks == 0 && c.confirmed_frames > 60 * end - 30)
            );
            cabinets[0].stalled_ticks + cabinets[1].stalled_ticks
        };
        assert_eq!(stalled(5), stalled(30), "phase {phase} ms");
    }
}

#[test]
fn ten_seconds_of_silence_under_a_long_timeout_are_waited_out() {
    let cabinets = play("--timeout 15000 --seconds 15 --rtt 50; 2 freeze 1 10000");
    assert_together(&cabinets, &[0, 1]);
    assert_eq!(
        (events(&cabinets[0], "resumed").len(), events(&cabinets[0], "dropped").len()),
        (1, 0)
    );
    assert!((280..320).contains(&cabinets[0].confirmed_frames));
    assert!((580..610).contains(&cabinets[0].stalled_ticks));
}

#[test]
fn a_cabinet_that_has_missed_a_whole_history_of_checksums_goes_on() {
    for reach in ["--window 14", "--window 8 --delay 5"] {
        let cuts = "2 cut 2 0; 2.7 cut 1 0; 2.7 heal 2 0; 3.5 heal 1 0";
        let cabinets = play(&format!("--cabinets 3 --rtt 20 --history 32 {reach}; {cuts}"));
        assert_together(&cabinets, &[0, 1, 2]);
        assert!(cabinets.iter().all(|cabinet| cabinet.confirmed_frames > 500), "{cabinets:#?}");
    }
}

#[test]
fn no_wrap_of_a_frame_number_shows() {
    for first in [u32::MAX - 100, u32::MAX / 2 - 100, 65_500] {
        let line = format!(
            "--cabinets 3 --spectators 1 --first-frame {first} {LINK_C}; 1.5 off 1; 4 on 1"
        );
        let cabinets = play(&line);
        assert_together(&cabinets, &[0, 1, 2]);
        assert!((440..480).contains(&cabinets[0].confirmed_frames.wrapping_sub(first)));
        assert!(cabinets.iter().all(|cabinet| cabinet.rejected_packets == 0));
    }
}

#[test]
fn no_wrap_of_the_clock_shows_in_a_match_of_over_72_minutes() {
    let cabinets = play("--rtt 60 --loss 2 --seconds 4400 --cabinets 3; 0 off 2; 4390 on 2");
    assert_together(&cabinets, &[0, 1, 2]);
    assert_eq!((cabinets[0].events.len(), cabinets[0].stalled_ticks), (2, 0));
}

#[test]
fn link_c_hardly_stalls_and_takes_one_small_datagram_a_tick() {
    for (mode, delay) in [("rollback", 0..=0), ("delay", 5..=6)] {
        for cabinet in play_as::<brawl::Brawl>(&format!("--mode {mode} --seconds 60 {LINK_C}")) {
            assert!(
                stalled_percent(&cabinet) < 0.5 && delay.contains(&cabinet.delay),
                "{cabinet:?}"
            );
            assert_eq!(cabinet.rollbacks > 0, mode == "rollback");
            assert!(cabinet.packets_sent < cabinet.ticks * 102 / 100, "{cabinet:?}");
            assert!(cabinet.bytes_sent <= 17 * cabinet.ticks, "{cabinet:?}");
            assert!((90..110).contains(&cabinet.round_trip_ms), "{cabinet:?}");
        }
    }
}

#[test]
fn eight_cabinets_stall_on_under_one_percent_of_ticks() {
    for mode in ["rollback", "delay"] {
        let cabinets = play(&format!("--cabinets 8 --mode {mode} --seconds 30 {LINK_C}"));
        assert_uneventful(&cabinets);
        assert!(cabinets.iter().all(|cabinet| stalled_percent(cabinet) < 1.0), "{cabinets:#?}");
    }
}
