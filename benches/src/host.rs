//! The three libraries side by side, on this machine.

use crate::arena::{Arena, Outcome, Player, TICKS};
use crate::case::Case;
use crate::meter::{self, Aside};
use crate::ours::Ours;
use crate::pads::Pads;
use crate::peers::{Fortress, Ggrs, Peer};
use anyhow::{Context, Result};
use brawl::Brawl;
use clap::ValueEnum;
use serde::Serialize;
use std::ffi::OsStr;
use std::path::Path;
use std::time::{Duration, Instant};
use tickstep::recording::{Recorder, Replay};
use tickstep::{Frame, Game, SeatSet, Start};
use workload::{Crowd, WINDOW};

pub const SEED: u64 = 1;
const STALL_SEEDS: u64 = 30;
/// Wall time is the least of this many runs, since other work only ever adds to it.
const TIMED_RUNS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Library {
    Tickstep,
    Ggrs,
    FortressRollback,
}

impl Library {
    pub const ALL: [Self; 3] = [Self::Tickstep, Self::Ggrs, Self::FortressRollback];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tickstep => "tickstep",
            Self::Ggrs => "ggrs",
            Self::FortressRollback => "fortress-rollback",
        }
    }

    /// Plays one match. Under callgrind it is not `verified`, as the reference would be counted.
    pub fn play(self, case: Case, seed: u64, pads: &Pads, verified: bool) -> Result<Outcome> {
        fn finish<P: Player>(mut arena: Arena<P>, verified: bool) -> Result<Outcome> {
            let outcome = arena.measure()?;
            if verified {
                arena.verify()?;
            }
            Ok(outcome)
        }
        let cabinets = case.cabinets;
        let ours = |number, now| {
            Ours::<Crowd<Aside>>::boot(&workload::config(number, cabinets, WINDOW), pads, now)
        };
        let ggrs = |number, now| Peer::<Ggrs>::boot(number, cabinets, pads, now);
        let fortress = |number, now| Peer::<Fortress>::boot(number, cabinets, pads, now);
        match self {
            Self::Tickstep => finish(Arena::new(case, seed, ours)?, verified),
            Self::Ggrs => finish(Arena::new(case, seed, ggrs)?, verified),
            Self::FortressRollback => finish(Arena::new(case, seed, fortress)?, verified),
        }
        .with_context(|| format!("{} on {case} with seed {seed}", self.name()))
    }
}

#[derive(Serialize)]
pub struct Row {
    pub case: String,
    pub library: Library,
    pub instructions_per_tick: u64,
    pub allocations_per_tick: f64,
    pub bytes_per_tick: f64,
    pub packets_per_tick: f64,
    pub stalled_percent: f64,
    /// The wall time of the whole match, as a multiple of tickstep's.
    pub wall_time_ratio: f64,
}

/// `inputs` is the file that `pads` came from.
pub fn compare(case: Case, pads: &Pads, inputs: Option<&Path>) -> Result<Vec<Row>> {
    let mut outcomes = [Outcome { wall_time: Duration::MAX, ..Outcome::default() }; 3];
    for _ in 0..TIMED_RUNS {
        for (library, fastest) in Library::ALL.into_iter().zip(&mut outcomes) {
            let outcome = library.play(case, SEED, pads, true)?;
            *fastest = std::cmp::min_by_key(*fastest, outcome, |it| it.wall_time);
        }
    }
    let (name, inputs) = (case.to_string(), inputs.map(Path::canonicalize).transpose()?);
    let row = |(library, outcome): (Library, Outcome)| {
        let mut arguments = ["once", &name, library.name()].map(OsStr::new).to_vec();
        arguments.extend(inputs.iter().flat_map(|path| ["--inputs".as_ref(), path.as_os_str()]));
        let ticks = u64::from(TICKS) * u64::from(case.cabinets);
        Ok(Row {
            case: name.clone(),
            library,
            instructions_per_tick: meter::instructions(&arguments)?.div_ceil(ticks),
            allocations_per_tick: outcome.allocations,
            bytes_per_tick: outcome.bytes,
            packets_per_tick: outcome.packets,
            stalled_percent: outcome.stalls * 100.0,
            wall_time_ratio: outcome.wall_time.div_duration_f64(outcomes[0].wall_time),
        })
    };
    Library::ALL.into_iter().zip(outcomes).map(row).collect()
}

/// Means over many seeds of the harsh case.
#[derive(Serialize)]
pub struct Stalls {
    pub library: Library,
    pub stalled_percent: f64,
    /// How far the game fell short of 60 frames a second, through stalls and pacing together.
    pub frames_lost_percent: f64,
    pub deepest_guess: u32,
}

pub fn stalls(library: Library, pads: &Pads) -> Result<Stalls> {
    let outcomes = (1..=STALL_SEEDS).map(|seed| library.play(Case::HARSH, seed, pads, true));
    let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
    let percent = |share: fn(&Outcome) -> f64| {
        outcomes.iter().map(share).sum::<f64>() * 100.0 / STALL_SEEDS as f64
    };
    Ok(Stalls {
        library,
        stalled_percent: percent(|outcome| outcome.stalls),
        frames_lost_percent: percent(|outcome| 1.0 - outcome.frames),
        deepest_guess: outcomes.iter().map(|outcome| outcome.deepest_guess).max().unwrap_or(0),
    })
}

/// How many recordings of two-seat brawl one core can verify as fast as they are played.
pub fn matches_rechecked(pads: &Pads) -> Result<u64> {
    let start = Start::new(SEED, [0; 8], SeatSet::from_bits(3), &[]);
    let mut file = Vec::new();
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let mut recorder = Recorder::new(sink, &[], &[])?;
    for (frame, (_, checksum)) in (0..=TICKS).zip(pads.reference::<Brawl>(start)) {
        if frame == 0 {
            recorder.loaded(sink, Frame::ZERO, checksum, &Brawl::start(&start), Some(start))?;
        } else {
            let inputs = pads.inputs::<Brawl>(start.seats(), frame);
            recorder.confirmed(sink, Frame::new(frame), &inputs, checksum, None)?;
        }
    }
    recorder.finish(sink)?;
    let mut fastest = Duration::MAX;
    for _ in 0..TIMED_RUNS {
        let stopwatch = Instant::now();
        let mut replay = Replay::<Brawl, _>::open(&file[..], &[])?;
        while replay.advance()?.is_some() {}
        fastest = fastest.min(stopwatch.elapsed());
    }
    Ok((f64::from(TICKS) / 60.0 / fastest.as_secs_f64()) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_library_matches_the_reference_and_guesses_equally_far() {
        for library in Library::ALL {
            let outcome = library.play(Case::HARSH, SEED, &Pads::bot(), true).unwrap();
            assert_eq!(outcome.deepest_guess, u32::from(WINDOW), "{library:?}");
            assert_eq!(outcome.allocations == 0.0, library == Library::Tickstep, "{library:?}");
        }
    }
}
