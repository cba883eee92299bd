//! Names for things that must never be confused with an earlier one of their kind.

/// A hash of nonces. It names a link or an epoch, and makes the tags of one useless in any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(4))] // Aligned to eight bytes, it would leave gaps in RAM.
pub(crate) struct Salt(pub u64);

impl Salt {
    pub const NONE: Self = Self(0);

    #[inline(never)]
    pub fn with(self, value: u64) -> Self {
        let mut mixed = (self.0 ^ value).wrapping_add(0x9e37_79b9_7f4a_7c15);
        for _ in 0..2 {
            mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        }
        Self(mixed ^ mixed >> 32)
    }
}
