//! Pad traces: what players pressed, a line for each frame.

mod columns;
mod row;
mod table;

use crate::files;
use anyhow::{Context, Result};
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
        table::buttons(text).map(|(columns, cells)| Self { columns, cells })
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

    /// Twelve frames of two players, with `row` made from a frame's number and its values.
    fn saved(head: &str, row: impl Fn(usize, &str, &str) -> String) -> Result<Trace> {
        let values = ["0", "10", "10", "1a", "0", "0", "200", "8", "8", "8", "f", "0"];
        let rows = (0..12).map(|frame| row(frame, values[frame], values[11 - frame]) + "\r\n");
        Trace::parse(&(head.to_string() + &rows.collect::<String>()))
    }

    #[test]
    fn a_spreadsheets_file_plays_like_a_clean_one() {
        let clean = saved("", |_, a, b| format!("{a} {b}")).unwrap();
        let forms = [
            saved("", |_, a, b| format!("{a},{b}")),
            saved("sep=;\n", |_, a, b| format!("{a}; {b};;")),
            saved("", |_, a, b| format!("\"{a} {b}\",,")),
            saved("P1\tP2\n", |_, a, b| format!("{a}\t{b}")),
            saved("1P,2P\n", |_, a, b| format!("=\"{a}\",'{b}")),
            saved("Match 3 of 2024,\n,\n\"Player 1\",\"Player 2\"\n", |_, a, b| {
                format!("\"{a}\",\"{b}\"")
            }),
            saved("frame,a,b\n", |n, a, b| format!("{},{a},{b}\n,,", n + 70_000)),
            saved("p1 p2 Frame\n", |n, a, b| format!("{a} {b} {n:x}")),
            saved(",0,1\n", |n, a, b| format!("{n},{a},{b}")),
            saved("Time (s);left;right\n", |n, a, b| format!("0,{n};{a};{b}")),
            saved("", |n, a, b| format!("{} {a} {b}", n + 1)),
            saved("", |_, a, b| format!(",{a},,{b}")),
            saved("Frame,Player 2,Player 1\n", |n, a, b| format!("{n}.0,{b},{a}")),
            saved("p1,p2,Notes\n", |n, a, b| format!("{a},{b},{}", ["", "\"a jab, late\""][n % 2])),
        ];
        for (index, form) in forms.into_iter().enumerate() {
            assert_eq!(form.map_err(|it| it.to_string()), Ok(clean.clone()), "form {index}");
        }
    }

    #[test]
    fn what_could_be_read_two_ways_is_refused_with_the_cause() {
        for (trace, cause) in [
            (Trace::parse("1,2\n3,\n"), "line 2 has an empty cell"),
            (Trace::parse("1\t\n\t2\n"), "line 2 has an empty cell"),
            (Trace::parse(",2\n3,4\n5,6"), "line 2 has an empty cell"),
            (Trace::parse("1,2\n,\n3,4"), "line 2 has only empty cells"),
            (Trace::parse("p1,p2\n,4\n,8"), "the column \"p1\" is empty"),
            (Trace::parse("00g0 0\n1 2"), "line 1: \"00g0\""),
            (Trace::parse("1,2\n#N/A,4\n5,6"), "line 2: \"#N/A\""),
            (Trace::parse("O000\n1"), "line 1: \"O000\""),
            (Trace::parse("1 2\np1 p2\n3 4"), "line 2: \"p1\""),
            (Trace::parse("1,2\n1.00E+02,4"), "as text"),
            (Trace::parse("frame,p1\n1,2\n5,0"), "line 3: frame \"5\" follows \"1\""),
            (Trace::parse("frame,p1\nNaN,2\n2,0"), "follows \"NaN\""),
            (Trace::parse("n/a 0000\n2 0"), "line 1: \"n/a\""),
            (saved("", |n, a, b| format!("{n:x} {a} {b}")), "a first line"),
        ] {
            let error = trace.expect_err(cause).to_string();
            assert!(error.contains(cause), "{cause}: {error}");
        }
    }

    #[test]
    fn further_seats_reuse_the_columns_at_an_offset() {
        let trace = Trace::parse("1 2\n3 4\n5 6").unwrap();
        let played: Vec<_> = trace.columns(SeatSet::from_bits(0b110), 2).step_by(2).collect();
        assert_eq!(played, [2, 3, 4, 5]);
    }
}
