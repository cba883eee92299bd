//! Records what a game draws, so compactly that a page can hold every picture of a match.
//!
//! Consecutive drawing calls that are close together and alike in colour make a sprite. Sprites
//! recur at other places and are kept once, so a picture is a short list of sprites and places,
//! which in turn differs little from the picture before.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use indexmap::IndexSet;
use std::convert::Infallible;
use tickstep_hal::Playable;

/// A call that begins further than this from the one before begins a new sprite.
const REACH: i32 = 32;

/// Every picture of a page.
#[derive(Default)]
pub(super) struct Album {
    /// Each is a list of rectangles: the step from the corner of the one before, size and colour.
    sprites: IndexSet<Vec<i32>>,
    /// Each is a list of sprites: the number, and the step from the corner of the one before.
    pictures: IndexSet<Vec<i32>>,
}

impl Album {
    /// Draws `state`, and returns the picture's number.
    pub fn add<G: Playable>(&mut self, state: &G) -> usize {
        let mut pen = Pen {
            sprites: &mut self.sprites,
            size: G::SCREEN,
            picture: Vec::new(),
            sprite: Vec::new(),
            origins: [Point::zero(); 2],
            last: (Point::zero(), Rgb565::BLACK),
        };
        let Ok(()) = state.draw(&mut pen);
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
            let step = self.origins[1] - self.origins[0];
            self.picture.extend([number as i32, step.x, step.y]);
            self.sprite.clear();
        }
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
