//! The pages of `replay view`, in headless Chromium.

mod chromium;

use crate::support::{Recorded, rgba};
use brawl::Brawl;
use chromium::visit;
use serde_json::json;
use tickstep::file::Meta;
use tickstep::recording::Recorder;
use tickstep::{Cabinet, Checksum, Digest, Frame, FrameInputs, Game, SeatSet, Start};
use tickstep_host::pov::Playback;

const ROUGH: &str = "--rtt 120 --jitter 10 --loss 5 --record-view";

/// As `pixels` in `probe.js`.
fn pixels(state: &Brawl) -> u32 {
    rgba(state).iter().fold(0, |hash: u32, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

#[test]
fn five_minutes_fit_in_ten_megabytes_and_every_pixel_is_the_games() {
    let recorded = Recorded::new(&format!("{ROUGH} --seconds 300"), &mut ());
    let page = recorded.export("view ./cabinet-0.tsr --ghost ./cabinet-1.tsr").unwrap();
    assert!(page.len() < 10_000_000, "{} bytes", page.len());
    let playback = Playback::<Brawl>::open(&recorded.read("cabinet-0.tsr"), &[]).unwrap();
    let moments = playback.moments(Cabinet::new(0)).step_by(450);
    let expected: Vec<_> = moments.map(|m| [pixels(&m.confirmed), pixels(&m.shown)]).collect();
    assert!(expected.len() == 40 && expected.iter().any(|[left, right]| left != right));
    // The ghost is of the same match, so it must be in step with it.
    let script = r#"click("ghost");
        return [
            Array.from({ length: 40 }, (_, n) => (scrub(450 * n), [pixels("left"), pixels("right")])),
            player.match.ghost.slice(0, 17000).filter((picture, at) => picture === player.match.left[at][0]).length,
        ];"#;
    assert_eq!(visit(&page, script), json!([expected, 17000]));
}

#[test]
fn it_steps_scrubs_plays_and_pauses() {
    let page = Recorded::new(ROUGH, &mut ()).export("view ./cabinet-0.tsr").unwrap();
    let script = r#"const seen = [];
        for (const act of [() => click("back"), () => scrub(200), () => click("step"), () => press("ArrowLeft")]) {
            act();
            seen.push(position());
        }
        click("play");
        while (position() < 210) await repaints(1);
        seen.push(text("play"));
        press(" ");
        const stopped = position();
        await repaints(10);
        seen.push(text("play"), position() - stopped);
        click("next");
        seen.push(position() > stopped, marked().length > 0);
        scrub(1e9);
        click("play");
        return [...seen, position()];"#;
    assert_eq!(visit(&page, script), json!([0, 200, 201, 200, "Pause", "Play", 0, true, true, 0]));
}

#[test]
fn the_timeline_has_inputs_rollbacks_stalls_drops_and_joins() {
    let options = format!("{ROUGH} --cabinets 3 --seconds 14 @ 3 off 2 @ 8 on 2");
    let page = Recorded::new(&options, &mut ()).export("view ./cabinet-0.tsr").unwrap();
    let script = r##"const events = [...document.querySelectorAll("#events button")];
        events[0].click();
        scrub(position() + 60);
        return [
            events.map((event) => event.textContent.split(": ")[1]),
            player.timelines[0].lanes.map((lane) =>
                lane.name.split(",")[0] + (player.match.frames.some((_, at) => lane.marks(at)) ? "" : " is empty")),
            text("status").startsWith("stalled"),
        ];"##;
    let lanes = [
        "seat 0 input",
        "seat 1 input",
        "seat 2 input",
        "rollback",
        "stall",
        "states differ",
        "join",
    ];
    assert_eq!(visit(&page, script), json!([["seat 2 dropped", "seat 2 joined"], lanes, true]));
}

#[test]
fn a_ghost_and_its_path_can_be_switched_off_and_an_estimate_says_so() {
    let [recorded, other] =
        [1, 2].map(|seed| Recorded::new(&format!("--rtt 80 --seed {seed}"), &mut ()));
    std::fs::write(recorded.0.path().join("ghost"), other.read("cabinet-0.tsr")).unwrap();
    let page = recorded.export("view ./cabinet-0.tsr --pov 1 --ghost ./ghost").unwrap();
    let script = r#"scrub(300);
        const all = pixels("left");
        player.match.ghost_places = player.match.ghost_places.map(() => []);
        scrub(300);
        const pathless = pixels("left");
        click("ghost");
        return [new Set([all, pathless, pixels("left")]).size, text("right-caption")];"#;
    assert_eq!(visit(&page, script), json!([3, "Cabinet 1: an estimate from the round trip"]));
}

#[test]
fn a_capture_opens_at_the_bad_frame_with_its_field_marked() {
    let recorded = Recorded::new("--rtt 100 --seconds 6 @ 3 flip 1", &mut ());
    let diagnosis = tickstep_host::diagnose::capture::<Brawl>(&recorded.read("cabinet-0.tsc"), &[]);
    let script = r#"const opened = [text("status"), marked()];
        player.match.right[position()] = null;
        scrub(position());
        const uncaptured = marked();
        click("back");
        return [...opened, uncaptured, marked()];"#;
    let (frame, fields) = (format!("frame {}", diagnosis.unwrap().frame), ["fighters[0].health"]);
    let page = recorded.export("view ./cabinet-0.tsc").unwrap();
    assert_eq!(visit(&page, script), json!([frame, fields, fields, []]));
}

#[test]
fn text_from_a_file_stays_text() {
    const MARKUP: &str = "</script></pre><b id=bold>&amp;<!--";
    let (recorded, mut file) = (Recorded::new("--seconds 0", &mut ()), Vec::new());
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let mut recorder = Recorder::new(sink, &[], &[Meta::Build(MARKUP)]).unwrap();
    let start = Start::new(1, [0; 8], SeatSet::from_bits(1), &[]);
    let state = Brawl::start(&start);
    let checksum = Checksum::start(Digest::of(&state));
    recorder.loaded(sink, Frame::ZERO, checksum, &state, Some(start)).unwrap();
    recorder.confirmed(sink, Frame::new(1), &FrameInputs::EMPTY, checksum, None).unwrap();
    recorder.finish(sink).unwrap();
    std::fs::write(recorded.0.path().join("&lt;"), file).unwrap();
    let script = r#"return [text("title"), text("notes"), document.querySelectorAll("b").length];"#;
    let seen = visit(&recorded.export("view ./&lt;").unwrap(), script);
    assert_eq!((&seen[0], &seen[2]), (&json!("brawl: &lt;"), &json!(0)));
    let notes = seen[1].as_str().unwrap();
    assert!(notes.contains(MARKUP) && notes.contains("Warning"), "{notes}");
}
