//! The tag that ends a datagram and ties it to one link or epoch.

use super::Reject;
use crate::salt::Salt;
use crate::sip;
use core::fmt;

/// An operator's secret. With it every datagram carries a 64-bit SipHash-2-4 MAC, so that forged
/// ones are dropped. Nothing is encrypted, and what a [`Line`](crate::Line) puts around a datagram
/// is not covered.
#[derive(Clone, Copy)]
pub struct SharedKey {
    bytes: [u8; 16],
    // Called through a pointer so that firmware without a key links no SipHash.
    mac: fn(&[u8; 16], &Covered, &[u8]) -> u64,
}

impl SharedKey {
    /// The key with these bytes, which should be random.
    pub const fn new(bytes: [u8; 16]) -> Self {
        Self { bytes, mac: siphash }
    }
}

impl fmt::Debug for SharedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedKey(..)")
    }
}

/// What a tag covers without it being sent.
#[derive(Clone, Copy)]
pub(crate) struct Covered {
    pub salt: Salt,
    pub context: [u32; 2],
}

impl Covered {
    pub const NOTHING: Self = Self::salt(Salt::NONE);

    pub const fn salt(salt: Salt) -> Self {
        Self { salt, context: [0; 2] }
    }
}

fn siphash(key: &[u8; 16], covered: &Covered, bytes: &[u8]) -> u64 {
    let [low, high] = covered.context;
    sip::mac(key, [covered.salt.0, u64::from(low) | u64::from(high) << 32], bytes)
}

/// The tag without a key. It catches damage and stale datagrams, not forgers.
#[inline(never)]
pub(crate) const fn check(covered: &Covered, mut bytes: &[u8]) -> u32 {
    // With one multiplication, flips of two particular bits in neighbouring words would cancel.
    const fn absorb(state: u32, word: u32) -> u32 {
        let mixed = (state ^ word).wrapping_mul(0x9e37_79b1);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b).rotate_left(13)
    }
    let mut state = absorb(covered.salt.0 as u32, covered.context[0]);
    state = absorb(state ^ (covered.salt.0 >> 32) as u32, covered.context[1]);
    // Every datagram has these, so they are spared the loop.
    if let Some((first, rest)) = bytes.split_first_chunk() {
        let first = u64::from_le_bytes(*first);
        (state, bytes) = (absorb(absorb(state, first as u32), (first >> 32) as u32), rest);
    }
    while let Some((word, rest)) = bytes.split_first_chunk() {
        (state, bytes) = (absorb(state, u32::from_le_bytes(*word)), rest);
    }
    // The leading 1 makes trailing zeros count.
    let tail = match *bytes {
        [] => 1,
        [a] => 1 << 8 | a as u32,
        [a, b] => u32::from_be_bytes([0, 1, a, b]),
        [a, b, c, ..] => u32::from_be_bytes([1, a, b, c]),
    };
    absorb(state, tail)
}

/// Writes and checks tags, with or without a key.
#[derive(Clone, Copy)]
pub(crate) struct Tagger(pub Option<SharedKey>);

impl Tagger {
    pub const MAX_LEN: usize = 8;

    /// Zero without a key.
    #[inline]
    pub fn mac(&self, covered: &Covered, bytes: &[u8]) -> u64 {
        self.0.as_ref().map_or(0, |key| (key.mac)(&key.bytes, covered, bytes))
    }

    /// Puts the tag after the first `len` bytes and returns the whole length.
    #[inline(always)]
    pub fn append(&self, covered: &Covered, buffer: &mut [u8], len: usize) -> Option<usize> {
        let (body, room) = buffer.split_at_mut_checked(len)?;
        let room = room.first_chunk_mut()?;
        let (tag, tag_len) = match self.0 {
            Some(_) => (self.mac(covered, body), 8),
            None => (check(covered, body).into(), 4),
        };
        *room = tag.to_le_bytes();
        Some(len + tag_len)
    }

    /// The datagram without its tag, if that is right.
    #[inline(always)]
    pub fn verify<'d>(&self, covered: &Covered, whole: &'d [u8]) -> Result<&'d [u8], Reject> {
        let (body, sound) = if self.0.is_some() {
            let (body, tag) = whole.split_last_chunk().ok_or(Reject::Malformed)?;
            (body, u64::from_le_bytes(*tag) == self.mac(covered, body))
        } else {
            let (body, tag) = whole.split_last_chunk().ok_or(Reject::Malformed)?;
            (body, u32::from_le_bytes(*tag) == check(covered, body))
        };
        // A fuzzer could never guess a tag, and would test nothing behind it.
        if sound || cfg!(fuzzing) { Ok(body) } else { Err(Reject::BadTag) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core::hash::Hasher;

    fn covered(salt: u64, context: u64) -> Covered {
        Covered { salt: Salt(salt), context: [context as u32, (context >> 32) as u32] }
    }

    #[test]
    fn the_mac_is_the_siphash_of_the_siphasher_crate() {
        let (key, bytes) = (*b"sixteen byte key", b"up to twenty bytes..");
        for bytes in (0..=20).map(|len| &bytes[..len]) {
            let mut theirs = siphasher::sip::SipHasher24::new_with_key(&key);
            theirs.write([7, 9 << 40].map(u64::to_le_bytes).as_flattened());
            theirs.write(bytes);
            assert_eq!(siphash(&key, &covered(7, 9 << 40), bytes), theirs.finish());
        }
    }

    #[test]
    fn every_flip_of_one_or_two_bits_changes_the_check() {
        let packet = *b"fifteen bytes..";
        let sound = check(&covered(7, 9), &packet);
        for first in 0..packet.len() * 8 {
            for second in first..packet.len() * 8 {
                let mut damaged = packet;
                damaged[first / 8] ^= 1 << (first % 8);
                damaged[second / 8] ^= u8::from(second != first) << (second % 8);
                assert_ne!(check(&covered(7, 9), &damaged), sound, "bits {first} and {second}");
            }
        }
    }

    #[test]
    fn a_tag_holds_only_with_its_own_salt_context_and_key() {
        let keyed = |byte| Tagger(Some(SharedKey::new([byte; 16])));
        for tagger in [Tagger(None), keyed(1)] {
            let mut buffer = *b"abc.........";
            let len = tagger.append(&covered(1, 2), &mut buffer, 3).unwrap();
            let whole = &buffer[..len];
            assert_eq!(tagger.verify(&covered(1, 2), whole), Ok(&b"abc"[..]));
            assert!(tagger.verify(&covered(1 | 1 << 40, 2), whole).is_err());
            assert!(tagger.verify(&covered(1, 2 | 1 << 40), whole).is_err());
            assert!(keyed(2).verify(&covered(1, 2), whole).is_err());
        }
    }
}
