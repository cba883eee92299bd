//! The framing of files: a preamble, then records that each carry their length and a check.
//!
//! A record is its kind, three bytes of length, a guard over those four, the payload, and four
//! bytes of check. The guard is what tells a damaged length from a file that was cut short.

use super::{Error, Sink, Source};
use crate::encode::{self, Encode};
use crate::sip::SipStream;
use serde::Deserialize;

const VERSION: u8 = 1;
const HEAD: usize = 5;
const CHECK: usize = 4;
const MAX_PAYLOAD: usize = (1 << 24) - 1;

/// No payload but one with a state in it is longer.
pub(crate) const SHORT_PAYLOAD: usize = 288;

/// The kind of a file, as the third letter of its magic number.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Recording = b'R' as isize,
    Capture = b'C' as isize,
}

impl Format {
    pub(super) const fn preamble(self) -> [u8; 5] {
        [Kind::PREAMBLE.0, b'S', self as u8, 0x1a, VERSION]
    }

    /// Checks the preamble at `offset` and returns where it ends.
    pub(super) fn skip_preamble(
        self,
        source: &mut dyn Source,
        offset: usize,
    ) -> Result<usize, Error> {
        let expected = self.preamble();
        let found = source.read(offset, expected.len())?;
        match found.split_last() {
            _ if found == expected => Ok(offset + expected.len()),
            _ if expected.starts_with(found) => Err(Error::Cut),
            Some((&version, magic)) if magic == &expected[..4] && version > VERSION => {
                Err(Error::Newer)
            }
            _ if offset == 0 => Err(Error::Foreign),
            _ => Err(Error::Damaged { offset }),
        }
    }
}

/// What a record holds. A reader that does not know a kind may skip it if its top bit is set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kind(u8);

impl Kind {
    pub(crate) const HEADER: Self = Self(0x01);
    pub(crate) const END: Self = Self(0x02);
    pub(crate) const START: Self = Self(0x10);
    pub(crate) const RELOAD: Self = Self(0x11);
    pub(crate) const KEYFRAME: Self = Self(0x12);
    pub(crate) const INPUTS: Self = Self(0x13);
    pub(crate) const DESYNC: Self = Self(0x20);
    pub(crate) const CHECKPOINT: Self = Self(0x21);
    pub(crate) const SIDE: Self = Self(0x22);
    pub(crate) const FRAMES: Self = Self(0x23);
    pub(crate) const DIVERGED: Self = Self(0x24);
    /// Not a record: the first byte of a preamble.
    pub(crate) const PREAMBLE: Self = Self(b'T');
    pub(crate) const META: Self = Self(0x80);
    pub(crate) const VIEWS: Self = Self(0x81);
    pub(crate) const MARK: Self = Self(0x82);

    /// Lets a reader pass a kind that it does not know, if that is allowed.
    pub(crate) fn skip(self) -> Result<(), Error> {
        if self.0 & 0x80 == 0 { Err(Error::Newer) } else { Ok(()) }
    }

    pub(crate) fn at(source: &mut dyn Source, offset: usize) -> Result<Option<Self>, Error> {
        Ok(source.read(offset, 1)?.first().copied().map(Self))
    }
}

/// The constant keeps both zeroed and erased memory from passing for a record.
fn guard(head: [u8; 4]) -> u8 {
    head.iter().fold(0x5a, |guard, byte| guard ^ byte)
}

fn check(hasher: &mut SipStream) -> [u8; CHECK] {
    (hasher.finish() as u32).to_le_bytes()
}

/// Writes a record whose payload is `fields` in postcard's encoding, then `tail`.
/// It serialises twice, first for the length, so that a state needs no buffer.
#[inline(never)]
pub(crate) fn write(
    sink: &mut dyn Sink,
    kind: Kind,
    fields: &dyn Encode,
    tail: &[u8],
) -> Result<(), Error> {
    let length = encode::size_of(fields)? + tail.len();
    if length > MAX_PAYLOAD {
        return Err(Error::TooLong);
    }
    let [low, middle, high, _] = (length as u32).to_le_bytes();
    let mut checked = Checked { sink, hasher: SipStream::new() };
    checked.write(&[kind.0, low, middle, high, guard([kind.0, low, middle, high])]);
    encode::to_sink(fields, &mut checked)?;
    checked.write(tail);
    checked.sink.write(&check(&mut checked.hasher));
    Ok(())
}

/// Hashes what it passes on.
struct Checked<'a> {
    sink: &'a mut dyn Sink,
    hasher: SipStream,
}

impl Sink for Checked<'_> {
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        self.hasher.write(bytes);
        self.sink.write(bytes);
    }
}

/// A whole record that has passed its check.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    pub(crate) kind: Kind,
    pub(crate) offset: usize,
    length: usize,
}

impl Record {
    /// The record at `offset`, or `None` if the file ends before the record does.
    pub(crate) fn read(source: &mut dyn Source, offset: usize) -> Result<Option<Self>, Error> {
        let &[kind, low, middle, high, found] = source.read(offset, HEAD)? else {
            return Ok(None);
        };
        let length = u32::from_le_bytes([low, middle, high, 0]) as usize;
        let record = Self { kind: Kind(kind), offset, length };
        // A fuzzer could never mend the guard and the check, and would test nothing behind them.
        if found != guard([kind, low, middle, high]) && !cfg!(fuzzing) {
            return Err(record.damaged());
        }
        let end = offset.checked_add(HEAD + length + CHECK).ok_or(record.damaged())? - CHECK;
        let mut hasher = SipStream::new();
        for piece in (offset..end).step_by(SHORT_PAYLOAD) {
            let wanted = SHORT_PAYLOAD.min(end - piece);
            let bytes = source.read(piece, wanted)?;
            if bytes.len() < wanted {
                return Ok(None);
            }
            hasher.write(bytes);
        }
        match source.read(end, CHECK)? {
            found if found.len() < CHECK => Ok(None),
            found if found == check(&mut hasher) || cfg!(fuzzing) => Ok(Some(record)),
            _ => Err(record.damaged()),
        }
    }

    /// Where the next record begins.
    pub(crate) fn end(self) -> usize {
        self.offset + HEAD + self.length + CHECK
    }

    pub(crate) fn damaged(self) -> Error {
        Error::Damaged { offset: self.offset }
    }

    /// The payload, within the `file` that the record was read from.
    pub(crate) fn within(self, file: &[u8]) -> &[u8] {
        &file[self.offset + HEAD..][..self.length]
    }

    pub(crate) fn payload(self, source: &mut dyn Source) -> Result<&[u8], Error> {
        source.read(self.offset + HEAD, self.length)
    }

    /// The payload of a record that must be short.
    pub(crate) fn short_payload(self, source: &mut dyn Source) -> Result<&[u8], Error> {
        if self.length > SHORT_PAYLOAD { Err(self.damaged()) } else { self.payload(source) }
    }

    /// The fields at the front of `payload`, and the bytes after them.
    pub(crate) fn parse<'a, T: Deserialize<'a>>(
        self,
        payload: &'a [u8],
    ) -> Result<(T, &'a [u8]), Error> {
        postcard::take_from_bytes(payload).map_err(|_| self.damaged())
    }
}
