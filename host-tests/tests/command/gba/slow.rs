//! These build the ROM, which takes too long for every run.

use super::refusal;
use crate::{report, run};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;

const WIDTH: usize = 240;
/// The main colours of the first two fighters, to five bits.
const RED: [u8; 3] = [31, 9, 9];
const BLUE: [u8; 3] = [9, 22, 31];
/// The lines on which there are fighters and no words.
const RING: Range<usize> = 60..142;

fn play(directory: &Path, line: &str) -> Vec<Value> {
    let report = report(directory, &format!("boards --board gba {line}"), 0);
    report["cabinets"].as_array().unwrap().clone()
}

/// The times of a cabinet's events of this kind about `whom`.
fn times(cabinet: &Value, kind: &str, whom: usize) -> Vec<f64> {
    let events = cabinet["events"].as_array().unwrap().iter();
    let fitting = events.filter(|event| event["kind"] == kind && event["cabinet"] == whom);
    fitting.map(|event| event["time"].as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_together(cabinets: &[Value]) {
    for (id, cabinet) in cabinets.iter().enumerate() {
        let others = Vec::from_iter((0..cabinets.len()).filter(|&other| other != id));
        assert_eq!((&cabinet["status"], &cabinet["peers"]), (&json!("playing"), &json!(others)));
    }
}

/// The leftmost, rightmost and highest pixel of a colour in the ring, at a time of a GIF.
fn extent(gif: &Path, seconds: f64, colour: [u8; 3]) -> Option<[usize; 3]> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(File::open(gif).unwrap()).unwrap();
    assert_eq!((decoder.width(), decoder.height()), (240, 160));
    let (mut coloured, mut time) = (vec![false; WIDTH * 160], 0.0);
    while time < seconds {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        let pixels = coloured[usize::from(frame.top) * WIDTH..].iter_mut();
        for (pixel, &[red, green, blue, alpha]) in pixels.zip(frame.buffer.as_chunks().0) {
            if alpha != 0 {
                *pixel = [red, green, blue].map(|level| level >> 3) == colour;
            }
        }
        time += f64::from(frame.delay) / 100.0;
    }
    let places = (RING.start * WIDTH..RING.end * WIDTH).filter(|&place| coloured[place]);
    let columns = places.clone().map(|place| place % WIDTH);
    Some([columns.clone().min()?, columns.max()?, places.min()? / WIDTH])
}

#[test]
fn one_two_and_four_consoles_show_a_new_frame_at_each_refresh() {
    for count in [1, 2, 4] {
        let cabinets = play(Path::new("."), &format!("--cabinets {count} --seconds 30"));
        assert_together(&cabinets);
        for cabinet in cabinets {
            let figure = |name: &str| cabinet[name].as_f64().unwrap();
            assert!(
                figure("live_seconds") > 25.0 && figure("confirmed_frames") > 1500.0,
                "{cabinet}"
            );
            assert!((59.0..59.8).contains(&figure("pictures_per_second")), "{cabinet}");
            assert!(figure("stalled_ticks") < 0.02 * figure("ticks"), "{cabinet}");
            assert_eq!(cabinet["rejected_packets"], 0);
        }
    }
}

#[test]
fn the_last_console_is_dropped_while_it_is_off_and_joins_again() {
    let cabinets = play(Path::new("."), "--cabinets 4 --seconds 20;6 off 3;10 on 3");
    assert_together(&cabinets);
    for cabinet in &cabinets[..3] {
        assert!(matches!(times(cabinet, "dropped", 3)[..], [6.0..8.5]), "{cabinet}");
        assert!(matches!(times(cabinet, "joined", 3)[..], [10.0..16.0]), "{cabinet}");
        assert!((0..3).all(|other| times(cabinet, "dropped", other).is_empty()), "{cabinet}");
    }
}

#[test]
fn those_behind_a_console_that_is_off_play_alone_until_it_is_back() {
    for off in [0, 1] {
        let line = format!("--cabinets 3 --seconds 30;7 off {off};12 on {off}");
        let cabinets = play(Path::new("."), &line);
        assert!(matches!(times(&cabinets[2], "dropped", 1 - off)[..], [7.0..12.0]), "{cabinets:?}");
        assert_together(&cabinets);
    }
}

#[test]
fn a_child_that_began_alone_takes_its_number_when_the_parent_comes() {
    let cabinets = play(Path::new("."), "--seconds 14;4 on 0");
    assert!(times(&cabinets[1], "started", 1)[0] < 2.0, "{cabinets:?}");
    assert_together(&cabinets);
}

#[test]
fn the_keys_move_the_fighter_on_both_screens_and_the_run_repeats() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    // Half a second of each, once the round has begun: left, right, down, jump, nothing, special.
    let presses = ["0", "0", "0", "4", "8", "2", "40", "0", "20", "0", "0", "0"];
    fs::write(path("trace"), presses.map(|bits| format!("{bits} 0\n").repeat(30)).concat())
        .unwrap();
    let line = |screen| format!("--seconds 10.5 --inputs trace --screen {screen}");
    let cabinets = play(directory.path(), &line("out"));
    let began = times(&cabinets[0], "started", 0)[0];
    for gif in ["out/cabinet-0.gif", "out/cabinet-1.gif"].map(path) {
        let red = |seconds| extent(&gif, began + seconds, RED).unwrap();
        let [left, right, top] = red(1.4);
        assert!(red(2.0)[0] + 25 < left && red(2.5)[0] + 8 > left, "it walks left, and back");
        assert!(red(2.8)[2] > top + 10 && red(3.15)[2] + 20 < top, "it ducks, and jumps");
        assert!(red(4.55)[1] > right + 30, "its fireball flies");
    }
    let loudest = |seconds: Range<f64>| {
        let mut wav = hound::WavReader::open(path("out/cabinet-1.wav")).unwrap();
        let at = |seconds| ((began + seconds) * 32_768.0) as usize;
        let samples = wav.samples::<i16>().take(at(seconds.end)).skip(at(seconds.start));
        samples.map(|sample| sample.unwrap().unsigned_abs()).max().unwrap()
    };
    assert!(loudest(3.0..4.0) < 100 && loudest(4.0..4.5) > 1000, "the fireball is heard");

    assert_eq!(play(directory.path(), &line("again")), cabinets);
    for file in ["cabinet-0.gif", "cabinet-1.wav"] {
        let read = |screen| fs::read(path(screen).join(file)).unwrap();
        assert!(read("out") == read("again"), "{file} differs");
    }
}

#[test]
fn the_lobby_shows_a_console_only_while_it_is_linked() {
    let directory = tempfile::tempdir().unwrap();
    let output = run(directory.path(), "boards --board gba --seconds 4 --screen out;2.5 off 1");
    assert!(output.status.success(), "{output:?}");
    let blue = |seconds| extent(&directory.path().join("out/cabinet-0.gif"), seconds, BLUE);
    assert!(blue(2.4).is_some() && blue(2.7).is_none());
}

#[test]
fn a_rom_without_a_logbook_is_not_taken_for_a_good_one() {
    let directory = tempfile::tempdir().unwrap();
    let branches_to_itself = [0xfe, 0xff, 0xff, 0xea];
    fs::write(directory.path().join("idle.gba"), branches_to_itself.repeat(128)).unwrap();
    let error = refusal(directory.path(), "--firmware idle.gba");
    assert!(error.contains("logs no session"), "{error}");
}
