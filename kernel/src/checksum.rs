//! Portable digests of states, and the chain that links them.

use core::fmt;
use serde::{Deserialize, Serialize};

/// The hash of one state, equal on every word size and byte order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Digest(u32);

impl Digest {
    /// The digest of everything that `value` serialises.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Self {
        let hash = postcard::serialize_with_flavor(value, Fnv(0x811c_9dc5));
        Self(hash.unwrap_or_default())
    }

    /// The digest of raw bytes, such as a game's assets.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::of(bytes)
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

struct Fnv(u32);

impl postcard::ser_flavors::Flavor for Fnv {
    type Output = u32;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0 = (self.0 ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<u32> {
        Ok(self.0)
    }
}

/// The digests of a match's start and of every confirmed frame since, folded into one value.
/// Once two chains differ they stay different, so comparing any later frame finds a desync.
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
        Self((self.0 ^ digest.0).wrapping_mul(0x9e37_79b1).rotate_left(15))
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
