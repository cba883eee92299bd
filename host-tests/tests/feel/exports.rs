//! `replay gif`, and what can be told of `replay view` without a browser.

use crate::support::{Recorded, rgba};
use brawl::Brawl;
use tickstep::Cabinet;
use tickstep_host::pov::Playback;

/// The size, each picture as it is once laid over those before, and the length in hundredths.
fn decode(file: &[u8]) -> ((u16, u16), Vec<Vec<u8>>, u16) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(file).unwrap();
    let (size, mut pictures, mut time) = ((decoder.width(), decoder.height()), Vec::new(), 0);
    let mut screen = vec![[0; 4]; usize::from(size.0) * usize::from(size.1)];
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let changes = screen.iter_mut().zip(frame.buffer.as_chunks().0);
        changes.filter(|(_, new)| new[3] != 0).for_each(|(old, new)| *old = *new);
        pictures.push(screen.as_flattened().to_vec());
        time += frame.delay;
    }
    (size, pictures, time)
}

#[test]
fn a_gif_has_the_games_own_pictures_at_their_true_speed() {
    let recorded = Recorded::new("--rtt 120 --seconds 4 --record-view", &mut ());
    let playback = Playback::<Brawl>::open(&recorded.read("cabinet-0.tsr"), &[]).unwrap();
    let mut moments: Vec<_> = playback.moments(Cabinet::new(0)).collect();
    // Of the views of one frame, the GIF takes the first.
    moments.dedup_by_key(|moment| moment.view.frame());
    let first = recorded.facts("./cabinet-0.tsr --from 2.008")["tracks"][0]["frames"][0].as_u64();
    moments.retain(|moment| Some(moment.view.frame().number().into()) >= first);
    let moments: Vec<_> = moments.into_iter().step_by(2).take(15).collect();
    assert!((117..=121).contains(&first.unwrap()), "{first:?}");
    assert!(moments.iter().any(|moment| rgba(&moment.shown) != rgba(&moment.confirmed)));

    let clip = "gif ./cabinet-0.tsr --from 2 --to 2.5";
    let (size, pictures, time) = decode(&recorded.export(clip).unwrap());
    assert_eq!((size, time), ((320, 240), 50));
    assert!(pictures.into_iter().eq(moments.iter().map(|moment| rgba(&moment.confirmed))));

    let (size, pictures, _) = decode(&recorded.export(&format!("{clip} --pov 0")).unwrap());
    assert_eq!(size, (644, 254));
    let right = |picture: Vec<u8>| -> Vec<u8> {
        picture.chunks(644 * 4).skip(14).flat_map(|row| &row[324 * 4..]).copied().collect()
    };
    assert!(pictures.into_iter().map(right).eq(moments.iter().map(|moment| rgba(&moment.shown))));
}

#[test]
fn a_page_is_small_and_refers_to_nothing() {
    let recorded = Recorded::new("--rtt 120 --jitter 10 --loss 5 --record-view", &mut ());
    let page = String::from_utf8(recorded.export("view ./cabinet-0.tsr").unwrap()).unwrap();
    assert!(page.len() < 10_000_000 / 30, "{} bytes for ten seconds", page.len());
    assert!(!["src=", "href=", "://", "url("].iter().any(|reference| page.contains(reference)));
}

#[test]
fn wrong_calls_name_their_cause() {
    let recorded = Recorded::new("--seconds 3 @ 1 flip 1", &mut ());
    std::fs::write(recorded.0.path().join("junk"), "GIF89a").unwrap();
    for (line, cause) in [
        ("view ./missing", "cannot read"),
        ("view ./junk", "junk: "),
        ("view ./cabinet-0.tsr --ghost ./junk", "junk: "),
        ("view ./cabinet-0.tsr --pov 2", "only the cabinets 0, 1"),
        ("view ./cabinet-0.tsr --from 100", "nothing between"),
        ("view ./cabinet-0.tsc --pov 1", "not for captures"),
        ("view ./cabinet-0.tsc ./cabinet-1.tsc", "a page of its own"),
        ("view ./cabinet-0.tsr --from 1:x", "expected seconds"),
        ("gif ./cabinet-0.tsr --from 1 --to 0.5", "nothing between"),
        ("gif ./cabinet-0.tsr --to NaN", "expected seconds"),
        ("gif ./cabinet-0.tsc", "captures in .tsc"),
    ] {
        let error = recorded.export(line).map(drop).unwrap_err();
        assert!(error.contains(cause), "{line}: {error}");
    }
}

#[test]
fn no_input_is_overwritten() {
    let recorded = Recorded::new("--seconds 1", &mut ());
    let file = recorded.read("cabinet-0.tsr");
    recorded.write("out", &file);
    for line in [
        "view ./out",
        "view ./cabinet-0.tsr ./out",
        "view ./cabinet-0.tsr --ghost ./out",
        "view ./cabinet-0.tsr --assets ./out",
        "gif ./out",
        "gif ./cabinet-0.tsr --assets ./out",
    ] {
        let error = recorded.export(line).map(drop).unwrap_err();
        assert!(error.contains("would destroy") && recorded.read("out") == file, "{line}: {error}");
    }
}
