//! Digests notice every small accident, and never change between releases.

use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, HashSet};
use tickstep::math::Rng;
use tickstep::{Array, Checksum, Digest};

const FIELDS: usize = 64;

/// States like those of games: random words, small numbers, whole `Fx`, lone bits, mostly zeros.
fn sample() -> impl Iterator<Item = Array<u32, FIELDS>> {
    let mut rng = Rng::new(1);
    (0..1000).map(move |n| {
        Array(std::array::from_fn(|_| match n % 5 {
            0 => rng.next_u32(),
            1 => rng.below(8).wrapping_sub(4),
            2 => rng.below(320) << 16,
            3 => 1 << rng.below(32),
            _ => u32::from(rng.chance(1, 8)) << 31,
        }))
    })
}

#[test]
fn every_flipped_bit_changes_the_digest() {
    for mut state in sample() {
        let digest = Digest::of(&state);
        for bit in 0..FIELDS * 32 {
            state[bit / 32] ^= 1 << (bit % 32);
            assert_ne!(Digest::of(&state), digest);
            state[bit / 32] ^= 1 << (bit % 32);
        }
    }
}

#[test]
fn every_swap_of_unequal_fields_changes_the_digest() {
    for mut state in sample() {
        let digest = Digest::of(&state);
        for (a, b) in (0..FIELDS).flat_map(|a| (0..a).map(move |b| (a, b))) {
            state.swap(a, b);
            assert_eq!(Digest::of(&state) == digest, state[a] == state[b]);
            state.swap(a, b);
        }
    }
}

#[test]
fn flipped_bits_in_neighbouring_fields_do_not_cancel() {
    for state in sample() {
        let digest = Digest::of(&(state[0], state[1]));
        for (a, b) in (0..32).flat_map(|a| (0..32).map(move |b| (a, b))) {
            assert_ne!(Digest::of(&(state[0] ^ 1 << a, state[1] ^ 1 << b)), digest);
        }
    }
}

#[test]
fn every_bit_and_the_length_of_bytes_count() {
    let mut seen = HashSet::new();
    for length in 0..40 {
        assert!(seen.insert(Digest::of_bytes(&vec![0; length])));
        for bit in 0..length * 8 {
            let mut bytes = vec![0; length];
            bytes[bit / 8] = 1 << (bit % 8);
            assert!(seen.insert(Digest::of_bytes(&bytes)));
        }
    }
}

#[test]
fn bytes_hash_alike_at_every_alignment() {
    let bytes: Vec<u8> = (1..=70).collect();
    for (offset, length) in (0..4).flat_map(|offset| (0..=70).map(move |length| (offset, length))) {
        let moved = [&[0; 3][..offset], &bytes[..length]].concat();
        assert_eq!(Digest::of_bytes(&moved[offset..]), Digest::of_bytes(&bytes[..length]));
    }
}

/// A sequence that does not know its length beforehand.
struct Uncounted(&'static [u8]);

impl Serialize for Uncounted {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.iter().filter(|_| true))
    }
}

#[derive(Serialize)]
enum Shape {
    Unit,
    Newtype(u8),
    Tuple(u8, u8),
    Struct {
        #[serde(skip_serializing_if = "Option::is_none")]
        a: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        b: Option<u8>,
    },
}

#[track_caller]
fn assert_words(value: impl Serialize, words: impl Serialize) {
    assert_eq!(Digest::of(&value), Digest::of(&words));
}

#[test]
fn values_are_the_same_words_on_every_processor() {
    assert_words((true, 'a', 200_u8, -2_i8, -3_i16), [1, 97, 200, -2, -3]);
    assert_words((5_usize, -1_isize, 7_u64 << 32), [5, 0, -1, -1, 0, 7]);
    assert_words((3_i128 << 96, 1.0_f32, 2.0_f64), [0, 0, 0, 3, 0x3f80_0000, 0, 0x4000_0000]);
    assert_words(Array([1_u8, 2, 3, 4, 5]), [5, 0x0403_0201, 5]);
    assert_words("ab", [2, 0x6261]);
    assert_words(format_args!("{}", 12), [0x31, 0x32, -1]);
    assert_words((None::<u8>, Some(0), ()), [0, 1, 0]);
    assert_words((Shape::Unit, Shape::Newtype(9), Shape::Tuple(8, 7)), [0, 1, 9, 2, 8, 7]);
    assert_words(heapless::Vec::<u8, 64>::from_array([8, 9]), [2, 8, 9]);
    assert_words(BTreeMap::from([(4, 5)]), [1, 4, 5]);
    assert_words(Uncounted(&[8, 9]), [1, 8, 1, 9, 0]);
}

#[test]
fn a_value_that_moves_to_the_next_field_changes_the_digest() {
    assert_ne!(Digest::of(&(vec![1], vec![0; 0])), Digest::of(&(vec![0; 0], vec![1])));
    let (one, none) = (Uncounted(&[0]), Uncounted(&[]));
    assert_ne!(Digest::of(&(&one, &none)), Digest::of(&(&none, &one)));
    let digest = |a, b| Digest::of(&Shape::Struct { a, b });
    assert_ne!(digest(Some(1), None), digest(None, Some(1)));
}

#[test]
fn a_failing_serialize_still_hashes_what_came_before() {
    let busy = std::cell::RefCell::new(0);
    let _borrow = busy.borrow_mut();
    assert_ne!(Digest::of(&(1, &busy)), Digest::of(&(2, &busy)));
    assert_ne!(Digest::of(&(1, &busy)), Digest::of(&1));
}

#[test]
fn chains_that_differ_once_stay_different() {
    let mut rng = Rng::new(2);
    let mut digest = || Digest::from_bits(rng.next_u32());
    for bit in 0..32 {
        let first = digest();
        let good = Checksum::start(first);
        let bad = Checksum::start(Digest::from_bits(first.bits() ^ 1 << bit));
        let (mut good, mut healed, mut astray) = (good, bad, bad);
        for _ in 0..10_000 {
            assert!(good != healed && good != astray);
            let next = digest();
            (good, healed, astray) = (good.then(next), healed.then(next), astray.then(digest()));
        }
    }
}

#[test]
fn golden_values() {
    let bytes: Vec<u8> = (0..=42).collect();
    let digests = [Digest::of(&()), Digest::of(&[1, 2, 3]), Digest::of_bytes(&bytes)];
    assert_eq!(digests.map(Digest::bits), [0xdfa1_343d, 0xd205_aef4, 0x3856_d3b0]);
    assert_eq!(Checksum::start(digests[0]).then(digests[1]).to_string(), "bdb4a934");
}
