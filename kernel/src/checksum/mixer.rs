//! A serde `Serializer` that hashes values as 32-bit words, without encoding them first.
//!
//! | value | words |
//! |---|---|
//! | up to 32 bits | one; a signed integer is sign-extended |
//! | 64 or 128 bits, `usize` as 64 | lowest first |
//! | bytes, string | the length, then little-endian words, the last padded with zeros |
//! | option, enum | the variant's number, then its content |
//! | sequence, map | the length, then the items; if it is unknown, 1 before each item and 0 last |
//! | tuple, struct | the fields |
//! | tracked memory | one, the sum of its pages' digests |

use core::any::type_name;
use core::fmt::{self, Write};
use serde::ser::{self, Serialize, Serializer};

const PRIME_1: u32 = 0x9e37_79b1;
const PRIME_2: u32 = 0x85eb_ca77;
const PRIME_3: u32 = 0xc2b2_ae3d;

/// The word that stands where a field was skipped or `Serialize` failed.
const MISSING: u32 = 0x27d4_eb2f;

/// The round of xxHash32: three instructions on a Cortex-M3, and one-to-one in either argument.
/// With one multiplication fewer, a word's top bit would cancel against one bit of the next word.
#[inline(always)]
pub(super) const fn round(state: u32, word: u32) -> u32 {
    state.wrapping_add(word.wrapping_mul(PRIME_2)).rotate_left(13).wrapping_mul(PRIME_1)
}

pub(super) struct Mixer(u32);

impl Mixer {
    #[inline]
    pub(super) fn new() -> Self {
        Self(PRIME_3)
    }

    #[inline(always)]
    fn word(&mut self, word: u32) {
        self.0 = round(self.0, word);
    }

    #[inline]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        // By value, so that the mixer's address does not escape and it can stay in a register.
        self.0 = mix_bytes(self.0, bytes);
    }

    #[inline]
    pub(super) fn mark_failure(&mut self) {
        self.word(MISSING);
    }

    #[inline]
    pub(super) fn finish(self) -> u32 {
        let mixed = (self.0 ^ (self.0 >> 15)).wrapping_mul(PRIME_2);
        let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(PRIME_3);
        mixed ^ (mixed >> 16)
    }
}

fn mix_bytes(mut state: u32, bytes: &[u8]) -> u32 {
    let mix = |state, word: &[u8; 4]| round(state, u32::from_le_bytes(*word));
    state = round(state, bytes.len() as u32);
    let (words, tail) = bytes.as_chunks::<4>();
    // A processor without unaligned loads has to be told that it may load whole words.
    let (blocks, rest) = words.as_chunks::<8>();
    let words = if let Ok(blocks) = bytemuck::try_cast_slice(blocks) {
        state = mix_aligned(state, blocks);
        rest
    } else {
        // Unrolled by hand, since firmware is usually optimised for size.
        let (blocks, rest) = words.as_chunks::<4>();
        for [a, b, c, d] in blocks {
            state = mix(mix(mix(mix(state, a), b), c), d);
        }
        rest
    };
    state = words.iter().fold(state, mix);
    if tail.is_empty() {
        return state;
    }
    round(state, tail.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)))
}

/// The words are little-endian. Inlined, or with four to a block, a Cortex-M0 runs out of registers.
#[inline(never)]
fn mix_aligned(mut state: u32, blocks: &[[u32; 8]]) -> u32 {
    let mix = |state, word: &u32| round(state, u32::from_le(*word));
    for [a, b, c, d, e, f, g, h] in blocks {
        state = mix(mix(mix(mix(state, a), b), c), d);
        state = mix(mix(mix(mix(state, e), f), g), h);
    }
    state
}

/// The digest of one page of a tracked memory: of its number, then its little-endian words.
#[inline(never)]
pub(crate) fn page_digest(number: u32, page: &[u32; 16]) -> u32 {
    Mixer(mix_aligned(round(PRIME_3, number), page.as_chunks().0)).finish()
}

/// Whether `S` is the mixer, for a value that keeps its own digest. A serialiser that borrows has
/// no `TypeId`, hence the names. The compiler resolves it.
#[inline(always)]
pub(crate) fn is_for_digest<S: Serializer>() -> bool {
    type_name::<S>() == type_name::<&mut Mixer>()
}

/// A word for each byte, so that it does not matter in which pieces `Display` writes them.
impl Write for Mixer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.word(byte.into()));
        Ok(())
    }
}

macro_rules! single_words {
    ($($method:ident($type:ty)),*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> fmt::Result {
            self.serialize_u32(value as u32)
        }
    )*};
}

impl<'a> Serializer for &'a mut Mixer {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Items<'a>;
    type SerializeMap = Items<'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    single_words!(serialize_bool(bool), serialize_char(char));
    single_words!(serialize_u8(u8), serialize_u16(u16));
    single_words!(serialize_i8(i8), serialize_i16(i16), serialize_i32(i32));

    #[inline(always)]
    fn serialize_u32(self, value: u32) -> fmt::Result {
        self.word(value);
        Ok(())
    }

    #[inline(always)]
    fn serialize_u64(self, value: u64) -> fmt::Result {
        self.word(value as u32);
        self.serialize_u32((value >> 32) as u32)
    }

    #[inline(always)]
    fn serialize_i64(self, value: i64) -> fmt::Result {
        self.serialize_u64(value as u64)
    }

    #[inline]
    fn serialize_u128(self, value: u128) -> fmt::Result {
        self.serialize_u64(value as u64)?;
        self.serialize_u64((value >> 64) as u64)
    }

    #[inline]
    fn serialize_i128(self, value: i128) -> fmt::Result {
        self.serialize_u128(value as u128)
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> fmt::Result {
        self.serialize_u32(value.to_bits())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> fmt::Result {
        self.serialize_u64(value.to_bits())
    }

    #[inline]
    fn serialize_bytes(self, bytes: &[u8]) -> fmt::Result {
        self.bytes(bytes);
        Ok(())
    }

    #[inline]
    fn serialize_str(self, text: &str) -> fmt::Result {
        self.serialize_bytes(text.as_bytes())
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, value: &T) -> fmt::Result {
        write!(self, "{value}")?;
        // No byte has this value, so it ends the text.
        self.serialize_u32(u32::MAX)
    }

    #[inline(always)]
    fn serialize_none(self) -> fmt::Result {
        self.serialize_u32(0)
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> fmt::Result {
        self.word(1);
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_unit(self) -> fmt::Result {
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &str) -> fmt::Result {
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &str, variant: u32, _: &str) -> fmt::Result {
        self.serialize_u32(variant)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> fmt::Result {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        variant: u32,
        _: &str,
        value: &T,
    ) -> fmt::Result {
        self.word(variant);
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_seq(self, length: Option<usize>) -> Result<Items<'a>, fmt::Error> {
        if let Some(length) = length {
            self.word(length as u32);
        }
        Ok(Items { mixer: self, marked: length.is_none() })
    }

    #[inline(always)]
    fn serialize_map(self, length: Option<usize>) -> Result<Items<'a>, fmt::Error> {
        self.serialize_seq(length)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, fmt::Error> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &str,
        variant: u32,
        _: &str,
        _: usize,
    ) -> Result<Self, fmt::Error> {
        self.word(variant);
        Ok(self)
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &str,
        variant: u32,
        _: &str,
        _: usize,
    ) -> Result<Self, fmt::Error> {
        self.word(variant);
        Ok(self)
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Implements one of serde's traits for values with a fixed number of fields.
macro_rules! fields {
    ($trait:ident::$method:ident($($name:ty)?) $(, $skip:ident)?) => {
        impl ser::$trait for &mut Mixer {
            type Ok = ();
            type Error = fmt::Error;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> fmt::Result {
                value.serialize(&mut **self)
            }

            $(
                #[inline]
                fn $skip(&mut self, _: &str) -> fmt::Result {
                    self.serialize_u32(MISSING)
                }
            )?

            #[inline(always)]
            fn end(self) -> fmt::Result {
                Ok(())
            }
        }
    };
}

fields!(SerializeTuple::serialize_element());
fields!(SerializeTupleStruct::serialize_field());
fields!(SerializeTupleVariant::serialize_field());
fields!(SerializeStruct::serialize_field(&str), skip_field);
fields!(SerializeStructVariant::serialize_field(&str), skip_field);

/// A sequence or map being mixed.
pub(super) struct Items<'a> {
    mixer: &'a mut Mixer,
    /// Its length was not known beforehand, so marks must show where it ends.
    marked: bool,
}

impl ser::SerializeSeq for Items<'_> {
    type Ok = ();
    type Error = fmt::Error;

    #[inline(always)]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> fmt::Result {
        if self.marked {
            self.mixer.word(1);
        }
        item.serialize(&mut *self.mixer)
    }

    #[inline(always)]
    fn end(self) -> fmt::Result {
        if self.marked {
            self.mixer.word(0);
        }
        Ok(())
    }
}

impl ser::SerializeMap for Items<'_> {
    type Ok = ();
    type Error = fmt::Error;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> fmt::Result {
        ser::SerializeSeq::serialize_element(self, key)
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> fmt::Result {
        value.serialize(&mut *self.mixer)
    }

    #[inline]
    fn end(self) -> fmt::Result {
        ser::SerializeSeq::end(self)
    }
}
