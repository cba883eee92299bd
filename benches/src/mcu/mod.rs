//! Exact costs on emulated microcontrollers.

mod qemu;
mod script;

pub use script::Costs;

use crate::case::{Case, Link};
use crate::cpu::Cpu;
use crate::pads::Pads;
use anyhow::{Result, ensure};
use brawl::Brawl;
use qemu::Image;
use script::{Extras, Script};
use serde::Serialize;
use workload::large::{BoardPlain, BoardTracked};
use workload::script::Operation;
use workload::{Crowd, KIB_4, KIB_64, Unmetered, WINDOW};

const CPUS: [Cpu; 3] = [Cpu::CortexM0, Cpu::CortexM3, Cpu::Rv32];

/// One of two cabinets on the typical link.
#[derive(Serialize)]
pub struct Row {
    pub cpu: Cpu,
    #[serde(flatten)]
    pub plain: Footprint,
    /// With a key, joining, evidence and recording. Its RAM includes the buffers lent for those.
    pub everything_on: Footprint,
    /// The plain cabinet with a `Line`.
    pub with_line: Footprint,
    /// On the harsh link, where rollbacks reach the whole window.
    pub brawl: BrawlCosts,
    pub operations: Vec<OperationCost>,
}

#[derive(Serialize)]
pub struct Footprint {
    #[serde(flatten)]
    pub costs: Costs,
    pub flash_bytes: u64,
}

/// The game's share is included throughout.
#[derive(Serialize)]
pub struct BrawlCosts {
    pub instructions_per_tick: u64,
    pub worst_tick_instructions: u64,
    pub longest_rollback: u64,
    pub state_bytes: u64,
    pub stack_bytes: u64,
}

#[derive(Serialize)]
pub struct OperationCost {
    pub name: &'static str,
    pub instructions: u64,
}

pub fn measure(pads: &Pads) -> Result<Vec<Row>> {
    let plain = Script::record::<Crowd<Unmetered>>(Case::TYPICAL, WINDOW, Extras::None, pads)?;
    let full = Script::record::<Crowd<Unmetered>>(Case::TYPICAL, WINDOW, Extras::Everything, pads)?;
    let lined = Script::record::<Crowd<Unmetered>>(Case::TYPICAL, WINDOW, Extras::Line, pads)?;
    let fight = Script::record::<Brawl>(Case::HARSH, WINDOW, Extras::None, pads)?;
    let images = Image::build(CPUS, ["floor", "pair", "full", "line", "brawl", "operations"])?;
    let row = |(cpu, [floor, pair, everything, line, brawl, operations]): (Cpu, [Image; 6])| {
        let footprint = |script: &Script, image: &Image| -> Result<_> {
            let flash_bytes = image.flash_bytes()? - floor.flash_bytes()?;
            Ok(Footprint { costs: script.run(image)?, flash_bytes })
        };
        let (brawl, counts) = (fight.run(&brawl)?, operations.run(&[])?);
        ensure!(counts.len() == Operation::ALL.len(), "the firmware left out an operation");
        let operations = Operation::ALL.into_iter().zip(counts);
        Ok(Row {
            cpu,
            plain: footprint(&plain, &pair)?,
            everything_on: footprint(&full, &everything)?,
            with_line: footprint(&lined, &line)?,
            brawl: BrawlCosts {
                instructions_per_tick: brawl.instructions_per_tick_with_game,
                worst_tick_instructions: brawl.worst_tick_instructions_with_game,
                longest_rollback: brawl.longest_rollback,
                state_bytes: brawl.state_bytes,
                stack_bytes: brawl.stack_bytes,
            },
            operations: operations
                .map(|((_, name), count)| OperationCost { name, instructions: count.into() })
                .collect(),
        })
    };
    CPUS.into_iter().zip(images).map(row).collect()
}

/// The typical link on a Cortex-M3, with one thing changed at a time.
#[derive(Serialize)]
pub struct Growth {
    pub cabinets: u8,
    pub snapshots: u8,
    pub bytes_per_tick: f64,
    #[serde(flatten)]
    pub costs: Costs,
}

pub fn growth(pads: &Pads) -> Result<Vec<Growth>> {
    type Record = fn(Case, u8, Extras, &Pads) -> Result<Script>;
    let small: Record = Script::record::<Crowd<Unmetered>>;
    let [[image]] = Image::build([Cpu::CortexM3], ["growth"])?;
    let row = |(record, cabinets, snapshots): (Record, u8, u8)| {
        let script = record(Case::new(cabinets, Link::C), snapshots, Extras::None, pads)?;
        let costs = script.run(&image)?;
        Ok(Growth { cabinets, snapshots, bytes_per_tick: script.bytes_per_tick, costs })
    };
    let shapes = [
        (small, 2, WINDOW),
        (small, 4, WINDOW),
        (small, 8, WINDOW),
        (Script::record::<Crowd<Unmetered, KIB_4>>, 2, WINDOW),
        (Script::record::<Crowd<Unmetered, KIB_64>>, 2, WINDOW),
        (small, 2, 4),
        (small, 2, 2),
        (small, 2, 1),
    ];
    shapes.into_iter().map(row).collect()
}

/// The typical link on a Cortex-M0, with a state of 64 KiB.
pub fn large(tracked: bool, snapshots: u8, pads: &Pads) -> Result<Costs> {
    type Record = fn(Case, u8, Extras, &Pads) -> Result<Script>;
    let (record, program): (Record, _) = match tracked {
        true => (Script::record::<BoardTracked<Unmetered>>, "large-tracked"),
        false => (Script::record::<BoardPlain<Unmetered>>, "large-plain"),
    };
    let [[image]] = Image::build([Cpu::CortexM0], [program])?;
    record(Case::TYPICAL, snapshots, Extras::None, pads)?.run(&image)
}
