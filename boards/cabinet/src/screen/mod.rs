//! Gets pictures onto a slow display in steps, each short enough to fit between two ticks.
//!
//! A band of the picture is drawn into RAM. Its tiles are then summed one by one, and only those
//! whose sum has changed go over the bus.

mod band;
pub(crate) mod scene;

pub(crate) use band::Band;

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;

const TILE: Size = Size::new(32, 8);
/// The test page needs this much.
const SMALLEST_PICTURE: Size = Size::new(320, 240);

/// The size of a cabinet's picture, for a game whose own has this size.
pub const fn picture_size(game: Size) -> Size {
    let least = SMALLEST_PICTURE;
    Size::new(
        if game.width > least.width { game.width } else { least.width },
        if game.height > least.height { game.height } else { least.height },
    )
}

/// Each tile's sum takes two pixels' room.
const fn sums_len(picture: Size) -> usize {
    2 * (picture.width.div_ceil(TILE.width) * picture.height.div_ceil(TILE.height)) as usize
}

pub(crate) const fn canvas_len(picture: Size, rows: u32) -> usize {
    let rows = if rows < picture.height { rows } else { picture.height };
    sums_len(picture) + (picture.width * rows.next_multiple_of(TILE.height)) as usize
}

/// The two kinds of step, which take very different times.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stroke {
    /// Draws the scene into the band.
    Paint,
    /// Sums one tile, and sends it if it has changed.
    Tile,
}

pub(crate) struct Screen<'a, D> {
    display: &'a mut D,
    band: Band<'a>,
    sums: &'a mut [[u16; 2]],
    /// The next tile, counted over the whole picture.
    tile: u32,
    next: Option<Stroke>,
    /// Until the first picture is whole, the sums say nothing about the display.
    first: bool,
    /// One tile of each picture is sent regardless, which mends noise on the bus and equal sums.
    refreshed: u32,
}

impl<'a, D: DrawTarget<Color = Rgb565>> Screen<'a, D> {
    /// `None` if the display has no pixels.
    pub fn new(display: &'a mut D, picture: Size, canvas: &'a mut [u16]) -> Option<Self> {
        if display.bounding_box().is_zero_sized() {
            return None;
        }
        display.clear(Rgb565::BLACK).ok();
        let (sums, pixels) = canvas.split_at_mut(sums_len(picture));
        let whole_tiles = pixels.len() - pixels.len() % (picture.width * TILE.height) as usize;
        let band = Band { pixels: &mut pixels[..whole_tiles], picture, top: 0 };
        let sums = sums.as_chunks_mut().0;
        Some(Self { display, band, sums, tile: 0, next: None, first: true, refreshed: 0 })
    }

    /// What [`step`](Self::step) would do; `None` between pictures.
    pub fn next(&self) -> Option<Stroke> {
        self.next
    }

    pub fn begin_picture(&mut self) {
        (self.tile, self.next) = (0, Some(Stroke::Paint));
    }

    pub fn step(&mut self, paint: impl FnOnce(&mut Band<'_>)) {
        let columns = self.band.picture.width.div_ceil(TILE.width);
        let corner = |tile: u32| {
            Point::new((tile % columns * TILE.width) as i32, (tile / columns * TILE.height) as i32)
        };
        if self.next == Some(Stroke::Paint) {
            self.band.top = corner(self.tile).y as u32;
            paint(&mut self.band);
        } else {
            self.send(Rectangle::new(corner(self.tile), TILE).intersection(&self.band.area()));
            self.tile += 1;
        }
        self.next = if self.tile as usize == self.sums.len() {
            (self.first, self.refreshed) = (false, (self.refreshed + 1) % self.tile);
            None
        } else if self.band.area().contains(corner(self.tile)) {
            Some(Stroke::Tile)
        } else {
            Some(Stroke::Paint)
        };
    }

    fn send(&mut self, area: Rectangle) {
        let mix = |sum: u32, &pixel: &u16| (sum ^ u32::from(pixel)).wrapping_mul(0x0100_0193);
        let sum = self.band.rows(&area).fold(1, |sum, row| row.iter().fold(sum, mix));
        let (sum, known) = ([sum as u16, (sum >> 16) as u16], &mut self.sums[self.tile as usize]);
        if sum == *known && !self.first && self.tile != self.refreshed {
            return;
        }
        let offset = self.display.bounding_box().center() - self.band.bounding_box().center();
        let pixels = self.band.rows(&area).flatten().map(|pixel| RawU16::new(*pixel).into());
        let sent = self.display.fill_contiguous(&area.translate(offset), pixels).is_ok();
        // After a failure the tile differs from its sum, and so is sent again.
        *known = if sent { sum } else { sum.map(|half| !half) };
    }
}
