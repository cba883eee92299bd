//! Bit streams, lowest bit first, for datagrams and recordings alike.

/// The most bits that [`BitReader::take`] moves at once.
const MAX_NARROW: u32 = 24;

/// Writes into `B`, which it may own or borrow. What has no room is dropped.
pub(crate) struct BitWriter<B> {
    buffer: B,
    len: usize,
    pending: u32,
    pending_bits: u32,
}

impl<B: AsMut<[u8]> + AsRef<[u8]>> BitWriter<B> {
    pub const fn new(buffer: B) -> Self {
        Self { buffer, len: 0, pending: 0, pending_bits: 0 }
    }

    /// Appends `value`, which must fit in `bits`, at most 24.
    #[inline]
    fn put_narrow(&mut self, value: u32, bits: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += bits;
        while self.pending_bits >= 8 {
            if let Some(byte) = self.buffer.as_mut().get_mut(self.len) {
                *byte = self.pending as u8;
            }
            self.len += 1;
            self.pending >>= 8;
            self.pending_bits -= 8;
        }
    }

    /// Appends the low `bits` of `value`, with zeros past all 32.
    #[inline(never)]
    pub fn put_wide(&mut self, mut value: u32, mut bits: u32) {
        while bits > 0 {
            let piece = bits.min(16);
            self.put_narrow(value & ((1 << piece) - 1), piece);
            (value, bits) = (value >> piece, bits - piece);
        }
    }

    /// Appends `count` zeros, fewer than 32, and a one.
    pub fn put_unary(&mut self, count: u32) {
        self.put_wide(1 << count, count + 1);
    }

    /// Appends `value`, which is below 2³¹, in the Exp-Golomb code of this order.
    #[inline(never)]
    pub fn put_golomb(&mut self, value: u32, order: u32) {
        let shifted = value + (1 << order);
        self.put_unary(shifted.ilog2() - order);
        self.put_wide(shifted, shifted.ilog2());
    }

    /// How many more bits fit.
    #[inline]
    pub fn room(&self) -> usize {
        (self.buffer.as_ref().len() * 8).saturating_sub(self.len * 8 + self.pending_bits as usize)
    }

    /// Pads the last byte with zeros, and returns how many bits there were.
    #[inline]
    pub fn finish(&mut self) -> u32 {
        let bits = self.len as u32 * 8 + self.pending_bits;
        self.put_wide(0, 7);
        bits
    }

    /// Finishes, and returns the bytes.
    pub fn bytes(&mut self) -> &[u8] {
        self.finish();
        &self.buffer.as_ref()[..self.len]
    }
}

/// Every method gives `None` past the end.
pub(crate) struct BitReader<'a> {
    bytes: core::slice::Iter<'a, u8>,
    pending: u32,
    pending_bits: u32,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: bytes.iter(), pending: 0, pending_bits: 0 }
    }

    /// Goes on where an earlier reader of the same bytes had so many bits [`left`](Self::left).
    pub fn resume(bytes: &'a [u8], left: usize) -> Option<Self> {
        Self::at(bytes, (bytes.len() * 8).checked_sub(left)?)
    }

    /// Begins at bit `position`, unless no bit is there.
    #[inline]
    pub fn at(bytes: &'a [u8], position: usize) -> Option<Self> {
        let ((&first, rest), skipped) =
            (bytes.get(position / 8..)?.split_first()?, position as u32 % 8);
        Some(Self {
            bytes: rest.iter(),
            pending: u32::from(first) >> skipped,
            pending_bits: 8 - skipped,
        })
    }

    #[inline]
    pub fn left(&self) -> usize {
        self.bytes.len() * 8 + self.pending_bits as usize
    }

    /// The next `bits`, at most 24.
    #[inline]
    pub fn take(&mut self, bits: u32) -> Option<u32> {
        debug_assert!(bits <= MAX_NARROW);
        while self.pending_bits < bits {
            self.pending |= u32::from(*self.bytes.next()?) << self.pending_bits;
            self.pending_bits += 8;
        }
        let value = self.pending & ((1 << bits) - 1);
        self.pending >>= bits;
        self.pending_bits -= bits;
        Some(value)
    }

    #[inline]
    pub fn flag(&mut self) -> Option<bool> {
        if self.pending_bits == 0 {
            (self.pending, self.pending_bits) = (u32::from(*self.bytes.next()?), 8);
        }
        let set = self.pending & 1 == 1;
        (self.pending, self.pending_bits) = (self.pending >> 1, self.pending_bits - 1);
        Some(set)
    }

    /// The next `bits`, up to 32.
    #[inline]
    pub fn take_wide(&mut self, bits: u32) -> Option<u32> {
        let (mut value, mut done) = (0, 0);
        while done < bits {
            let piece = (bits - done).min(MAX_NARROW);
            value |= self.take(piece)? << done;
            done += piece;
        }
        Some(value)
    }

    pub fn take_unary(&mut self) -> Option<u32> {
        let mut zeros = 0;
        while !self.flag()? {
            zeros += 1;
        }
        Some(zeros)
    }

    pub fn take_golomb(&mut self, order: u32) -> Option<u32> {
        let width = self.take_unary()? + order;
        Some((1_u32.checked_shl(width)? | self.take_wide(width)?) - (1 << order))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_packed_lowest_first_and_a_reader_can_be_resumed() {
        let mut writer = BitWriter::new([0; 12]);
        writer.put_wide(0b101, 3);
        writer.put_wide(0xdead_beef, 32);
        writer.put_golomb(1000, 2);
        assert_eq!(writer.room(), 96 - 35 - 17);
        let bytes = writer.bytes();
        assert_eq!((bytes.len(), bytes[0]), (7, 0x7d));
        let mut reader = BitReader::new(bytes);
        assert_eq!((reader.flag(), reader.take(2)), (Some(true), Some(0b10)));
        let mut reader = BitReader::resume(bytes, reader.left()).unwrap();
        assert_eq!(reader.take_wide(32), Some(0xdead_beef));
        assert_eq!(reader.take_golomb(2), Some(1000));
        assert_eq!(reader.take(5), None);
    }
}
