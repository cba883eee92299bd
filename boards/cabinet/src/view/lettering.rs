//! Draws the test page's text.

use crate::menu::{Cells, rows_of};
use crate::screen::Pen;
use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_6X10};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, renderer::TextRenderer};

const MARGIN: i32 = 6;
const DARK: Rgb565 = Rgb565::new(0, 4, 8);
const LIGHT: Rgb565 = Rgb565::WHITE;
const CELL: Size = FONT_6X10.character_size;

pub(super) fn draw(cells: &Cells, pen: &mut Pen<'_, '_>) {
    let Ok(()) = pen.clear(DARK);
    for (y, row) in (MARGIN..).step_by(CELL.height as usize).zip(rows_of(cells)) {
        for (x, (letter, lit)) in (MARGIN..).step_by(CELL.width as usize).zip(row) {
            let cell = Rectangle::new(Point::new(x, y), CELL);
            if lit {
                let Ok(()) = pen.fill_solid(&cell, LIGHT);
            }
            // Letters are slow to draw, so those that would not be kept are left out.
            if letter != ' ' && pen.reaches(&cell) {
                let font = MonoTextStyle::new(&FONT_6X10, if lit { DARK } else { LIGHT });
                let bytes = &mut [0; 4];
                let letter = letter.encode_utf8(bytes);
                let Ok(_) = font.draw_string(letter, cell.top_left, Baseline::Top, pen);
            }
        }
    }
}
