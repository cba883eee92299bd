//! `play --serial`, between pseudo-terminals.

mod cable;

use crate::hall::{Hall, Running, until};
use cable::{Adapter, Cable, Condition};
use serde_json::Value;
use std::time::Duration;
use std::{fs, thread};

/// Bytes a second, at the default of 115,200 baud.
const FAST: u32 = 11_520;

fn start(hall: &Hall, number: u8, options: &str) -> Running {
    hall.start(&format!("play {number} --headless --bot --serial tty{number}{options}"))
}

fn confirmed(status: &Value) -> u64 {
    let frames = |index: usize| status["cabinets"][index]["confirmed_frames"].as_u64().unwrap();
    frames(0).min(frames(1))
}

/// Waits until both have confirmed so many more frames in one match, without a desync.
fn await_more_frames(hall: &Hall, count: u64) {
    let goal = confirmed(&hall.await_match("")) + count;
    until("more frames", || (confirmed(&hall.await_match("")) >= goal).then_some(()));
}

fn await_stall(hall: &Hall) {
    let waits = || hall.json("status 0")["cabinets"][0]["status"] == "waiting";
    until("a stall", || waits().then_some(()));
}

/// Waits until both have recorded so many more frames with equal checksums.
fn await_more_equal_frames(hall: &Hall, count: usize) {
    let [first, second] = [0, 1].map(|cabinet| hall.shared_frames(cabinet, ""));
    hall.await_equal_frames(first.intersection(&second).count() + count, "");
}

/// Linux counts it in hundredths of a second.
fn processor_time(running: &Running) -> Duration {
    let stat = fs::read_to_string(format!("/proc/{}/stat", running.child.id())).unwrap();
    let user_and_system = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
    Duration::from_millis(user_and_system.map(|time| 10 * time.parse::<u64>().unwrap()).sum())
}

#[test]
fn two_desktops_agree_through_noise_and_a_pulled_cable() {
    let hall = Hall::new();
    let cable = Cable::new(&hall.directory, FAST);
    let _both = [0, 1].map(|number| start(&hall, number, " --timeout 60000"));
    hall.await_match("");
    cable.set(Condition::Noisy);
    await_more_frames(&hall, 60);
    until("noise", || (cable.spoilt_bytes() >= 20).then_some(()));
    cable.set(Condition::Cut);
    await_stall(&hall);
    cable.set(Condition::Sound);
    await_more_frames(&hall, 20);
    hall.await_equal_frames(60, "");
}

#[test]
fn a_device_that_vanishes_is_waited_for_and_opened_again() {
    let hall = Hall::new();
    let cable = Cable::new(&hall.directory, FAST);
    let mut both = [0, 1].map(|number| start(&hall, number, " --timeout 60000"));
    hall.await_match("");
    drop(cable);
    both.iter_mut().for_each(|desktop| desktop.expect("no link", 1));
    let before = processor_time(&both[0]);
    thread::sleep(Duration::from_secs(1));
    let used = processor_time(&both[0]) - before;
    assert!(used < Duration::from_millis(250), "it spins: {used:?} in a second");
    let _cable = Cable::new(&hall.directory, FAST);
    both.iter_mut().for_each(|desktop| desktop.expect("the link is up", 1));
    await_more_frames(&hall, 30);
}

fn lose_power_and_rejoin(hall: &Hall, options: &str) {
    let [_first, second] = [0, 1].map(|number| start(hall, number, options));
    await_more_frames(hall, 10);
    drop(second);
    let _second = start(hall, 1, options);
    hall.await_equal_frames(30, "");
    let earliest = hall.shared_frames(1, "").iter().map(|(frame, _)| frame.number()).min();
    assert!(earliest > Some(10), "a new match began in place of the old one");
}

#[test]
fn a_desktop_that_lost_its_power_rejoins() {
    let hall = Hall::new();
    let _cable = Cable::new(&hall.directory, FAST);
    lose_power_and_rejoin(&hall, "");
}

#[test]
fn wrong_calls_name_the_cause() {
    let hall = Hall::new();
    let _adapter = Adapter::new(hall.directory.path().join("tty0"));
    fs::write(hall.directory.path().join("notes"), "mine").unwrap();
    for (options, cause) in [
        ("--serial absent", "cannot use absent as a serial line: No such file"),
        ("--serial notes", "not a terminal"),
        ("--serial tty0 --address 1=127.0.0.1:9", "cannot be used with '--address"),
        ("--serial tty0 --cabinets 3", "joins two cabinets, but this is one of 3"),
        ("--serial tty0 2", "joins two cabinets, but this is a spectator of 2"),
        ("--serial tty0 --baud 0", "from 9600 up"),
        ("--baud 9600", "--serial <DEVICE>"),
    ] {
        let said = hall.refusal(&format!("play --headless --seconds 0 {options}"));
        assert!(said.contains(cause), "{options}: {said}");
    }
    assert_eq!(fs::read(hall.directory.path().join("notes")).unwrap(), b"mine");

    let mut desktop = start(&hall, 0, "");
    desktop.expect("cabinet 0, group 0", 1);
    let second = hall.refusal("play 1 --headless --seconds 0 --serial tty0");
    assert!(second.contains("another program is using it"), "{second}");
    desktop.type_line("cabinets 3\nsave");
    desktop.expect("the saved settings make this one of 3", 1);
}

mod slow {
    use super::*;

    #[test]
    fn desktops_that_dropped_each_other_meet_again_and_one_restarts_at_its_console() {
        let hall = Hall::new();
        let cable = Cable::new(&hall.directory, FAST);
        let mut both = [0, 1].map(|number| start(&hall, number, ""));
        hall.await_equal_frames(60, "");
        cable.set(Condition::Cut);
        for number in 0..2 {
            let page = || hall.json(&format!("status {number}"))["cabinets"][0].take();
            until("a drop", || page()["peers"].as_array()?.is_empty().then_some(()));
        }
        cable.set(Condition::Sound);
        await_more_equal_frames(&hall, 120);
        both[1].type_line("restart");
        both[1].expect("type help", 2);
        await_more_equal_frames(&hall, 120);
    }

    #[test]
    fn a_match_fits_itself_to_960_bytes_a_second() {
        let hall = Hall::new();
        let _cable = Cable::new(&hall.directory, 960);
        let _both = [0, 1].map(|number| start(&hall, number, " --baud 9600"));
        hall.await_equal_frames(900, "");
        let status = hall.await_match("");
        // A full queue adds half a second each way.
        for cabinet in status["cabinets"].as_array().unwrap() {
            assert!(cabinet["links"][0]["round_trip_ms"].as_f64().unwrap() < 250.0, "{status}");
        }
    }

    #[test]
    fn a_desktop_rejoins_over_960_bytes_a_second() {
        let hall = Hall::new();
        let _cable = Cable::new(&hall.directory, 960);
        lose_power_and_rejoin(&hall, " --baud 9600");
    }
}
