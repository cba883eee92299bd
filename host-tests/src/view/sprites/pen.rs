//! The canvas that turns a game's drawing calls into sprites.

use super::{Album, Picture, Placed, Sprite, Stamp};
use crate::view::raster::Raster;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use std::convert::Infallible;
use tickstep_hal::{Canvas, Flip, Plain, Sheet};

/// A call that begins further than this from the one before begins a new sprite.
const REACH: i32 = 32;

pub(super) struct Pen<'a> {
    album: &'a mut Album,
    size: Size,
    picture: Picture,
    /// The rectangles of the sprite that is being drawn, and its first corner.
    sprite: Vec<i32>,
    origin: Point,
    /// The corner and colour of the last rectangle.
    last: (Point, Rgb565),
}

impl<'a> Pen<'a> {
    pub fn new(album: &'a mut Album, size: Size) -> Self {
        let (picture, sprite, origin) = Default::default();
        Self { album, size, picture, sprite, origin, last: (origin, Rgb565::BLACK) }
    }

    pub fn finish(mut self) -> Picture {
        self.end_sprite();
        self.picture
    }

    fn end_sprite(&mut self) {
        if !self.sprite.is_empty() {
            let sprite = self.album.keep(Sprite::Rectangles(std::mem::take(&mut self.sprite)));
            self.picture.sprites.push(Placed { sprite, at: self.origin });
        }
    }

    /// The number of `part` of a picture of `sheet`: as a sprite if it has a `flip`, or else as a tile.
    fn stamp(&mut self, sheet: &Sheet<'_>, index: u16, flip: Option<Flip>, part: Rectangle) -> u32 {
        let stamp = Stamp {
            pixels: sheet.picture(index).unwrap_or_default().to_vec(),
            colours: std::array::from_fn(|number| {
                sheet.palette().colour(number as u8).into_storage()
            }),
            size: sheet.size(),
            flip: flip.map(|flip| flip as u8),
            part,
        };
        self.album.stamps.get(&stamp).copied().unwrap_or_else(|| {
            let number = self.album.keep(Sprite::Rectangles(runs(sheet, index, flip, part)));
            self.album.stamps.insert(stamp, number);
            number
        })
    }

    /// Only a rectangle that begins a call may begin a sprite, so that a bitmap stays whole.
    fn put(&mut self, area: Rectangle, colour: Rgb565, begins_call: bool) {
        let way = (area.top_left - self.last.0).abs();
        if begins_call && (colour != self.last.1 || way.x.max(way.y) > REACH) {
            self.end_sprite();
        }
        if self.sprite.is_empty() {
            (self.origin, self.last.0) = (area.top_left, area.top_left);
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
            self.end_sprite();
            let whole = Rectangle::new(Point::zero(), sheet.size());
            let sprite = self.stamp(sheet, index, Some(flip), whole);
            self.picture.sprites.push(Placed { sprite, at });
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
        let (mut tiles, mut corners, mut known) = (Vec::new(), None, Vec::new());
        for (row, y) in line(1) {
            for (column, x) in line(0) {
                let cell = Rectangle::new(Point::new(x, y), size);
                // The page clips to the screen, so a tile that only that cuts is kept whole.
                let is_whole = cell.intersection(&visible) == cell.intersection(&screen);
                let part = if is_whole { cell } else { cell.intersection(&visible) };
                let look = (tile(column, row), part.translate(-cell.top_left));
                let found = known.iter().find(|(other, _)| *other == look).map(|found| found.1);
                let number = found.unwrap_or_else(|| self.stamp(sheet, look.0, None, look.1));
                known.extend(found.is_none().then_some((look, number)));
                let (_, last) = corners.get_or_insert((cell.top_left, cell.top_left));
                let step = cell.top_left - std::mem::replace(last, cell.top_left);
                tiles.extend([step.x, step.y, number as i32]);
            }
        }
        self.end_sprite();
        let sprite = self.album.keep(Sprite::Tiles(tiles));
        self.picture.sprites.extend(corners.map(|(at, _)| Placed { sprite, at }));
        self.picture.scroll.get_or_insert(scroll);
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
