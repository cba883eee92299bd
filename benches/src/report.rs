//! All figures of one run, as JSON or as the Markdown tables of docs/performance.md.

use crate::budget::{self, Budget};
use crate::case::Case;
use crate::library::Library;
use crate::mcu::{self, Footprint};
use crate::pads::Pads;
use crate::table::{Table, cells, grouped};
use crate::{host, large};
use anyhow::Result;
use serde::Serialize;
use std::fmt;
use std::path::Path;

#[derive(Serialize)]
pub struct Report {
    pub host: Vec<host::Row>,
    stalls: Vec<host::Stalls>,
    pub mcu: Vec<mcu::Row>,
    growth: Vec<mcu::Growth>,
    large: Vec<large::Row>,
    budget: Vec<Budget>,
    matches_rechecked_per_core: u64,
}

impl Report {
    pub fn measure(pads: &Pads, inputs: Option<&Path>) -> Result<Self> {
        let mut host = Vec::new();
        for case in Case::COMPARED {
            eprintln!("comparing the libraries on {case}");
            host.extend(host::compare(case, pads, inputs)?);
        }
        eprintln!("counting stalls");
        let stalls = Library::PLAIN.into_iter().map(|library| host::stalls(library, pads));
        let stalls = stalls.collect::<Result<_>>()?;
        eprintln!("building and running firmware");
        let (mcu, growth) = (mcu::measure(pads)?, mcu::growth(pads)?);
        let matches_rechecked_per_core = host::matches_rechecked(pads)?;
        eprintln!("measuring large states");
        let large = large::measure(pads, inputs)?;
        let budget = budget::estimate(&mcu, &large);
        Ok(Self { host, stalls, mcu, growth, large, budget, matches_rechecked_per_core })
    }

    /// Those of docs/performance.md.
    pub fn tables(&self) -> Vec<Table> {
        let rows = [cells("brawl, two seats", [self.matches_rechecked_per_core])].into_iter();
        let head = "recordings of|matches that one core re-checks in real time";
        let rest = [
            self.growth(),
            self.budget(),
            large::table(&self.large),
            Table::new("Replay on this machine", head, rows),
        ];
        self.host().into_iter().chain(self.mcu()).chain(rest).collect()
    }

    /// The peers' figures over ours, at both extremes of all cases and settings.
    pub fn ratios(&self) -> Table {
        let row = |name: &str, figure: fn(&host::Row) -> f64| {
            let cases = self.host.chunk_by(|a, b| a.case == b.case);
            let ratios = cases.flat_map(|rows| {
                rows[1..].iter().map(move |peer| (figure(peer) / figure(&rows[0]), peer))
            });
            let mut ratios: Vec<_> = ratios.collect();
            ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
            // Rounded down, in the peers' favour.
            let cell = |(ratio, peer): &(f64, &host::Row)| {
                format!("{:.1} ({}, {})", (ratio * 10.0).floor() / 10.0, peer.library, peer.case)
            };
            let extremes = ratios.first().into_iter().chain(ratios.last()).map(cell);
            std::iter::once(name.to_owned()).chain(extremes).collect()
        };
        let rows = [
            row("instructions", |row| row.instructions_per_tick as f64),
            row("whole tick", |row| row.whole_tick_instructions as f64),
            row("bytes sent", |row| row.bytes_per_tick),
        ];
        let head = "a peer's figure over ours|least favourable|best";
        Table::new("Over all cases and settings", head, rows.into_iter())
    }

    fn host(&self) -> [Table; 2] {
        let head =
            "case|library|instructions|whole tick|allocations|bytes|packets|stalled %|wall time";
        let rows = self.host.iter().map(|row| {
            vec![
                row.case.clone(),
                row.library.to_string(),
                grouped(row.instructions_per_tick),
                grouped(row.whole_tick_instructions),
                format!("{:.1}", row.allocations_per_tick),
                format!("{:.1}", row.bytes_per_tick),
                format!("{:.2}", row.packets_per_tick),
                format!("{:.1}", row.stalled_percent),
                format!("{:.1}", row.wall_time_ratio),
            ]
        });
        let costs = Table::new("For each cabinet and tick, on this machine", head, rows);
        let rows = self.stalls.iter().map(|row| {
            vec![
                row.library.to_string(),
                format!("{:.2}", row.stalled_percent),
                format!("{:.2}", row.frames_lost_percent),
                row.deepest_guess.to_string(),
            ]
        });
        let head = "library|stalled %|frames lost %|deepest guess";
        [costs, Table::new("2D over 30 seeds", head, rows)]
    }

    fn mcu(&self) -> [Table; 3] {
        let footprint = |name: String, Footprint { costs, flash_bytes }: &Footprint| {
            let ticks = [costs.instructions_per_tick, costs.worst_tick_instructions];
            let bytes = [*flash_bytes, costs.ram_bytes, costs.stack_bytes];
            cells(
                name,
                [ticks.as_slice(), &[costs.instructions_per_tick_with_game], &bytes].concat(),
            )
        };
        let plain = self.mcu.iter().map(|row| footprint(row.cpu.to_string(), &row.plain));
        let full = (self.mcu.iter())
            .map(|row| footprint(format!("{}, everything on", row.cpu), &row.everything_on));
        let lined = self
            .mcu
            .iter()
            .map(|row| footprint(format!("{}, with a line", row.cpu), &row.with_line));
        let head = "processor|mean tick|worst tick|mean with the game|flash|RAM|stack";
        let kernel =
            Table::new("The kernel on 2C, under QEMU", head, plain.chain(full).chain(lined));
        let rows = self.mcu.iter().map(|mcu::Row { cpu, brawl, .. }| {
            let ticks = [brawl.instructions_per_tick, brawl.worst_tick_instructions];
            let rest = [brawl.longest_rollback, brawl.state_bytes, brawl.stack_bytes];
            cells(cpu, ticks.into_iter().chain(rest))
        });
        let head = "processor|mean tick|worst tick|longest rollback|state|stack";
        let brawl = Table::new("Brawl and the kernel on 2D", head, rows);
        let names = self.mcu.iter().take(1).flat_map(|row| &row.operations).map(|it| it.name);
        let rows = names.enumerate().map(|(index, name)| {
            cells(name, self.mcu.iter().map(|row| row.operations[index].instructions))
        });
        let cpus: Vec<_> = self.mcu.iter().map(|row| row.cpu.to_string()).collect();
        let head = format!("operation|{}", cpus.join("|"));
        [kernel, brawl, Table::new("Instructions of one operation", &head, rows)]
    }

    fn budget(&self) -> Table {
        // An estimate deserves two digits.
        let rough = |number: u64| {
            let unit = 10_u64.pow(number.max(10).ilog10() - 1);
            grouped(number / unit * unit)
        };
        let rows = self.budget.iter().map(|row| {
            let mut line = cells(row.board, [row.megahertz, row.ram_kib]);
            line.push(rough(row.instructions_per_tick));
            line.extend(row.step_instructions.map(|step| step.map_or("-".into(), rough)));
            line.push(rough(row.state_bytes));
            line.push(row.tracked_step_instructions.map_or("-".into(), rough));
            line
        });
        let head = "board|MHz|KiB|budget a tick|step, 256 B|step, 4 KiB|largest plain state|step, 64 KiB tracked";
        Table::new("What fits, as an estimate", head, rows)
    }

    fn growth(&self) -> Table {
        let rows = self.growth.iter().map(|row| {
            vec![
                row.cabinets.to_string(),
                grouped(row.costs.state_bytes),
                row.snapshots.to_string(),
                grouped(row.costs.instructions_per_tick),
                grouped(row.costs.instructions_per_tick_with_game),
                grouped(row.costs.worst_tick_instructions_with_game),
                format!("{:.2}", row.costs.frames_run_per_tick),
                format!("{:.1}", row.bytes_per_tick),
                grouped(row.costs.ram_bytes),
            ]
        });
        let head = "cabinets|state|snapshots|kernel|with the game|worst tick|steps|bytes sent|RAM";
        Table::new("Growth on link C, for each tick of a Cortex-M3", head, rows)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tables = self.tables().into_iter().chain([self.ratios()]);
        tables.try_for_each(|table| writeln!(f, "{}:\n\n{table}", table.title))
    }
}
