//! A screen of characters. Pages write to it, and the painter draws it in its own time.

use core::fmt::{self, Write};

const COLUMNS: usize = 51;
const ROWS: usize = 23;
/// Characters are ASCII, which leaves this bit for those that are shown dark on light.
const LIT: u8 = 0x80;

/// What falls beyond its edges is dropped, so writing never fails.
pub(crate) struct Text {
    cells: [[u8; COLUMNS]; ROWS],
    row: usize,
    column: usize,
    style: u8,
}

impl Text {
    pub const fn new() -> Self {
        Self { cells: [[b' '; COLUMNS]; ROWS], row: 0, column: 0, style: 0 }
    }

    pub fn clear(&mut self) {
        self.cells.as_flattened_mut().fill(b' ');
        (self.row, self.column) = (0, 0);
    }

    /// Each row's characters, and whether each is lit.
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (char, bool)>> {
        let read = |cell: &u8| (char::from(cell & !LIT), cell & LIT != 0);
        self.cells.iter().map(move |row| row.iter().map(read))
    }

    pub(super) fn rows_left(&self) -> usize {
        ROWS.saturating_sub(self.row)
    }

    pub(super) fn go_to_last_row(&mut self) {
        (self.row, self.column) = (ROWS - 1, 0);
    }

    pub(super) fn write_lit(&mut self, lit: bool, words: fmt::Arguments<'_>) -> fmt::Result {
        self.style = if lit { LIT } else { 0 };
        let outcome = self.write_fmt(words);
        self.style = 0;
        outcome
    }
}

impl Write for Text {
    fn write_str(&mut self, words: &str) -> fmt::Result {
        for letter in words.chars() {
            let cell = self.cells.get_mut(self.row).and_then(|row| row.get_mut(self.column));
            match (letter, cell) {
                ('\n', _) => (self.row, self.column) = (self.row + 1, 0),
                (_, Some(cell)) => {
                    *cell = self.style | if letter.is_ascii() { letter as u8 } else { b'?' };
                    self.column += 1;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
