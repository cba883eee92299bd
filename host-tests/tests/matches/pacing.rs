//! Keeping cabinets level.

use crate::games::{Contrary, Mixer};
use crate::*;
use tickstep::{Instant, Session};
use tickstep_host::sim::{Simulation, Watcher};

fn depth(cabinet: &CabinetOutcome) -> f64 {
    cabinet.resimulated_frames as f64 / cabinet.rollbacks as f64
}

#[test]
fn both_sides_roll_back_equally_deep_when_their_clocks_differ() {
    // 59.94, 59.2, 57 and 55.2 Hz.
    for ppm in [-1000, -13_333, -50_000, -80_000] {
        let cabinets = play(&format!("{LINK_C} --seconds 200; 0 clock 1 {ppm}"));
        assert!((depth(&cabinets[0]) - depth(&cabinets[1])).abs() < 0.4, "{cabinets:#?}");
        assert!(cabinets.iter().all(|cabinet| stalled_percent(cabinet) < 0.1));
    }
}

#[test]
fn every_window_and_delay_keeps_the_rate_and_knows_the_round_trip() {
    for reach in (1..=47)
        .flat_map(|frames| [format!("--window {frames}"), format!("--window 0 --delay {frames}")])
    {
        for cabinet in play(&format!("{reach} --seconds 20")) {
            assert!(
                (1198..=1201).contains(&cabinet.confirmed_frames) && cabinet.round_trip_ms < 9,
                "{reach}: {cabinet:?}"
            );
        }
    }
}

#[test]
fn cabinets_locked_to_their_displays_stay_level_at_the_rate_of_the_game() {
    for (first, second) in [(60.0, 60.0), (60.0, 59.94), (60.0, 54.7), (144.0, 50.0)] {
        let cabinets = play_as::<Contrary>(&format!(
            "{LINK_C} --seconds 120; 0 display 0 {first}; 0 display 1 {second}"
        ));
        assert!((depth(&cabinets[0]) - depth(&cabinets[1])).abs() < 1.3, "{cabinets:#?}");
        assert!((7160..7210).contains(&cabinets[0].confirmed_frames), "{cabinets:#?}");
        assert!(cabinets.iter().all(|cabinet| stalled_percent(cabinet) < 0.5));
    }
}

/// When each new frame ran on cabinet 0.
#[derive(Default)]
struct Beat(Vec<(u32, Instant)>);

impl Watcher<Mixer> for Beat {
    fn polled(&mut self, now: Instant, session: &Session<'_, Mixer>) {
        let frame = session.frame().number();
        if session.cabinet().number() == 0 && self.0.last().is_none_or(|&(last, _)| last != frame) {
            self.0.push((frame, now));
        }
    }
}

fn beat(line: &str) -> Vec<(u32, Instant)> {
    let (scenario, mut beat) = (scenario(line), Beat::default());
    assert!(Simulation::new(&scenario).unwrap().finish(&mut beat).unwrap().ok);
    beat.0.split_off(120)
}

#[test]
fn a_display_at_the_rate_of_the_game_runs_one_frame_every_refresh() {
    let beat = beat("--rtt 100 --jitter 10 --seconds 60; 0 display 0 60; 0 display 1 60");
    let uneven = |pair: &&[(u32, Instant)]| {
        pair[1].0 - pair[0].0 != 1 || pair[1].1.since(pair[0].1) > seconds(0.02)
    };
    assert!(beat.windows(2).filter(uneven).count() <= 2);
}

#[test]
fn the_pace_does_not_chase_a_spike() {
    let spikes: String =
        (1..12).map(|n| format!("; {0} link 220 0 0; {0}.1 link 20 0 0", n * 5)).collect();
    for pair in beat(&format!("--rtt 20 --seconds 60{spikes}")).windows(2) {
        let millis = pair[1].1.since(pair[0].1).as_secs_f64() * 1000.0;
        assert!((16.5..16.85).contains(&millis), "frame {} took {millis} ms", pair[1].0);
    }
}
