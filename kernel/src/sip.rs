//! SipHash, for the tags of datagrams and the checks of records. All rounds share one loop, where the
//! `siphasher` crate unrolls them into 3.5 KB of a Cortex-M3's flash.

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

    /// Adds each of `words` with so many `rounds`. If they are the `last`, it then runs two rounds
    /// more than that to finish, as both SipHash-1-3 and SipHash-2-4 do.
    #[inline(never)]
    fn absorb(&mut self, words: &[u64], mut rounds: u32, mut last: bool) {
        let ([mut v0, mut v1, mut v2, mut v3], mut words) = (self.0, words.iter());
        loop {
            let word = match words.next() {
                Some(&word) => word,
                None if core::mem::take(&mut last) => {
                    (v2, rounds) = (v2 ^ 0xff, rounds + 2);
                    0
                }
                None => break,
            };
            v3 ^= word;
            for _ in 0..rounds {
                v0 = v0.wrapping_add(v1);
                v1 = v1.rotate_left(13) ^ v0;
                v2 = v2.wrapping_add(v3);
                v3 = v3.rotate_left(16) ^ v2;
                v0 = v0.rotate_left(32).wrapping_add(v3);
                v3 = v3.rotate_left(21) ^ v0;
                v2 = v2.wrapping_add(v1);
                v1 = v1.rotate_left(17) ^ v2;
                v2 = v2.rotate_left(32);
            }
            v0 ^= word;
        }
        self.0 = [v0, v1, v2, v3];
    }

    #[inline]
    fn hash(&self) -> u64 {
        self.0[0] ^ self.0[1] ^ self.0[2] ^ self.0[3]
    }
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
            state.absorb(&words, 2, false);
        }
    }
    let tail = rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    words[count % 4] = last_word(tail.to_le_bytes(), 16 + bytes.len());
    state.absorb(&words[..=count % 4], 2, true);
    state.hash()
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
                self.state.absorb(&[u64::from_le_bytes(core::mem::take(&mut self.tail))], 1, false);
            }
        }
    }

    pub fn finish(&mut self) -> u64 {
        self.state.absorb(&[last_word(self.tail, self.len)], 1, true);
        self.state.hash()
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
