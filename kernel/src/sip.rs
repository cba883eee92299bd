//! SipHash, for the tags of datagrams and the checks of records. The rounds are loops, where the
//! `siphasher` crate unrolls them into 3.5 KB of a Cortex-M3's flash.

use core::num::NonZeroU32;

const ONE: NonZeroU32 = NonZeroU32::MIN;
const TWO: NonZeroU32 = ONE.saturating_add(1);

/// The state of a hash.
#[derive(Clone, Copy)]
struct State([u64; 4]);

impl State {
    #[inline]
    fn new(key: u128) -> Self {
        let (low, high) = (key as u64, (key >> 64) as u64);
        let constant = |text: &[u8; 8]| u64::from_be_bytes(*text);
        Self([
            low ^ constant(b"somepseu"),
            high ^ constant(b"dorandom"),
            low ^ constant(b"lygenera"),
            high ^ constant(b"tedbytes"),
        ])
    }

    /// Adds each of `words` with so many `rounds`.
    #[inline(never)]
    fn absorb(&mut self, words: &[u64], rounds: NonZeroU32) {
        self.absorb_in_place(words, rounds);
    }

    /// A copy of the loop that keeps the state in registers, for the end of a hash.
    #[inline(always)]
    fn absorb_in_place(&mut self, words: &[u64], rounds: NonZeroU32) {
        let [mut v0, mut v1, mut v2, mut v3] = self.0;
        for word in words {
            v3 ^= word;
            for _ in 0..rounds.get() {
                v0 = v0.wrapping_add(v1);
                v1 = rotate_into(v0, v1, 13);
                v2 = v2.wrapping_add(v3);
                v3 = rotate_into(v2, v3, 16);
                v0 = v0.rotate_left(32).wrapping_add(v3);
                v3 = rotate_into(v0, v3, 21);
                v2 = v2.wrapping_add(v1);
                v1 = rotate_into(v2, v1, 17);
                v2 = v2.rotate_left(32);
            }
            v0 ^= word;
        }
        self.0 = [v0, v1, v2, v3];
    }

    #[inline(always)]
    fn finish(&mut self, rounds: NonZeroU32) -> u64 {
        self.0[2] ^= 0xff;
        self.absorb_in_place(&[0], rounds);
        self.0[0] ^ self.0[1] ^ self.0[2] ^ self.0[3]
    }
}

/// `to ^ word.rotate_left(bits)`, in an order in which an Arm's `eor` does the shifts for nothing.
#[inline(always)]
fn rotate_into(to: u64, word: u64, bits: u32) -> u64 {
    let (low, high) = (word as u32, (word >> 32) as u32);
    let half = |to: u32, own: u32, other: u32| (to ^ own << bits) ^ other >> (32 - bits);
    u64::from(half(to as u32, low, high)) | u64::from(half((to >> 32) as u32, high, low)) << 32
}

/// The last word of a message of `len` bytes, which holds those after the last whole word.
#[inline]
fn last_word(mut tail: [u8; 8], len: usize) -> u64 {
    tail[7] = len as u8;
    u64::from_le_bytes(tail)
}

/// SipHash-2-4 of the two words of `prefix` followed by `bytes`.
#[inline]
pub(crate) fn mac(key: &[u8; 16], prefix: [u64; 2], bytes: &[u8]) -> u64 {
    let (mut state, (whole, rest)) = (State::new(u128::from_le_bytes(*key)), bytes.as_chunks());
    // Words are handed over four at a time, which is all that most steady datagrams have.
    let (mut words, mut count) = ([prefix[0], prefix[1], 0, 0], 2);
    for word in whole {
        (words[count % 4], count) = (u64::from_le_bytes(*word), (count + 1) % 4);
        if count == 0 {
            state.absorb(&words, TWO);
        }
    }
    let tail = match bytes.last_chunk() {
        Some(&last) => u64::from_le_bytes(last) >> 8 >> (56 - 8 * rest.len()),
        None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    words[count % 4] = last_word(tail.to_le_bytes(), 16 + bytes.len());
    state.absorb_in_place(&words[..=count % 4], TWO);
    state.finish(TWO.saturating_add(2))
}

/// SipHash-1-3 with a key of zeros, of bytes that come in pieces.
pub(crate) struct SipStream {
    state: State,
    tail: [u8; 8],
    len: usize,
}

impl SipStream {
    pub fn new() -> Self {
        Self { state: State::new(0), tail: [0; 8], len: 0 }
    }

    pub fn write(&mut self, mut bytes: &[u8]) {
        while let Some((&byte, rest)) = bytes.split_first() {
            if let Some((word, rest)) =
                bytes.split_first_chunk().filter(|_| self.len.is_multiple_of(8))
            {
                (self.tail, self.len, bytes) = (*word, self.len + 8, rest);
            } else {
                self.tail[self.len % 8] = byte;
                (self.len, bytes) = (self.len + 1, rest);
            }
            if self.len.is_multiple_of(8) {
                self.state.absorb(&[u64::from_le_bytes(core::mem::take(&mut self.tail))], ONE);
            }
        }
    }

    pub fn finish(&mut self) -> u64 {
        self.state.absorb(&[last_word(self.tail, self.len)], ONE);
        self.state.finish(ONE.saturating_add(2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core::hash::Hasher;

    #[test]
    fn a_stream_in_any_pieces_hashes_as_the_siphasher_crate_does() {
        let bytes: [u8; 40] = core::array::from_fn(|index| (index * 37) as u8);
        for (len, piece) in (0..=40).flat_map(|len| [1, 3, 8, 19].map(|piece| (len, piece))) {
            let (mut ours, mut theirs) = (SipStream::new(), siphasher::sip::SipHasher13::new());
            bytes[..len].chunks(piece).for_each(|piece| ours.write(piece));
            theirs.write(&bytes[..len]);
            assert_eq!(ours.finish(), theirs.finish());
        }
    }
}
