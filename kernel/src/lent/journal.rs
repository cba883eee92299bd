//! Recent confirmed frames in a ring of bytes. An entry travels just as it is stored: checksum,
//! seats present, then each seat's input in whole bytes.

use crate::node::Node;
use crate::{Checksum, Frame, FrameInputs, Seat, SeatSet};

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    seats: u8,
    input_bits: u8,
}

impl Shape {
    pub const NONE: Self = Self { seats: 0, input_bits: 0 };

    pub const fn new(seats: usize, input_bits: u8) -> Self {
        Self { seats: seats as u8, input_bits }
    }

    pub fn of(node: &Node<'_>) -> Self {
        let seats = node.settings.layout.seats_of(node.settings.seated);
        Self::new(seats.len(), node.settings.code.input_bits())
    }

    const fn input_len(self) -> usize {
        self.input_bits.div_ceil(8) as usize
    }

    pub const fn entry_len(self) -> usize {
        5 + self.seats as usize * self.input_len()
    }

    /// Writes the entry of a frame that the node has lately confirmed.
    pub fn write(self, node: &Node<'_>, frame: Frame, entry: &mut [u8]) {
        let timeline = &node.timeline;
        entry[..4].copy_from_slice(&timeline.chain(frame).bits().to_le_bytes());
        entry[4] = timeline.seats(frame).bits();
        for (slot, input) in entry[5..].chunks_mut(self.input_len()).zip(timeline.row(frame)) {
            slot.iter_mut().zip(input.to_le_bytes()).for_each(|(to, byte)| *to = byte);
        }
    }

    pub fn read(self, entry: &[u8]) -> (FrameInputs, Checksum) {
        let word =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        let (present, mut inputs) = (SeatSet::from_bits(entry[4]), FrameInputs::EMPTY);
        for (seat, slot) in (0..self.seats).map(Seat::new).zip(entry[5..].chunks(self.input_len()))
        {
            if present.contains(seat) {
                inputs.set_packed(seat, word(slot) & u32::MAX >> (32 - self.input_bits));
            }
        }
        (inputs, Checksum::from_bits(word(&entry[..4])))
    }
}

/// The bytes are kept apart and passed to each call.
pub(crate) struct Journal {
    pub shape: Shape,
    pub capacity: usize,
    /// The newest entry's frame.
    pub last: Frame,
    count: usize,
    next: usize,
}

impl Journal {
    pub const NONE: Self = Self::new(Shape::NONE, 0);

    pub const fn new(shape: Shape, bytes: usize) -> Self {
        Self { shape, capacity: bytes / shape.entry_len(), last: Frame::ZERO, count: 0, next: 0 }
    }

    pub fn entry<'b>(&self, bytes: &'b [u8], frame: Frame) -> Option<&'b [u8]> {
        let age = usize::try_from(self.last.since(frame)).ok().filter(|&age| age < self.count)?;
        let index = if age < self.next { self.next } else { self.next + self.capacity } - age - 1;
        bytes.get(index * self.shape.entry_len()..)?.get(..self.shape.entry_len())
    }

    pub fn read(&self, bytes: &[u8], frame: Frame) -> Option<(FrameInputs, Checksum)> {
        self.entry(bytes, frame).map(|entry| self.shape.read(entry))
    }

    /// The entry for the frame after the last, in place of the oldest.
    pub fn push<'b>(&mut self, bytes: &'b mut [u8]) -> &'b mut [u8] {
        let start = self.next * self.shape.entry_len();
        self.next = if self.next + 1 == self.capacity { 0 } else { self.next + 1 };
        self.count = (self.count + 1).min(self.capacity);
        self.last = self.last + 1;
        &mut bytes[start..start + self.shape.entry_len()]
    }

    /// Forgets everything; the next entry is for `frame`.
    pub fn restart(&mut self, frame: Frame) {
        (self.last, self.count) = (frame - 1, 0);
    }

    /// Adds what the node has confirmed since the last call.
    pub fn catch_up(&mut self, bytes: &mut [u8], node: &Node<'_>) {
        while node.timeline.confirmed.is_after(self.last) {
            let (shape, frame) = (self.shape, self.last + 1);
            shape.write(node, frame, self.push(bytes));
        }
    }
}
