//! Portable digests of states, and the chain that links them.

mod mixer;

pub(crate) use mixer::{is_for_digest, page_digest};

use core::fmt;
use mixer::Mixer;
use serde::{Deserialize, Serialize};

/// The hash of one state, equal on every word size and byte order.
///
/// It covers values, lengths and variant numbers, not names. A change within one number of up to
/// 32 bits always alters it; other accidents go unseen about once in 2³². It is not cryptographic.
///
/// ```
/// use tickstep::Digest;
///
/// assert_eq!(Digest::of(&7_usize), Digest::of(&7_u64));
/// assert_ne!(Digest::of(&(1, 2)), Digest::of(&(2, 1)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Digest(u32);

impl Digest {
    /// The digest of everything that `value` serialises. If its `Serialize` fails, that is the
    /// digest of what came before the failure, and of the failure.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        let mut mixer = Mixer::new();
        if value.serialize(&mut mixer).is_err() {
            mixer.mark_failure();
        }
        Self(mixer.finish())
    }

    /// The digest of raw bytes, such as a game's assets.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        let mut mixer = Mixer::new();
        mixer.bytes(bytes);
        Self(mixer.finish())
    }

    /// The digest with these bits.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The digest as a number.
    pub const fn bits(self) -> u32 {
        self.0
    }
}

/// The digests of a match's start and of every confirmed frame since, folded into one value.
/// Once two chains differ they stay different, so comparing any later frame finds a desync: for
/// certain if the states agree again, and otherwise but for one chance in 2³² a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Checksum(u32);

impl Checksum {
    /// The checksum of a start state with this digest.
    pub const fn start(digest: Digest) -> Self {
        Self(0).then(digest)
    }

    /// The checksum one frame later, whose state has this digest.
    #[must_use]
    pub const fn then(self, digest: Digest) -> Self {
        Self(mixer::round(self.0, digest.0))
    }

    /// The checksum with these bits.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The checksum as a number.
    pub const fn bits(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}
