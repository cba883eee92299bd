//! What a page says has happened, against what the simulator was told to do.

use crate::support::Recorded;
use brawl::Brawl;
use serde_json::Value;
use tickstep::file::Meta;
use tickstep::recording::{Entry, Reader, Recorder, Timekeeper};
use tickstep::{Cabinet, Checksum, Frame, FrameInputs, Game, GameId, Instant, Start, Step};
use tickstep_host::pov::Playback;

const NIGHT: &str = "--cabinets 3 --rtt 80 --seconds 16 @ 3 off 2 @ 8 on 2 @ 12 freeze 1 900";
/// Of times and lengths, in seconds. The match begins a tenth after the simulation.
const TOLERANCE: f64 = 0.25;

/// The events of these kinds are exactly those `expected`: text, time and length.
#[track_caller]
fn assert_told(facts: &Value, kinds: &str, expected: &[(&str, f64, Option<f64>)]) {
    let is_wanted = |it: &&Value| kinds.split(' ').any(|kind| it["kind"] == kind);
    let told: Vec<_> = facts["incidents"].as_array().unwrap().iter().filter(is_wanted).collect();
    let is_near = |a: Option<f64>, b: Option<f64>| {
        a.zip(b).map_or(a == b, |(a, b)| (a - b).abs() < TOLERANCE)
    };
    for &(text, time, length) in expected {
        let is_it = |it: &&Value| {
            format!("{} {}", it["cabinet"], it["text"].as_str().unwrap()).starts_with(text)
                && is_near(it["time"].as_f64(), Some(time))
                && is_near(it["length"].as_f64(), length)
        };
        assert!(told.iter().any(is_it), "no {text:?} at {time} for {length:?} in {told:#?}");
    }
    assert_eq!(told.len(), expected.len(), "{told:#?}");
}

/// The frame and the time in seconds of each moment of the first track.
fn moments(facts: &Value) -> Vec<(i64, f64)> {
    let sums = |name: &str| {
        let steps = facts["tracks"][0][name].as_array().unwrap().iter();
        steps.scan(0, |sum, step| {
            *sum += step.as_i64().unwrap();
            Some(*sum)
        })
    };
    sums("frames").zip(sums("times").map(|time| time as f64 / 1000.0)).collect()
}

/// The file as release 0.1.0 would have written it.
fn without_marks(mut file: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    while let [kind, a, b, c, ..] = *file {
        let length = if kind == b'T' { 5 } else { 9 + u32::from_le_bytes([a, b, c, 0]) as usize };
        let record = file.split_off(..length).unwrap();
        kept.extend(if kind == 0x82 { &[] } else { record });
    }
    kept
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct OtherBrawl;

impl Game for OtherBrawl {
    type Input = <Brawl as Game>::Input;
    type Effect = ();
    const ID: GameId = GameId::new("brawl", 999);
    const MESSAGES: bool = Brawl::MESSAGES;

    fn start(_: &Start<'_>) -> Self {
        Self
    }

    fn step(&mut self, _: &mut Step<'_, Self>) {}
}

pub fn with_other_rules(file: &[u8]) -> Vec<u8> {
    let (mut reader, mut copy) = (Reader::open(file).unwrap(), Vec::new());
    let sink = &mut |bytes: &[u8]| copy.extend_from_slice(bytes);
    let (mut recorder, sum) = (Recorder::new(sink, &[], &[]).unwrap(), Checksum::default());
    while let Some(entry) = reader.next_entry().unwrap() {
        match entry {
            Entry::Meta(meta) => recorder.note(sink, meta),
            Entry::Start { frame, .. } => recorder.loaded(sink, frame, sum, &OtherBrawl, None),
            Entry::Frame { frame, inputs, .. } => {
                recorder.confirmed(sink, frame, &inputs, sum, None)
            }
            Entry::Mark(mark) => recorder.mark(sink, mark),
            _ => Ok(()),
        }
        .unwrap();
    }
    recorder.finish(sink).unwrap();
    copy
}

#[test]
fn several_cabinets_tell_one_story_with_views_or_without() {
    let firsts = ["", "--record-view"].map(|views| {
        let recorded = Recorded::new(&format!("{views} {NIGHT}"), &mut ());
        let facts =
            recorded.facts("./cabinet-2.tsr ./cabinet-0.tsr ./cabinet-1.tsr ./cabinet-0.tsr");
        let expected = [
            ("2 recorded no more", 2.9, Some(5.1)),
            ("0 waited for cabinet 2", 3.0, Some(1.9)),
            ("1 waited for cabinet 2", 3.0, Some(1.9)),
            ("2 was dropped", 5.0, Some(3.4)),
            ("2 had booted again, and loaded", 8.0, None),
            ("2 joined", 8.4, None),
            ("1 froze", 11.9, Some(0.9)),
            ("0 waited for cabinet 1", 12.0, Some(0.8)),
            ("2 waited for cabinet 1", 12.0, Some(0.8)),
        ];
        assert_told(&facts, "stall freeze slow drop join reload gap", &expected);
        assert_eq!(facts["tracks"].as_array().unwrap().len(), 3);
        let standing = moments(&recorded.facts("./cabinet-0.tsr --from 3.5 --to 4.5"));
        assert!(standing.iter().all(|it| it.0 == standing[0].0), "{standing:?}");
        moments(&recorded.facts("./cabinet-0.tsr --from 0:10 --to 10.1"))[0].0
    });
    assert!(firsts[0] == firsts[1] && (475..490).contains(&firsts[0]), "{firsts:?}");
}

#[test]
fn a_cabinet_that_was_off_has_no_picture_and_does_not_make_up_when_it_came_back() {
    let recorded = Recorded::new(NIGHT, &mut ());
    let own = recorded.facts("./cabinet-2.tsr");
    assert_told(&own, "drop gap", &[("2 recorded no more", 2.9, Some(3.2))]);
    let expected = "2 had booted again, and loaded a running match (the time is a guess)";
    assert_told(&own, "reload", &[(expected, 6.0, None)]);

    let seen = recorded.facts("./cabinet-0.tsr --pov 2");
    assert_eq!(seen["tracks"][0]["cabinet"], 2);
    let times = Vec::from_iter(moments(&seen).iter().map(|it| it.1));
    assert!(times[0] < 1.0 && times[times.len() - 1] > 15.0);
    assert!(!times.iter().any(|time| (3.0..8.2).contains(time)));
    assert!(seen["tracks"][0]["ends"][0][1].as_f64() < Some(3000.0));
}

#[test]
fn pauses_desyncs_and_lost_time_are_told() {
    let options =
        "--cabinets 3 --on-desync recover --seconds 9 @ 1 pause 1 @ 4 unpause 0 @ 6 flip 2";
    let facts = Recorded::new(options, &mut ()).facts("./cabinet-0.tsr --to 7");
    let expected = [("0 was paused by cabinet 1", 1.0, Some(3.0)), ("2 was outvoted", 6.1, None)];
    assert_told(&facts, "pause desync", &expected);

    let facts = Recorded::new("--rtt 200 --window 4 --seconds 6", &mut ()).facts("./cabinet-0.tsr");
    let (frame, time) = *moments(&facts).last().unwrap();
    assert!(frame < 300 && time > 5.4, "frame {frame} at {time}");
    assert!(facts["incidents"].to_string().contains("ran slow"), "{}", facts["incidents"]);
}

#[test]
fn only_a_sound_cabinets_view_is_called_exact() {
    let recorded =
        Recorded::new("--cabinets 3 --rtt 80 --record-view --seconds 5 @ 3 flip 1", &mut ());
    let capture = recorded.read("cabinet-1.tsc");
    let bad = tickstep::capture::Capture::open(&capture).unwrap().summary.frame;
    recorded.write("old", &without_marks(&recorded.read("cabinet-1.tsr")));
    let exact_until = |name: &str| {
        let facts = recorded.facts(&format!("./{name}"));
        let captions = facts["tracks"][0]["captions"].as_array().unwrap();
        assert!(captions[0][1][1].as_str().unwrap().ends_with("exactly what it showed"));
        let playback = Playback::<Brawl>::open(&recorded.read(name), &[]).unwrap();
        assert_eq!(playback.is_exact(playback.recorder()), captions.len() == 1);
        assert!(captions.get(1)?[1][1].as_str().unwrap().contains("NOT what it showed"));
        Some(moments(&facts)[captions[1][0].as_u64().unwrap() as usize].0)
    };
    let bad = i64::from(bad.number());
    assert_eq!(["cabinet-0.tsr", "cabinet-1.tsr"].map(exact_until), [None, Some(bad)]);
    assert!((bad - 60..=bad).contains(&exact_until("old").unwrap()));
}

#[test]
fn a_file_without_marks_says_what_it_lacks_and_borrows_the_time_of_others() {
    let [plain, viewed] = ["", "--record-view"].map(|views| {
        let recorded = Recorded::new(&format!("{views} {NIGHT}"), &mut ());
        recorded.write("old", &without_marks(&recorded.read("cabinet-0.tsr")));
        recorded
    });
    let facts = plain.facts("./old");
    assert!(facts["notes"].to_string().contains("It lacks stalls"));
    assert_told(
        &facts,
        "stall drop join",
        &[("2 was dropped", 2.9, Some(3.5)), ("2 joined", 6.4, None)],
    );

    let facts = viewed.facts("./old");
    assert!(facts["notes"].to_string().contains("does not say whom a stall awaited"));
    assert_told(
        &facts,
        "stall",
        &[("0 stood still", 3.0, Some(1.9)), ("0 stood still", 12.0, Some(0.8))],
    );

    let first_frame = |files| moments(&plain.facts(&format!("{files} --from 10 --to 10.1")))[0].0;
    assert!(first_frame("./old ./cabinet-1.tsr").abs_diff(first_frame("./cabinet-0.tsr")) < 6);
}

#[test]
fn a_file_from_other_rules_has_its_inputs_events_and_metadata() {
    let recorded = Recorded::new(NIGHT, &mut ());
    recorded.write("other", &with_other_rules(&recorded.read("cabinet-0.tsr")));
    let [other, ours] = ["./other", "./cabinet-0.tsr"].map(|file| recorded.facts(file));
    assert_eq!(other["tracks"][0]["inputs"], ours["tracks"][0]["inputs"]);
    assert_eq!(
        other["incidents"].as_array().unwrap()[1..],
        ours["incidents"].as_array().unwrap()[1..]
    );
    let notes = format!("{} {}", other["notes"], other["about"]);
    assert!(notes.contains("rules 999") && notes.contains("round trip 8"), "{notes}");
    assert!(recorded.export("gif ./other").unwrap_err().contains("rules 999"));
}

#[test]
fn what_follows_damage_is_still_shown_at_its_time() {
    let recorded = Recorded::new("--cabinets 4 --seconds 200 @ 190 leave 3", &mut ());
    let mut file = recorded.read("cabinet-1.tsr");
    file[1500] ^= 1;
    recorded.write("damaged", &file);
    let [damaged, whole] = ["./damaged", "./cabinet-1.tsr"]
        .map(|it| recorded.facts(&format!("{it} --from 189 --to 191")));
    assert!(damaged["notes"].to_string().contains("damaged at byte"));
    recorded.write("junk", b"GIF89a");
    let mixed = recorded.facts("./junk ./cabinet-0.tsr --to 1");
    assert!(mixed["notes"][0].as_str().unwrap().starts_with("junk is left out"));
    assert_told(&damaged, "drop", &[("3 was dropped", 190.0, None)]);
    assert!(moments(&damaged)[0].0.abs_diff(moments(&whole)[0].0) < 6);
}

/// As on a cabinet, whose clock goes on and where each load begins a file.
#[test]
fn a_cabinets_next_file_is_tied_to_its_last() {
    let (recorded, own) = (Recorded::new("--seconds 0", &mut ()), Cabinet::new(1));
    let mut keeper = Timekeeper::new(own, Brawl::TICK_RATE);
    let loads = [(100, 0), (145, 9000)].map(|(seconds, frame)| {
        keeper.loaded(Instant::from_micros(seconds * 1_000_000), Frame::new(frame))
    });
    for (name, marks) in [("a", &loads[..]), ("b", &loads[1..])] {
        let (mut file, first, sum) = (Vec::new(), marks[0].frame, Checksum::default());
        let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
        let mut recorder = Recorder::new(sink, &[], &[Meta::Cabinet(own)]).unwrap();
        recorder.loaded(sink, first, sum, &OtherBrawl, None).unwrap();
        recorder.confirmed(sink, first + 1, &FrameInputs::EMPTY, sum, None).unwrap();
        marks.iter().for_each(|&mark| recorder.mark(sink, mark).unwrap());
        recorder.finish(sink).unwrap();
        recorded.write(name, &file);
    }
    assert_told(
        &recorded.facts("./b ./a"),
        "reload gap",
        &[("1 loaded", 0.0, None), ("1 loaded", 45.0, None)],
    );
}
