//! The three libraries side by side, on this machine.

use crate::arena::{Outcome, TICKS};
use crate::case::Case;
use crate::library::Library;
use crate::meter;
use crate::pads::Pads;
use anyhow::Result;
use brawl::Brawl;
use serde::Serialize;
use std::ffi::OsStr;
use std::path::Path;
use std::time::{Duration, Instant};
use tickstep::recording::{Recorder, Replay};
use tickstep::{Frame, Game, SeatSet, Start};

pub const SEED: u64 = 1;
const STALL_SEEDS: u64 = 30;
/// Wall time is the least of this many runs, since other work only ever adds to it.
const TIMED_RUNS: usize = 5;

#[derive(Serialize)]
pub struct Row {
    pub case: String,
    pub library: Library,
    pub instructions_per_tick: u64,
    /// With the game's steps, copies and checksums.
    pub whole_tick_instructions: u64,
    pub allocations_per_tick: f64,
    pub bytes_per_tick: f64,
    pub packets_per_tick: f64,
    pub stalled_percent: f64,
    /// The wall time of the whole match, as a multiple of tickstep's.
    pub wall_time_ratio: f64,
}

/// `inputs` is the file that `pads` came from.
pub fn compare(case: Case, pads: &Pads, inputs: Option<&Path>) -> Result<Vec<Row>> {
    let slowest = Outcome { wall_time: Duration::MAX, ..Outcome::default() };
    let mut outcomes = vec![slowest; Library::all().count()];
    for _ in 0..TIMED_RUNS {
        for (library, fastest) in Library::all().zip(&mut outcomes) {
            let outcome = library.play(case, SEED, pads, true)?;
            *fastest = std::cmp::min_by_key(*fastest, outcome, |it| it.wall_time);
        }
    }
    let (name, inputs) = (case.to_string(), inputs.map(Path::canonicalize).transpose()?);
    let row = |(library, outcome): (Library, &Outcome)| {
        let library_name = library.to_string();
        let mut arguments = ["once", &name, &library_name].map(OsStr::new).to_vec();
        arguments.extend(inputs.iter().flat_map(|path| ["--inputs".as_ref(), path.as_os_str()]));
        let ticks = u64::from(TICKS) * u64::from(case.cabinets);
        let counted = meter::instructions(&arguments)?;
        Ok(Row {
            case: name.clone(),
            library,
            instructions_per_tick: counted.library.div_ceil(ticks),
            whole_tick_instructions: counted.whole.div_ceil(ticks),
            allocations_per_tick: outcome.allocations,
            bytes_per_tick: outcome.bytes,
            packets_per_tick: outcome.packets,
            stalled_percent: outcome.stalls * 100.0,
            wall_time_ratio: outcome.wall_time.div_duration_f64(outcomes[0].wall_time),
        })
    };
    Library::all().zip(&outcomes).map(row).collect()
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
