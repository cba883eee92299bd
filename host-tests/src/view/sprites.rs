//! Records what a game draws, so compactly that a page can hold every picture of a match.
//!
//! Consecutive drawing calls that are close together and alike in colour make a sprite. Sprites
//! recur at other places and are kept once, so a picture is a short list of sprites and places,
//! which in turn differs little from the picture before. A game's own sprites and tiles are sprites
//! here too, and may reach beyond the screen.

use super::raster::Raster;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use indexmap::IndexSet;
use std::collections::HashMap;
use std::convert::Infallible;
use tickstep_hal::{Canvas, Flip, Plain, Playable, Sheet, Viewer};

/// A call that begins further than this from the one before begins a new sprite.
const REACH: i32 = 32;

/// Every picture of a page.
#[derive(Default)]
pub(super) struct Album {
    /// Each is a list of rectangles: the step from the corner of the one before, size and colour.
    sprites: IndexSet<Vec<i32>>,
    /// Each is a list of sprites: the number, and the step from the corner of the one before.
    pictures: IndexSet<Vec<i32>>,
    /// The sprite that each of the game's own has become.
    stamps: HashMap<Stamp, usize>,
}

/// All that decides how one picture of a sheet looks.
#[derive(PartialEq, Eq, Hash)]
struct Stamp {
    pixels: Vec<u8>,
    colours: [Rgb565; 16],
    size: Size,
    /// A sprite's; a tile has none, and is opaque.
    flip: Option<u8>,
    /// The part of it that is drawn.
    part: Rectangle,
}

impl Album {
    /// Draws `state`, and returns the picture's number.
    pub fn add<G: Playable>(&mut self, state: &G, viewer: &Viewer<'_>) -> usize {
        self.record(G::SCREEN, |pen| {
            let Ok(()) = state.paint(viewer, pen);
        })
    }

    fn record(&mut self, size: Size, paint: impl FnOnce(&mut Pen<'_>)) -> usize {
        let mut pen = Pen {
            sprites: &mut self.sprites,
            stamps: &mut self.stamps,
            size,
            picture: Vec::new(),
            sprite: Vec::new(),
            origins: [Point::zero(); 2],
            last: (Point::zero(), Rgb565::BLACK),
        };
        paint(&mut pen);
        pen.end_sprite();
        self.pictures.insert_full(pen.picture).0
    }

    /// Two lists of lists of signed numbers, in postcard's encoding.
    pub fn encode(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_allocvec(&(Vec::from_iter(&self.sprites), Vec::from_iter(&self.pictures)))
    }
}

struct Pen<'a> {
    sprites: &'a mut IndexSet<Vec<i32>>,
    stamps: &'a mut HashMap<Stamp, usize>,
    size: Size,
    picture: Vec<i32>,
    sprite: Vec<i32>,
    /// The first corners of the sprite before and of this one.
    origins: [Point; 2],
    /// The corner and colour of the last rectangle.
    last: (Point, Rgb565),
}

impl Pen<'_> {
    fn end_sprite(&mut self) {
        if !self.sprite.is_empty() {
            let known = self.sprites.get_index_of(&self.sprite);
            let number = known.unwrap_or_else(|| self.sprites.insert_full(self.sprite.clone()).0);
            self.place(number);
            self.sprite.clear();
        }
    }

    fn place(&mut self, sprite: usize) {
        let step = self.origins[1] - self.origins[0];
        self.picture.extend([sprite as i32, step.x, step.y]);
    }

    /// Draws `part` of a picture of `sheet`: as a sprite if it has a `flip`, or else as a tile.
    fn stamp(
        &mut self,
        sheet: &Sheet<'_>,
        index: u16,
        at: Point,
        flip: Option<Flip>,
        part: Rectangle,
    ) {
        self.end_sprite();
        let stamp = Stamp {
            pixels: sheet.picture(index).unwrap_or_default().to_vec(),
            colours: std::array::from_fn(|number| sheet.palette().colour(number as u8)),
            size: sheet.size(),
            flip: flip.map(|flip| flip as u8),
            part,
        };
        let new = || self.sprites.insert_full(runs(sheet, index, flip, part)).0;
        let number = *self.stamps.entry(stamp).or_insert_with(new);
        self.origins = [self.origins[1], at];
        self.place(number);
    }

    /// Only a rectangle that begins a call may begin a sprite, so that a bitmap stays whole.
    fn put(&mut self, area: Rectangle, colour: Rgb565, begins_call: bool) {
        let way = (area.top_left - self.last.0).abs();
        if begins_call && (colour != self.last.1 || way.x.max(way.y) > REACH) {
            self.end_sprite();
        }
        if self.sprite.is_empty() {
            (self.origins, self.last.0) = ([self.origins[1], area.top_left], area.top_left);
        }
        let (step, Size { width, height }) = (area.top_left - self.last.0, area.size);
        let bits = colour.into_storage().into();
        self.sprite.extend([step.x, step.y, width as i32, height as i32, bits]);
        self.last = (area.top_left, colour);
    }
}

/// A [`Pen::stamp`] as rectangles one pixel high, the first of which steps from its corner.
fn runs(sheet: &Sheet<'_>, index: u16, flip: Option<Flip>, part: Rectangle) -> Vec<i32> {
    let on = |ground| {
        let mut raster = Raster::new(sheet.size());
        raster.pixels.fill(ground);
        let Ok(()) = match flip {
            Some(flip) => Plain(&mut raster).sprite(sheet, index, Point::zero(), flip),
            None => Plain(&mut raster).tiles(sheet, &part, part.top_left, |_, _| index),
        };
        raster.pixels
    };
    // A pixel is drawn if it comes out the same on two grounds.
    let both = on(Rgb565::BLACK).into_iter().zip(on(Rgb565::WHITE));
    let drawn: Vec<_> = both.map(|(a, b)| (a == b).then_some(a)).collect();
    let (mut runs, mut last) = (Vec::new(), Point::zero());
    for (y, row) in (0..).zip(drawn.chunks(sheet.size().width as usize)) {
        let mut x = 0;
        for run in row.chunk_by(PartialEq::eq) {
            if let Some(colour) = run[0] {
                runs.extend([
                    x - last.x,
                    y - last.y,
                    run.len() as i32,
                    1,
                    colour.into_storage().into(),
                ]);
                last = Point::new(x, y);
            }
            x += run.len() as i32;
        }
    }
    runs
}

impl<'a> Canvas<'a> for Pen<'_> {
    fn sprite(
        &mut self,
        sheet: &Sheet<'a>,
        index: u16,
        at: Point,
        flip: Flip,
    ) -> Result<(), Infallible> {
        let reach = Rectangle::new(Point::zero() - sheet.size(), self.size + sheet.size());
        if reach.contains(at) {
            self.stamp(sheet, index, at, Some(flip), Rectangle::new(Point::zero(), sheet.size()));
        }
        Ok(())
    }

    fn tiles(
        &mut self,
        sheet: &Sheet<'a>,
        area: &Rectangle,
        scroll: Point,
        mut tile: impl FnMut(i32, i32) -> u16,
    ) -> Result<(), Infallible> {
        let (screen, size) = (self.bounding_box(), sheet.size());
        let visible = area.intersection(&screen);
        let Some(end) = visible.bottom_right() else { return Ok(()) };
        // Along one axis: the number of each tile that shows, and where it begins on the screen.
        let line = |axis: usize| {
            let side = size[axis] as i32;
            let grid = move |at: i32| scroll[axis].wrapping_add(at - area.top_left[axis]);
            let first = visible.top_left[axis] - grid(visible.top_left[axis]).rem_euclid(side);
            (first..=end[axis])
                .step_by(side as usize)
                .map(move |at| (grid(at).div_euclid(side), at))
        };
        for (row, y) in line(1) {
            for (column, x) in line(0) {
                let cell = Rectangle::new(Point::new(x, y), size);
                // The page clips to the screen, so a tile that only that cuts is kept whole.
                let is_whole = cell.intersection(&visible) == cell.intersection(&screen);
                let part = if is_whole { cell } else { cell.intersection(&visible) };
                self.stamp(
                    sheet,
                    tile(column, row),
                    cell.top_left,
                    None,
                    part.translate(-cell.top_left),
                );
            }
        }
        Ok(())
    }
}

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Pen<'_> {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        all: I,
    ) -> Result<(), Infallible> {
        let screen = self.bounding_box();
        let mut pixels = all.into_iter().filter(|pixel| screen.contains(pixel.0)).peekable();
        let mut begins_call = true;
        while let Some(Pixel(at, colour)) = pixels.next() {
            let mut width = 1;
            while pixels.next_if_eq(&Pixel(at + Size::new(width, 0), colour)).is_some() {
                width += 1;
            }
            self.put(Rectangle::new(at, Size::new(width, 1)), colour, begins_call);
            begins_call = false;
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, colour: Rgb565) -> Result<(), Infallible> {
        let area = area.intersection(&self.bounding_box());
        if !area.is_zero_sized() {
            self.put(area, colour, true);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tickstep_hal::Palette;

    fn scene<'a>(canvas: &mut impl Canvas<'a, Error = Infallible>, pixels: &'a [u8]) {
        let palette = Palette::new(std::array::from_fn(|n| Rgb565::new(2 * n as u8, 9, 9)));
        let (sheet, screen) = (Sheet::new(pixels, Size::new(6, 5), palette), canvas.bounding_box());
        let tile = |column: i32, row: i32| (column + 2 * row).rem_euclid(5) as u16;
        let window = Rectangle::new(Point::new(9, -3), Size::new(14, 13));
        let Ok(()) = canvas.tiles(&sheet, &screen, Point::new(-8, 13), tile);
        let Ok(()) = canvas.tiles(&sheet, &window, Point::new(4, -1), tile);
        for (n, flip) in (0..).zip([Flip::None, Flip::Horizontal, Flip::Vertical, Flip::Both]) {
            let at = Point::new(10 * n - 3, 7 * n - 2);
            let Ok(()) = canvas.sprite(&sheet, 1, at, flip);
            let Ok(()) = canvas.fill_solid(&Rectangle::new(at, Size::new(4, 4)), Rgb565::RED);
        }
    }

    #[test]
    fn sprites_and_tiles_are_kept_as_a_plain_canvas_draws_them() {
        let (size, pixels) =
            (Size::new(30, 22), Vec::from_iter((0..60_u8).map(|n| n.wrapping_mul(37))));
        let (mut album, mut expected, mut kept) =
            (Album::default(), Raster::new(size), Raster::new(size));
        scene(&mut Plain(&mut expected), &pixels);
        let picture = album.record(size, |pen| scene(pen, &pixels));
        let mut origin = Point::zero();
        for entry in album.pictures[picture].chunks(3) {
            origin += Point::new(entry[1], entry[2]);
            let mut at = origin;
            for run in album.sprites[entry[0] as usize].chunks(5) {
                at += Point::new(run[0], run[1]);
                let area = Rectangle::new(at, Size::new(run[2] as u32, run[3] as u32));
                let bits = embedded_graphics::pixelcolor::raw::RawU16::new(run[4] as u16);
                let Ok(()) = kept.fill_solid(&area, bits.into());
            }
        }
        assert_eq!(kept.pixels, expected.pixels);
    }
}
