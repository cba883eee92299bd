//! Counts that never wrap.

/// It is aligned as a 32-bit word, so that it leaves no gap beside one.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Counter(u64);

impl Counter {
    pub const ZERO: Self = Self(0);

    #[inline]
    pub fn add(&mut self, amount: u32) {
        self.0 += u64::from(amount);
    }

    pub fn get(self) -> u64 {
        self.0
    }
}
