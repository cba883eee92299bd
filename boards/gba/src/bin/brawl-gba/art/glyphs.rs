//! The tiles of the text layer: ASCII, with pieces of the scores in place of its control codes.

use super::easel::Easel;
use super::palette::ink;
use gba::video::Tile4;

pub const GLYPH_TILES: usize = 128;

/// Tile 0 is blank.
#[derive(Clone, Copy)]
pub struct Glyph(u8);

impl Glyph {
    pub fn letter(ascii: u8) -> Self {
        Self(ascii)
    }

    /// A piece of a health bar, of which so many pixels from the left are full.
    pub fn bar(pixels: usize) -> Self {
        Self(1 + pixels.min(8) as u8)
    }

    pub fn wins(count: u8) -> Self {
        Self(10 + count.min(2))
    }

    pub fn tile(self) -> u16 {
        self.0.into()
    }

    fn easel(self, tiles: &mut [Tile4]) -> Easel<'_> {
        Easel::new(&mut tiles[self.0.into()..][..1], 1)
    }
}

pub fn paint_glyphs(tiles: &mut [Tile4], font: impl Fn(u8) -> Tile4) {
    for letter in b'!'..=b'~' {
        // The font's pixels are 0 or 1. Each casts a shadow down and to the right.
        let mut above = 0;
        tiles[usize::from(letter)] = font(letter).map(|row| {
            let shadow = core::mem::replace(&mut above, row) << 4 & !row;
            row * u32::from(ink::MAIN) + shadow * u32::from(ink::OUTLINE)
        });
    }
    for pixels in 0..=8 {
        let mut easel = Glyph::bar(pixels as usize).easel(tiles);
        easel.block([0, 0, 8, 8], ink::OUTLINE);
        easel.block([0, 1, 8, 6], ink::TROUGH);
        for (top, height, ink) in [(1, 2, ink::LIGHT), (3, 3, ink::MAIN), (6, 1, ink::SHADE)] {
            easel.block([0, top, pixels, height], ink);
        }
    }
    for count in 0..=2 {
        let mut easel = Glyph::wins(count).easel(tiles);
        for win in 0..2 {
            let ink = if win < count { ink::GOLD } else { ink::TROUGH };
            easel.block([2, 1 + 4 * i32::from(win), 4, 3], ink);
        }
    }
}
