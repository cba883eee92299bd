//! The inputs of recent frames.

use crate::packed::Packed;
use crate::{Frame, SeatSet};
use core::ops::Range;

/// One cabinet's seats, which are always neighbours in a row.
#[derive(Clone, Copy)]
pub(crate) struct Columns {
    first: u8,
    end: u8,
}

impl Columns {
    pub const NONE: Self = Self { first: 0, end: 0 };

    #[inline(never)]
    pub fn of(seats: SeatSet) -> Self {
        let first = seats.bits().trailing_zeros() as u8;
        Self { first, end: first + seats.len() as u8 }
    }

    #[inline]
    pub fn iter(self) -> Range<usize> {
        self.first.into()..self.end.into()
    }

    #[inline]
    pub fn are_several(self) -> bool {
        self.end - self.first > 1
    }
}

/// A ring with a row for each frame and a column for each seat. Past a seat's last known input its
/// column holds the guesses that were run.
#[repr(C)]
pub(crate) struct Inputs<'a> {
    width: u8,
    mask: u8,
    cells: &'a mut [Packed],
}

impl<'a> Inputs<'a> {
    /// Uses `history` rows of `cells`, a power of two.
    #[inline]
    pub(super) fn new(cells: &'a mut [Packed], width: u8, history: u8) -> Self {
        let cells = &mut cells[..usize::from(history) * usize::from(width)];
        Self { width, mask: history - 1, cells }
    }

    #[inline]
    pub(super) fn start(&self, frame: Frame) -> usize {
        (frame.number() & u32::from(self.mask)) as usize * usize::from(self.width)
    }

    #[inline]
    pub fn row(&self, frame: Frame) -> &[Packed] {
        let start = self.start(frame);
        &self.cells[start..start + usize::from(self.width)]
    }

    #[inline]
    pub(super) fn row_mut(&mut self, frame: Frame) -> &mut [Packed] {
        let start = self.start(frame);
        &mut self.cells[start..start + usize::from(self.width)]
    }

    #[inline]
    pub(super) fn cells(&mut self) -> &mut [Packed] {
        self.cells
    }

    #[inline]
    pub fn get(&self, frame: Frame, column: usize) -> Packed {
        self.cells[self.start(frame) + column]
    }

    #[inline]
    pub(super) fn get_mut(&mut self, frame: Frame, column: usize) -> &mut Packed {
        &mut self.cells[self.start(frame) + column]
    }

    /// The bits in which a seat's input differs from that of the frame before.
    #[inline]
    pub fn toggled(&self, frame: Frame, column: usize) -> Packed {
        self.get(frame - 1, column) ^ self.get(frame, column)
    }

    /// The last frame, up to `last`, until which a seat holds its input of `frame`.
    #[inline]
    pub fn held_until(&self, column: usize, mut frame: Frame, last: Frame) -> Frame {
        let mut at = self.start(frame) + column;
        let held = self.cells[at];
        while frame != last {
            at += usize::from(self.width);
            // The check of bounds finds the end of the ring.
            let input = self.cells.get(at).copied().unwrap_or_else(|| {
                at = column;
                self.cells[at]
            });
            if input != held {
                break;
            }
            frame = frame + 1;
        }
        frame
    }

    pub(super) fn clear(&mut self) {
        self.cells.fill(Packed::ZERO);
    }

    pub(super) fn clear_seats(&mut self, seats: SeatSet) {
        for frame in (0..=u32::from(self.mask)).map(Frame::new) {
            seats.iter().for_each(|seat| *self.get_mut(frame, seat.index()) = Packed::ZERO);
        }
    }
}
