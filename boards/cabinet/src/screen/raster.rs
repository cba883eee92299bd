//! A part of the picture as pixels in RAM. Its loops take most of the time of a picture.

use super::bounds::Bounds;
use super::grid::{Grid, Sums, mix};
use embedded_graphics::prelude::IntoStorage;
use tickstep_hal::{Palette, Sheet};

/// Which pixels of a sheet go into a rectangle, and how.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// The pixel for the top left corner, counted from the start of the sheet.
    pub first: i32,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Style(pub u16);

impl Style {
    pub const BITS: u32 = 3;
    /// Colour 0 is drawn too.
    pub const OPAQUE: u16 = 1;
    pub const LEFTWARD: u16 = 2;
    pub const UPWARD: u16 = 4;

    #[inline(always)]
    fn has(self, flag: u16) -> bool {
        self.0 & flag != 0
    }
}

impl Source {
    /// The source of a corner that lies `right` and `down` from this one's.
    #[inline(always)]
    pub fn skip(self, sheet: &Sheet<'_>, right: i32, down: i32) -> Self {
        let across = if self.style.has(Style::LEFTWARD) { -right } else { right };
        Self { first: self.first + across + down * self.row_step(sheet), ..self }
    }

    #[inline(always)]
    fn row_step(self, sheet: &Sheet<'_>) -> i32 {
        let width = sheet.size().width as i32;
        if self.style.has(Style::UPWARD) { -width } else { width }
    }
}

/// Whatever falls outside its bounds is left out.
pub(super) struct Raster<'a> {
    pixels: &'a mut [u16],
    bounds: Bounds,
}

impl<'a> Raster<'a> {
    pub fn new(pixels: &'a mut [u16], bounds: Bounds) -> Self {
        Self { pixels, bounds }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Calls `each` for the rows of `area`, which lies within the bounds.
    #[inline(always)]
    fn rows(&mut self, area: Bounds, mut each: impl FnMut(&mut [u16])) {
        let (stride, width) = (self.bounds.width(), area.width());
        let mut start = (area.top - self.bounds.top) as usize * stride
            + (area.left - self.bounds.left) as usize;
        for _ in 0..area.height() {
            each(&mut self.pixels[start..start + width]);
            start += stride;
        }
    }

    #[inline(always)]
    pub fn dot(&mut self, x: i32, y: i32, colour: u16) {
        if self.bounds.contains(x, y) {
            let (x, y) = ((x - self.bounds.left) as usize, (y - self.bounds.top) as usize);
            self.pixels[y * self.bounds.width() + x] = colour;
        }
    }

    pub fn fill(&mut self, area: Bounds, colour: u16) {
        let Some(area) = area.within(self.bounds) else { return };
        self.rows(area, |row| {
            let (eights, rest) = row.as_chunks_mut::<8>();
            for [a, b, c, d, e, f, g, h] in eights {
                (*a, *b, *c, *d, *e, *f, *g, *h) =
                    (colour, colour, colour, colour, colour, colour, colour, colour);
            }
            rest.fill(colour);
        });
    }

    pub fn blit(&mut self, area: Bounds, sheet: &Sheet<'_>, source: Source) {
        let Some(part) = area.within(self.bounds) else { return };
        let source = source.skip(sheet, part.left - area.left, part.top - area.top);
        let (bytes, palette) = (sheet.pixels(), sheet.palette());
        let (mut first, step) = (source.first, source.row_step(sheet));
        let expand = match source.style {
            style if style.has(Style::LEFTWARD) => mirrored_row,
            style if style.has(Style::OPAQUE) => row::<true>,
            _ => row::<false>,
        };
        self.rows(part, |row| {
            expand(row, bytes, first as usize, palette);
            first += step;
        });
    }

    /// Copies what `to` covers, which lies within the bounds.
    pub fn copy_to(&mut self, to: &mut Raster<'_>) {
        let (mut start, width) = (0, to.bounds.width());
        self.rows(to.bounds, |row| {
            to.pixels[start..][..width].copy_from_slice(row);
            start += width;
        });
    }

    /// Hashes the pixels of a strip that lies within the bounds.
    pub fn sum(&mut self, grid: Grid, strip: usize, sums: &mut Sums) {
        for (column, sum) in sums.iter_mut().enumerate().take(grid.columns()) {
            self.rows(grid.bounds(strip..strip + 1, column..column + 1), |row| {
                *sum = row.iter().fold(*sum, |sum, &pixel| mix(sum, pixel.into()));
            });
        }
    }
}

#[inline(always)]
fn put<const OPAQUE: bool>(pixel: &mut u16, number: u8, palette: &Palette) {
    if OPAQUE || number & 15 != 0 {
        *pixel = palette.colour(number).into_storage();
    }
}

#[inline(always)]
fn put_pair<const OPAQUE: bool>(pair: &mut [u16; 2], byte: u8, palette: &Palette) {
    put::<OPAQUE>(&mut pair[0], byte >> 4, palette);
    put::<OPAQUE>(&mut pair[1], byte, palette);
}

fn row<const OPAQUE: bool>(mut row: &mut [u16], bytes: &[u8], first: usize, palette: &Palette) {
    if first % 2 == 1
        && let Some(pixel) = row.split_off_first_mut()
    {
        put::<OPAQUE>(pixel, bytes[first / 2], palette);
    }
    let (pairs, last) = row.as_chunks_mut::<2>();
    let (whole, after) = bytes[first.div_ceil(2)..].split_at(pairs.len());
    if let [pixel] = last {
        put::<OPAQUE>(pixel, after[0] >> 4, palette);
    }
    // Unrolled here, since firmware is optimised for size.
    let ((fours, pairs), (words, bytes)) = (pairs.as_chunks_mut::<4>(), whole.as_chunks::<4>());
    for (four, word) in fours.iter_mut().zip(words) {
        put_pair::<OPAQUE>(&mut four[0], word[0], palette);
        put_pair::<OPAQUE>(&mut four[1], word[1], palette);
        put_pair::<OPAQUE>(&mut four[2], word[2], palette);
        put_pair::<OPAQUE>(&mut four[3], word[3], palette);
    }
    for (pair, &byte) in pairs.iter_mut().zip(bytes) {
        put_pair::<OPAQUE>(pair, byte, palette);
    }
}

/// Only sprites are mirrored, so it is never opaque.
fn mirrored_row(row: &mut [u16], bytes: &[u8], first: usize, palette: &Palette) {
    for (back, pixel) in row.iter_mut().enumerate() {
        let (byte, odd) = (bytes[(first - back) / 2], (first - back) % 2 == 1);
        put::<false>(pixel, if odd { byte } else { byte >> 4 }, palette);
    }
}
