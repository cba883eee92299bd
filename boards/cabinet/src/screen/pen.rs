//! The canvas that a game is given: it clips, and hands on to a list or to pixels.

use super::bounds::Bounds;
use super::list::DrawList;
use super::raster::{Raster, Source, Style, TileRun, start_of};
use core::convert::Infallible;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use tickstep_hal::{Canvas, Flip, Sheet};

/// A wider row of tiles is drawn in several runs.
const LONGEST_RUN: usize = 32;

/// One type for both, so that a game's drawing is compiled once.
pub(super) enum Paper<'p, 'a> {
    List(&'p mut DrawList<'a>),
    Pixels(Raster<'p>),
}

pub(crate) struct Pen<'p, 'a> {
    paper: Paper<'p, 'a>,
    /// What the paper covers of the screen.
    whole: Bounds,
    screen: Size,
    /// The size of the present frame, and where on the screen its corner is.
    size: Size,
    offset: Point,
    /// What the paper covers of the frame, in the frame's coordinates.
    clip: Bounds,
}

impl<'p, 'a> Pen<'p, 'a> {
    pub(super) fn new(paper: Paper<'p, 'a>, whole: Bounds, screen: Size) -> Self {
        Self { paper, whole, screen, size: screen, offset: Point::zero(), clip: whole }
    }

    /// From now on, draws a picture of `size` in the middle of the screen.
    pub fn frame(&mut self, size: Size) {
        let middle = |size| Rectangle::new(Point::zero(), size).center();
        (self.size, self.offset) = (size, middle(self.screen) - middle(size));
        let clip = self.whole.moved(-self.offset).within(Bounds::new(Point::zero(), size));
        self.clip = clip.unwrap_or(Bounds::new(Point::zero(), Size::zero()));
    }

    /// Whether anything drawn in `area` would be kept.
    pub fn reaches(&self, area: &Rectangle) -> bool {
        self.visible(Bounds::new(area.top_left, area.size)).is_some()
    }

    #[inline(always)]
    fn visible(&self, area: Bounds) -> Option<Bounds> {
        match &self.paper {
            Paper::List(list) if list.has_overflowed() => None,
            _ => area.within(self.clip),
        }
    }

    #[inline(always)]
    fn dot(&mut self, x: i32, y: i32, colour: Rgb565) {
        if self.clip.contains(x, y) {
            let (x, y, colour) = (x + self.offset.x, y + self.offset.y, colour.into_storage());
            match &mut self.paper {
                Paper::List(list) => list.dot(x, y, colour),
                Paper::Pixels(raster) => raster.dot(x, y, colour),
            }
        }
    }

    #[inline(always)]
    fn fill(&mut self, visible: Bounds, colour: Rgb565) {
        match &mut self.paper {
            Paper::List(list) => list.fill(visible.moved(self.offset), colour.into_storage()),
            Paper::Pixels(raster) => raster.fill(visible.moved(self.offset), colour.into_storage()),
        }
    }
}

impl OriginDimensions for Pen<'_, '_> {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Pen<'_, '_> {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        if self.visible(self.clip).is_some() {
            for Pixel(Point { x, y }, colour) in pixels {
                self.dot(x, y, colour);
            }
        }
        Ok(())
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        area: &Rectangle,
        colours: I,
    ) -> Result<(), Infallible> {
        let whole = Bounds::new(area.top_left, area.size);
        let Some(visible) = self.visible(whole) else { return Ok(()) };
        let mut colours = colours.into_iter();
        let rows_above = visible.top.abs_diff(whole.top) as usize;
        let (left, width) = (visible.left.abs_diff(whole.left) as usize, area.size.width as usize);
        let mut skipped = rows_above.saturating_mul(width).saturating_add(left);
        for y in visible.top..visible.bottom {
            if skipped > 0 {
                colours.nth(skipped - 1);
            }
            for (x, colour) in (visible.left..visible.right).zip(&mut colours) {
                self.dot(x, y, colour);
            }
            skipped = width - visible.width();
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, colour: Rgb565) -> Result<(), Infallible> {
        if let Some(visible) = self.visible(Bounds::new(area.top_left, area.size)) {
            self.fill(visible, colour);
        }
        Ok(())
    }
}

impl Canvas<'static> for Pen<'_, '_> {
    fn sprite(
        &mut self,
        sheet: &Sheet<'static>,
        index: u16,
        at: Point,
        flip: Flip,
    ) -> Result<(), Infallible> {
        let whole = Bounds::new(at, sheet.size());
        let Some(visible) = self.visible(whole) else { return Ok(()) };
        let Some(start) = start_of(sheet, index) else { return Ok(()) };
        let (width, height) = (sheet.size().width as i32, sheet.size().height as i32);
        let (corner, style) = match flip {
            Flip::None => (0, 0),
            Flip::Horizontal => (width - 1, Style::LEFTWARD),
            Flip::Vertical => (width * (height - 1), Style::UPWARD),
            Flip::Both => (width * height - 1, Style::LEFTWARD | Style::UPWARD),
        };
        let source = Source { first: start + corner, style: Style(style) };
        let source = source.skip(sheet, visible.left - whole.left, visible.top - whole.top);
        match &mut self.paper {
            Paper::List(list) => list.blit(visible.moved(self.offset), sheet, source),
            Paper::Pixels(raster) => raster.blit(visible.moved(self.offset), sheet, source),
        }
        Ok(())
    }

    fn tiles(
        &mut self,
        sheet: &Sheet<'static>,
        area: &Rectangle,
        scroll: Point,
        mut tile: impl FnMut(i32, i32) -> u16,
    ) -> Result<(), Infallible> {
        let Some(all) = self.visible(Bounds::new(area.top_left, area.size)) else { return Ok(()) };
        let (width, height) = (sheet.size().width as i32, sheet.size().height as i32);
        let x = scroll.x.wrapping_add(all.left.wrapping_sub(area.top_left.x));
        let y = scroll.y.wrapping_add(all.top.wrapping_sub(area.top_left.y));
        let (first_column, first_across) = (x.div_euclid(width), x.rem_euclid(width));
        let (mut row, mut down, mut top) = (y.div_euclid(height), y.rem_euclid(height), all.top);
        while top < all.bottom {
            let bottom = (top + height - down).min(all.bottom);
            let (mut column, mut across, mut left) = (first_column, first_across, all.left);
            while left < all.right {
                let (mut indices, mut count, mut right) = ([0; LONGEST_RUN], 0, left - across);
                while right < all.right && count < LONGEST_RUN {
                    indices[count] = tile(column, row);
                    (column, count, right) = (column.wrapping_add(1), count + 1, right + width);
                }
                let area = Bounds { left, top, right: right.min(all.right), bottom };
                let run = TileRun { across, down, indices: &indices[..count] };
                match &mut self.paper {
                    Paper::List(list) => list.tiles(area.moved(self.offset), sheet, run),
                    Paper::Pixels(raster) => raster.tiles(area.moved(self.offset), sheet, run),
                }
                (across, left) = (0, right);
            }
            (row, down, top) = (row.wrapping_add(1), 0, bottom);
        }
        Ok(())
    }
}
