//! What recordings say about time, read without running the game, and put on one timeline.
//!
//! Times are in milliseconds from the first frame of the earliest recording.

mod clock;
mod incidents;
mod life;
mod outline;

pub(super) use incidents::{Incident, Kind, time_in_words};
pub(super) use life::Stretch;
pub(super) use outline::Outline;

use life::Life;
use std::collections::HashMap;

/// When each landmark came, on the lives that have been placed.
type Known = HashMap<u64, f64>;

/// Moves every life of the `outlines` to its place on the timeline. Returns what the reader should
/// know about those that could only be guessed at.
pub(super) fn align<'o>(outlines: impl Iterator<Item = &'o mut Outline>) -> Vec<String> {
    let mut waiting = Vec::new();
    for Outline { name, lives, .. } in outlines {
        waiting.extend(lives.iter_mut().map(|life| (&**name, life)));
    }
    waiting.sort_by_key(|(_, life)| !life.is_timed());
    let (mut placed, mut known, mut notes) = (Vec::<&mut Life>::new(), Known::new(), Vec::new());
    while !waiting.is_empty() {
        let is_tied =
            |(_, life): &(_, &mut Life)| life.landmarks().any(|it| known.contains_key(&it.0));
        let (name, life) = waiting.remove(waiting.iter().position(is_tied).unwrap_or(0));
        let mut shifts: Vec<_> =
            life.landmarks().filter_map(|(key, time)| Some(known.get(&key)? - time)).collect();
        // The median is not misled by the frames that a newcomer ran to catch up.
        shifts.sort_by(f64::total_cmp);
        if let Some(&shift) = shifts.get(shifts.len() / 2) {
            life.shift(shift);
            if !life.is_timed() && placed[0].is_timed() {
                life.borrow_times(&known);
            }
        } else if let Some(last) = placed.iter().max_by(|a, b| a.end().total_cmp(&b.end())) {
            let start = last.end() + life.likely_gap_after(last);
            life.shift(start - life.start());
            life.is_guessed = true;
            notes.push(format!(
                "{name}: the part from frame {} shares no frame with the rest, so when it began \
                 is a guess. Add the recording of a cabinet that played through.",
                life.stretches[0].first
            ));
        }
        life.landmarks().for_each(|(key, time)| _ = known.entry(key).or_insert(time));
        placed.push(life);
    }
    let zero = placed.iter().map(|life| life.start()).fold(f64::INFINITY, f64::min);
    placed.iter_mut().for_each(|life| life.shift(-zero));
    notes
}

/// All that happened, in order, with what several cabinets noted told once.
pub(super) fn incidents(outlines: &[&Outline]) -> Vec<Incident> {
    incidents::merge(outlines.iter().flat_map(|outline| incidents::of(outline)).collect())
}
