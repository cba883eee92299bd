//! What a game paints on, and for whom.

mod sheet;

pub use sheet::{Flip, Palette, Sheet};

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use tickstep::SeatSet;

/// Whom a picture is for. Unlike anything that `step` sees, it differs between cabinets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Viewer<'a> {
    seats: SeatSet,
    assets: &'a [u8],
}

impl<'a> Viewer<'a> {
    /// The players at `seats`, on a cabinet with these `assets`.
    pub const fn new(seats: SeatSet, assets: &'a [u8]) -> Self {
        Self { seats, assets }
    }

    /// The seats in front of this screen. A spectator has none.
    pub const fn seats(&self) -> SeatSet {
        self.seats
    }

    /// The game's read-only assets.
    pub const fn assets(&self) -> &'a [u8] {
        self.assets
    }
}

/// An embedded-graphics target as large as the picture. It also takes sprites and tiles, which a
/// cabinet draws far faster than single pixels. Their pixels outlive the picture, so a cabinet need not copy them.
pub trait Canvas<'a>: DrawTarget<Color = Rgb565> {
    /// Draws picture `index` of `sheet` with its top left corner `at`. Colour 0 is transparent, and
    /// so is a picture that the sheet lacks.
    fn sprite(
        &mut self,
        sheet: &Sheet<'a>,
        index: u16,
        at: Point,
        flip: Flip,
    ) -> Result<(), Self::Error> {
        let pixels = Rectangle::new(Point::zero(), sheet.size()).points().filter_map(|point| {
            let colour = sheet.colour_at(index, flip.apply(point, sheet.size()));
            let to = Point::new(at.x.checked_add(point.x)?, at.y.checked_add(point.y)?);
            (colour != 0).then(|| Pixel(to, sheet.palette().colour(colour)))
        });
        self.draw_iter(pixels)
    }

    /// Fills `area` with a part of an endless grid of `sheet`'s pictures. `scroll` is the pixel of
    /// the grid that lands on the area's top left corner, and `tile` gives the picture for a column
    /// and a row. Every colour is opaque. A picture that the sheet lacks is all colour 0.
    fn tiles(
        &mut self,
        sheet: &Sheet<'a>,
        area: &Rectangle,
        scroll: Point,
        mut tile: impl FnMut(i32, i32) -> u16,
    ) -> Result<(), Self::Error> {
        let (width, height) = (sheet.size().width as i32, sheet.size().height as i32);
        let visible = area.intersection(&self.bounding_box());
        let colours = visible.points().map(|point| {
            let offset = point - area.top_left;
            let (x, y) = (scroll.x.wrapping_add(offset.x), scroll.y.wrapping_add(offset.y));
            let index = tile(x.div_euclid(width), y.div_euclid(height));
            let within = Point::new(x.rem_euclid(width), y.rem_euclid(height));
            sheet.palette().colour(sheet.colour_at(index, within))
        });
        self.fill_contiguous(&visible, colours)
    }
}

/// Any embedded-graphics target as a [`Canvas`], which is given sprites and tiles pixel by pixel.
pub struct Plain<'t, D>(pub &'t mut D);

impl<D: Dimensions> Dimensions for Plain<'_, D> {
    fn bounding_box(&self) -> Rectangle {
        self.0.bounding_box()
    }
}

impl<D: DrawTarget<Color = Rgb565>> DrawTarget for Plain<'_, D> {
    type Color = Rgb565;
    type Error = D::Error;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), D::Error> {
        self.0.draw_iter(pixels)
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        area: &Rectangle,
        colours: I,
    ) -> Result<(), D::Error> {
        self.0.fill_contiguous(area, colours)
    }

    fn fill_solid(&mut self, area: &Rectangle, colour: Rgb565) -> Result<(), D::Error> {
        self.0.fill_solid(area, colour)
    }

    fn clear(&mut self, colour: Rgb565) -> Result<(), D::Error> {
        self.0.clear(colour)
    }
}

impl<D: DrawTarget<Color = Rgb565>> Canvas<'_> for Plain<'_, D> {}

#[cfg(test)]
mod tests {
    use super::*;
    use embedded_graphics::mock_display::MockDisplay;

    const PALETTE: Palette = {
        let mut colours = [Rgb565::BLACK; 16];
        (colours[1], colours[2], colours[3]) = (Rgb565::RED, Rgb565::GREEN, Rgb565::BLUE);
        Palette::new(colours)
    };
    const SHEET: Sheet<'_> = Sheet::new(&[0x12, 0x03, 0x33, 0x33], Size::new(2, 2), PALETTE);

    #[test]
    fn sprites_are_flipped_and_leave_out_colour_zero() {
        let mut display = MockDisplay::new();
        let flips = [Flip::None, Flip::Horizontal, Flip::Vertical, Flip::Both];
        for (x, flip) in (0..).step_by(2).zip(flips) {
            Plain(&mut display).sprite(&SHEET, 0, Point::new(x, 0), flip).unwrap();
        }
        Plain(&mut display).sprite(&SHEET, 2, Point::zero(), Flip::None).unwrap();
        display.assert_pattern(&["RGGR BB ", " BB RGGR"]);
    }

    #[test]
    fn tiles_scroll_past_the_origin_and_are_opaque() {
        let mut display = MockDisplay::new();
        let area = Rectangle::new(Point::new(1, 0), Size::new(5, 2));
        let tile = |column, _| [1, 0, 9][(column + 1) as usize];
        Plain(&mut display).tiles(&SHEET, &area, Point::new(-1, 1), tile).unwrap();
        display.assert_pattern(&[" BKBKK", " BRGKK"]);
    }
}
