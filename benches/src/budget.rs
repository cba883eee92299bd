//! How large a state and a step fit on a board, estimated from the emulated counts.

use crate::cpu::Cpu;
use crate::{large, mcu};
use serde::Serialize;
use workload::WINDOW;
use workload::script::Operation;

/// The simulation gets this fraction of the time and the RAM; drawing and the network the rest.
const SHARE: u64 = 2;
/// An assumption: QEMU counts no cycles.
const CYCLES_PER_INSTRUCTION: u64 = 2;
/// The worst tick runs, hashes and copies the state this many times, and so many are kept.
const RUNS: u64 = WINDOW as u64 + 1;

/// The name, the processor whose counts stand in for it, its MHz and its KiB of RAM.
const BOARDS: [(&str, Cpu, u64, u64); 5] = [
    ("micro:bit", Cpu::CortexM0, 16, 16),
    ("mps2-an385", Cpu::CortexM3, 25, 4096),
    ("W5500-EVB-Pico", Cpu::CortexM0, 125, 264),
    ("an RV32IMAC board", Cpu::Rv32, 160, 400),
    ("Nucleo-F767ZI", Cpu::CortexM3, 216, 512),
];

#[derive(Serialize)]
pub struct Budget {
    pub board: &'static str,
    pub megahertz: u64,
    pub ram_kib: u64,
    pub instructions_per_tick: u64,
    /// The longest step with a state of 256 bytes and of 4 KiB, if that state fits at all.
    pub step_instructions: [Option<u64>; 2],
    /// The largest state that leaves half of a run to the step.
    pub state_bytes: u64,
    /// The longest step with the tracked state of 64 KiB, by the Cortex-M0's counts, if that fits.
    pub tracked_step_instructions: Option<u64>,
}

pub fn estimate(rows: &[mcu::Row], large: &[large::Row]) -> Vec<Budget> {
    // Its RAM in all, and what it adds to each run of a frame.
    let tracked = large.iter().filter(|row| row.tracked).find_map(|row| {
        let board = row.board?;
        let per_run = board.worst_tick_instructions / (board.longest_rollback + 1);
        Some((row.state_bytes + board.further_ram_bytes, per_run))
    });
    let budget = |(board, cpu, megahertz, ram_kib): (_, Cpu, u64, u64)| {
        let row = rows.iter().find(|row| row.cpu == cpu)?;
        let cost = |operation: Operation| row.operations[operation as usize].instructions;
        let fields = (cost(Operation::ChecksumStruct) + cost(Operation::CopyStruct)) * 16;
        let per_4_kib = fields.max(cost(Operation::ChecksumBytes) + cost(Operation::CopyBytes));
        let instructions_per_tick = megahertz * 1_000_000 / 60 / CYCLES_PER_INSTRUCTION / SHARE;
        let kernel = row.everything_on.costs.worst_tick_instructions;
        let run = instructions_per_tick.saturating_sub(kernel) / RUNS;
        let room = ram_kib * 1024 / SHARE / RUNS;
        let step = |bytes| run.checked_sub(bytes * per_4_kib / 4096).filter(|_| bytes <= room);
        Some(Budget {
            board,
            megahertz,
            ram_kib,
            instructions_per_tick,
            step_instructions: [256, 4096].map(step),
            state_bytes: room.min(run / 2 * 4096 / per_4_kib),
            tracked_step_instructions: tracked
                .filter(|&(bytes, _)| bytes <= ram_kib * 1024 / SHARE)
                .and_then(|(_, per_run)| run.checked_sub(per_run)),
        })
    };
    BOARDS.into_iter().filter_map(budget).collect()
}
