//! The checksums of recent confirmed frames.

use crate::{Checksum, Frame, SeatSet};

/// A ring that ends at the last confirmed frame.
#[repr(C)]
pub(crate) struct Chain<'a> {
    confirmed: Frame,
    checksums: &'a mut [Checksum],
    /// Who was present in each frame.
    seats: &'a mut [SeatSet],
}

impl<'a> Chain<'a> {
    /// Uses `history` entries of each ring, a power of two.
    #[inline]
    pub fn new(checksums: &'a mut [Checksum], seats: &'a mut [SeatSet], history: u8) -> Self {
        Self { confirmed: Frame::ZERO, checksums: &mut checksums[..history.into()], seats }
    }

    #[inline]
    pub fn confirmed(&self) -> Frame {
        self.confirmed
    }

    /// How many frames before the confirmed one are still held.
    #[inline]
    pub fn reach_back(&self) -> u32 {
        self.checksums.len() as u32 - 1
    }

    /// The compiler sees that this is within the checksums, if there are any.
    #[inline]
    fn index(&self, frame: Frame) -> usize {
        frame.number() as usize & (self.checksums.len() - 1)
    }

    #[inline]
    pub fn checksum(&self, frame: Frame) -> Checksum {
        self.checksums[self.index(frame)]
    }

    #[inline]
    pub fn seats(&self, frame: Frame) -> SeatSet {
        self.seats[self.index(frame)]
    }

    /// Makes `frame` the confirmed one.
    #[inline]
    pub fn end_with(&mut self, frame: Frame, seats: SeatSet, checksum: Checksum) {
        let index = self.index(frame);
        (self.checksums[index], self.seats[index], self.confirmed) = (checksum, seats, frame);
    }
}
