//! The tag that ends a datagram and ties it to one link or epoch.

use super::Reject;
use crate::salt::Salt;
use core::fmt;
use core::hash::Hasher;
use siphasher::sip::SipHasher24;

/// An operator's secret. With it every datagram carries a 64-bit SipHash-2-4 MAC, so that forged
/// ones are dropped. Nothing is encrypted.
#[derive(Clone, Copy)]
pub struct SharedKey {
    bytes: [u8; 16],
    // Called through a pointer so that firmware without a key links no SipHash.
    mac: fn(&[u8; 16], Salt, u64, &[u8]) -> u64,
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

fn siphash(key: &[u8; 16], salt: Salt, context: u64, bytes: &[u8]) -> u64 {
    let mut hasher = SipHasher24::new_with_key(key);
    hasher.write([salt.0.to_le_bytes(), context.to_le_bytes()].as_flattened());
    hasher.write(bytes);
    hasher.finish()
}

/// The tag without a key. It catches damage and stale datagrams, not forgers.
pub(crate) fn check(salt: Salt, context: u64, bytes: &[u8]) -> u32 {
    // With one multiplication, flips of two particular bits in neighbouring words would cancel.
    fn absorb(state: u32, word: u32) -> u32 {
        let mixed = (state ^ word).wrapping_mul(0x9e37_79b1);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b).rotate_left(13)
    }
    let (words, tail) = bytes.as_chunks();
    let mut state = absorb(salt.0 as u32, context as u32);
    state = absorb(state ^ (salt.0 >> 32) as u32, (context >> 32) as u32);
    state = words.iter().fold(state, |state, word| absorb(state, u32::from_le_bytes(*word)));
    // The leading 1 makes trailing zeros count.
    absorb(state, tail.iter().fold(1, |word, &byte| word << 8 | u32::from(byte)))
}

/// Writes and checks tags, with or without a key.
#[derive(Clone, Copy)]
pub(crate) struct Tagger(pub Option<SharedKey>);

impl Tagger {
    pub const MAX_LEN: usize = 8;

    /// Zero without a key.
    pub fn mac(&self, salt: Salt, context: u64, bytes: &[u8]) -> u64 {
        self.0.as_ref().map_or(0, |key| (key.mac)(&key.bytes, salt, context, bytes))
    }

    /// Puts the tag after the first `len` bytes and returns the whole length. `context` is
    /// covered without being sent.
    #[inline(never)]
    pub fn append(&self, salt: Salt, context: u64, buffer: &mut [u8], len: usize) -> Option<usize> {
        let (body, tag) = buffer.split_at_mut_checked(len)?;
        if self.0.is_some() {
            *tag.first_chunk_mut()? = self.mac(salt, context, body).to_le_bytes();
            Some(len + 8)
        } else {
            *tag.first_chunk_mut()? = check(salt, context, body).to_le_bytes();
            Some(len + 4)
        }
    }

    /// The datagram without its tag, if that is right.
    #[inline(never)]
    pub fn verify<'d>(
        &self,
        salt: Salt,
        context: u64,
        whole: &'d [u8],
    ) -> Result<&'d [u8], Reject> {
        let (body, sound) = if self.0.is_some() {
            let (body, tag) = whole.split_last_chunk().ok_or(Reject::Malformed)?;
            (body, u64::from_le_bytes(*tag) == self.mac(salt, context, body))
        } else {
            let (body, tag) = whole.split_last_chunk().ok_or(Reject::Malformed)?;
            (body, u32::from_le_bytes(*tag) == check(salt, context, body))
        };
        // A fuzzer could never guess a tag, and would test nothing behind it.
        if sound || cfg!(fuzzing) { Ok(body) } else { Err(Reject::BadTag) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flip_of_one_or_two_bits_changes_the_check() {
        let packet = *b"fifteen bytes..";
        let sound = check(Salt(7), 9, &packet);
        for first in 0..packet.len() * 8 {
            for second in first..packet.len() * 8 {
                let mut damaged = packet;
                damaged[first / 8] ^= 1 << (first % 8);
                damaged[second / 8] ^= u8::from(second != first) << (second % 8);
                assert_ne!(check(Salt(7), 9, &damaged), sound, "bits {first} and {second}");
            }
        }
    }

    #[test]
    fn a_tag_holds_only_with_its_own_salt_context_and_key() {
        let keyed = |byte| Tagger(Some(SharedKey::new([byte; 16])));
        for tagger in [Tagger(None), keyed(1)] {
            let mut buffer = *b"abc.........";
            let len = tagger.append(Salt(1), 2, &mut buffer, 3).unwrap();
            let whole = &buffer[..len];
            assert_eq!(tagger.verify(Salt(1), 2, whole), Ok(&b"abc"[..]));
            assert!(tagger.verify(Salt(1 | 1 << 40), 2, whole).is_err());
            assert!(tagger.verify(Salt(1), 2 | 1 << 40, whole).is_err());
            assert!(keyed(2).verify(Salt(1), 2, whole).is_err());
        }
    }
}
