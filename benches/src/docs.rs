//! Writes a report's figures into the README and docs/performance.md.

use crate::case::Case;
use crate::cpu::Cpu;
use crate::host::Row;
use crate::library::Library;
use crate::mcu::Footprint;
use crate::plot;
use crate::report::Report;
use crate::table::{Table, cells};
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;

pub fn write(report: &Report) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    rewrite(&root.join("docs/performance.md"), &report.tables())?;
    fs::write(root.join("docs/performance.svg"), plot::svg(&report.host))?;
    rewrite(&root.join("README.md"), &[typical(&report.host), report.ratios(), on_a_board(report)])
}

fn rewrite(path: &Path, tables: &[Table]) -> Result<()> {
    let rewritten = || -> Result<()> {
        let page = fs::read_to_string(path)?;
        Ok(fs::write(path, tables.iter().try_fold(page, |page, table| table.put_into(&page))?)?)
    };
    rewritten().with_context(|| format!("cannot update {}", path.display()))
}

/// The peers as they ship, and doing what tickstep does.
fn typical(host: &[Row]) -> Table {
    let label = |library| match library {
        Library::Tickstep => Some("tickstep"),
        Library::Ggrs => Some("ggrs, checking every frame"),
        Library::GgrsOff => Some("ggrs as it ships, checking none"),
        Library::FortressRollback => Some("fortress-rollback, checking every frame"),
        Library::FortressEvery60 => Some("fortress-rollback as it ships, every 60th"),
        _ => None,
    };
    let rows = host.iter().filter(|row| row.case == Case::TYPICAL.to_string()).filter_map(|row| {
        let counts = [row.instructions_per_tick, row.whole_tick_instructions];
        let mut line = cells(label(row.library)?, counts);
        line.extend([row.allocations_per_tick, row.bytes_per_tick].map(|it| format!("{it:.1}")));
        Some(line)
    });
    Table::new("", "library|instructions|whole tick|allocations|bytes sent", rows)
}

fn on_a_board(report: &Report) -> Table {
    let line = |name, Footprint { costs, flash_bytes }: &Footprint| {
        cells(name, [costs.instructions_per_tick, *flash_bytes, costs.ram_bytes])
    };
    let rows = report.mcu.iter().filter(|row| row.cpu == Cpu::CortexM3).flat_map(|row| {
        [
            line("two cabinets", &row.plain),
            line("with a key, joining, evidence and recording", &row.everything_on),
        ]
    });
    Table::new("", "the kernel on an emulated Cortex-M3|instructions|flash|RAM", rows)
}
