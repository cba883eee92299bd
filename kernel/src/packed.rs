//! One seat's bits in one frame: its input, and above that any part of a message.
//!
//! Without the feature `wide-inputs` this is one word, and all code for more folds away. With it,
//! up to 32 bits still travel and are stored as they do without.

use core::ops::{BitOr, BitXor};

pub(crate) const MAY_BE_WIDE: bool = cfg!(feature = "wide-inputs");
pub(crate) const HIGH_WORDS: usize = if MAY_BE_WIDE { 4 } else { 0 };

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct Packed {
    pub low: u32,
    pub high: [u32; HIGH_WORDS],
}

/// Whether so many bits take several words.
#[inline(always)]
pub(crate) const fn is_wide(bits: u8) -> bool {
    MAY_BE_WIDE && bits > 32
}

#[inline(always)]
pub(crate) const fn word_count(bits: u8) -> usize {
    if is_wide(bits) { bits.div_ceil(32) as usize } else { 1 }
}

/// The index of each word that so many bits take, and how many of them it has.
#[inline(always)]
pub(crate) fn words(bits: u8) -> impl Iterator<Item = (usize, u8)> {
    let width = move |index| if is_wide(bits) { (bits - 32 * index as u8).min(32) } else { bits };
    (0..word_count(bits)).map(move |index| (index, width(index)))
}

impl Packed {
    pub const ZERO: Self = Self::new(0);
    pub const MAX_INPUT_BITS: u8 = if MAY_BE_WIDE { 128 } else { 32 };
    /// With the nine for messages, where there is room.
    pub const MAX_BITS: u8 = if MAY_BE_WIDE { 137 } else { 32 };

    #[inline(always)]
    pub const fn new(low: u32) -> Self {
        Self { low, high: [0; HIGH_WORDS] }
    }

    #[inline(always)]
    pub fn from_u128(bits: u128) -> Self {
        let word = |index: usize| bits.checked_shr(32 * (index as u32 + 1)).unwrap_or(0) as u32;
        Self { low: bits as u32, high: core::array::from_fn(word) }
    }

    #[inline(always)]
    pub fn to_u128(self) -> u128 {
        (0..4).fold(0, |bits, index| bits | u128::from(self.word(index)) << (32 * index))
    }

    /// `value`, moved up to bit `at`.
    #[inline(always)]
    pub fn placed(value: u32, at: u8) -> Self {
        if !MAY_BE_WIDE {
            return Self::new(value << at);
        }
        let (index, moved) = (usize::from(at / 32), u64::from(value) << (at % 32));
        Self::ZERO.with_word(index, moved as u32).with_word(index + 1, (moved >> 32) as u32)
    }

    /// The 32 bits from bit `at` on.
    #[inline(always)]
    pub fn field(self, at: u8) -> u32 {
        if !MAY_BE_WIDE {
            return self.low >> at;
        }
        let index = usize::from(at / 32);
        ((u64::from(self.word(index + 1)) << 32 | u64::from(self.word(index))) >> (at % 32)) as u32
    }

    /// Zero past the last.
    #[inline(always)]
    pub fn word(self, index: usize) -> u32 {
        index.checked_sub(1).map_or(self.low, |index| self.high.get(index).copied().unwrap_or(0))
    }

    #[inline(always)]
    #[must_use]
    pub fn with_word(mut self, index: usize, word: u32) -> Self {
        match index.checked_sub(1) {
            None => self.low = word,
            Some(index) => self.high.get_mut(index).into_iter().for_each(|high| *high = word),
        }
        self
    }

    /// The low `bits`, at least one.
    #[inline(always)]
    #[must_use]
    pub fn truncated(self, bits: u8) -> Self {
        words(bits).fold(Self::ZERO, |kept, (index, width)| {
            kept.with_word(index, self.word(index) & u32::MAX >> (32 - width))
        })
    }

    #[inline(always)]
    pub fn count_ones(self) -> u32 {
        self.high.iter().fold(self.low.count_ones(), |count, word| count + word.count_ones())
    }

    /// The number of the lowest bit that is set, of which there is one.
    #[inline(always)]
    pub fn lowest(self) -> u32 {
        let index = (0..HIGH_WORDS).take_while(|&index| self.word(index) == 0).count();
        32 * index as u32 + self.word(index).trailing_zeros()
    }

    /// Likewise the highest.
    #[inline(always)]
    pub fn highest(self) -> u32 {
        let index = self.high.iter().rposition(|&word| word != 0).map_or(0, |index| index + 1);
        32 * index as u32 + self.word(index).ilog2()
    }

    #[inline(always)]
    fn combined(self, other: Self, combine: fn(u32, u32) -> u32) -> Self {
        let high = core::array::from_fn(|index| combine(self.high[index], other.high[index]));
        Self { low: combine(self.low, other.low), high }
    }
}

impl BitXor for Packed {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        self.combined(other, u32::bitxor)
    }
}

impl BitOr for Packed {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.combined(other, u32::bitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_does_what_an_integer_does() {
        let (mut rng, most) = (crate::math::Rng::new(1), Packed::MAX_INPUT_BITS);
        for bits in (1..=most).cycle().take(2000) {
            let noise = (0..4).fold(0, |noise, _| noise << 32 | u128::from(rng.next_u32()));
            let number = (noise << rng.below(bits.into()) | 1 << (bits - 1)) << (128 - bits);
            let number = number >> (128 - bits);
            let packed = Packed::from_u128(number | !(u128::MAX >> (128 - bits))).truncated(bits);
            assert_eq!((packed.to_u128(), packed.count_ones()), (number, number.count_ones()));
            assert_eq!(
                (packed.lowest(), packed.highest()),
                (number.trailing_zeros(), number.ilog2())
            );
            let at = rng.below(most.into()) as u8;
            assert_eq!(packed.field(at), (number >> at) as u32);
            let placed = Packed::from_u128(0x1ab << at);
            assert_eq!(Packed::placed(0x1ab, at).truncated(most), placed);
        }
    }
}
