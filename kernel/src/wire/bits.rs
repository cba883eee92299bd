//! Bit streams, lowest bit first.

pub(crate) struct BitWriter<'a> {
    buffer: &'a mut [u8],
    len: usize,
    pending: u32,
    pending_bits: u32,
}

impl<'a> BitWriter<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, len: 0, pending: 0, pending_bits: 0 }
    }

    /// Appends `value`, which must fit in `bits`, and in 24. What has no room is dropped.
    #[inline]
    pub fn put(&mut self, value: u32, bits: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += bits;
        while self.pending_bits >= 8 {
            if let Some(byte) = self.buffer.get_mut(self.len) {
                *byte = self.pending as u8;
            }
            self.len += 1;
            self.pending >>= 8;
            self.pending_bits -= 8;
        }
    }

    /// Appends one bit and leaves it for the next [`put`](Self::put) to store. That must come
    /// before the third flag, and then has room for two bits fewer.
    #[inline]
    pub fn flag(&mut self, set: bool) {
        self.pending |= u32::from(set) << self.pending_bits;
        self.pending_bits += 1;
    }

    /// Whether `bytes` more would fit.
    #[inline]
    pub fn has_room(&self, bytes: usize) -> bool {
        self.len + bytes < self.buffer.len()
    }

    /// Pads the last byte and returns the length.
    #[inline]
    pub fn finish(mut self) -> usize {
        self.put(0, 7);
        self.len
    }
}

pub(crate) struct BitReader<'a> {
    bytes: core::slice::Iter<'a, u8>,
    pending: u32,
    pending_bits: u32,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: bytes.iter(), pending: 0, pending_bits: 0 }
    }

    /// Skips up to `most` zeros, as far as the present byte has them, and returns how many.
    #[inline]
    pub fn skip_zeros(&mut self, most: u32) -> u32 {
        let zeros = (self.pending | 1 << self.pending_bits.min(most)).trailing_zeros();
        self.pending >>= zeros;
        self.pending_bits -= zeros;
        zeros
    }

    /// The next `bits`, at most 24, or `None` past the end.
    #[inline]
    pub fn take(&mut self, bits: u32) -> Option<u32> {
        while self.pending_bits < bits {
            self.pending |= u32::from(*self.bytes.next()?) << self.pending_bits;
            self.pending_bits += 8;
        }
        let value = self.pending & ((1 << bits) - 1);
        self.pending >>= bits;
        self.pending_bits -= bits;
        Some(value)
    }
}
