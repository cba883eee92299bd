//! How a described state divides its buffer.

use crate::tracked::{Position, Tracker};

/// A slot begins with its position and the saved length.
pub(super) const SLOT_HEAD: usize = Position::BYTES + size_of::<u32>();

/// The sizes of the parts, in their order. The memory is first, so it is as aligned as the buffer.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub memory: usize,
    pub saved: usize,
    pub arrivals: usize,
    /// How many frames can be undone, and how much of the memory they may write together.
    pub undo_frames: u8,
    pub undo_bytes: usize,
}

pub(super) struct Parts<'b> {
    pub memory: &'b mut [u8],
    pub saved: &'b mut [u8],
    pub arrivals: &'b mut [u8],
    /// Only a state with a machine has these two.
    pub slots: &'b mut [u8],
    pub books: &'b mut [u8],
}

impl Sizes {
    /// What a state holds, and a copy of it needs.
    pub fn content(self) -> usize {
        self.memory + self.saved + self.arrivals
    }

    pub fn slot(self) -> usize {
        SLOT_HEAD + self.saved + self.arrivals
    }

    /// With what it takes to undo frames. `None` if that is more than there are addresses.
    pub fn total(self) -> Option<usize> {
        let books = if self.memory == 0 { 0 } else { Tracker::bytes(self.memory, self.undo_bytes) };
        self.slot().checked_mul(self.undo_frames.into())?.checked_add(self.content() + books)
    }

    pub fn divide(self, buffer: &mut [u8]) -> Parts<'_> {
        let (memory, rest) = buffer.split_at_mut(self.memory);
        let (saved, rest) = rest.split_at_mut(self.saved);
        let (arrivals, rest) = rest.split_at_mut(self.arrivals);
        let slots = self.slot() * usize::from(self.undo_frames);
        let (slots, books) = rest.split_at_mut_checked(slots).unwrap_or_default();
        // A longer buffer must not undo more than another cabinet's, or than the tools check.
        let books_len = self.total().map_or(0, |total| total - self.content() - slots.len());
        let books = books.get_mut(..books_len).unwrap_or_default();
        Parts { memory, saved, arrivals, slots, books }
    }
}
