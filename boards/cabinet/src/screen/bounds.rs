//! Rectangles by their edges, which are cheaper to clip than embedded-graphics' own.

use embedded_graphics::prelude::{Point, Size};
use embedded_graphics::primitives::Rectangle;

/// The right and bottom edges lie outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Bounds {
    /// It may be far off the screen, so clip it before doing anything else.
    #[inline(always)]
    pub fn new(Point { x, y }: Point, Size { width, height }: Size) -> Self {
        let (right, bottom) = (x.saturating_add_unsigned(width), y.saturating_add_unsigned(height));
        Self { left: x, top: y, right, bottom }
    }

    #[inline(always)]
    pub fn moved(self, by: Point) -> Self {
        let Self { left, top, right, bottom } = self;
        Self { left: left + by.x, top: top + by.y, right: right + by.x, bottom: bottom + by.y }
    }

    /// What lies in both, if anything does.
    #[inline(always)]
    pub fn within(self, other: Self) -> Option<Self> {
        let (top, bottom) = (self.top.max(other.top), self.bottom.min(other.bottom));
        let (left, right) = (self.left.max(other.left), self.right.min(other.right));
        (top < bottom && left < right).then_some(Self { left, top, right, bottom })
    }

    #[inline(always)]
    pub fn contains(self, x: i32, y: i32) -> bool {
        self.left <= x && x < self.right && self.top <= y && y < self.bottom
    }

    #[inline(always)]
    pub fn width(self) -> usize {
        (self.right - self.left) as usize
    }

    #[inline(always)]
    pub fn height(self) -> usize {
        (self.bottom - self.top) as usize
    }

    pub fn rectangle(self) -> Rectangle {
        let size = Size::new(self.width() as u32, self.height() as u32);
        Rectangle::new(Point::new(self.left, self.top), size)
    }
}
