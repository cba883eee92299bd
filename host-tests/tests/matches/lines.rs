//! Lines that are narrow, slow, shared or partly broken.

use crate::games::Heavy;
use crate::*;
use tickstep_host::sim::{Simulation, Watcher};

/// The seconds from `start` until the cabinet has its seats.
#[track_caller]
fn joining_time(cabinet: &CabinetOutcome, start: f64) -> f64 {
    let joins = events(cabinet, "joined").into_iter();
    let own = joins.filter(|it| it.cabinet == cabinet.id).find(|it| it.time > start);
    own.unwrap_or_else(|| panic!("{cabinet:#?}")).time - start
}

fn worst_stalls(cabinets: &[CabinetOutcome]) -> f64 {
    cabinets.iter().map(stalled_percent).fold(0.0, f64::max)
}

/// The lengths of what cabinet 0 sends to cabinet 1.
#[derive(Default)]
struct Lengths(Vec<usize>);

impl<G: Playable> Watcher<G> for Lengths {
    fn sent(&mut self, from: Cabinet, to: Cabinet, datagram: &[u8]) {
        self.0.extend((from.number() == 0 && to.number() == 1).then_some(datagram.len()));
    }
}

#[test]
fn short_datagrams_carry_a_start_a_drop_a_join_and_a_recovery() {
    for line in [
        "--mtu 250",
        "--mtu 32",
        "--mtu 32 --key 1 --shared",
        &format!("--mtu 32 --key 1 {LINK_C}"),
    ] {
        let line = format!(
            "--cabinets 3 --on-desync recover --seconds 14 {line}; 1 off 2; 4 on 2; 9 flip 1"
        );
        let cabinets = outcome::<Heavy<4096>>(&line).cabinets;
        assert_together(&cabinets, &[0, 1, 2]);
        assert!(
            joining_time(&cabinets[2], 4.0) < 2.0 && joining_time(&cabinets[1], 9.0) < 2.5,
            "{line}"
        );
        assert!(cabinets[0].matches_reference && cabinets[2].matches_reference, "{line}");
    }
}

#[test]
fn a_serial_line_is_learnt_and_a_rebooted_cabinet_rejoins_over_it() {
    for line in
        ["--rate 1920", "--rate 960", "--rate 960 --key 1", "--rate 860 --seats 2 --delay auto"]
    {
        let cabinets = play(&format!("{line} --seconds 30"));
        assert_uneventful(&cabinets);
        assert!(worst_stalls(&cabinets) < 2.0, "{line}: {cabinets:#?}");
        let cabinets = play(&format!("{line} --seconds 16; 5 off 1; 5.1 on 1"));
        assert_together(&cabinets, &[0, 1]);
        assert_eq!(events(&cabinets[0], "dropped").len(), 1, "{line}");
    }
    assert!(worst_stalls(&play("--rate 960 --key 1 --no-line --seconds 5")) > 20.0);
}

#[test]
fn a_large_state_crosses_a_slow_line_in_half_more_than_its_own_time_and_two_seconds() {
    const BYTES: usize = 128 << 10;
    let cabinets = play_as::<Heavy<BYTES>>(
        "--rate 20000 --rtt 20 --snapshots 2 --countdown 0 --seconds 13; 0.5 on 1",
    );
    assert!(joining_time(&cabinets[1], 0.5) < 1.5 * BYTES as f64 / 20_000.0 + 2.0);
}

#[test]
fn a_state_of_zeros_is_compressed() {
    let line = "--rate 2000 --settings 1 --snapshots 2 --countdown 0 --seconds 3; 0.5 on 1";
    assert!(joining_time(&play_as::<Heavy<{ 128 << 10 }>>(line)[1], 0.5) < 2.0);
}

#[test]
fn a_megabyte_crosses_a_lan_in_two_seconds() {
    for line in ["", "--no-line"] {
        let line = format!("{line} --rtt 2 --window 0 --countdown 0 --seconds 2.1; 0.1 on 1");
        let join = move || joining_time(&play_as::<Heavy<{ 1 << 20 }>>(&line)[1], 0.1);
        let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(join).unwrap();
        assert!(thread.join().unwrap() < 2.0);
    }
}

#[test]
fn play_comes_before_a_transfer() {
    for line in
        ["--rate 4000 --rtt 20", "--rate 2400 --shared --mtu 64", &format!("--rate 8000 {LINK_C}")]
    {
        let players =
            |more| play_as::<Heavy<2048>>(&format!("--cabinets 3 --seconds 30 {line}; {more}"));
        let (without, with) = (players("0 off 2"), players("5 on 2"));
        assert_together(&with, &[0, 1, 2]);
        assert!(worst_stalls(&with[..2]) < worst_stalls(&without[..2]) + 1.0, "{line}: {with:#?}");
    }
}

/// Their first probes meet a full queue, which then passes for the way.
#[test]
fn spectators_keep_up_on_a_line_that_they_have_flooded() {
    for (spectators, rate) in [(2, 5000), (3, 8000)] {
        for seed in 1..=8 {
            let line = format!(
                "--cabinets 1 --spectators {spectators} --mtu 32 --rate {rate} --rtt 100 --seed {seed} --seconds 16; 6 link 40 5 1"
            );
            let cabinets = play_as::<brawl::Brawl>(&line);
            let lags = cabinets.iter().map(|it| cabinets[0].confirmed_frames - it.confirmed_frames);
            assert!(lags.max() < Some(30), "{line}: {cabinets:#?}");
        }
    }
}

#[test]
fn two_that_do_not_hear_each_other_play_on_through_a_third() {
    for (line, harm) in [
        ("--rtt 20", "5 cut 1 2; 5 cut 2 1"),
        ("--rtt 20", "5 lose 1 2 85; 5 lose 2 1 85"),
        ("--rtt 20 --key 1 --mtu 32", "5 cut 0 2"),
        ("--rtt 20 --shared", "0 cut 1 2; 0 cut 2 1"),
        ("--rtt 2 --timeout auto", "5 cut 0 1; 5 cut 1 0"),
    ] {
        let cabinets = play(&format!("--cabinets 3 --seconds 60 {line}; {harm}"));
        assert_together(&cabinets, &[0, 1, 2]);
        assert!(cabinets.iter().all(|it| events(it, "dropped").is_empty()), "{line}; {harm}");
        assert!(worst_stalls(&cabinets) < 2.0, "{line}; {harm}: {cabinets:#?}");
    }
}

#[test]
fn a_rebooted_cabinet_rejoins_round_a_broken_link() {
    let cabinets =
        play("--cabinets 3 --rtt 20 --seconds 12; 1 cut 1 2; 1 cut 2 1; 2 off 2; 6 on 2");
    assert_together(&cabinets, &[0, 1, 2]);
}

#[test]
fn a_state_goes_round_a_link_that_breaks_while_it_travels() {
    let line = "--cabinets 3 --shared --rtt 200 --seconds 12; 4 on 2; 4.6 cut 0 2";
    assert_together(&play_as::<Heavy<4096>>(line), &[0, 1, 2]);
}

/// What cabinet 0 sends to cabinet 1 in the ten seconds after `from`.
fn lengths(line: &str, from: f64) -> Vec<usize> {
    let (scenario, mut lengths) = (scenario(line), Lengths::default());
    let mut simulation = Simulation::<Mixer>::new(&scenario).unwrap();
    simulation.run_until(seconds(from), &mut ()).unwrap();
    simulation.run_until(seconds(from + 10.0), &mut lengths).unwrap();
    lengths.0
}

#[test]
fn eight_on_a_shared_medium_send_one_short_datagram_a_tick() {
    let line = format!("--cabinets 8 --shared {LINK_C}");
    let lengths = lengths(&line, 3.0);
    assert!((595..=606).contains(&lengths.len()), "{}", lengths.len());
    assert!(lengths.iter().sum::<usize>() < 32 * 600);
    assert!(worst_stalls(&play(&line)) < 1.0);
}

#[test]
fn steady_play_on_an_ordinary_link_sends_nothing_more_for_having_a_line() {
    for line in ["--rtt 100 --cabinets 4", "--rtt 20 --cabinets 3; 1 cut 0 2; 2 heal 0 2"] {
        let lengths = lengths(line, 5.0);
        assert!((598..=602).contains(&lengths.len()), "{line}: {}", lengths.len());
        assert!(lengths.iter().all(|&len| (13..24).contains(&len)), "{line}: {lengths:?}");
    }
}

#[test]
fn a_freeze_that_is_shorter_than_the_timeout_is_not_taken_for_a_slow_line() {
    for millis in (200..=360).step_by(40) {
        let line = format!(
            "--seed 153073 --cabinets 4 --seconds 6 --timeout auto; 0 display 3 57; 1.157 freeze 3 {millis}"
        );
        let cabinets = play(&line);
        assert!(cabinets.iter().all(|it| events(it, "dropped").is_empty()), "{line}");
        assert!(worst_stalls(&cabinets[..3]) < 8.0, "{line}: {cabinets:#?}");
    }
}

/// Each of these was found once in some ten thousand seeds.
#[test]
fn rare_storms_on_lines_end_well() {
    for (seeds, fault) in [
        (&[40_291, 70_656, 130_683, 139_342][..], "repeats fill the line, and so keep a stall up"),
        (&[192_810], "such a stall goes unseen once the queue is taken for the way"),
        (&[153_073], "what is passed on for others leaves no room for a cabinet's own inputs"),
        (&[104_842], "a stray datagram of a frozen cabinet makes witnesses for it"),
        (&[91_570], "a newcomer that is turned away before it sits down is no bystander"),
        (&[39_654], "loss in bursts excuses a transfer that floods the line"),
        (&[42_520, 51_224], "reports from each to each overrun the receivers"),
        (&[19_143, 140_902], "several leave for one that they do not hear"),
        (&[45_348], "the match that a follower holds does not age"),
    ] {
        for &seed in seeds {
            let report = tickstep_host::swarm::explore::<Mixer>(seed..seed + 1);
            assert!(report.ok, "{fault}: {report}");
        }
    }
    for seed in [31_616, 33_713, 49_169] {
        let report = tickstep_host::swarm::explore::<brawl::Brawl>(seed..seed + 1);
        assert!(report.ok, "frames reach a newcomer no faster than they are made: {report}");
    }
}
