//! A screen in memory.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use std::convert::Infallible;

pub(super) struct Raster {
    size: Size,
    /// Row by row.
    pub pixels: Vec<Rgb565>,
}

impl Raster {
    pub fn new(size: Size) -> Self {
        Self { size, pixels: vec![Rgb565::BLACK; size.width as usize * size.height as usize] }
    }
}

impl OriginDimensions for Raster {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Raster {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        all: I,
    ) -> Result<(), Infallible> {
        let area = self.bounding_box();
        for Pixel(at, colour) in all.into_iter().filter(|pixel| area.contains(pixel.0)) {
            self.pixels[at.y as usize * self.size.width as usize + at.x as usize] = colour;
        }
        Ok(())
    }
}
