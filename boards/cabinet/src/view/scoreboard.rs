//! The high scores, which attract mode shows over the game for a third of the time.

use crate::screen::Pen;
use core::fmt::Write;
use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_9X15_BOLD};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, renderer::TextRenderer};
use tickstep::Instant;
use tickstep_hal::HighScores;

const SHOWN_MICROS: u64 = 5_000_000;
const LETTERS: usize = 17;
const ROW: Size = Size::new(LETTERS as u32 * FONT_9X15_BOLD.character_size.width, 18);
const MARGIN: i32 = 8;

pub(super) fn draw(scores: &HighScores, now: Instant, pen: &mut Pen<'_, '_>) {
    let count = scores.iter().count() as u32;
    if count == 0 || now.as_micros() / SHOWN_MICROS % 3 != 1 {
        return;
    }
    let size = Size::new(ROW.width, (1 + count) * ROW.height);
    let table = Rectangle::with_center(pen.bounding_box().center(), size);
    let Ok(()) = pen.fill_solid(&table.offset(MARGIN), Rgb565::BLACK);
    let mut write = |row: i32, text: &str, colour| {
        let at = table.top_left + Point::new(0, row * ROW.height as i32);
        if pen.reaches(&Rectangle::new(at, ROW)) {
            let font = MonoTextStyle::new(&FONT_9X15_BOLD, colour);
            let Ok(_) = font.draw_string(text, at, Baseline::Top, pen);
        }
    };
    write(0, "   HIGH SCORES", Rgb565::YELLOW);
    for (place, score) in (1..).zip(scores.iter()) {
        let mut line = heapless::String::<LETTERS>::new();
        write!(line, "{place}  {} {:10}", score.initials(), score.points()).ok();
        write(place, &line, Rgb565::WHITE);
    }
}
