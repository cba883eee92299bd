//! The page of a capture: what should have happened, beside what the faulty cabinet had.

use super::page::Page;
use crate::diagnose;
use anyhow::{Result, ensure};
use std::collections::HashMap;
use tickstep::capture::{Capture, Side};
use tickstep::file::Error;
use tickstep::{Frame, FrameInputs, SeatSet, Step};
use tickstep_hal::{Playable, Viewer};

pub(super) fn page<G: Playable>(file: &[u8], assets: &[u8]) -> Result<Page> {
    let (diagnosis, capture) = (diagnose::capture::<G>(file, assets)?, Capture::open(file)?);
    let sides = || [capture.own].into_iter().chain(capture.other);
    let is_faulty = |side: &Side<'_>| Some(side.cabinet) == diagnosis.cabinet;
    let (faulty, sound): (Vec<_>, Vec<_>) = sides().partition(is_faulty);
    let (right_inputs, own_inputs) = (inputs(&faulty, &sound), inputs(&sound, &faulty));
    let diverged = faulty.first().and_then(|side| side.diverged);

    // A capture does not say who sat where, so it is shown as to a spectator.
    let (mut page, viewer) = (Page::default(), Viewer::new(SeatSet::EMPTY, assets));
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
        page.opens_at += usize::from(agreed.is_some());
        page.push(&viewer, frame, inputs, &expected, actual.as_ref().or(agreed));
        frame = frame + 1;
    }
    ensure!(!page.frames.is_empty(), "the capture holds no frame");
    page.opens_at = page.opens_at.min(page.frames.len() - 1);
    let who = diagnosis.cabinet.map_or("The other side".into(), |n| format!("Cabinet {n}"));
    page.captions = ["Expected".into(), format!("{who}: as captured, then run on")];
    page.marked = diagnosis.fields.iter().map(|field| field.path.clone()).collect();
    page.notes = diagnosis.to_string().lines().map(String::from).collect();
    Ok(page)
}

/// The inputs of `preferred`, and those of `fallback` for the frames that it lacks.
fn inputs(fallback: &[Side<'_>], preferred: &[Side<'_>]) -> HashMap<Frame, FrameInputs> {
    let frames = fallback.iter().chain(preferred).flat_map(Side::frames);
    frames.map(|(frame, inputs, _)| (frame, inputs)).collect()
}
