//! The next picture, composed in RAM while the last one is on the display.

use crate::art::{self, Glyph, Palette, Prop};
use crate::console::SEATS;
use brawl::scene::Stance;
use gba::prelude::*;
use tickstep::Seat;

pub const WIDTH: i32 = 240;
pub const HEIGHT: i32 = 160;
pub const COLUMNS: usize = WIDTH as usize / 8;
pub const ROWS: usize = HEIGHT as usize / 8;
/// The line on which the fighters stand.
pub const FLOOR: i32 = 142;
pub const FOOTER_ROW: usize = ROWS - 1;

/// Pixels right of and below the top left corner.
pub type Point = (i32, i32);

pub fn name(seat: Seat) -> [u8; 2] {
    [b'P', b'1' + seat.number()]
}

/// As the hardware lays it out, and aligned for copying by words.
#[repr(C, align(4))]
pub struct TextMap([[TextEntry; 32]; ROWS]);

impl TextMap {
    const BLANK: Self = Self([[TextEntry::new(); _]; _]);
}

pub struct Picture {
    text: TextMap,
    sprites: heapless::Vec<ObjAttr, 64>,
    stances: [Stance; SEATS],
    dark: bool,
}

impl Picture {
    pub fn new() -> Self {
        Self {
            text: TextMap::BLANK,
            sprites: heapless::Vec::new(),
            stances: [Stance::STAND; _],
            dark: false,
        }
    }

    pub fn clear(&mut self) {
        (self.text, self.dark) = (TextMap::BLANK, false);
        self.sprites.clear();
    }

    /// Dims the scenery, so that words stand out.
    pub fn darken(&mut self) {
        self.dark = true;
    }

    #[inline(always)]
    pub fn glyph(
        &mut self,
        column: usize,
        row: usize,
        glyph: Glyph,
        mirrored: bool,
        palette: Palette,
    ) {
        let entry = TextEntry::from_tile(glyph.tile()).with_hflip(mirrored);
        self.text.0[row][column] = entry.with_palbank(palette.bank());
    }

    pub fn text(&mut self, column: usize, row: usize, text: &[u8], palette: Palette) {
        for (column, &letter) in (column..).zip(text) {
            self.glyph(column, row, Glyph::letter(letter), false, palette);
        }
    }

    pub fn centred(&mut self, row: usize, text: &[u8], palette: Palette) {
        self.text((COLUMNS - text.len()) / 2, row, text, palette);
    }

    /// Large capitals, centred.
    pub fn headline(&mut self, top: i32, text: &[u8], palette: Palette) {
        const PITCH: i32 = 15;
        let mut x = (WIDTH - PITCH * text.len() as i32) / 2 + 7;
        for &letter in text {
            self.prop(Prop::Capital(letter), (x, top + 8), false, palette);
            x += PITCH;
        }
    }

    pub fn fighter(
        &mut self,
        seat: Seat,
        (x, y): Point,
        stance: Stance,
        mirrored: bool,
        palette: Palette,
    ) {
        if let Some(shown) = self.stances.get_mut(seat.index()) {
            *shown = stance;
            self.prop(Prop::Fighter(seat), (x, y + 32 - art::FEET.1), mirrored, palette);
        }
    }

    /// Puts its middle at that point, behind all that came before.
    pub fn prop(&mut self, prop: Prop, (x, y): Point, mirrored: bool, palette: Palette) {
        let (tile, size) = prop.tiles();
        let half = 4 << size;
        // The hardware's coordinates wrap, and would bring it back on the other side.
        if !(-half..WIDTH + half).contains(&x) || !(-half..HEIGHT + half).contains(&y) {
            return;
        }
        let sprite = ObjAttr(
            ObjAttr0::new().with_y((y - half) as u16 & 0xff),
            ObjAttr1::new().with_x((x - half) as u16 & 0x1ff).with_hflip(mirrored).with_size(size),
            ObjAttr2::new().with_tile_id(tile).with_palbank(palette.bank()).with_priority(1),
        );
        // There is room for the busiest picture.
        self.sprites.push(sprite).ok();
    }

    pub fn text_map(&self) -> &TextMap {
        &self.text
    }

    pub fn sprites(&self) -> &[ObjAttr] {
        &self.sprites
    }

    pub fn stances(&self) -> [Stance; SEATS] {
        self.stances
    }

    pub fn is_dark(&self) -> bool {
        self.dark
    }
}
