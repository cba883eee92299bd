//! Painting on a rectangle of tiles of 16 colours.

use crate::picture::Point;
use gba::video::Tile4;

pub struct Easel<'a> {
    tiles: &'a mut [Tile4],
    columns: usize,
}

impl<'a> Easel<'a> {
    /// The tiles go row by row.
    pub fn new(tiles: &'a mut [Tile4], columns: usize) -> Self {
        Self { tiles, columns }
    }

    /// One line of pixels, from `left` up to but without `right`. All painting comes down to this.
    #[unsafe(link_section = ".iwram.span")]
    #[inline(never)]
    fn span(&mut self, left: i32, right: i32, y: i32, ink: u8) {
        let Ok(y) = usize::try_from(y) else { return };
        let (mut x, right) = (left.max(0) as usize, (right.max(0) as usize).min(8 * self.columns));
        let pattern = u32::from(ink) * 0x1111_1111;
        while x < right {
            let Some(tile) = self.tiles.get_mut(y / 8 * self.columns + x / 8) else { return };
            let count = (right - x).min(8 - x % 8);
            let mask = u32::MAX >> (32 - 4 * count) << (4 * (x % 8));
            tile[y % 8] = tile[y % 8] & !mask | pattern & mask;
            x += count;
        }
    }

    pub fn block(&mut self, [x, y, width, height]: [i32; 4], ink: u8) {
        for y in y..y + height {
            self.span(x, x + width, y, ink);
        }
    }

    pub fn disc(&mut self, centre: Point, diameter: i32, ink: u8) {
        self.stroke(centre, centre, diameter, ink);
    }

    /// A line with round ends. With its width it is at most 64 pixels tall.
    pub fn stroke(&mut self, from: Point, to: Point, width: i32, ink: u8) {
        let mut insets = [0_i16; 64];
        let squared = |place: i32| (2 * place + 1 - width) * (2 * place + 1 - width);
        for row in 0..width {
            let inset = (0..width).find(|&it| squared(it) + squared(row) <= width * width - width);
            insets[row as usize] = inset.unwrap_or(0) as i16;
        }
        let (top, corner) = (from.1.min(to.1), (width - 1) / 2);
        let spans = &mut [(i16::MAX, i16::MIN); 64][..((from.1 - to.1).abs() + width) as usize];
        let steps = (to.0 - from.0).abs().max((to.1 - from.1).abs());
        // In 1/256 pixels.
        let slope = |length: i32| (256 * length).checked_div(steps).unwrap_or(0);
        let (dx, dy) = (slope(to.0 - from.0), slope(to.1 - from.1));
        for step in 0..steps + 1 {
            let (x, y) = (from.0 + ((step * dx + 128) >> 8), from.1 + ((step * dy + 128) >> 8));
            let rows = &mut spans[(y - top) as usize..][..width as usize];
            for ((left, right), &inset) in rows.iter_mut().zip(&insets) {
                *left = (*left).min(x as i16 + inset);
                *right = (*right).max((x + width) as i16 - inset);
            }
        }
        for (y, &(left, right)) in (top - corner..).zip(&*spans) {
            self.span(i32::from(left) - corner, i32::from(right) - corner, y, ink);
        }
    }
}
