//! Records what a game draws, so compactly that a page can hold every picture of a match.
//!
//! Consecutive drawing calls that are close together and alike in colour make a sprite. Sprites
//! recur at other places and are kept once, so a picture is a short list of sprites and places,
//! which in turn differs little from the picture before. A game's own sprites and tiles are sprites
//! here too, and may reach beyond the screen. The tiles of one call make one sprite together.

mod pen;

use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use indexmap::IndexSet;
use pen::Pen;
use serde::Serialize;
use std::collections::HashMap;
use tickstep_hal::{Playable, Viewer};

/// A sprite's number, and where its first corner is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Placed {
    pub sprite: u32,
    pub at: Point,
}

#[derive(Default)]
pub(super) struct Picture {
    pub sprites: Vec<Placed>,
    /// How far its first tiles, if it has any, are scrolled.
    pub scroll: Option<Point>,
}

/// Each part begins with the step from the corner of the one before.
#[derive(PartialEq, Eq, Hash, Serialize)]
enum Sprite {
    /// The step, width, height and colour of each.
    Rectangles(Vec<i32>),
    /// The step and the number of each.
    Tiles(Vec<i32>),
}

/// Every sprite of a page.
#[derive(Default)]
pub(super) struct Album {
    sprites: IndexSet<Sprite>,
    /// What each covers, from its first corner.
    bounds: Vec<Rectangle>,
    /// The sprite that each of the game's own has become.
    stamps: HashMap<Stamp, u32>,
}

/// All that decides how one picture of a sheet looks.
#[derive(PartialEq, Eq, Hash)]
struct Stamp {
    pixels: Vec<u8>,
    colours: [u16; 16],
    size: Size,
    /// A sprite's; a tile has none, and is opaque.
    flip: Option<u8>,
    /// The part of it that is drawn.
    part: Rectangle,
}

impl Album {
    pub fn paint<G: Playable>(&mut self, state: &G, viewer: &Viewer<'_>) -> Picture {
        self.record(G::SCREEN, &mut |pen| {
            let Ok(()) = state.paint(viewer, pen);
        })
    }

    fn record(&mut self, size: Size, paint: &mut dyn FnMut(&mut Pen<'_>)) -> Picture {
        let mut pen = Pen::new(self, size);
        paint(&mut pen);
        pen.finish()
    }

    fn keep(&mut self, sprite: Sprite) -> u32 {
        let (number, is_new) = self.sprites.insert_full(sprite);
        if is_new {
            let mut areas = Vec::new();
            let placed = Placed { sprite: number as u32, at: Point::zero() };
            self.visit(placed, None, &mut |area, _| areas.push(area));
            self.bounds.push(envelope(areas));
        }
        number as u32
    }

    pub fn bounds(&self, placed: Placed) -> Rectangle {
        self.bounds[placed.sprite as usize].translate(placed.at)
    }

    /// Gives `each` the sprite's rectangles, or only those that may be `within` an area.
    fn visit(
        &self,
        placed: Placed,
        within: Option<&Rectangle>,
        each: &mut dyn FnMut(Rectangle, u16),
    ) {
        if within.is_some_and(|area| area.intersection(&self.bounds(placed)).is_zero_sized()) {
            return;
        }
        let mut at = placed.at;
        match &self.sprites[placed.sprite as usize] {
            Sprite::Rectangles(parts) => {
                for &[x, y, width, height, colour] in parts.as_chunks().0 {
                    at += Point::new(x, y);
                    each(Rectangle::new(at, Size::new(width as u32, height as u32)), colour as u16);
                }
            }
            Sprite::Tiles(parts) => {
                for &[x, y, sprite] in parts.as_chunks().0 {
                    at += Point::new(x, y);
                    self.visit(Placed { sprite: sprite as u32, at }, within, each);
                }
            }
        }
    }

    /// The pixels of `area`, row by row.
    fn pixels(&self, picture: &[Placed], area: &Rectangle) -> Vec<u16> {
        let width = area.size.width as usize;
        let mut pixels = vec![0; width * area.size.height as usize];
        let (right, bottom) = (area.size.width as i32, area.size.height as i32);
        for &placed in picture {
            self.visit(placed, Some(area), &mut |part, colour| {
                let (x, y) = (part.top_left.x - area.top_left.x, part.top_left.y - area.top_left.y);
                let (left, end) = (x.max(0), (x + part.size.width as i32).min(right));
                if left < end {
                    for row in y.max(0)..(y + part.size.height as i32).min(bottom) {
                        let start = row as usize * width;
                        pixels[start + left as usize..start + end as usize].fill(colour);
                    }
                }
            });
        }
        pixels
    }

    /// In how many pixels two pictures differ.
    pub fn difference(&self, one: &[Placed], other: &[Placed], screen: Size) -> u32 {
        let is_same = |(a, b): &(&Placed, &Placed)| a == b;
        let front = one.iter().zip(other).take_while(is_same).count();
        let rests = [&one[front..], &other[front..]];
        let back = rests[0].iter().rev().zip(rests[1].iter().rev()).take_while(is_same).count();
        let unlike = rests.into_iter().flat_map(|rest| &rest[..rest.len() - back]);
        let area = envelope(unlike.map(|&placed| self.bounds(placed)))
            .intersection(&Rectangle::new(Point::zero(), screen));
        if area.is_zero_sized() {
            return 0;
        }
        let pairs = self.pixels(one, &area).into_iter().zip(self.pixels(other, &area));
        pairs.filter(|(a, b)| a != b).count() as u32
    }

    /// The sprites, in postcard's encoding.
    pub fn encode(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_allocvec(&Vec::from_iter(&self.sprites))
    }
}

/// The least rectangle that holds them all.
pub(super) fn envelope(areas: impl IntoIterator<Item = Rectangle>) -> Rectangle {
    let corners = areas.into_iter().filter_map(|area| Some((area.top_left, area.bottom_right()?)));
    let all = corners.reduce(|a, b| (a.0.component_min(b.0), a.1.component_max(b.1)));
    all.map_or(Rectangle::zero(), |(first, last)| Rectangle::with_corners(first, last))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::raster::Raster;
    use embedded_graphics::pixelcolor::Rgb565;
    use std::convert::Infallible;
    use tickstep_hal::{Canvas, Flip, Palette, Plain, Sheet};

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
        let (mut album, mut expected) = (Album::default(), Raster::new(size));
        scene(&mut Plain(&mut expected), &pixels);
        let picture = album.record(size, &mut |pen| scene(pen, &pixels));
        let kept = album.pixels(&picture.sprites, &expected.bounding_box());
        assert!(expected.pixels.iter().map(|colour| colour.into_storage()).eq(kept));
    }

    #[test]
    fn only_pixels_that_show_count_as_different() {
        let (size, mut album) = (Size::new(30, 22), Album::default());
        let [left, middle, hidden, hidden_too] = [0, 2, 20, 21].map(|x| {
            let paint = &mut |pen: &mut Pen<'_>| {
                for (x, width, colour) in [(x, 4, Rgb565::RED), (15, 15, Rgb565::BLUE)] {
                    let area = Rectangle::new(Point::new(x, 3), Size::new(width, 5));
                    let Ok(()) = pen.fill_solid(&area, colour);
                }
            };
            album.record(size, paint).sprites
        });
        assert_eq!(album.difference(&left, &middle, size), 20);
        assert_eq!(album.difference(&hidden, &hidden_too, size), 0);
    }
}
