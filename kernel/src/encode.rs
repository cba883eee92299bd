//! Postcard's encoding of states and of the fields of records. One serialiser measures, stores and
//! streams, so that a state's is linked once.

use crate::file::{Error, Sink};
use postcard::ser_flavors::Flavor;
use serde::Serialize;

pub(crate) trait Encode {
    fn encode(&self, out: &mut Output<'_>) -> Result<(), Error>;
}

impl<T: Serialize> Encode for T {
    #[inline(never)]
    fn encode(&self, out: &mut Output<'_>) -> Result<(), Error> {
        postcard::serialize_with_flavor(self, out).map_err(|_| Error::State)
    }
}

/// Bytes go into the buffer as far as they fit, and to any sink. All of them are counted.
pub(crate) struct Output<'a> {
    len: usize,
    buffer: &'a mut [u8],
    sink: Option<&'a mut dyn Sink>,
}

impl Output<'_> {
    #[inline(never)] // Every field ends up here.
    fn put(&mut self, bytes: &[u8]) {
        let start = self.len;
        self.len = start.saturating_add(bytes.len());
        match (self.buffer.get_mut(start..self.len), bytes, &mut self.sink) {
            // Most fields are one byte, for which a call of `memcpy` is slow.
            (Some([to]), &[byte], _) => *to = byte,
            (Some(to), _, None) => to.copy_from_slice(bytes),
            (_, _, Some(sink)) => sink.write(bytes),
            (None, _, None) => {}
        }
    }
}

impl Flavor for &mut Output<'_> {
    type Output = ();

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.put(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Returns the whole length, also if that is more than `buffer` holds.
#[inline(never)]
fn measure(value: &dyn Encode, buffer: &mut [u8]) -> Result<usize, Error> {
    let mut out = Output { len: 0, buffer, sink: None };
    value.encode(&mut out).map(|()| out.len)
}

pub(crate) fn size_of(value: &dyn Encode) -> Result<usize, Error> {
    measure(value, &mut [])
}

/// Returns the length, if it fits.
pub(crate) fn to_slice(value: &dyn Encode, buffer: &mut [u8]) -> Option<usize> {
    measure(value, buffer).ok().filter(|&len| len <= buffer.len())
}

pub(crate) fn to_sink(value: &dyn Encode, sink: &mut dyn Sink) -> Result<(), Error> {
    value.encode(&mut Output { len: 0, buffer: &mut [], sink: Some(sink) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_three_uses_give_postcards_bytes() {
        let value = (7_u8, 300_u32, "text", Some(-1_i64));
        let (mut expected, mut stored, mut streamed) =
            ([0; 10], [0; 10], heapless::Vec::<u8, 10>::new());
        postcard::to_slice(&value, &mut expected).unwrap();
        to_sink(&value, &mut |bytes: &[u8]| streamed.extend_from_slice(bytes).unwrap()).unwrap();
        assert_eq!((size_of(&value), to_slice(&value, &mut stored)), (Ok(10), Some(10)));
        assert_eq!((stored, &streamed[..]), (expected, &expected[..]));
        assert_eq!(to_slice(&value, &mut [0; 9]), None);
    }
}
