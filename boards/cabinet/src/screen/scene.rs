//! What is on the screen: a game with perhaps a notice over it, or the test page.

use super::Band;
use core::fmt::{self, Write};
use embedded_graphics::mono_font::{MonoTextStyle, ascii};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Alignment, Baseline, Text, TextStyleBuilder};
use tickstep_hal::Playable;

const NOTICE_HEIGHT: u32 = 24;
const MARGIN: i32 = 6;

pub(crate) fn game<G: Playable>(band: &mut Band<'_>, state: Option<&G>, notice: Option<&str>) {
    let whole = band.bounding_box();
    if state.is_none() || whole.size != G::SCREEN {
        let Ok(()) = band.clear(Rgb565::BLACK);
    }
    if let Some(state) = state {
        let area = Rectangle::with_center(whole.center(), G::SCREEN);
        let Ok(()) = state.draw(&mut band.cropped(&area));
    }
    if let Some(notice) = notice {
        let top = (whole.size.height - NOTICE_HEIGHT) as i32;
        let strip = Rectangle::new(Point::new(0, top), Size::new(whole.size.width, NOTICE_HEIGHT));
        let Ok(()) = band.fill_solid(&strip, Rgb565::BLACK);
        let font = MonoTextStyle::new(&ascii::FONT_9X15_BOLD, Rgb565::YELLOW);
        let centred =
            TextStyleBuilder::new().alignment(Alignment::Center).baseline(Baseline::Middle);
        let Ok(_) = Text::with_text_style(notice, strip.center(), font, centred.build()).draw(band);
    }
}

/// Up to 22 lines of 51 characters.
pub(crate) fn text(band: &mut Band<'_>, text: impl fmt::Display) {
    let Ok(()) = band.clear(Rgb565::new(0, 4, 8));
    write!(Typewriter { band, at: Point::new(MARGIN, MARGIN) }, "{text}").ok();
}

struct Typewriter<'w, 'a> {
    band: &'w mut Band<'a>,
    at: Point,
}

impl Write for Typewriter<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let font = MonoTextStyle::new(&ascii::FONT_6X10, Rgb565::WHITE);
        let (rows, height) = (self.band.area().rows(), font.font.character_size.height as i32);
        for (index, piece) in text.split('\n').enumerate() {
            if index > 0 {
                self.at = Point::new(MARGIN, self.at.y + height);
            }
            // Letters are slow to draw, so lines that miss the band are left out.
            if self.at.y < rows.end && self.at.y + height > rows.start {
                let Ok(end) =
                    Text::with_baseline(piece, self.at, font, Baseline::Top).draw(self.band);
                self.at = end;
            }
        }
        Ok(())
    }
}
