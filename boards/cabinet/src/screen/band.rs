//! Some rows of the picture, in RAM.

use core::convert::Infallible;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;

/// It has the size of the whole picture, and keeps what falls on its rows.
pub(crate) struct Band<'a> {
    pub(super) pixels: &'a mut [u16],
    pub(super) picture: Size,
    pub(super) top: u32,
}

impl Band<'_> {
    pub(super) fn area(&self) -> Rectangle {
        let rows = self.pixels.len() as u32 / self.picture.width;
        let rows = rows.min(self.picture.height - self.top);
        Rectangle::new(Point::new(0, self.top as i32), Size::new(self.picture.width, rows))
    }

    /// The rows of `area`, which lies within the band and is not empty.
    pub(super) fn rows(&mut self, area: &Rectangle) -> impl Iterator<Item = &mut [u16]> {
        let (left, width) = (area.top_left.x as usize, area.size.width as usize);
        let stride = self.picture.width as usize;
        let first = (area.top_left.y as u32 - self.top) as usize * stride;
        let rows = self.pixels[first..].chunks_mut(stride).take(area.size.height as usize);
        rows.map(move |row| &mut row[left..][..width])
    }
}

impl OriginDimensions for Band<'_> {
    fn size(&self) -> Size {
        self.picture
    }
}

impl DrawTarget for Band<'_> {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let Size { width, height } = self.picture;
        for Pixel(point, colour) in pixels {
            // Negative values wrap to large ones.
            let (x, y) = (point.x as u32, (point.y as u32).wrapping_sub(self.top));
            if x < width
                && y < height
                && let Some(pixel) = self.pixels.get_mut((y * width + x) as usize)
            {
                *pixel = colour.into_storage();
            }
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, colour: Rgb565) -> Result<(), Infallible> {
        let area = area.intersection(&self.area());
        if !area.is_zero_sized() {
            self.rows(&area).for_each(|row| row.fill(colour.into_storage()));
        }
        Ok(())
    }
}
