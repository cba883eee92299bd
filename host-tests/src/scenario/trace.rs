//! Pad traces: what players pressed, a line for each frame.

use crate::files;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use tickstep::SeatSet;

/// Seats beyond the trace's columns play them again this many frames further on.
const REUSE_OFFSET: usize = 997;

/// A column of buttons for each player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    columns: usize,
    cells: Vec<u16>,
}

impl Trace {
    /// Reads a trace file. An error names the file and the line.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path)?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
            .with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let mut trace = Self { columns: 0, cells: Vec::new() };
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            let before = trace.cells.len();
            for word in line.split('#').next().unwrap_or(line).split_whitespace() {
                let digits = word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word);
                trace.cells.push(u16::from_str_radix(digits, 16).ok().with_context(|| {
                    let start: String = word.chars().take(20).collect();
                    format!("line {number}: {start:?} is not a hexadecimal value from 0 to ffff")
                })?);
            }
            let (found, columns) = (trace.cells.len() - before, &mut trace.columns);
            if *columns == 0 {
                *columns = found;
            }
            ensure!(
                found == 0 || found == *columns,
                "line {number} has {found} value(s), but earlier lines have {columns}"
            );
        }
        ensure!(trace.columns > 0, "the trace has no frames");
        Ok(trace)
    }

    /// Up to `frames` frames of these seats' buttons, in the form that the rig takes.
    pub fn columns(&self, seats: SeatSet, frames: usize) -> impl Iterator<Item = u8> {
        let rows = self.cells.len() / self.columns;
        (0..rows.min(frames)).flat_map(move |row| {
            seats.iter().flat_map(move |seat| {
                let row = (row + seat.index() / self.columns * REUSE_OFFSET) % rows;
                self.cells[row * self.columns + seat.index() % self.columns].to_le_bytes()
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_blank_lines_line_ends_tabs_and_case_change_nothing() {
        let clean = Trace::parse("1a 0\n2 ff\n").unwrap();
        assert_eq!(clean, Trace { columns: 2, cells: vec![0x1a, 0, 2, 0xff] });
        assert_eq!(Trace::parse("# pads\r\n\r\n 001A\t0x0 # jab\r\n2  FF").unwrap(), clean);
        assert_eq!(Trace::parse("1a 0\r2 ff\r").unwrap(), clean);
    }

    #[test]
    fn a_bad_trace_is_refused_with_its_line() {
        let error = |text| Trace::parse(text).unwrap_err().to_string();
        assert!(error("1 2\r\n\r\n3 10000").starts_with("line 3: \"10000\""));
        assert!(error("1 2\n3").starts_with("line 2 has 1 value"));
        assert_eq!(error("# nothing"), "the trace has no frames");
    }

    #[test]
    fn further_seats_reuse_the_columns_at_an_offset() {
        let trace = Trace::parse("1 2\n3 4\n5 6").unwrap();
        let played: Vec<_> = trace.columns(SeatSet::from_bits(0b110), 2).step_by(2).collect();
        assert_eq!(played, [2, 3, 4, 5]);
    }
}
