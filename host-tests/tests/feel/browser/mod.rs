//! The pages of `replay view`, in headless Chromium.

mod chromium;

use crate::support::{Recorded, rgba};
use brawl::Brawl;
use chromium::{visit, visit_at};
use serde_json::json;
use tickstep::file::Meta;
use tickstep::recording::Recorder;
use tickstep::{Cabinet, Checksum, Digest, Frame, FrameInputs, Game, SeatSet, Start};
use tickstep_host::fields::{Difference, diff};
use tickstep_host::pov::{Moment, Playback};

const ROUGH: &str = "--rtt 120 --jitter 10 --loss 5 --record-view";

/// As `pixels` in `probe.js`.
fn pixels(state: &Brawl) -> u32 {
    rgba(state).iter().fold(0, |hash: u32, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

#[test]
fn five_minutes_fit_in_ten_megabytes_and_every_pixel_and_field_is_the_games() {
    let recorded = Recorded::new(&format!("{ROUGH} --seconds 300"), &mut ());
    let page = recorded.export("view ./cabinet-0.tsr ./cabinet-1.tsr").unwrap();
    assert!(page.len() < 10_000_000, "{} bytes", page.len());
    let playback = Playback::<Brawl>::open(&recorded.read("cabinet-1.tsr"), &[]).unwrap();
    let mut moments: Vec<_> = playback.moments(Cabinet::new(1)).collect();
    moments.dedup_by_key(|moment| moment.view.frame());
    moments.retain(|moment| moment.view.frame().number() % 450 == 255);
    let sight = |m: &Moment<Brawl>| {
        let line = |it: Difference| format!("{}: {} → {}", it.path, it.expected, it.actual);
        let is_place =
            |it: &Difference| it.path.starts_with("fighters") && it.path.contains("position");
        let plain = diff(&m.confirmed, &m.shown).into_iter().filter(is_place);
        (pixels(&m.confirmed), pixels(&m.shown), Vec::from_iter(plain.map(line)))
    };
    let expected: Vec<_> = moments.iter().map(sight).collect();
    assert!(expected.len() == 40 && expected.iter().any(|it| it.0 != it.1 && !it.2.is_empty()));
    let script = r#"press("c");
        const positions = () => text("differences").split("\n").filter((line) => /^fighters.*position/.test(line));
        return Array.from({ length: 40 }, (_, n) =>
            (type("goto", `f${450 * n + 255}`), [pixels("left"), pixels("right"), positions()]));"#;
    assert_eq!(visit(&page, script), json!(expected));
}

#[test]
fn it_steps_scrubs_plays_and_pauses_wherever_the_focus_is() {
    let page = Recorded::new(ROUGH, &mut ()).export("view ./cabinet-0.tsr").unwrap();
    let script = r##"const seen = [];
        for (const act of [() => type("goto", "frame 200"), () => click("step"), () => press("ArrowLeft")]) {
            act();
            seen.push(player.moment - player.track.frames.indexOf(200));
        }
        scrub(3000);
        press("ArrowRight", true);
        seen.push(text("time"));
        const branch = document.querySelectorAll("#tree summary")[1];
        branch.focus();
        branch.click();
        seen.push(document.activeElement === branch, press(" "));
        while (position() < 4200) await repaints(1);
        seen.push(text("play"), document.activeElement === branch);
        byId("next", HTMLElement).focus();
        press(" ");
        const stopped = position();
        await repaints(10);
        seen.push(text("play"), position() - stopped);
        press("End");
        click("play");
        return [...seen, position() < 100, text("keys").includes("Space")];"##;
    let expected = json!([0, 1, 0, "0:04.00", true, false, "Pause", true, "Play", 0, true, true]);
    assert_eq!(visit(&page, script), expected);
}

#[test]
fn differences_are_those_that_show() {
    let recorded = Recorded::new(ROUGH, &mut ());
    let playback = Playback::<Brawl>::open(&recorded.read("cabinet-0.tsr"), &[]).unwrap();
    let miss = |m: Moment<Brawl>| {
        let (left, right) = (rgba(&m.confirmed), rgba(&m.shown));
        left.chunks(4).zip(right.chunks(4)).filter(|(a, b)| a != b).count()
    };
    let wrong = playback.moments(Cabinet::new(0)).filter(|m| m.confirmed != m.shown);
    let largest = wrong.map(miss).max().unwrap();
    let script = r#"const stops = (key) => {
            const found = [];
            while ((press(key), text("message") === "")) found.push([position(), pixels("left") !== pixels("right")]);
            return found;
        };
        const forward = stops("n");
        press("End");
        const back = stops("p").reverse();
        press("m");
        return [forward.length > 10, forward.every((it) => it[1]), String(back) === String(forward), text("status").split(" · ").at(-1)];"#;
    let page = recorded.export("view ./cabinet-0.tsr").unwrap();
    assert_eq!(visit(&page, script), json!([true, true, true, format!("{largest} pixels differ")]));
}

fn bad_night() -> Vec<u8> {
    let recorded = Recorded::new("--cabinets 3 --rtt 80 --seconds 14 @ 3 off 2 @ 8 on 2", &mut ());
    recorded.export("view ./cabinet-0.tsr ./cabinet-1.tsr ./cabinet-2.tsr").unwrap()
}

#[test]
fn an_operator_finds_what_happened_at_a_quarter_past() {
    let script = r##"type("clock", "21:14:56");
        type("goto", "21:15");
        const still = [text("time"), text("status").split(" · ").at(-1), pixels("left")];
        const now = [...document.querySelectorAll(".event.now .what")].map((it) => it.firstChild.data.slice(0, 30));
        scrub(4700);
        still[2] -= pixels("left");
        press("c"), press("c");
        const off = text("right-excuse").startsWith("No picture of cabinet 2");
        press("e");
        const next = document.querySelector(".event[tabindex='0'] .what").firstChild.data;
        type("goto", "22:00");
        return [still, now.sort(), off, next, text("message").split(" to ")[0],
            player.detail.lanes.map((lane) => lane.name).join()];"##;
    let expected = json!([
        ["21:15:00.00", "waited for cabinet 2", 0],
        [
            "Cabinet 0 waited for cabinet 2",
            "Cabinet 1 waited for cabinet 2",
            "Cabinet 2 recorded no more: it"
        ],
        true,
        "Cabinet 2 was dropped",
        "This page runs from 21:14:56.0",
        "cabinet 0,cabinet 1,cabinet 2,seat 0 (cab. 0),seat 1 (cab. 1),seat 2 (cab. 2),rollback,wrong pixels",
    ]);
    assert_eq!(visit(&bad_night(), script), expected);
}

#[test]
fn the_address_holds_the_place_and_the_view() {
    let page = bad_night();
    let sight = r#"[await address(), text("status"), text("time"), pixels("right"), pixels("detail"), text("tree")]"#;
    let script = format!(
        r##"type("goto", "10.5"), type("clock", "9:30"), press("c"), press("-"), press("s");
        document.querySelectorAll("#tree summary")[2].click();
        return {sight};"##
    );
    let left = visit(&page, &script);
    let address = left[0].as_str().unwrap();
    assert!(
        address.starts_with("#t=10.5&cabinet=1&speed=0.25&zoom=10&clock=9:30:00&"),
        "{address}"
    );
    assert_eq!(visit_at(&page, address, 1400, &format!("return {sight};")), left);
    let script = r##"const first = text("status").split(" · ")[0];
        location.hash = "#t=x&cabinet=9&zoom=%&frame=99999";
        return [first, await address(), text("message")];"##;
    let expected = json!(["frame 100", "#t=0&cabinet=0", "This page has no frame 99999."]);
    assert_eq!(visit_at(&page, "#frame=100", 1400, script), expected);
}

#[test]
fn on_a_phone_the_pictures_stack_above_their_fields() {
    let script = r#"document.documentElement.style.width = "400px";
        press("m");
        const box = (id) => byId(id, HTMLElement).getBoundingClientRect();
        const wide = [...document.querySelectorAll("body *")].filter((it) => it.getBoundingClientRect().right > 400);
        return [wide.map((it) => it.outerHTML.slice(0, 40)), box("left").width, box("right").top > box("left").bottom,
            box("differences").top - box("right").bottom < 120];"#;
    assert_eq!(visit_at(&bad_night(), "", 500, script), json!([[], 384, true, true]));
}

#[test]
fn a_ghost_is_named_leaves_the_scores_alone_and_says_when_it_has_ended() {
    let recorded = Recorded::new("--rtt 80", &mut ());
    recorded.write("ghost", &Recorded::new("--seconds 7 --seed 2", &mut ()).read("cabinet-0.tsr"));
    let page = recorded.export("view ./cabinet-0.tsr --pov 1 --ghost ./ghost").unwrap();
    let script = r#"scrub(5000);
        const look = () => [pixels("left"), pixels("left", 36), text("tags")];
        const [haunted, name] = [look(), text("ghost-screen-caption")];
        press("h");
        const plain = look();
        press("h");
        scrub(9000);
        return [haunted[0] !== plain[0], haunted[1] === plain[1], haunted[2], plain[2], name.endsWith("ghost"),
            text("ghost-screen-excuse"), text("notes").includes("the ghost ends after"), text("right-caption")];"#;
    let expected = json!([
        true,
        true,
        "ghost 0ghost 1",
        "",
        true,
        "The ghost has ended.",
        true,
        "Cabinet 1: an estimate from the round trip"
    ]);
    assert_eq!(visit(&page, script), expected);
}

#[test]
fn a_ghost_of_the_same_match_keeps_step_through_a_stall() {
    let recorded = Recorded::new("--rtt 80 --record-view @ 3 freeze 1 900", &mut ());
    let page = recorded.export("view ./cabinet-0.tsr --from 2 --ghost ./cabinet-1.tsr").unwrap();
    let script = r#"return [2000, 3500, 8000].map((time) => {
            scrub(time);
            const ghost = pixels("ghost-screen");
            press("h");
            return [ghost === pixels("left"), press("h")][0];
        });"#;
    assert_eq!(visit(&page, script), json!([true, true, true]));
}

#[test]
fn a_capture_opens_at_the_bad_frame_with_its_field_marked() {
    let recorded = Recorded::new("--rtt 100 --seconds 6 @ 3 flip 1", &mut ());
    let diagnosis = tickstep_host::diagnose::capture::<Brawl>(&recorded.read("cabinet-0.tsc"), &[]);
    let script = r#"const opened = [text("status").split(" · ")[0], marked()];
        player.tree.show([player.track.statesAt(player.moment)[0], undefined]);
        const uncaptured = marked();
        click("back");
        return [...opened, uncaptured, marked()];"#;
    let (frame, fields) = (format!("frame {}", diagnosis.unwrap().frame), ["fighters[0].health"]);
    let page = recorded.export("view ./cabinet-0.tsc").unwrap();
    assert_eq!(visit(&page, script), json!([frame, fields, fields, []]));
}

#[test]
fn a_file_from_other_rules_plays_without_pictures() {
    let recorded = Recorded::new("--seconds 3", &mut ());
    recorded.write("old", &crate::timeline::with_other_rules(&recorded.read("cabinet-0.tsr")));
    let script = r#"type("goto", "f100"), press("n");
        return [text("status"), byId("left", HTMLElement).checkVisibility(), player.detail.lanes.length];"#;
    assert_eq!(
        visit(&recorded.export("view ./old").unwrap(), script),
        json!(["frame 100", false, 3])
    );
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
    assert!(notes.contains(MARKUP) && notes.contains("does not reproduce"), "{notes}");
}
