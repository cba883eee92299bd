//! Sprites and tiles, as they lie in a game's assets.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::{Point, Size};

/// The sixteen colours of a [`Sheet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette([Rgb565; 16]);

impl Palette {
    /// These colours. Sprites leave out the first.
    pub const fn new(colours: [Rgb565; 16]) -> Self {
        Self(colours)
    }

    /// The colour for the low four bits of `number`.
    #[inline(always)]
    pub const fn colour(&self, number: u8) -> Rgb565 {
        self.0[(number & 15) as usize]
    }
}

/// Pictures of one size, one after another and each row by row. A pixel is four bits that number a
/// colour of the palette, and the left of two is in the high half of their byte.
#[derive(Clone, Copy, Debug)]
pub struct Sheet<'a> {
    pixels: &'a [u8],
    size: Size,
    palette: Palette,
}

impl<'a> Sheet<'a> {
    /// The longest side of a picture.
    pub const MAX_SIDE: u32 = 1024;

    /// As many whole pictures of `size` as there are in `pixels`.
    ///
    /// # Panics
    /// If the width is odd, or a side is 0 or over [`MAX_SIDE`](Self::MAX_SIDE).
    #[inline]
    pub const fn new(pixels: &'a [u8], size: Size, palette: Palette) -> Self {
        assert!(size.width.is_multiple_of(2), "a sheet's pictures have an even width");
        assert!(
            matches!((size.width, size.height), (1..=Self::MAX_SIDE, 1..=Self::MAX_SIDE)),
            "a sheet's pictures have sides of 1 to 1024 pixels"
        );
        Self { pixels, size, palette }
    }

    /// The same pictures in other colours, as for a second player or the flash of a hit.
    #[must_use]
    pub const fn with_palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    /// The bytes of all its pictures.
    #[inline(always)]
    pub const fn pixels(&self) -> &'a [u8] {
        self.pixels
    }

    /// The size of one picture.
    #[inline(always)]
    pub const fn size(&self) -> Size {
        self.size
    }

    /// Its colours.
    #[inline(always)]
    pub const fn palette(&self) -> &Palette {
        &self.palette
    }

    /// The bytes of picture `index`, if it has one.
    #[inline(always)]
    pub fn picture(&self, index: u16) -> Option<&'a [u8]> {
        let length = (self.size.width / 2 * self.size.height) as usize;
        // The product fits unless the picture is huge, and then its size has to be checked.
        let start = match u16::try_from(length) {
            Ok(_) => length * usize::from(index),
            Err(_) => length.checked_mul(index.into())?,
        };
        self.pixels.get(start..)?.get(..length)
    }

    /// The number of the colour at `point`, which lies within a picture.
    pub(super) fn colour_at(&self, index: u16, point: Point) -> u8 {
        let pixel = (point.y * self.size.width as i32 + point.x) as usize;
        let pair = self.picture(index).map_or(0, |bytes| bytes[pixel / 2]);
        if pixel.is_multiple_of(2) { pair >> 4 } else { pair & 15 }
    }
}

/// How a sprite is mirrored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flip {
    /// As it is stored.
    #[default]
    None,
    /// Left for right.
    Horizontal,
    /// Top for bottom.
    Vertical,
    /// Both ways, which is half a turn.
    Both,
}

impl Flip {
    pub(super) fn apply(self, Point { x, y }: Point, size: Size) -> Point {
        let opposite = Point::new(size.width as i32 - 1 - x, size.height as i32 - 1 - y);
        match self {
            Self::None => Point::new(x, y),
            Self::Horizontal => Point::new(opposite.x, y),
            Self::Vertical => Point::new(x, opposite.y),
            Self::Both => opposite,
        }
    }
}
