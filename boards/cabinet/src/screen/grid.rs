//! The picture is cut into strips and those into cells. A cell is the least that is ever sent.

use super::bounds::Bounds;
use core::ops::Range;
use embedded_graphics::prelude::Size;

/// The rows of a strip.
pub(super) const STRIP: i32 = 8;
/// A strip's cells are the bits of a `u32`.
pub(super) const MAX_COLUMNS: usize = 32;
const NARROWEST_CELL: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Grid {
    size: Size,
    /// Cells are `1 << shift` pixels wide.
    shift: u32,
}

impl Grid {
    pub const fn new(size: Size) -> Self {
        let least = size.width.div_ceil(MAX_COLUMNS as u32);
        let width = if least < NARROWEST_CELL { NARROWEST_CELL } else { least.next_power_of_two() };
        Self { size, shift: width.ilog2() }
    }

    /// The same cells, as far as they lie within `size`.
    pub fn cut_to(self, size: Size) -> Self {
        Self { size: self.size.component_min(size), ..self }
    }

    pub const fn size(self) -> Size {
        self.size
    }

    pub const fn strips(self) -> usize {
        self.size.height.div_ceil(STRIP as u32) as usize
    }

    pub const fn columns(self) -> usize {
        ((self.size.width + (1 << self.shift) - 1) >> self.shift) as usize
    }

    pub const fn cell_pixels(self) -> usize {
        (STRIP as usize) << self.shift
    }

    pub const fn strip_pixels(self) -> usize {
        STRIP as usize * self.size.width as usize
    }

    #[inline(always)]
    pub fn column(self, x: usize) -> usize {
        x >> self.shift
    }

    pub fn bounds(self, strips: Range<usize>, columns: Range<usize>) -> Bounds {
        Bounds {
            left: (columns.start << self.shift) as i32,
            top: strips.start as i32 * STRIP,
            right: ((columns.end << self.shift) as i32).min(self.size.width as i32),
            bottom: (strips.end as i32 * STRIP).min(self.size.height as i32),
        }
    }
}

/// For each cell of a strip, a hash of what is in it.
pub(super) type Sums = [u32; MAX_COLUMNS];

#[inline(always)]
pub(super) fn mix(sum: u32, value: u32) -> u32 {
    (sum ^ value).wrapping_mul(0x9e37_79b1).rotate_right(15)
}

#[inline(always)]
pub(super) fn join(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}

#[inline(always)]
pub(super) fn halves(value: u32) -> [u16; 2] {
    [value as u16, (value >> 16) as u16]
}
