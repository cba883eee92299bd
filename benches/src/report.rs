//! All figures of one run, as JSON or as the Markdown tables of docs/performance.md.

use crate::budget::{self, Budget};
use crate::case::Case;
use crate::host::{self, Library};
use crate::mcu::{self, Footprint};
use crate::pads::Pads;
use anyhow::Result;
use serde::Serialize;
use std::fmt::{self, Formatter};
use std::path::Path;

#[derive(Serialize)]
pub struct Report {
    pub host: Vec<host::Row>,
    stalls: Vec<host::Stalls>,
    mcu: Vec<mcu::Row>,
    growth: Vec<mcu::Growth>,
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
        let stalls = Library::ALL.into_iter().map(|library| host::stalls(library, pads));
        let stalls = stalls.collect::<Result<_>>()?;
        eprintln!("building and running firmware");
        let (mcu, growth) = (mcu::measure(pads)?, mcu::growth(pads)?);
        let matches_rechecked_per_core = host::matches_rechecked(pads)?;
        let budget = budget::estimate(&mcu);
        Ok(Self { host, stalls, mcu, growth, budget, matches_rechecked_per_core })
    }

    fn write_host(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let head = "case|library|instructions|allocations|bytes|packets|stalled %|wall time";
        let rows = self.host.iter().map(|row| {
            vec![
                row.case.clone(),
                row.library.name().into(),
                grouped(row.instructions_per_tick),
                format!("{:.1}", row.allocations_per_tick),
                format!("{:.1}", row.bytes_per_tick),
                format!("{:.2}", row.packets_per_tick),
                format!("{:.1}", row.stalled_percent),
                format!("{:.1}", row.wall_time_ratio),
            ]
        });
        table(f, "For each cabinet and tick, on this machine", head, rows)?;
        let rows = self.stalls.iter().map(|row| {
            vec![
                row.library.name().into(),
                format!("{:.2}", row.stalled_percent),
                format!("{:.2}", row.frames_lost_percent),
                row.deepest_guess.to_string(),
            ]
        });
        table(f, "2D over 30 seeds", "library|stalled %|frames lost %|deepest guess", rows)
    }

    fn write_mcu(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let footprint = |name: String, Footprint { costs, flash_bytes }: &Footprint| {
            let ticks = [costs.instructions_per_tick, costs.worst_tick_instructions];
            let bytes = [*flash_bytes, costs.ram_bytes, costs.stack_bytes];
            cells(
                name,
                [ticks.as_slice(), &[costs.instructions_per_tick_with_game], &bytes].concat(),
            )
        };
        let plain = self.mcu.iter().map(|row| footprint(row.cpu.name().into(), &row.plain));
        let full = (self.mcu.iter())
            .map(|row| footprint(format!("{}, everything on", row.cpu.name()), &row.everything_on));
        let head = "processor|mean tick|worst tick|mean with the game|flash|RAM|stack";
        table(f, "The kernel on 2C, under QEMU", head, plain.chain(full))?;
        let rows = self.mcu.iter().map(|mcu::Row { cpu, brawl, .. }| {
            let ticks = [brawl.instructions_per_tick, brawl.worst_tick_instructions];
            let rest = [brawl.longest_rollback, brawl.state_bytes, brawl.stack_bytes];
            cells(cpu.name().into(), ticks.into_iter().chain(rest))
        });
        let head = "processor|mean tick|worst tick|longest rollback|state|stack";
        table(f, "Brawl and the kernel on 2D", head, rows)?;
        let names = self.mcu.iter().take(1).flat_map(|row| &row.operations).map(|it| it.name);
        let rows = names.enumerate().map(|(index, name)| {
            cells(name.into(), self.mcu.iter().map(|row| row.operations[index].instructions))
        });
        let cpus: Vec<_> = self.mcu.iter().map(|row| row.cpu.name()).collect();
        table(f, "Instructions of one operation", &format!("operation|{}", cpus.join("|")), rows)
    }

    fn write_budget(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // An estimate deserves two digits.
        let rough = |number: u64| {
            let unit = 10_u64.pow(number.max(10).ilog10() - 1);
            grouped(number / unit * unit)
        };
        let rows = self.budget.iter().map(|row| {
            let mut line = cells(row.board.into(), [row.megahertz, row.ram_kib]);
            line.push(rough(row.instructions_per_tick));
            line.extend(row.step_instructions.map(|step| step.map_or("-".into(), rough)));
            line.push(rough(row.state_bytes));
            line
        });
        let head = "board|MHz|KiB|budget a tick|step, 256 B|step, 4 KiB|largest state";
        table(f, "What fits, as an estimate", head, rows)
    }

    fn write_growth(&self, f: &mut Formatter<'_>) -> fmt::Result {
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
        table(f, "Growth on link C, for each tick of a Cortex-M3", head, rows)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_host(f)?;
        self.write_mcu(f)?;
        self.write_growth(f)?;
        self.write_budget(f)?;
        let matches = grouped(self.matches_rechecked_per_core);
        write!(f, "One core re-checks {matches} matches of brawl in real time.")
    }
}

fn cells(name: String, numbers: impl IntoIterator<Item = u64>) -> Vec<String> {
    std::iter::once(name).chain(numbers.into_iter().map(grouped)).collect()
}

/// With commas between thousands.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// Columns of numbers are set flush right.
fn table(
    f: &mut Formatter<'_>,
    title: &str,
    head: &str,
    rows: impl Iterator<Item = Vec<String>>,
) -> fmt::Result {
    let mut rows: Vec<Vec<_>> = rows.collect();
    let is_number = |cell: &String| cell.chars().all(|c| !c.is_alphabetic());
    let numeric: Vec<_> = rows.iter().take(1).flatten().map(is_number).collect();
    rows.insert(0, head.split('|').map(String::from).collect());
    rows.insert(1, numeric.iter().map(|&it| if it { "--:" } else { "---" }.into()).collect());
    writeln!(f, "{title}:\n")?;
    for row in &rows {
        for (column, cell) in row.iter().enumerate() {
            let width = rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
            match numeric[column] {
                true => write!(f, "| {cell:>width$} ")?,
                false => write!(f, "| {cell:width$} ")?,
            }
        }
        writeln!(f, "|")?;
    }
    writeln!(f)
}
