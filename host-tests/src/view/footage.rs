//! What a cabinet showed within a clip, with when it did and how sure that is.

use super::Clip;
use super::history::{Outline, Stretch};
use crate::pov::entries::Place;
use crate::pov::{CHECKSUM_PERIOD, Moment, Playback};
use anyhow::{Context, Result};
use std::ops::Range;
use std::path::Path;
use tickstep::{Cabinet, CabinetSet, Frame, Game};

/// A recording's bytes without any that are damaged, and what they say about time.
pub(super) struct Recording {
    pub file: Vec<u8>,
    pub outline: Outline,
}

impl Recording {
    /// `alone` is as for [`Outline::read`].
    pub fn new(path: &Path, name: String, mut file: Vec<u8>, alone: bool) -> Result<Self> {
        let outline = Outline::read(name, &mut file, alone);
        Ok(Self { outline: outline.with_context(|| path.display().to_string())?, file })
    }

    pub fn play<'a, G: Game>(&self, assets: &'a [u8]) -> Result<Playback<'a, G>> {
        let playback = Playback::open(&self.file, assets).context(self.outline.name.clone())?;
        Ok(playback.recorded_by(self.outline.cabinet))
    }
}

/// How far a picture can be trusted to be what its cabinet showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fidelity {
    Exact,
    Estimate,
    /// The file has no round trip to estimate from.
    Guess,
    /// The cabinet's state was another from this frame on, or from about then if the flag is false.
    Diverged(Frame, bool),
}

impl Fidelity {
    pub fn caption(self, cabinet: Cabinet) -> String {
        let verdict = match self {
            Self::Exact => "exactly what it showed".into(),
            Self::Estimate => "an estimate from the round trip".into(),
            Self::Guess => "an estimate; no round trip was recorded".into(),
            Self::Diverged(frame, true) => format!("NOT what it showed; desync at frame {frame}"),
            Self::Diverged(frame, false) => format!("NOT what it showed; desync by frame {frame}"),
        };
        format!("Cabinet {cabinet}: {verdict}")
    }
}

pub(super) struct Shot<'o, G> {
    pub time: f64,
    pub place: Place,
    pub stretch: &'o Stretch,
    /// `None` while the cabinet was not in the recorder's match.
    pub fidelity: Option<Fidelity>,
    pub moment: Moment<G>,
}

/// The places that were on show within `clip`.
pub(super) fn places(outline: &Outline, clip: Clip) -> Option<Range<Place>> {
    let (from, to) = clip.millis();
    let mut within =
        outline.stretches().filter(|it| from < to && it.end() > from && it.time_of(0) < to);
    let first = within.next()?;
    let last = within.next_back().unwrap_or(first);
    let end = Place { stretch: last.number, index: last.index_at(to).saturating_add(1) };
    Some(Place { stretch: first.number, index: first.index_at(from) }..end)
}

pub(super) fn shots<'o, G: Game>(
    outline: &'o Outline,
    playback: &Playback<'_, G>,
    cabinet: Cabinet,
    clip: Clip,
) -> impl Iterator<Item = Shot<'o, G>> {
    let (places, stretches) = (places(outline, clip), Vec::from_iter(outline.stretches()));
    let is_recorder = cabinet == playback.recorder();
    let mismatches = places.as_ref().filter(|_| is_recorder).map(|it| playback.mismatches(it.end));
    let usual = if playback.has_views_of(cabinet) {
        Fidelity::Exact
    } else if playback.knows_round_trip() {
        Fidelity::Estimate
    } else {
        Fidelity::Guess
    };
    let seats = playback.viewer(cabinet).seats();
    let moments = places.into_iter().flat_map(move |places| playback.part(cabinet, places));
    let (mut before, mut repeats) = (None, 0);
    moments.map(move |(place, moment)| {
        let stretch = stretches[place.stretch];
        // Views of one frame come a tick apart, but all before the next frame.
        repeats = if before.replace(place) == Some(place) { repeats + 1 } else { 0 };
        let (came, went) = (stretch.time_of(place.index), stretch.time_of(place.index + 1));
        let latest = came.max(went - outline.period() / 2.0);
        let time = latest.min(came + f64::from(repeats) * outline.period());
        let mismatch = mismatches.iter().flatten().find(|it| it.stretch == place.stretch);
        let diverged =
            mismatch.and_then(|mismatch| divergence(stretch, mismatch.index, place.index));
        let is_there = is_recorder || !(moment.inputs.seats() & seats).is_empty();
        let fidelity = is_there.then(|| diverged.unwrap_or(usual));
        Shot { time, place, stretch, fidelity, moment }
    })
}

/// The state went wrong somewhere since the checksum before `mismatch`; a mark may say where.
fn divergence(stretch: &Stretch, mismatch: u32, index: u32) -> Option<Fidelity> {
    let suspects = mismatch.saturating_sub(CHECKSUM_PERIOD - 1)..=mismatch;
    match stretch.desyncs().find(|first| suspects.contains(first)) {
        Some(first) => (index >= first).then_some(Fidelity::Diverged(stretch.first + first, true)),
        None => (index >= *suspects.start())
            .then_some(Fidelity::Diverged(stretch.first + mismatch, false)),
    }
}

/// `pov` if it is one of the `cabinets`.
pub(super) fn choose_cabinet(pov: u8, cabinets: CabinetSet) -> Result<Cabinet> {
    cabinets.iter().find(|cabinet| cabinet.number() == pov).with_context(|| {
        let numbers: Vec<_> = cabinets.iter().map(|cabinet| cabinet.to_string()).collect();
        format!("--pov {pov}: the match had only the cabinets {}", numbers.join(", "))
    })
}
