//! Random numbers that are part of the state.

use super::Fx;
use serde::{Deserialize, Serialize};

/// A seeded generator to keep in a game's state, so that it is rolled back with the rest.
///
/// The algorithm is Chris Doty-Humphrey's SFC32: no multiplications, no bad states, and a period
/// of at least 2³². It is not for secrets.
///
/// ```
/// use tickstep::math::Rng;
///
/// let mut rng = Rng::new(7);
/// let mut snapshot = rng.clone();
/// assert_eq!(rng.below(6), snapshot.below(6));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Rng {
    words: [u32; 3],
    counter: u32,
}

impl Rng {
    /// The generator for this seed, usually [`Start::seed`](crate::Start::seed).
    pub const fn new(seed: u64) -> Self {
        let mut rng = Self { words: [0, seed as u32, (seed >> 32) as u32], counter: 1 };
        // Similar seeds give similar numbers for the first few rounds.
        while rng.counter <= 12 {
            rng.next_u32();
        }
        rng
    }

    /// 32 random bits.
    #[inline]
    pub const fn next_u32(&mut self) -> u32 {
        let [a, b, c] = self.words;
        let result = a.wrapping_add(b).wrapping_add(self.counter);
        self.words = [b ^ (b >> 9), c.wrapping_add(c << 3), c.rotate_left(21).wrapping_add(result)];
        self.counter = self.counter.wrapping_add(1);
        result
    }

    /// A number from 0 to `bound` - 1, or 0 if `bound` is 0. It always takes one draw, so each
    /// number's probability is off by up to 2⁻³².
    #[inline]
    pub const fn below(&mut self, bound: u32) -> u32 {
        ((self.next_u32() as u64 * bound as u64) >> 32) as u32
    }

    /// True about `times` times in `out_of`.
    #[inline]
    pub const fn chance(&mut self, times: u32, out_of: u32) -> bool {
        self.below(out_of) < times
    }

    /// A number that is at least 0 and less than 1.
    #[inline]
    pub const fn fraction(&mut self) -> Fx {
        Fx::from_bits((self.next_u32() >> 16) as i32)
    }
}
