//! The assets: a map as text, and after it the pixels that `build/` packs from `art/`.

use embedded_graphics::prelude::Size;
use tickstep_hal::{Palette, Sheet};

/// The side of a cell of the map, in pixels.
pub(crate) const TILE: i32 = 16;
/// The cells across the arena. A line has one more, for the corners on the right, and its end.
pub(crate) const COLUMNS: i32 = 30;
const LINE: usize = 32;
const ROWS: usize = 128;
const MAP_BYTES: usize = LINE * ROWS;

type Map = [u8; MAP_BYTES];
type Pixels = [u8; art::BYTES];

static BUILT_IN: &[u8; MAP_BYTES + art::BYTES] =
    include_bytes!(concat!(env!("OUT_DIR"), "/raid.assets"));

/// Where the pictures of one size are among the pixels.
#[derive(Clone, Copy)]
pub(crate) struct Strip {
    start: usize,
    end: usize,
    pub size: Size,
}

/// A [`Strip`] for each file of `art/`, and a number for each picture.
pub(crate) mod art {
    use super::{Size, Strip};
    include!(concat!(env!("OUT_DIR"), "/art.rs"));
}

/// The row of pixels of the map that is at the top of the arena. The map repeats without end.
pub(crate) fn arena_top(clock: u16) -> i32 {
    const FIRST: i32 = ROWS as i32 * TILE - crate::geometry::HEIGHT;
    FIRST + (1 << 15) - i32::from(clock / 2)
}

#[derive(Clone, Copy)]
pub(crate) struct Assets<'a> {
    map: &'a Map,
    pixels: &'a Pixels,
    /// Something was given, but it is not what raid reads.
    pub are_wrong: bool,
}

impl<'a> Assets<'a> {
    /// `given` is nothing, a map, or a map and pixels. What it lacks is built in.
    pub fn new(given: &'a [u8]) -> Self {
        let (map, pixels) = (BUILT_IN.first_chunk(), BUILT_IN.last_chunk());
        let (map, pixels) = map.zip(pixels).expect("the type has both lengths");
        match given.split_first_chunk::<MAP_BYTES>().filter(|(map, _)| map[LINE - 1] == b'\n') {
            Some((map, [])) => Self { map, pixels, are_wrong: false },
            Some((map, rest)) if rest.len() == art::BYTES => {
                Self { map, pixels: rest.first_chunk().unwrap_or(pixels), are_wrong: false }
            }
            _ => Self { map, pixels, are_wrong: !given.is_empty() },
        }
    }

    #[inline]
    pub fn cell(self, column: i32, row: i32) -> u8 {
        self.map[row as usize % ROWS * LINE + column as usize % LINE]
    }

    pub fn sheet(self, strip: Strip, palette: &Palette) -> Sheet<'a> {
        Sheet::new(&self.pixels[strip.start..strip.end], strip.size, *palette)
    }
}
