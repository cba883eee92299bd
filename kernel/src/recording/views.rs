//! Notes of what a cabinet showed at each tick, each coded as its difference from the last.

use crate::bits::{BitReader, BitWriter};
use crate::file::record::{self, Kind};
use crate::file::{Error, Sink};
use crate::{Frame, Seat};
use core::time::Duration;

/// What a cabinet showed at one tick, and how much of it was guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct View {
    frame: Frame,
    predicted: [u8; Seat::COUNT],
    round_trip_ms: u16,
}

impl View {
    /// `frame` was shown, and every seat's input was a guess for the last `predicted` frames of
    /// it. The round trip is kept in whole milliseconds, up to 65,535.
    pub fn new(frame: Frame, predicted: u8, round_trip: Duration) -> Self {
        let round_trip_ms = round_trip.as_millis().try_into().unwrap_or(u16::MAX);
        Self { frame, predicted: [predicted; Seat::COUNT], round_trip_ms }
    }

    /// This view with another number of guessed frames for one seat, such as 0 for a local one.
    #[must_use]
    pub const fn with_seat(mut self, seat: Seat, predicted: u8) -> Self {
        self.predicted[seat.index()] = predicted;
        self
    }

    /// The frame that was shown.
    pub const fn frame(&self) -> Frame {
        self.frame
    }

    /// For how many frames, up to the one shown, the input of `seat` was a guess.
    pub const fn predicted(&self, seat: Seat) -> u8 {
        self.predicted[seat.index()]
    }

    /// The round trip that the cabinet measured.
    pub const fn round_trip(&self) -> Duration {
        Duration::from_millis(self.round_trip_ms as u64)
    }

    /// What a block's first view, which shows `first`, is compared with.
    const fn before(first: Frame) -> Self {
        let frame = Frame::new(first.number().wrapping_sub(1));
        Self { frame, predicted: [0; Seat::COUNT], round_trip_ms: 0 }
    }
}

const MAX_VIEWS: u16 = 600;
const BLOCK_BYTES: usize = 96;
/// A flag, two differences of 16 bits and one of 8 bits for each seat.
const MAX_VIEW_BITS: usize = 1 + 2 * 33 + Seat::COUNT * 17;

pub(super) struct Encoder {
    first: Frame,
    views: u16,
    last: View,
    bits: BitWriter<[u8; BLOCK_BYTES]>,
}

impl Encoder {
    pub(super) const fn new() -> Self {
        let last = View::before(Frame::ZERO);
        Self { first: Frame::ZERO, views: 0, last, bits: BitWriter::new([0; BLOCK_BYTES]) }
    }

    pub(super) fn push(&mut self, sink: &mut dyn Sink, view: View) -> Result<(), Error> {
        let near = i16::try_from(view.frame.since(self.last.frame + 1)).is_ok();
        if !near || self.views == MAX_VIEWS || self.bits.room() < MAX_VIEW_BITS {
            self.flush(sink)?;
        }
        if self.views == 0 {
            (self.first, self.last) = (view.frame, View::before(view.frame));
        }
        let expected = View { frame: self.last.frame + 1, ..self.last };
        self.bits.put_wide((view != expected).into(), 1);
        if view != expected {
            self.put_signed(view.frame.since(expected.frame) as i16);
            self.put_signed(view.round_trip_ms.wrapping_sub(expected.round_trip_ms) as i16);
            // Seats tend to change together, so each change is given relative to the one before.
            let mut previous = 0;
            for (now, before) in view.predicted.into_iter().zip(expected.predicted) {
                let change = now.wrapping_sub(before);
                self.put_signed((change.wrapping_sub(previous) as i8).into());
                previous = change;
            }
        }
        self.last = view;
        self.views += 1;
        Ok(())
    }

    fn put_signed(&mut self, value: i16) {
        self.bits.put_golomb(((value << 1 ^ value >> 15) as u16).into(), 0);
    }

    pub(super) fn flush(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        if self.views > 0 {
            record::write(sink, Kind::VIEWS, &(self.first, self.views), self.bits.bytes())?;
            *self = Self::new();
        }
        Ok(())
    }
}

/// A place in a block of views. The block's bytes are kept by the caller.
pub(super) struct Decoder {
    left: u16,
    last: View,
    bits_left: usize,
}

impl Decoder {
    pub(super) fn new(block: &[u8]) -> Option<Self> {
        let ((first, left), bits) = postcard::take_from_bytes::<(Frame, u16)>(block).ok()?;
        let bits_left = bits.len() * 8;
        (left <= MAX_VIEWS).then_some(Self { left, last: View::before(first), bits_left })
    }

    pub(super) fn is_done(&self) -> bool {
        self.left == 0
    }

    /// The next view, or `None` if the block is malformed.
    pub(super) fn next(&mut self, block: &[u8]) -> Option<View> {
        let mut bits = BitReader::resume(block, self.bits_left)?;
        let view = &mut self.last;
        view.frame = view.frame + 1;
        if bits.flag()? {
            // In two's complement, so that wrapping addition applies it at any width.
            let mut signed =
                || bits.take_golomb(0).map(|code| code >> 1 ^ (code & 1).wrapping_neg());
            view.frame = view.frame + signed()?;
            view.round_trip_ms = view.round_trip_ms.wrapping_add(signed()? as u16);
            let mut change = 0_u8;
            for predicted in &mut view.predicted {
                change = change.wrapping_add(signed()? as u8);
                *predicted = predicted.wrapping_add(change);
            }
        }
        (self.left, self.bits_left) = (self.left - 1, bits.left());
        Some(*view)
    }
}
