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
    pub const BITS: u32 = 2;
    pub const LEFTWARD: u16 = 1;
    pub const UPWARD: u16 = 2;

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

/// Tiles side by side, of which a rectangle shows some rows.
#[derive(Clone, Copy)]
pub(super) struct TileRun<'t> {
    /// The pixel of the first tile that lands on the rectangle's corner.
    pub across: i32,
    pub down: i32,
    /// At least enough to fill it.
    pub indices: &'t [u16],
}

impl TileRun<'_> {
    /// Calls `each` with every tile's left and right edge, its first column and its index.
    #[inline(always)]
    pub fn each(self, area: Bounds, sheet: &Sheet<'_>, mut each: impl FnMut(i32, i32, i32, u16)) {
        let (mut left, mut across) = (area.left, self.across);
        for &index in self.indices {
            let right = (left + sheet.size().width as i32 - across).min(area.right);
            each(left, right, across, index);
            (left, across) = (right, 0);
            if left == area.right {
                break;
            }
        }
    }
}

/// The number of the first pixel of picture `index`, if the sheet has it.
#[inline(always)]
pub(super) fn start_of(sheet: &Sheet<'_>, index: u16) -> Option<i32> {
    let picture = sheet.picture(index)?;
    i32::try_from(2 * (picture.as_ptr().addr() - sheet.pixels().as_ptr().addr())).ok()
}

/// Rectangles may reach beyond its bounds.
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

    /// Where the corner of `area` is in the pixels.
    #[inline(always)]
    fn index(&self, area: Bounds) -> usize {
        (area.top - self.bounds.top) as usize * self.bounds.width()
            + (area.left - self.bounds.left) as usize
    }

    /// Calls `each` for the rows of `area`, which lies within the bounds.
    #[inline(always)]
    fn rows(&mut self, area: Bounds, mut each: impl FnMut(&mut [u16])) {
        let (stride, width) = (self.bounds.width(), area.width());
        let mut start = self.index(area);
        for _ in 0..area.height() {
            each(&mut self.pixels[start..start + width]);
            start += stride;
        }
    }

    /// `column` and `row` count from the corner of the bounds, and lie within them.
    #[inline(always)]
    pub fn set(&mut self, column: usize, row: usize, colour: u16) {
        self.pixels[row * self.bounds.width() + column] = colour;
    }

    /// It lies within the bounds.
    pub fn dot(&mut self, x: i32, y: i32, colour: u16) {
        self.set((x - self.bounds.left) as usize, (y - self.bounds.top) as usize, colour);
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
        let column = self.column(part, source.first as usize, source.row_step(sheet));
        self.columns::<false>(column, part.width(), sheet, source.style.has(Style::LEFTWARD));
    }

    /// The rows of `area` lie within the bounds.
    #[inline(never)]
    pub fn tiles(&mut self, area: Bounds, sheet: &Sheet<'_>, run: TileRun<'_>) {
        let Bounds { left: first, right: end, .. } = self.bounds;
        let width = sheet.size().width as i32;
        let mut column = self.column(Bounds { left: first, ..area }, 0, width);
        let (row_start, rows) = (column.to, column.end - column.to);
        run.each(area, sheet, |left, right, across, index| {
            let (shown, right) = (left.max(first), right.min(end));
            match start_of(sheet, index) {
                _ if shown >= right => {}
                None => {
                    let colour = sheet.palette().colour(0).into_storage();
                    self.fill(Bounds { left: shown, right, ..area }, colour);
                }
                Some(start) => {
                    column.to = row_start + (shown - first) as usize;
                    column.end = column.to + rows;
                    column.from = (start + run.down * width + across + shown - left) as usize;
                    self.columns::<true>(column, (right - shown) as usize, sheet, false);
                }
            }
        });
    }

    #[inline(always)]
    fn column(&self, area: Bounds, from: usize, row_step: i32) -> Column {
        let (to, stride) = (self.index(area), self.bounds.width());
        Column { to, end: to + stride * area.height(), stride, from, row_step: row_step as usize }
    }

    /// Draws `width` columns, from `column` on. Colour 0 is drawn only if they are `OPAQUE`.
    #[inline(always)]
    fn columns<const OPAQUE: bool>(
        &mut self,
        mut column: Column,
        mut width: usize,
        sheet: &Sheet<'_>,
        leftward: bool,
    ) {
        while width > 0 {
            let done = match width {
                _ if leftward || !column.from.is_multiple_of(2) => {
                    column.one::<OPAQUE>(self.pixels, sheet)
                }
                16.. => column.pairs::<8, OPAQUE>(self.pixels, sheet),
                8.. => column.pairs::<4, OPAQUE>(self.pixels, sheet),
                2.. => column.pairs::<1, OPAQUE>(self.pixels, sheet),
                _ => column.one::<OPAQUE>(self.pixels, sheet),
            };
            (column.to, column.end, width) = (column.to + done, column.end + done, width - done);
            column.from = if leftward { column.from.wrapping_sub(1) } else { column.from + done };
        }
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

/// A blit goes down one column of pixels after another, or many at a time. Its rows are so short
/// that setting up a loop for each would take as long as their pixels.
#[derive(Clone, Copy)]
struct Column {
    /// Indices into the raster.
    to: usize,
    end: usize,
    stride: usize,
    /// Numbers of the sheet's pixels. An upward step wraps.
    from: usize,
    row_step: usize,
}

/// Each returns how many columns it has drawn.
impl Column {
    #[inline(never)]
    fn one<const OPAQUE: bool>(&self, pixels: &mut [u16], sheet: &Sheet<'_>) -> usize {
        let (mut to, mut from) = (self.to, self.from);
        // Rows have an even width, so all of a column lies in the same half of its bytes.
        let shift = if from.is_multiple_of(2) { 4 } else { 0 };
        while to != self.end {
            put::<OPAQUE>(&mut pixels[to], sheet.pixels()[from / 2] >> shift, sheet.palette());
            (to, from) = (to + self.stride, from.wrapping_add(self.row_step));
        }
        1
    }

    /// `BYTES` is 1, 4 or 8, each of two pixels.
    #[inline(never)]
    fn pairs<const BYTES: usize, const OPAQUE: bool>(
        &self,
        pixels: &mut [u16],
        sheet: &Sheet<'_>,
    ) -> usize {
        let (mut to, mut from) = (self.to, self.from);
        while to != self.end {
            let (row, bytes) =
                (&mut pixels[to..to + 2 * BYTES], &sheet.pixels()[from / 2..from / 2 + BYTES]);
            put_row::<BYTES, OPAQUE>(row, bytes, sheet.palette());
            (to, from) = (to + self.stride, from.wrapping_add(self.row_step));
        }
        2 * BYTES
    }
}

#[inline(always)]
fn put<const OPAQUE: bool>(pixel: &mut u16, number: u8, palette: &Palette) {
    if OPAQUE || number & 15 != 0 {
        *pixel = palette.colour(number).into_storage();
    }
}

/// Written out, since firmware is optimised for size and would not unroll a loop.
#[inline(always)]
fn put_row<const BYTES: usize, const OPAQUE: bool>(
    row: &mut [u16],
    bytes: &[u8],
    palette: &Palette,
) {
    if BYTES == 1 {
        return put_pair::<OPAQUE>(row, bytes[0], palette);
    }
    put_eight::<OPAQUE>(row, bytes, palette);
    if BYTES == 8 {
        put_eight::<OPAQUE>(&mut row[8..], &bytes[4..], palette);
    }
}

#[inline(always)]
fn put_eight<const OPAQUE: bool>(row: &mut [u16], bytes: &[u8], palette: &Palette) {
    put_pair::<OPAQUE>(row, bytes[0], palette);
    put_pair::<OPAQUE>(&mut row[2..], bytes[1], palette);
    put_pair::<OPAQUE>(&mut row[4..], bytes[2], palette);
    put_pair::<OPAQUE>(&mut row[6..], bytes[3], palette);
}

#[inline(always)]
fn put_pair<const OPAQUE: bool>(row: &mut [u16], byte: u8, palette: &Palette) {
    put::<OPAQUE>(&mut row[0], byte >> 4, palette);
    put::<OPAQUE>(&mut row[1], byte, palette);
}
