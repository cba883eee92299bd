//! The page of one or more recordings: a track for each cabinet, on one timeline.

use super::Clip;
use super::footage::{self, Fidelity, Recording, Shot};
use super::ghost::Ghost;
use super::history::{self, Outline, time_in_words};
use super::page::{Page, Stock};
use super::track::Track;
use crate::pov::{Playback, entries};
use crate::progress;
use anyhow::{Result, ensure};
use tickstep::file::Error;
use tickstep::{Cabinet, CabinetSet, Game, Seat};
use tickstep_hal::Playable;

/// In milliseconds. A match that begins sooner after a boot began with it.
const NOTABLE_UPTIME: f64 = 10_000.0;

pub(super) struct Order<'a> {
    pub recordings: Vec<Recording>,
    pub ghost: Option<Recording>,
    pub pov: Option<u8>,
    pub clip: Clip,
    pub assets: &'a [u8],
}

/// A recording, and its playback unless it is from other rules.
type Source<'s, G> = (&'s Recording, Option<Playback<'s, G>>);

/// Also returns whether all pictures of the first track are exact.
pub(super) fn page<G: Playable>(mut order: Order<'_>) -> Result<(Page, bool)> {
    let mut page = timeline(&mut order)?;
    let mut sources = Vec::new();
    for recording in &order.recordings {
        let Outline { name, header, .. } = &recording.outline;
        let has_other_rules = header.check::<G>(order.assets) == Err(Error::OtherRules);
        page.notes.extend(has_other_rules.then(|| super::other_rules::<G>(name, header)));
        let playback = (!has_other_rules).then(|| recording.play::<G>(order.assets));
        sources.push((recording, playback.transpose()?));
    }
    let mut cabinets = Vec::from_iter(order.recordings.iter().map(|it| it.outline.cabinet));
    let seen =
        sources.iter().filter_map(|source| source.1.as_ref()).flat_map(|it| it.cabinets().iter());
    let seen: CabinetSet = seen.chain(cabinets.iter().copied()).collect();
    cabinets.splice(..0, order.pov.map(|pov| footage::choose_cabinet(pov, seen)).transpose()?);
    sources.sort_by(|a, b| a.0.outline.start().total_cmp(&b.0.outline.start()));

    let mut all_exact = true;
    for cabinet in cabinets {
        if page.tracks.iter().all(|track| track.cabinet != Some(cabinet)) {
            let ghost = order.ghost.as_ref().filter(|_| page.tracks.is_empty());
            let (track, is_exact) = track(&mut page, &sources, cabinet, ghost, &order)?;
            all_exact &= is_exact || !page.tracks.is_empty();
            page.tracks.push(track);
        }
    }
    Ok((page, all_exact))
}

/// The page without its tracks.
fn timeline(order: &mut Order<'_>) -> Result<Page> {
    let guesses = history::align(order.recordings.iter_mut().map(|it| &mut it.outline));
    let outlines = Vec::from_iter(order.recordings.iter().map(|it| &it.outline));
    let (from, to) = order.clip.millis();
    let to = to.min(outlines.iter().map(|outline| outline.end()).fold(0.0, f64::max));
    ensure!(from < to, Clip::EMPTY);
    let mut incidents = history::incidents(&outlines);
    incidents.retain(|incident| incident.end() >= from && incident.time <= to);
    let mut notes = Vec::from_iter(outlines.iter().flat_map(|it| it.notes.clone()).chain(guesses));
    let ghost = order.ghost.iter().map(|it| &it.outline);
    notes.splice(..0, outlines.iter().copied().chain(ghost).filter_map(|it| it.damage.clone()));
    let earliest = outlines.iter().min_by(|a, b| a.start().total_cmp(&b.start()));
    notes.extend(earliest.and_then(|outline| {
        let uptime = outline.lives[0].uptime_at(0.0).filter(|&uptime| uptime >= NOTABLE_UPTIME)?;
        let uptime = time_in_words(uptime);
        Some(format!("At 0:00, cabinet {} had been on for {uptime}.", outline.cabinet))
    }));
    let date = outlines.iter().find_map(|it| Some(it.date? as f64 - it.start() / 1000.0));
    let period = outlines[0].period();
    let about = outlines.iter().map(|outline| outline.about.clone()).collect();
    Ok(Page { notes, about, period, from, to, opens_at: from, date, incidents, ..Page::default() })
}

/// From the cabinet's own recordings or, if there are none, from those of others.
fn track<G: Playable>(
    page: &mut Page,
    sources: &[Source<'_, G>],
    cabinet: Cabinet,
    ghost: Option<&Recording>,
    order: &Order<'_>,
) -> Result<(Track, bool)> {
    let mut chosen = Vec::from_iter(sources.iter().filter(|it| it.0.outline.cabinet == cabinet));
    if chosen.is_empty() {
        let has_seen = |playback: &Playback<'_, G>| playback.cabinets().contains(cabinet);
        chosen.extend(sources.iter().filter(|source| source.1.as_ref().is_some_and(has_seen)));
    }
    let mut track = Track::default();
    track.cabinet = Some(cabinet);
    for layout in chosen.iter().map(|source| &source.0.outline.layout).take(1) {
        for owner in layout.cabinets().iter() {
            layout.seats(owner).iter().for_each(|seat| track.owners[seat.index()] = Some(owner));
        }
    }
    let playable = chosen.iter().filter_map(|it| Some((&it.0.outline, it.1.as_ref()?)));
    let playable = Vec::from_iter(playable);
    if playable.is_empty() {
        ensure!(ghost.is_none(), "a ghost needs pictures, which a file from other rules lacks");
        chosen.iter().for_each(|source| add_inputs(&mut track, source.0, order.clip));
        return Ok((track, false));
    }
    let haunting = ghost.map(|ghost| ghost.play::<G>(order.assets)).transpose()?;
    let mut haunt = haunting.as_ref().map(Haunt::new);
    track.ghost = ghost.map(|ghost| Ghost::new(&ghost.outline.name));
    let (mut is_exact, mut diverged, mut frames_before) = (true, None, 0);
    for (outline, playback) in playable {
        let mut filming = Filming { track: &mut track, stock: &mut page.stock, haunt: &mut haunt };
        let worst = filming.add(outline, playback, (cabinet, order.clip), frames_before)?;
        is_exact &= worst == Fidelity::Exact;
        if let Fidelity::Diverged(frame, _) = worst {
            diverged.get_or_insert(frame);
        }
        frames_before += outline.stretches().map(|it| it.frames as usize).sum::<usize>();
    }
    page.notes.extend(diverged.map(|frame| {
        format!(
            "Warning: this game does not reproduce the checksums of cabinet {cabinet} from about \
             frame {frame}. The cabinet had a desync, or another build."
        )
    }));
    if let Some((recording, ghost)) =
        ghost.zip(track.ghost.as_ref()).filter(|it| it.1.len() < track.len())
    {
        let Outline { name, .. } = &recording.outline;
        let frames: u64 = recording.outline.stretches().map(|it| u64::from(it.frames)).sum();
        let when =
            if ghost.len() == 0 { "before this part begins" } else { "before the match does" };
        page.notes.push(format!("{name}: the ghost ends after {frames} frames, {when}."));
    }
    track.finish(&mut page.stock)?;
    Ok((track, is_exact))
}

/// A ghost takes a step for each frame of the match, and so waits through stalls.
struct Haunt<'p, G> {
    playback: &'p Playback<'p, G>,
    states: Option<Box<dyn Iterator<Item = G> + 'p>>,
    /// How many steps it has taken, and its state then.
    reached: (usize, Option<G>),
}

impl<'p, G: Game> Haunt<'p, G> {
    fn new(playback: &'p Playback<'p, G>) -> Self {
        Self { playback, states: None, reached: (0, None) }
    }

    fn after(&mut self, steps: usize) -> Option<&G> {
        let steps = steps.max(1);
        let states = self.states.get_or_insert_with(|| {
            self.reached.0 = steps - 1;
            Box::new(self.playback.confirmed(steps - 1))
        });
        if let Some(skipped) = steps.checked_sub(self.reached.0 + 1) {
            self.reached = (steps, states.nth(skipped));
        }
        self.reached.1.as_ref()
    }
}

struct Filming<'f, 'p, G> {
    track: &'f mut Track,
    stock: &'f mut Stock,
    haunt: &'f mut Option<Haunt<'p, G>>,
}

impl<G: Playable> Filming<'_, '_, G> {
    /// Adds what the track does not have yet, and returns the worst fidelity of that.
    fn add(
        &mut self,
        outline: &Outline,
        playback: &Playback<'_, G>,
        (cabinet, clip): (Cabinet, Clip),
        frames_before: usize,
    ) -> Result<Fidelity> {
        let (viewer, covered) = (playback.viewer(cabinet), self.track.last_time());
        let firsts = outline.stretches().scan(frames_before, |sum, stretch| {
            Some(std::mem::replace(sum, *sum + stretch.frames as usize))
        });
        let (firsts, mut last) = (Vec::from_iter(firsts), None::<Shot<'_, G>>);
        let mut worst = Fidelity::Exact;
        let shots = footage::shots(outline, playback, cabinet, clip);
        let shots = shots.filter(|shot| covered.is_none_or(|covered| shot.time > covered));
        for shot in progress::spinner().wrap_iter(shots) {
            if let Some(last) = last.take_if(|last| last.place.stretch != shot.place.stretch) {
                self.track.end(last.stretch.end_of_pictures());
            }
            let is_repeat = last.as_ref().is_some_and(|last| last.place == shot.place);
            let Some(fidelity) = shot.fidelity else {
                self.track.end(shot.time);
                continue;
            };
            let moment = &shot.moment;
            if let Some(repeats) = self.track.repeats.last_mut()
                && is_repeat
                && moment.corrected == 0
            {
                *repeats = repeats.saturating_add(1);
                continue;
            }
            if fidelity != Fidelity::Exact && !matches!(worst, Fidelity::Diverged(..)) {
                worst = fidelity;
            }
            let left = match fidelity {
                Fidelity::Diverged(..) => "What the inputs lead to",
                _ => "Confirmed match",
            };
            self.track.caption(left, &fidelity.caption(cabinet));
            self.track.push(shot.time, moment.view.frame(), &moment.inputs);
            let guessed = (0..Seat::COUNT as u8).map(|seat| moment.view.predicted(Seat::new(seat)));
            self.track.guessed.push(guessed.fold(0, u8::max));
            self.track.corrected.push(moment.corrected);
            self.track.repeats.push(0);
            let scroll =
                self.track.shoot(self.stock, &viewer, &moment.confirmed, Some(&moment.shown))?;
            let steps = firsts[shot.place.stretch] + shot.place.index as usize;
            let state = self.haunt.as_mut().and_then(|haunt| haunt.after(steps));
            if let Some((ghost, state)) = self.track.ghost.as_mut().zip(state) {
                ghost.add(&mut self.stock.album, &viewer, state, scroll)?;
            }
            last = Some(shot);
        }
        last.into_iter().for_each(|last| self.track.end(last.stretch.end_of_pictures()));
        Ok(worst)
    }
}

/// For a recording that the game cannot play.
fn add_inputs(track: &mut Track, recording: &Recording, clip: Clip) {
    let Some(places) = footage::places(&recording.outline, clip) else { return };
    let (stretches, covered) = (Vec::from_iter(recording.outline.stretches()), track.last_time());
    let frames = entries::inputs(&recording.file).take_while(|(place, ..)| *place < places.end);
    for (place, frame, inputs) in frames.filter(|(place, ..)| *place >= places.start) {
        let stretch = stretches[place.stretch];
        if covered.is_none_or(|covered| stretch.time_of(place.index) > covered) {
            track.push(stretch.time_of(place.index), frame, &inputs);
            if place.index == stretch.frames {
                track.end(stretch.end());
            }
        }
    }
}
