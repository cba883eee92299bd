//! The fields of a control message's body. Numbers are varints, seven bits to a byte and lowest
//! first; a cabinet, a set of seats or a flag is one byte; an optional field follows a flag.
//!
//! These are the bytes that postcard would give, in a tenth of its flash.

use super::Reject;
use crate::{Cabinet, CabinetSet, Frame};

/// Something that travels in a body.
pub(crate) trait Field: Sized {
    fn put(&self, to: &mut Writer<'_>);
    /// Gives any value if the reader fails.
    fn take(from: &mut Reader<'_>) -> Self;
}

/// Reads a body, and returns it with the raw bytes after it.
#[inline]
pub(crate) fn parse<T: Field>(bytes: &[u8]) -> Result<(T, &[u8]), Reject> {
    let mut reader = Reader { bytes, failed: false };
    let body = T::take(&mut reader);
    if reader.failed { Err(Reject::Malformed) } else { Ok((body, reader.bytes)) }
}

/// Every body fits a datagram, so only the raw bytes after one have to mind the room.
pub(crate) struct Writer<'b> {
    buffer: &'b mut [u8],
    len: usize,
}

impl<'b> Writer<'b> {
    /// Goes on after the first `len` bytes of `buffer`.
    pub fn new(buffer: &'b mut [u8], len: usize) -> Self {
        Self { buffer, len }
    }

    #[inline]
    pub fn put<T: Field>(&mut self, field: &T) {
        field.put(self);
    }

    #[inline(never)]
    pub fn byte(&mut self, byte: u8) {
        if let Some(slot) = self.buffer.get_mut(self.len) {
            *slot = byte;
            self.len += 1;
        }
    }

    #[inline(never)]
    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    /// Appends all of `bytes` or, returning false, none.
    #[inline(never)]
    pub fn raw(&mut self, bytes: &[u8]) -> bool {
        self.fill(|room| {
            room.get_mut(..bytes.len()).map(|to| to.copy_from_slice(bytes)).map(|()| bytes.len())
        })
    }

    /// Has `write` use the room that is left and say how much it took, if it succeeds.
    pub fn fill(&mut self, write: impl FnOnce(&mut [u8]) -> Option<usize>) -> bool {
        let written = self.buffer.get_mut(self.len..).and_then(write);
        self.len += written.unwrap_or(0);
        written.is_some()
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

/// Remembers a failure, so that only the end of a body has to check for one.
pub(crate) struct Reader<'b> {
    bytes: &'b [u8],
    failed: bool,
}

impl Reader<'_> {
    #[inline]
    pub fn take<T: Field>(&mut self) -> T {
        T::take(self)
    }

    /// A byte that must not be above `most`.
    #[inline(never)]
    pub fn byte(&mut self, most: u8) -> u8 {
        match self.bytes.split_first() {
            Some((&byte, rest)) if byte <= most => {
                self.bytes = rest;
                byte
            }
            _ => {
                self.failed = true;
                0
            }
        }
    }

    #[inline(never)]
    fn varint(&mut self, bits: u32) -> u64 {
        let (mut value, mut shift) = (0, 0);
        loop {
            let byte =
                self.byte(if bits - shift < 8 { (1 << (bits - shift)) - 1 } else { u8::MAX });
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value;
            }
            shift += 7;
        }
    }
}

/// Implements [`Field`] for a type that travels as another.
macro_rules! field_as {
    ($type:ty as $wire:ty, $to:expr, $from:expr) => {
        impl $crate::wire::body::Field for $type {
            #[inline]
            fn put(&self, to: &mut $crate::wire::body::Writer<'_>) {
                to.put::<$wire>(&($to)(*self));
            }

            #[inline]
            fn take(from: &mut $crate::wire::body::Reader<'_>) -> Self {
                ($from)(from.take::<$wire>())
            }
        }
    };
}

/// Implements [`Field`] for a struct, whose fields travel in this order.
macro_rules! fields {
    ($type:ty: $($field:ident),+) => {
        impl $crate::wire::body::Field for $type {
            fn put(&self, to: &mut $crate::wire::body::Writer<'_>) {
                $(to.put(&{ self.$field });)+
            }

            fn take(from: &mut $crate::wire::body::Reader<'_>) -> Self {
                Self { $($field: from.take()),+ }
            }
        }
    };
}

pub(super) use {field_as, fields};

macro_rules! varints {
    ($($type:ty),*) => {$(
        impl Field for $type {
            #[inline(never)]
            fn put(&self, to: &mut Writer<'_>) {
                to.varint((*self).into());
            }

            #[inline]
            fn take(from: &mut Reader<'_>) -> Self {
                from.varint(Self::BITS) as Self
            }
        }
    )*};
}

varints!(u16, u32, u64);
field_as!(Frame as u32, Frame::number, Frame::new);
field_as!(CabinetSet as u16, CabinetSet::bits, CabinetSet::from_bits);

impl Field for u8 {
    fn put(&self, to: &mut Writer<'_>) {
        to.byte(*self);
    }

    fn take(from: &mut Reader<'_>) -> Self {
        from.byte(Self::MAX)
    }
}

impl Field for bool {
    fn put(&self, to: &mut Writer<'_>) {
        to.byte((*self).into());
    }

    fn take(from: &mut Reader<'_>) -> Self {
        from.byte(1) == 1
    }
}

impl Field for Cabinet {
    fn put(&self, to: &mut Writer<'_>) {
        to.byte(self.number());
    }

    fn take(from: &mut Reader<'_>) -> Self {
        Self::new(from.byte(Self::COUNT as u8 - 1))
    }
}

impl<T: Field> Field for Option<T> {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(&self.is_some());
        if let Some(field) = self {
            to.put(field);
        }
    }

    fn take(from: &mut Reader<'_>) -> Self {
        from.take::<bool>().then(|| from.take())
    }
}

/// A last field that release 0.1.0 neither writes nor reads.
#[derive(Clone, Copy)]
pub(crate) struct Later<T>(pub Option<T>);

impl<T: Field> Field for Later<T> {
    fn put(&self, to: &mut Writer<'_>) {
        if let Some(field) = &self.0 {
            to.put(field);
        }
    }

    fn take(from: &mut Reader<'_>) -> Self {
        Self((!from.bytes.is_empty()).then(|| from.take()))
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn put(&self, to: &mut Writer<'_>) {
        self.iter().for_each(|field| to.put(field));
    }

    fn take(from: &mut Reader<'_>) -> Self {
        let mut fields = [T::default(); N];
        fields.iter_mut().for_each(|field| *field = from.take());
        fields
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;
    use core::fmt::Debug;
    use serde::Serialize;
    use serde::de::DeserializeOwned;

    fn agrees_with_postcard<T: Field + Serialize + DeserializeOwned + PartialEq + Debug>() {
        let (mut rng, mut accepted) = (Rng::new(1), 0);
        for _ in 0..5000 {
            let bytes =
                [(); 12].map(|()| [0, 1, 3, 15, 16, 0x80, 0xff, 0xff][rng.next_u32() as usize % 8]);
            let bytes = &bytes[..rng.next_u32() as usize % 13];
            let ours = parse::<T>(bytes).ok();
            assert_eq!(ours, postcard::take_from_bytes::<T>(bytes).ok(), "{bytes:?}");
            if let Some((value, _)) = ours {
                let (mut buffer, mut expected) = ([0; 12], [0; 12]);
                let mut writer = Writer::new(&mut buffer, 0);
                writer.put(&value);
                let len = writer.len();
                assert_eq!(buffer[..len], *postcard::to_slice(&value, &mut expected).unwrap());
                accepted += 1;
            }
        }
        assert!(accepted > 100);
    }

    #[test]
    fn fields_are_read_refused_and_written_as_postcard_does() {
        agrees_with_postcard::<u64>();
        agrees_with_postcard::<Option<Frame>>();
        agrees_with_postcard::<[CabinetSet; 2]>();
        agrees_with_postcard::<Option<Cabinet>>();
    }
}
