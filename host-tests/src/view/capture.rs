//! The page of a capture: what should have happened, beside what the faulty cabinet had.

use super::history::{Incident, Kind};
use super::page::Page;
use super::track::Track;
use crate::{diagnose, files};
use anyhow::{Result, ensure};
use std::collections::HashMap;
use tickstep::capture::{Capture, Side};
use tickstep::file::Error;
use tickstep::{Frame, FrameInputs, SeatSet, Step};
use tickstep_hal::{Playable, Viewer};

pub(super) fn page<G: Playable>(name: &str, file: &[u8], assets: &[u8]) -> Result<Page> {
    let capture = Capture::open(file)?;
    let (frames, seconds) = capture.header.tick_rate.ratio();
    let period = 1000.0 * f64::from(seconds) / f64::from(frames);
    let (mut page, mut track) = (Page { period, ..Page::default() }, Track::default());
    let time_of = |frame: Frame| f64::from(frame.since(capture.checkpoint.frame + 1)) * period;
    let bad_frame = if capture.header.check::<G>(assets) == Err(Error::OtherRules) {
        let frames = capture.own.frames().filter(|it| time_of(it.0) >= 0.0);
        frames.for_each(|(frame, inputs, _)| track.push(time_of(frame), frame, &inputs));
        let metadata = Vec::from_iter(capture.metadata().map(files::describe)).join(", ");
        page.notes = vec![metadata, super::other_rules::<G>(name, &capture.header)];
        capture.summary.frame
    } else {
        shoot::<G>(&mut page, &mut track, file, assets)?
    };
    ensure!(track.len() > 0, "the capture holds no frame");
    page.to = track.last_time().unwrap_or(0.0) + 1.0;
    page.opens_at = time_of(bad_frame).round().clamp(0.0, page.to);
    let outvoted = |cabinet| {
        let text = "was outvoted in a desync".into();
        Incident::new(page.opens_at, cabinet, Kind::Desync, bad_frame, text)
    };
    page.incidents = capture.summary.odd.iter().map(outvoted).collect();
    track.finish(&mut page.stock)?;
    page.tracks.push(track);
    Ok(page)
}

/// Returns the first bad frame.
fn shoot<G: Playable>(
    page: &mut Page,
    track: &mut Track,
    file: &[u8],
    assets: &[u8],
) -> Result<Frame> {
    let (diagnosis, capture) = (diagnose::capture::<G>(file, assets)?, Capture::open(file)?);
    let who = diagnosis.cabinet.map_or("The other side".into(), |n| format!("Cabinet {n}"));
    track.caption("Expected", &format!("{who}: as captured, then run on"));
    let sides = || [capture.own].into_iter().chain(capture.other);
    let is_faulty = |side: &Side<'_>| Some(side.cabinet) == diagnosis.cabinet;
    let (faulty, sound): (Vec<_>, Vec<_>) = sides().partition(is_faulty);
    let (right_inputs, own_inputs) = (inputs(&faulty, &sound), inputs(&sound, &faulty));
    let diverged = faulty.first().and_then(|side| side.diverged);

    // A capture does not say who sat where, so it is shown as to a spectator.
    let viewer = Viewer::new(SeatSet::EMPTY, assets);
    let mut expected: G =
        postcard::from_bytes(capture.checkpoint.state).map_err(|_| Error::State)?;
    let (mut frame, mut actual) = (capture.checkpoint.frame + 1, None::<G>);
    while let Some((inputs, own)) = right_inputs.get(&frame).zip(own_inputs.get(&frame)) {
        expected.step(&mut Step::new(frame, inputs, assets));
        match (diverged, &mut actual) {
            (Some((at, bytes)), _) if at == frame => actual = postcard::from_bytes(bytes).ok(),
            (_, Some(actual)) => actual.step(&mut Step::new(frame, own, assets)),
            _ => {}
        }
        let agreed = diagnosis.frame.is_after(frame).then_some(&expected);
        track.push(track.len() as f64 * page.period, frame, inputs);
        track.shoot(&mut page.stock, &viewer, &expected, actual.as_ref().or(agreed))?;
        frame = frame + 1;
    }
    page.marked = diagnosis.fields.iter().map(|field| field.path.clone()).collect();
    page.notes = diagnosis.to_string().lines().map(String::from).collect();
    Ok(diagnosis.frame)
}

/// The inputs of `preferred`, and those of `fallback` for the frames that it lacks.
fn inputs(fallback: &[Side<'_>], preferred: &[Side<'_>]) -> HashMap<Frame, FrameInputs> {
    let frames = fallback.iter().chain(preferred).flat_map(Side::frames);
    frames.map(|(frame, inputs, _)| (frame, inputs)).collect()
}
