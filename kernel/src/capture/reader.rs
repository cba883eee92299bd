//! Reads a capture.

use super::Summary;
use crate::file::record::{Format, Kind, Record};
use crate::file::{Error, Header, Meta};
use crate::packed::{Packed, word_count};
use crate::{Cabinet, Checksum, Frame, FrameInputs, SeatSet};
use core::iter;

/// A capture of any game, checked from end to end and borrowed from the file's bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture<'a> {
    /// Which game made it.
    pub header: Header,
    /// What its cabinet knew.
    pub summary: Summary,
    /// The agreed state from before the fault.
    pub checkpoint: Checkpoint<'a>,
    /// The evidence of the cabinet that wrote it.
    pub own: Side<'a>,
    /// That of a cabinet that disagreed, if one was reachable.
    pub other: Option<Side<'a>>,
    /// Whether the file was cut, so that evidence may be missing.
    pub truncated: bool,
    records: &'a [u8],
}

/// A state on which all cabinets agreed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkpoint<'a> {
    /// Its frame.
    pub frame: Frame,
    /// The chain up to and including it.
    pub checksum: Checksum,
    /// The state in postcard's encoding.
    pub state: &'a [u8],
}

/// One cabinet's evidence.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Side<'a> {
    /// Whose it is.
    pub cabinet: Cabinet,
    /// The earliest diverged state that it still held, with its frame, in postcard's encoding.
    pub diverged: Option<(Frame, &'a [u8])>,
    seat_bits: u8,
    first: Frame,
    /// The frame after the last that has been checked.
    next: Frame,
    /// The records after the one that opens this side.
    records: &'a [u8],
}

impl<'a> Side<'a> {
    /// The consecutive frames that it confirmed.
    pub fn frames(&self) -> impl Iterator<Item = (Frame, FrameInputs, Checksum)> + use<'a> {
        let Self { first, seat_bits, .. } = *self;
        records(self.records)
            .take_while(|&(kind, _)| kind != Kind::SIDE)
            .filter(|&(kind, _)| kind == Kind::FRAMES)
            .filter_map(|(_, payload)| postcard::take_from_bytes::<Frame>(payload).ok())
            .flat_map(move |(_, mut rows)| iter::from_fn(move || take_frame(&mut rows, seat_bits)))
            .enumerate()
            .map(move |(index, (inputs, checksum))| (first + index as u32, inputs, checksum))
    }

    fn check_frames(&mut self, payload: &[u8]) -> Option<()> {
        let (first, mut rows) = postcard::take_from_bytes::<Frame>(payload).ok()?;
        (first == self.next).then_some(())?;
        while !rows.is_empty() {
            take_frame(&mut rows, self.seat_bits)?;
            self.next = self.next + 1;
        }
        Some(())
    }
}

impl<'a> Capture<'a> {
    /// Checks and opens a file. See the [module](super) for an example.
    ///
    /// # Errors
    /// If it is not a capture, is newer or damaged, or is cut before its first side.
    pub fn open(file: &'a [u8]) -> Result<Self, Error> {
        let (header, mut offset) = Header::read(&mut { file }, Format::Capture, 0)?;
        let records = &file[offset..];
        let (mut summary, mut checkpoint, mut truncated) = (None, None, true);
        let mut sides = heapless::Vec::<Side, 2>::new();
        while let Some(record) = Record::read(&mut { file }, offset)? {
            offset = record.end();
            truncated = record.kind != Kind::END;
            let payload = record.within(file);
            match record.kind {
                Kind::DESYNC => summary = Some(record.parse(payload)?.0),
                Kind::CHECKPOINT => {
                    let ((frame, checksum), state) = record.parse(payload)?;
                    checkpoint = Some(Checkpoint { frame, checksum, state });
                }
                Kind::SIDE => {
                    let ((cabinet, first), _) = record.parse(payload)?;
                    let (records, seat_bits) = (&file[offset..], header.input_bits);
                    let side =
                        Side { cabinet, diverged: None, seat_bits, first, next: first, records };
                    sides.push(side).map_err(|_| record.damaged())?;
                }
                Kind::FRAMES => {
                    let side = sides.last_mut().ok_or(record.damaged())?;
                    side.check_frames(payload).ok_or(record.damaged())?;
                }
                Kind::DIVERGED => {
                    let side = sides.last_mut().ok_or(record.damaged())?;
                    side.diverged = Some(record.parse(payload)?);
                }
                Kind::END => {}
                other => other.skip()?,
            }
        }
        let (Some(summary), Some(checkpoint), Some(&own)) = (summary, checkpoint, sides.first())
        else {
            return Err(Error::Cut);
        };
        let other = sides.get(1).copied();
        Ok(Self { header, summary, checkpoint, own, other, truncated, records })
    }

    /// The metadata whose tags this release knows.
    pub fn metadata(&self) -> impl Iterator<Item = Meta<'a>> + use<'a> {
        records(self.records)
            .filter(|&(kind, _)| kind == Kind::META)
            .filter_map(|(_, payload)| postcard::from_bytes(payload).ok())
    }
}

/// The kind and payload of each record, in bytes that [`Capture::open`] has checked.
fn records(mut bytes: &[u8]) -> impl Iterator<Item = (Kind, &[u8])> {
    iter::from_fn(move || {
        let record = Record::read(&mut bytes, 0).ok()??;
        let payload = record.within(bytes);
        bytes = &bytes[record.end()..];
        Some((record.kind, payload))
    })
}

fn take_frame(rows: &mut &[u8], seat_bits: u8) -> Option<(FrameInputs, Checksum)> {
    let ((seats, checksum), mut rest) = postcard::take_from_bytes::<(SeatSet, _)>(rows).ok()?;
    let mut inputs = FrameInputs::EMPTY;
    for seat in seats.iter() {
        let mut bits = Packed::ZERO;
        for index in 0..word_count(seat_bits) {
            let word;
            (word, rest) = postcard::take_from_bytes(rest).ok()?;
            bits = bits.with_word(index, word);
        }
        inputs.set_whole(seat, bits);
    }
    *rows = rest;
    Some((inputs, Checksum::from_bits(u32::from_le_bytes(checksum))))
}
