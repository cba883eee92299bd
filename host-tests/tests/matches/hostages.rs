//! One cabinet does not hold the rest up, unless it is meant to.

use crate::*;

/// Has a cabinet take one turn in each period, for these seconds.
fn crawl(cabinet: u8, period_ms: u32, (from, to): (u32, u32)) -> String {
    let freeze = |at| format!("; {} freeze {cabinet} {}", f64::from(at) / 1000.0, period_ms - 1);
    (from * 1000..to * 1000).step_by(period_ms as usize).map(freeze).collect()
}

fn concerned(cabinet: &CabinetOutcome, kind: &str) -> Vec<u8> {
    named(cabinet, kind).into_iter().map(|(number, _)| number).collect()
}

#[test]
fn one_without_input_is_dropped_and_both_say_why_it_stays_out() {
    for timeout in ["2000", "300"] {
        let cabinets = play(&format!("--seconds 70 --eager --timeout {timeout}; 5 idle 0 600000"));
        assert!(cabinets[1].confirmed_frames > 4050, "{cabinets:#?}");
        assert!(
            cabinets.iter().all(|cabinet| concerned(cabinet, "join_failed") == [0]),
            "{cabinets:#?}"
        );
    }
}

#[test]
fn one_under_half_speed_is_named_dropped_and_let_back_in_once_it_keeps_up() {
    for (period_ms, mode) in [(1000, "rollback"), (1000, "delay"), (190, "rollback")] {
        let line = format!("--cabinets 3 --mode {mode} --rtt 20 --seconds 40 --eager");
        let cabinets = play(&(line + &crawl(0, period_ms, (5, 30))));
        assert_together(&cabinets, &[0, 1, 2]);
        let (dropped, joined) = (events(&cabinets[1], "dropped"), events(&cabinets[1], "joined"));
        assert_eq!([dropped.len(), joined.len()], [1, 1], "{cabinets:#?}");
        assert!((9.5..12.0).contains(&dropped[0].time) && (30.0..34.0).contains(&joined[0].time));
        assert_eq!(
            [concerned(&cabinets[1], "lagging"), concerned(&cabinets[2], "lagging")],
            [[0], [0]]
        );
    }
}

#[test]
fn one_at_two_thirds_of_the_speed_is_named_and_stays() {
    let cabinets = play(&format!("--cabinets 3 --seconds 30{}", crawl(2, 125, (5, 30))));
    assert_together(&cabinets, &[0, 1, 2]);
    let names: Vec<_> = cabinets.iter().map(|cabinet| concerned(cabinet, "lagging")).collect();
    assert_eq!(names, [&[2][..], &[2], &[]]);
}

#[test]
fn a_link_that_is_too_long_for_the_window_is_nobodys_fault() {
    for cabinets in [2, 4] {
        assert_uneventful(&play(&format!(
            "--cabinets {cabinets} --window 1 --rtt 200 --seconds 30"
        )));
    }
}

#[test]
fn a_kicked_cabinet_stays_out_until_it_is_restarted() {
    let cabinets =
        play(&format!("--cabinets 3 --eager --seconds 40 {LINK_C}; 5 kick 2 0; 30 restart 0"));
    assert_together(&cabinets, &[0, 1, 2]);
    assert!(
        cabinets.iter().all(|cabinet| concerned(cabinet, "join_failed") == [0]),
        "{cabinets:#?}"
    );
    assert!(
        events(&cabinets[1], "dropped")[0].time < 5.3
            && events(&cabinets[1], "joined")[0].time > 30.0
    );
}

#[test]
fn a_pause_of_minutes_drops_nobody_and_counts_as_no_stall() {
    let line = format!("--cabinets 3 --spectators 1 --timeout auto --seconds 305 {LINK_C}");
    let cabinets = play(&format!("{line}; 2 pause 1; 302 unpause 2"));
    for cabinet in &cabinets[..3] {
        let kinds: Vec<_> = cabinet.events.iter().map(|event| event.kind).collect();
        assert_eq!(kinds, ["started", "paused", "unpaused"]);
        assert!((270..300).contains(&cabinet.confirmed_frames) && cabinet.stalled_ticks < 10);
    }
    assert!(
        play(&format!("{line} --seconds 60; 2 pause 1"))
            .iter()
            .all(|it| it.status == Ending::Paused)
    );
}

#[test]
fn a_pause_keeps_newcomers_waiting_and_ends_with_the_cabinet_that_began_it() {
    let cabinets = play("--cabinets 3 --seconds 70; 0 off 2; 5 pause 0; 6 on 2; 60 off 0");
    assert_together(&cabinets, &[1, 2]);
    assert!(
        events(&cabinets[2], "joined")[0].time > 62.0
            && events(&cabinets[2], "join_failed").is_empty()
    );
}

#[test]
fn an_automatic_timeout_is_short_on_a_cable_and_outlasts_the_gaps_of_wifi() {
    for tenths in 0..10 {
        let cabinets = play(&format!("--cabinets 3 --rtt 2 --timeout auto; 5.{tenths} off 2"));
        let waited = events(&cabinets[0], "dropped")[0].time - 5.0 - f64::from(tenths) / 10.0;
        assert!(waited < 0.45, "{waited}");
    }
    let gaps: String = (1..30).map(|n| format!("; {n}0 unplug 1; {n}0.3 plug 1")).collect();
    let cabinets = play(&format!(
        "--cabinets 3 --rtt 6 --jitter 3 --loss 1 --timeout auto --seconds 300{gaps}"
    ));
    assert!(cabinets.iter().all(|cabinet| events(cabinet, "dropped").is_empty()));
}
