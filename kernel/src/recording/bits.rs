//! Bit strings, lowest bit of each byte first, and the Exp-Golomb code.

/// Up to `N` bytes of bits. Writers ask [`room`](Self::room) first.
pub(super) struct BitWriter<const N: usize> {
    bytes: [u8; N],
    length: usize,
}

impl<const N: usize> BitWriter<N> {
    pub(super) const fn new() -> Self {
        Self { bytes: [0; N], length: 0 }
    }

    /// How many more bits fit.
    pub(super) fn room(&self) -> usize {
        N * 8 - self.length
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.div_ceil(8)]
    }

    /// Appends the low `count` bits of `value`.
    pub(super) fn put(&mut self, value: u32, count: u32) {
        for bit in 0..count {
            self.bytes[self.length / 8] |= ((value >> bit & 1) as u8) << (self.length % 8);
            self.length += 1;
        }
    }

    /// Appends `count` zeros and a one.
    pub(super) fn put_unary(&mut self, count: u32) {
        self.length += count as usize;
        self.put(1, 1);
    }

    /// Appends `value`, which is below 2³¹, in the Exp-Golomb code of this order.
    pub(super) fn put_golomb(&mut self, value: u32, order: u32) {
        let shifted = value + (1 << order);
        self.put_unary(shifted.ilog2() - order);
        self.put(shifted, shifted.ilog2());
    }
}

/// Reads what a [`BitWriter`] wrote. Every method gives `None` past the end.
pub(super) struct BitReader<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) position: &'a mut usize,
}

impl BitReader<'_> {
    pub(super) fn take(&mut self, count: u32) -> Option<u32> {
        let mut value = 0;
        for bit in 0..count {
            let byte = self.bytes.get(*self.position / 8)?;
            value |= u32::from(byte >> (*self.position % 8) & 1) << bit;
            *self.position += 1;
        }
        Some(value)
    }

    pub(super) fn take_unary(&mut self) -> Option<u32> {
        let mut zeros = 0;
        while self.take(1)? == 0 {
            zeros += 1;
        }
        Some(zeros)
    }

    pub(super) fn take_golomb(&mut self, order: u32) -> Option<u32> {
        let width = self.take_unary()? + order;
        Some((1_u32.checked_shl(width)? | self.take(width)?) - (1 << order))
    }
}
