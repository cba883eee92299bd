//! A block of consecutive frames with the same seats: their inputs as changes, and checksums.
//!
//! The inputs form a row of slots, frame by frame and within a frame seat by seat. The bit string
//! alternates between the number of slots that did not change and the bits that toggled in the
//! next. Inputs count as zero before a block, so it needs no other block to be decoded.

use crate::bits::{BitReader, BitWriter};
use crate::file::record::{self, Kind};
use crate::file::{Error, Sink};
use crate::packed::{Packed, words};
use crate::{Checksum, Frame, FrameInputs, Seat, SeatSet};

/// A power cut costs at most this many frames, and no record stands for more.
const MAX_FRAMES: u16 = 600;
/// Every so many frames of a block, and its last, have their checksum stored.
const CHECKSUM_PERIOD: u16 = 60;
const MAX_CHECKSUMS: usize = (MAX_FRAMES / CHECKSUM_PERIOD) as usize;
const CHANGE_BYTES: usize = 232;
/// Suits players, who leave about four slots alone between changes.
const GAP_ORDER: u32 = 2;
const MAX_GAP_BITS: usize = 23;

/// The ways to give the toggled bits. Each is announced by its number in unary.
const ONE_BIT: u32 = 0;
const AS_LAST_TIME: u32 = 1;
const TWO_BITS: u32 = 2;
const RAW: u32 = 3;

/// What writer and reader both know, at the same point of a block.
struct History {
    inputs: FrameInputs,
    last_toggled: [Packed; Seat::COUNT],
    input_bits: u32,
}

impl History {
    const fn new(seats: SeatSet, input_bits: u8) -> Self {
        let inputs = FrameInputs { seats, packed: [Packed::ZERO; Seat::COUNT] };
        Self { inputs, last_toggled: [Packed::ZERO; Seat::COUNT], input_bits: input_bits as u32 }
    }

    fn index_bits(&self) -> u32 {
        self.input_bits.next_power_of_two().ilog2()
    }

    #[inline(always)]
    fn fit(&self, bits: Packed) -> Packed {
        bits.truncated(self.input_bits as u8)
    }

    fn toggle(&mut self, seat: Seat, toggled: Packed) {
        self.inputs.packed[seat.index()] = self.inputs.packed[seat.index()] ^ toggled;
        self.last_toggled[seat.index()] = toggled;
    }
}

pub(super) struct Encoder {
    first: Frame,
    frames: u16,
    /// The most bits that one more frame of this block can need.
    worst_frame: u16,
    gap: u32,
    history: History,
    checksums: [[u8; 4]; MAX_CHECKSUMS],
    changes: BitWriter<[u8; CHANGE_BYTES]>,
}

impl Encoder {
    pub(super) const fn new(input_bits: u8) -> Self {
        Self {
            first: Frame::ZERO,
            frames: 0,
            worst_frame: 0,
            gap: 0,
            history: History::new(SeatSet::EMPTY, input_bits),
            checksums: [[0; 4]; MAX_CHECKSUMS],
            changes: BitWriter::new([0; CHANGE_BYTES]),
        }
    }

    /// The most bits that a frame with these seats can need.
    fn worst_frame(&self, seats: SeatSet) -> usize {
        let longest_change = RAW + 1 + self.history.input_bits.max(2 * self.history.index_bits());
        // One long gap may lead up to the frame, and another ends the block.
        2 * MAX_GAP_BITS + seats.len() * (5 + longest_change as usize)
    }

    /// Whether a frame with these seats is sure to fit.
    pub(super) fn accepts(&self, seats: SeatSet) -> bool {
        seats == self.history.inputs.seats
            && self.frames < MAX_FRAMES
            && usize::from(self.worst_frame) <= self.changes.room()
    }

    /// Adds a frame to a block that is empty or [`accepts`](Self::accepts) it.
    pub(super) fn push(&mut self, frame: Frame, inputs: &FrameInputs, checksum: Checksum) {
        if self.frames == 0 {
            (self.first, self.history.inputs.seats) = (frame, inputs.seats);
            self.worst_frame = self.worst_frame(inputs.seats) as u16;
        }
        for seat in inputs.seats.iter() {
            let before = self.history.inputs.packed[seat.index()];
            match self.history.fit(inputs.packed[seat.index()] ^ before) {
                Packed::ZERO => self.gap += 1,
                toggled => self.put_change(seat, toggled),
            }
        }
        self.checksums[usize::from(self.frames / CHECKSUM_PERIOD)] = checksum.bits().to_le_bytes();
        self.frames += 1;
    }

    #[inline(never)]
    fn put_change(&mut self, seat: Seat, toggled: Packed) {
        let (changes, index_bits) = (&mut self.changes, self.history.index_bits());
        changes.put_golomb(core::mem::take(&mut self.gap), GAP_ORDER);
        if toggled == self.history.last_toggled[seat.index()] {
            changes.put_unary(AS_LAST_TIME);
        } else if toggled.count_ones() == 1 {
            changes.put_unary(ONE_BIT);
            changes.put_wide(toggled.highest(), index_bits);
        } else if toggled.count_ones() == 2 {
            changes.put_unary(TWO_BITS);
            changes.put_wide(toggled.lowest(), index_bits);
            changes.put_wide(toggled.highest(), index_bits);
        } else {
            changes.put_unary(RAW);
            for (index, width) in words(self.history.input_bits as u8) {
                changes.put_wide(toggled.word(index), width.into());
            }
        }
        self.history.toggle(seat, toggled);
    }

    /// Writes the block, unless it is empty, and begins the next. Returns roughly its length.
    pub(super) fn flush(&mut self, sink: &mut dyn Sink) -> Result<usize, Error> {
        if self.frames == 0 {
            return Ok(0);
        }
        self.changes.put_golomb(self.gap, GAP_ORDER);
        let checksums = &self.checksums[..self.frames.div_ceil(CHECKSUM_PERIOD).into()];
        let checksums = checksums.as_flattened();
        let fields = (self.first, self.frames, self.history.inputs.seats, checksums);
        let changes = self.changes.bytes();
        record::write(sink, Kind::INPUTS, &fields, changes)?;
        let length = checksums.len() + changes.len();
        *self = Self::new(self.history.input_bits as u8);
        Ok(length)
    }
}

/// A place in a block. The block's bytes are kept by the caller.
pub(super) struct Decoder {
    first: Frame,
    frames: u16,
    done: u16,
    gap: u32,
    history: History,
    /// Where in the block the checksums begin, in bytes.
    checksums: usize,
    /// The bits from the next change to the block's end.
    bits_left: usize,
}

impl Decoder {
    pub(super) fn new(block: &[u8], input_bits: u8) -> Option<Self> {
        let ((first, frames, seats, checksums), changes) =
            postcard::take_from_bytes::<(Frame, u16, SeatSet, &[u8])>(block).ok()?;
        let expected = 4 * usize::from(frames.div_ceil(CHECKSUM_PERIOD));
        if !(1..=MAX_FRAMES).contains(&frames) || checksums.len() != expected {
            return None;
        }
        let checksums = block.len() - changes.len() - expected;
        let mut bits = BitReader::new(changes);
        let gap = bits.take_golomb(GAP_ORDER)?;
        let history = History::new(seats, input_bits);
        Some(Self { first, frames, done: 0, gap, history, checksums, bits_left: bits.left() })
    }

    pub(super) fn is_done(&self) -> bool {
        self.done == self.frames
    }

    /// The next frame, or `None` if the block is malformed.
    pub(super) fn next(&mut self, block: &[u8]) -> Option<(Frame, FrameInputs, Option<Checksum>)> {
        for seat in self.history.inputs.seats.iter() {
            match self.gap.checked_sub(1) {
                Some(gap) => self.gap = gap,
                None => self.take_change(block, seat)?,
            }
        }
        let frame = self.first + self.done.into();
        let at = self.checksums + 4 * usize::from(self.done / CHECKSUM_PERIOD);
        let checksum = Checksum::from_bits(u32::from_le_bytes(*block.get(at..)?.first_chunk()?));
        self.done += 1;
        let stored = self.is_done() || self.done.is_multiple_of(CHECKSUM_PERIOD);
        Some((frame, self.history.inputs, stored.then_some(checksum)))
    }

    fn take_change(&mut self, block: &[u8], seat: Seat) -> Option<()> {
        let mut bits = BitReader::resume(block, self.bits_left)?;
        let index_bits = self.history.index_bits();
        let bit = |bits: &mut BitReader<'_>| {
            let number = bits.take(index_bits).filter(|&it| it < self.history.input_bits)?;
            Some(Packed::placed(1, number as u8))
        };
        let toggled = match bits.take_unary()? {
            ONE_BIT => bit(&mut bits)?,
            AS_LAST_TIME => self.history.last_toggled[seat.index()],
            TWO_BITS => bit(&mut bits)? | bit(&mut bits)?,
            RAW => words(self.history.input_bits as u8)
                .try_fold(Packed::ZERO, |raw, (index, width)| {
                    Some(raw.with_word(index, bits.take_wide(width.into())?))
                })?,
            _ => return None,
        };
        self.gap = bits.take_golomb(GAP_ORDER)?;
        self.bits_left = bits.left();
        self.history.toggle(seat, toggled);
        Some(())
    }
}
