//! Compares the exact counts with the committed ones.

use crate::case::Case;
use crate::host::SEED;
use crate::library::Library;
use crate::pads::Pads;
use crate::{large, mcu};
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::fs;

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/figures.json");
const TOLERANCE_PERCENT: u64 = 5;

type Figures = BTreeMap<String, u64>;

fn measure() -> Result<Figures> {
    let (pads, mut figures) = (Pads::bot(), Figures::new());
    for case in Case::COMPARED {
        let outcome = Library::Tickstep.play(case, SEED, &pads, true)?;
        let per_minute = |per_tick: f64| (per_tick * 3600.0).ceil() as u64;
        figures.insert(format!("{case}: bytes a minute"), per_minute(outcome.bytes));
        figures.insert(format!("{case}: allocations a minute"), per_minute(outcome.allocations));
    }
    for row in mcu::measure(&pads)? {
        let mut note = |name: &str, count| figures.insert(format!("{}: {name}", row.cpu), count);
        for (name, it) in [
            ("plain", &row.plain),
            ("everything on", &row.everything_on),
            ("with a line", &row.with_line),
        ] {
            note(&format!("{name}, mean tick"), it.costs.instructions_per_tick);
            note(&format!("{name}, worst tick"), it.costs.worst_tick_instructions);
            note(&format!("{name}, flash"), it.flash_bytes);
            note(&format!("{name}, RAM"), it.costs.ram_bytes);
            note(&format!("{name}, stack"), it.costs.stack_bytes);
        }
        note("brawl, mean tick", row.brawl.instructions_per_tick);
        note("brawl, worst tick", row.brawl.worst_tick_instructions);
        for operation in &row.operations {
            note(operation.name, operation.instructions);
        }
    }
    let large = large::on_board(true, &pads)?;
    let mut note =
        |name, count| figures.insert(format!("cortex-m0: 64 KiB tracked, {name}"), count);
    note("mean tick", large.instructions_per_tick);
    if let Some(board) = large.board {
        note("worst tick", board.worst_tick_instructions);
        note("further RAM", board.further_ram_bytes);
    }
    Ok(figures)
}

/// A line for each figure that has grown too much, or that only one side has.
fn complaints(committed: &Figures, measured: &Figures) -> Vec<String> {
    let grown = measured.iter().filter_map(|(name, &now)| match committed.get(name) {
        Some(&was) if now * 100 <= was * (100 + TOLERANCE_PERCENT) => None,
        Some(was) => Some(format!("{name} grew from {was} to {now}")),
        None => Some(format!("{name} has no committed figure")),
    });
    let gone = committed.keys().filter(|name| !measured.contains_key(*name));
    grown.chain(gone.map(|name| format!("{name} is no longer measured"))).collect()
}

/// Returns whether all is well.
pub fn check() -> Result<bool> {
    let text = fs::read_to_string(COMMITTED).with_context(|| format!("cannot read {COMMITTED}"))?;
    let committed = serde_json::from_str(&text).context(COMMITTED)?;
    let measured = measure()?;
    let complaints = complaints(&committed, &measured);
    if complaints.is_empty() {
        println!("None of {} counts has grown by over {TOLERANCE_PERCENT}%.", measured.len());
    } else {
        println!("{}\nIf that is meant, run `check --update`.", complaints.join("\n"));
    }
    Ok(complaints.is_empty())
}

pub fn update() -> Result<()> {
    let text = serde_json::to_string_pretty(&measure()?)? + "\n";
    fs::write(COMMITTED, text).with_context(|| format!("cannot write {COMMITTED}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_over_five_percent_and_missing_figures_are_named() {
        let figures = |all: &[(&str, u64)]| all.iter().map(|&(it, n)| (it.into(), n)).collect();
        let committed = figures(&[("a", 100), ("b", 100), ("c", 100), ("d", 0), ("old", 1)]);
        let measured = figures(&[("a", 105), ("b", 106), ("c", 50), ("d", 1), ("new", 1)]);
        let expected = [
            "b grew from 100 to 106",
            "d grew from 0 to 1",
            "new has no committed figure",
            "old is no longer measured",
        ];
        assert_eq!(complaints(&committed, &measured), expected);
    }
}
