//! What a large state costs, plain and tracked, on the typical link.
//!
//! A tracked memory does part of its work within the game's step. So what is taken off a tick is the
//! same step on a plain array, and all else counts.

use crate::arena::{Arena, Outcome};
use crate::case::Case;
use crate::host::SEED;
use crate::mcu::{self, Costs};
use crate::meter::{self, Metered};
use crate::ours::Ours;
use crate::pads::Pads;
use crate::table::{Table, grouped};
use anyhow::Result;
use serde::Serialize;
use std::ffi::OsStr;
use std::path::Path;
use std::thread;
use std::time::Duration;
use workload::WINDOW;
use workload::large::{BoardPlain, HostPlain, HostTracked, Large};

/// Ten seconds, since callgrind takes long over a plain state.
const HOST_TICKS: u32 = 600;
const TIMED_RUNS: usize = 3;
/// A storage is made on the stack.
const STACK_BYTES: usize = 256 << 20;

#[derive(Serialize)]
pub struct Row {
    pub cpu: &'static str,
    pub state_bytes: u64,
    pub changed_bytes: u64,
    pub tracked: bool,
    pub snapshots: u8,
    /// With snapshots and checksums, without the game's step.
    pub instructions_per_tick: u64,
    #[serde(flatten)]
    pub board: Option<OnBoard>,
    /// Wall time, with the step and the simulated link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub microseconds_per_tick: Option<f64>,
}

#[derive(Clone, Copy, Serialize)]
pub struct OnBoard {
    pub worst_tick_instructions: u64,
    pub longest_rollback: u64,
    /// The storage, the session and the deepest stack, less the state's own bytes.
    pub further_ram_bytes: u64,
}

impl Row {
    fn of<G: Large>(cpu: &'static str, tracked: bool, instructions_per_tick: u64) -> Self {
        let [state_bytes, changed_bytes] = [G::BYTES, G::CHANGED].map(|bytes| bytes as u64);
        Self {
            cpu,
            state_bytes,
            changed_bytes,
            tracked,
            snapshots: WINDOW,
            instructions_per_tick,
            board: None,
            microseconds_per_tick: None,
        }
    }
}

/// `inputs` is the file that `pads` came from.
pub fn measure(pads: &Pads, inputs: Option<&Path>) -> Result<Vec<Row>> {
    let mut rows = vec![on_board(false, pads)?, on_board(true, pads)?];
    rows.extend(on_host(pads, inputs)?);
    Ok(rows)
}

pub fn on_board(tracked: bool, pads: &Pads) -> Result<Row> {
    let snapshots = if tracked { WINDOW } else { 1 };
    let costs = with_large_stack(|| mcu::large(tracked, snapshots, pads))?;
    let Costs { worst_tick_instructions, longest_rollback, ram_bytes, stack_bytes, .. } = costs;
    let further_ram_bytes = ram_bytes + stack_bytes;
    Ok(Row {
        snapshots,
        board: Some(OnBoard { worst_tick_instructions, longest_rollback, further_ram_bytes }),
        ..Row::of::<BoardPlain<Metered>>("cortex-m0", tracked, costs.instructions_per_tick)
    })
}

fn on_host(pads: &Pads, inputs: Option<&Path>) -> Result<[Row; 2]> {
    let inputs = inputs.map(Path::canonicalize).transpose()?;
    let count = |command: &[&str]| {
        let mut arguments: Vec<_> = command.iter().map(OsStr::new).collect();
        arguments.extend(inputs.iter().flat_map(|path| ["--inputs".as_ref(), path.as_os_str()]));
        meter::instructions(&arguments)
    };
    let (plain, tracked) = (count(&["once-large"])?, count(&["once-large", "--tracked"])?);
    // Both play the same match, so they run the same steps.
    let steps = plain.whole - plain.library;
    let ticks = HOST_TICKS * u32::from(Case::TYPICAL.cabinets);
    let row = |tracked, whole: u64| -> Result<Row> {
        let mut fastest = Duration::MAX;
        for _ in 0..TIMED_RUNS {
            fastest = fastest.min(play(tracked, pads, true)?.wall_time);
        }
        let instructions = (whole - steps).div_ceil(ticks.into());
        Ok(Row {
            microseconds_per_tick: Some((fastest / ticks).as_secs_f64() * 1e6),
            ..Row::of::<HostPlain<Metered>>("host", tracked, instructions)
        })
    };
    Ok([row(false, plain.whole)?, row(true, tracked.whole)?])
}

/// Plays the host's match. Under callgrind it is not `verified`, as the reference would be counted.
pub fn play(tracked: bool, pads: &Pads, verified: bool) -> Result<Outcome> {
    fn play<G: Large>(pads: &Pads, verified: bool) -> Result<Outcome> {
        let case = Case::TYPICAL;
        let config = |number| workload::config(number, case.cabinets, WINDOW);
        let mut arena = Arena::new(case, SEED, |n, now| Ours::<G>::boot(&config(n), pads, now))?;
        let outcome = arena.measure_for(HOST_TICKS)?;
        if verified {
            arena.verify()?;
        }
        Ok(outcome)
    }
    with_large_stack(|| match tracked {
        true => play::<HostTracked<Metered>>(pads, verified),
        false => play::<HostPlain<Metered>>(pads, verified),
    })
}

fn with_large_stack<R: Send>(work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        worker.join().unwrap_or_else(|why| std::panic::resume_unwind(why))
    })
}

pub fn table(rows: &[Row]) -> Table {
    let rows = rows.iter().map(|row| {
        let on_board = |of: fn(OnBoard) -> u64| row.board.map_or("-".into(), |it| grouped(of(it)));
        vec![
            row.cpu.into(),
            if row.tracked { "tracked" } else { "plain" }.into(),
            grouped(row.state_bytes),
            grouped(row.changed_bytes),
            row.snapshots.to_string(),
            grouped(row.instructions_per_tick),
            on_board(|it| it.worst_tick_instructions),
            on_board(|it| it.further_ram_bytes),
            row.microseconds_per_tick.map_or("-".into(), |time| format!("{time:.1}")),
        ]
    });
    let head =
        "processor|memory|state|written|snapshots|mean tick|worst tick|further RAM|microseconds";
    Table::new("A large state on link C, without the game's step", head, rows)
}
