//! A screen of characters. Pages write to it, and the painter draws it in its own time.

use core::fmt::{self, Write};

const COLUMNS: usize = 51;
const ROWS: usize = 23;
/// Characters are ASCII, which leaves this bit for those that are shown dark on light.
const LIT: u8 = 0x80;

/// The characters, which are in the cabinet's [`Memory`](crate::Memory) to spare the stack.
pub(crate) type Cells = [u8; COLUMNS * ROWS];

/// Each row's characters, and whether each is lit.
pub(crate) fn rows_of(cells: &Cells) -> impl Iterator<Item = impl Iterator<Item = (char, bool)>> {
    let read = |cell: &u8| (char::from(cell & !LIT), cell & LIT != 0);
    cells.chunks(COLUMNS).map(move |row| row.iter().map(read))
}

/// What falls beyond its edges is dropped, so writing never fails.
pub(crate) struct Text<'a> {
    cells: &'a mut Cells,
    row: usize,
    column: usize,
    style: u8,
}

impl<'a> Text<'a> {
    /// Begins with a blank screen.
    pub fn new(cells: &'a mut Cells) -> Self {
        cells.fill(b' ');
        Self { cells, row: 0, column: 0, style: 0 }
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

impl Write for Text<'_> {
    fn write_str(&mut self, words: &str) -> fmt::Result {
        for letter in words.chars() {
            let cell = self.cells.get_mut(self.row * COLUMNS + self.column);
            match (letter, cell) {
                ('\n', _) => (self.row, self.column) = (self.row + 1, 0),
                (_, Some(cell)) if self.column < COLUMNS => {
                    *cell = self.style | if letter.is_ascii() { letter as u8 } else { b'?' };
                    self.column += 1;
                }
                _ => {}
            }
        }
        Ok(())
    }
}
