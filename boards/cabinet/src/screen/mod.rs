//! Turns a drawing into the patches of pixels that a slow display has to be sent.
//!
//! A picture is drawn once, into a [list](list). Only cells whose marks have changed become pixels.
//! One that is too crowded for the list is drawn band by band in the list's memory instead, and
//! its cells are compared by their pixels.

mod bounds;
mod grid;
mod list;
mod pen;
mod raster;
#[cfg(test)]
mod tests;

pub(crate) use pen::Pen;

use bounds::Bounds;
use core::ops::Range;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use grid::{Grid, MAX_COLUMNS, STRIP, halves};
use list::DrawList;
use pen::Paper;
use raster::Raster;

/// The test page needs this much.
const SMALLEST_PICTURE: Size = Size::new(320, 240);
/// After a picture has overflowed the list, this many are drawn in bands without trying it.
const CROWDED_PICTURES: u8 = 60;
/// However small the canvas, it has this many buffers for patches: one to fill and one to send.
const FEWEST_PATCHES: usize = 2;
/// However large, it has no more than this many.
pub const MOST_PATCHES: usize = 8;

/// The size of a cabinet's picture, for a game whose own has this size.
pub const fn picture_size(game: Size) -> Size {
    assert!(game.width <= list::MAX_WIDTH, "a cabinet's picture is at most 8,192 pixels wide");
    let least = SMALLEST_PICTURE;
    Size::new(
        if game.width > least.width { game.width } else { least.width },
        if game.height > least.height { game.height } else { least.height },
    )
}

/// Each cell's sum takes two pixels' room.
const fn sums_len(grid: Grid) -> usize {
    2 * grid.strips() * grid.columns()
}

pub(crate) const fn canvas_len(picture: Size, rows: u32) -> usize {
    let grid = Grid::new(picture);
    let rows = if rows < picture.height { rows } else { picture.height };
    let strips = rows.div_ceil(STRIP as u32) as usize;
    sums_len(grid) + strips * grid.strip_pixels() + FEWEST_PATCHES * grid.cell_pixels()
}

/// What a screen has to be given next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// A call of [`Screen::draw`].
    Drawing,
    /// A call of [`Screen::patch`].
    Buffer,
}

pub(crate) struct Screen<'a> {
    grid: Grid,
    list: DrawList<'a>,
    /// What each cell of the display holds.
    sums: &'a mut [[u16; 2]],
    /// For how many more pictures bands are used.
    crowded: u8,
    /// The strips that the list or the band holds.
    drawn: Range<usize>,
    /// The strip after the one that is being sent.
    next_strip: usize,
    /// The cells of that one which are still to be sent.
    changed: u32,
    /// Until the first picture is whole, the sums say nothing about the display.
    first: bool,
    /// One cell of each picture is sent regardless, which mends noise on the bus and equal sums.
    refreshed: usize,
}

impl<'a> Screen<'a> {
    /// A screen for as much of `picture` as fits a `display`, which is not empty, and the buffers
    /// for its patches. They get up to two fifths of the canvas.
    pub fn new(
        picture: Size,
        display: Size,
        canvas: &'a mut [u16],
    ) -> (Self, impl Iterator<Item = &'a mut [u16]> + use<'a>) {
        let grid = Grid::new(picture).cut_to(display);
        let (sums, rest) = canvas.split_at_mut(sums_len(grid));
        let whole_strip = grid.columns() * grid.cell_pixels();
        let (count, length) = match rest.len() * 2 / 5 / whole_strip {
            0 => (FEWEST_PATCHES, grid.cell_pixels()),
            1 => (FEWEST_PATCHES, (whole_strip / FEWEST_PATCHES).max(grid.cell_pixels())),
            count => (count.min(MOST_PATCHES), whole_strip),
        };
        let (patches, words) = rest.split_at_mut(count * length);
        let screen = Self {
            grid,
            list: DrawList::new(words),
            sums: sums.as_chunks_mut().0,
            crowded: 0,
            drawn: 0..0,
            next_strip: grid.strips(),
            changed: 0,
            first: true,
            refreshed: 0,
        };
        (screen, patches.chunks_mut(length))
    }

    pub fn size(&self) -> Size {
        self.grid.size()
    }

    /// `None` between pictures.
    pub fn need(&self) -> Option<Need> {
        if self.changed != 0 || self.drawn.contains(&self.next_strip) {
            Some(Need::Buffer)
        } else {
            (self.next_strip < self.grid.strips()).then_some(Need::Drawing)
        }
    }

    /// Whether the rest of this picture will not need drawing.
    pub fn has_it_all(&self) -> bool {
        self.drawn.end == self.grid.strips()
    }

    pub fn begin_picture(&mut self) {
        self.first &= !self.has_it_all();
        self.refreshed = (self.refreshed + 1) % self.sums.len();
        (self.next_strip, self.drawn) = (0, 0..0);
        self.crowded = self.crowded.saturating_sub(1);
    }

    /// A buffer for patches has at least this length.
    pub fn smallest_buffer(&self) -> usize {
        self.grid.cell_pixels()
    }

    /// A patch did not get to the display, so the next picture sends it again.
    pub fn forget(&mut self, patch: Rectangle) {
        let Bounds { left, top, right, .. } = Bounds::new(patch.top_left, patch.size);
        let columns = self.grid.column(left as usize)..=self.grid.column(right as usize - 1);
        let strip = &mut self.sums[(top / STRIP) as usize * self.grid.columns()..];
        strip[columns].iter_mut().for_each(|sum| sum[0] = !sum[0]);
    }

    /// `draw` has to draw the same each time within one picture.
    pub fn draw(&mut self, draw: &mut dyn FnMut(&mut Pen<'_, '_>)) {
        let (grid, strip) = (self.grid, self.next_strip);
        if self.crowded == 0 {
            self.list.clear(grid);
            let whole = Bounds::new(Point::zero(), grid.size());
            draw(&mut Pen::new(Paper::List(&mut self.list), whole, grid.size()));
            match self.list.has_overflowed() {
                true => self.crowded = CROWDED_PICTURES,
                false => self.drawn = 0..grid.strips(),
            }
        } else {
            let strips = self.list.memory().len() / grid.strip_pixels();
            self.drawn = strip..grid.strips().min(strip + strips);
            let band = self.band();
            let whole = band.bounds();
            draw(&mut Pen::new(Paper::Pixels(band), whole, grid.size()));
        }
    }

    fn band(&mut self) -> Raster<'_> {
        let bounds = self.grid.bounds(self.drawn.clone(), 0..self.grid.columns());
        Raster::new(self.list.memory(), bounds)
    }

    /// Looks at one more strip if need be. If cells of it are to be sent, fills the start of
    /// `buffer` with a run of them, row by row, and returns where that belongs.
    pub fn patch(&mut self, buffer: &mut [u16]) -> Option<Rectangle> {
        if self.changed == 0 {
            self.changed = self.compare(self.next_strip);
            self.next_strip += 1;
        }
        if self.changed == 0 {
            return None;
        }
        let (strip, start) = (self.next_strip - 1, self.changed.trailing_zeros());
        let room = buffer.len() / self.grid.cell_pixels();
        let end = start as usize + ((self.changed >> start).trailing_ones() as usize).min(room);
        self.changed &= u32::MAX.unbounded_shl(end as u32);
        let bounds = self.grid.bounds(strip..strip + 1, start as usize..end);
        let mut patch = Raster::new(buffer, bounds);
        match self.crowded {
            0 => self.list.replay(strip, &mut patch),
            _ => self.band().copy_to(&mut patch),
        }
        Some(bounds.rectangle())
    }

    /// Returns the cells of `strip` that the display lacks, and counts them as sent.
    fn compare(&mut self, strip: usize) -> u32 {
        let (grid, mut sums) = (self.grid, [1; MAX_COLUMNS]);
        match self.crowded {
            0 => self.list.sum(grid, strip, &mut sums),
            _ => self.band().sum(grid, strip, &mut sums),
        }
        let (first_cell, mut changed) = (strip * grid.columns(), 0);
        let known = &mut self.sums[first_cell..][..grid.columns()];
        for (column, (known, &sum)) in known.iter_mut().zip(&sums).enumerate() {
            let differs = grid::join(known[0], known[1]) != sum;
            if differs || self.first || first_cell + column == self.refreshed {
                (*known, changed) = (halves(sum), changed | 1 << column);
            }
        }
        changed
    }
}
