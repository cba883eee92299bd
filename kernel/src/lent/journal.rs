//! Recent confirmed frames in a ring of bytes. An entry travels just as it is stored: checksum,
//! seats present, then each seat's input in whole bytes.

use crate::engine::Engine;
use crate::packed::{Packed, is_wide};
use crate::settings::Settings;
use crate::{Checksum, Frame, FrameInputs, Seat, SeatSet};

pub(super) const INPUTS_AT: usize = 5;
pub(super) const MAX_ENTRY_LEN: usize =
    INPUTS_AT + Seat::COUNT * Packed::MAX_BITS.div_ceil(8) as usize;
const NOT_BEGUN: u16 = u16::MAX;

/// The layout of an entry.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    input_bits: u8,
    input_len: u8,
    entry_len: u8,
}

impl Shape {
    pub const fn new(seats: usize, input_bits: u8) -> Self {
        let input_len = input_bits.div_ceil(8);
        Self { input_bits, input_len, entry_len: (INPUTS_AT + seats * input_len as usize) as u8 }
    }

    pub fn of(settings: &Settings) -> Self {
        Self::new(settings.layout.seats_of(settings.seated).len(), settings.code.seat_bits())
    }

    pub const fn entry_len(self) -> usize {
        self.entry_len as usize
    }

    pub const fn seat_bits(self) -> u8 {
        self.input_bits
    }

    pub fn input_len(self) -> usize {
        self.input_len.into()
    }

    /// Each seat's bytes.
    pub fn inputs(self, entry: &[u8]) -> impl Iterator<Item = &[u8]> {
        entry[INPUTS_AT..].chunks(self.input_len())
    }

    /// Writes the entry of a frame that was confirmed lately.
    #[inline]
    fn write(self, engine: &Engine<'_>, frame: Frame, entry: &mut [u8]) {
        let Some((head, slots)) = entry.split_first_chunk_mut::<INPUTS_AT>() else { return };
        head[..4].copy_from_slice(&engine.chain().checksum(frame).bits().to_le_bytes());
        head[4] = engine.chain().seats(frame).bits();
        let row = engine.inputs().row(frame);
        match self.input_len {
            1 => narrow::<1>(row, slots),
            2 => narrow::<2>(row, slots),
            3 => narrow::<3>(row, slots),
            _ if is_wide(self.input_bits) => wide(row, slots, self.input_len()),
            _ => narrow::<4>(row, slots),
        }
    }

    pub fn read(self, entry: &[u8]) -> (FrameInputs, Checksum) {
        let (present, mut inputs) = (SeatSet::from_bits(entry[4]), FrameInputs::EMPTY);
        for (number, slot) in (0..).zip(self.inputs(entry)) {
            let seat = Seat::new(number);
            if present.contains(seat) {
                inputs.set_whole(seat, self.packed_in(slot).truncated(self.input_bits));
            }
        }
        (inputs, checksum_in(entry))
    }

    #[inline(always)]
    fn packed_in(self, slot: &[u8]) -> Packed {
        if !is_wide(self.input_bits) {
            return Packed::new(word(slot));
        }
        let words = slot.chunks(4).map(word).enumerate();
        words.fold(Packed::ZERO, |packed, (index, word)| packed.with_word(index, word))
    }
}

/// Writes the low `N` bytes of each input.
#[inline]
fn narrow<const N: usize>(row: &[Packed], slots: &mut [u8]) {
    for (slot, input) in slots.as_chunks_mut::<N>().0.iter_mut().zip(row) {
        slot.copy_from_slice(&input.low.to_le_bytes()[..N]);
    }
}

/// Likewise `len` bytes, which are more than four.
fn wide(row: &[Packed], slots: &mut [u8], len: usize) {
    for (slot, input) in slots.chunks_mut(len).zip(row) {
        (0..).zip(slot).for_each(|(index, byte)| *byte = input.field(8 * index) as u8);
    }
}

fn word(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

pub(super) fn checksum_in(entry: &[u8]) -> Checksum {
    Checksum::from_bits(word(&entry[..4]))
}

/// Where the entries are. Their bytes are kept apart, since the caller owns those.
pub(super) struct Journal {
    shape: Shape,
    /// The engine's count of loads when the entries were begun, or else [`NOT_BEGUN`].
    loads: u16,
    capacity: usize,
    /// The newest entry's frame.
    last: Frame,
    count: usize,
    next: usize,
}

impl Journal {
    pub const NONE: Self = Self::new(Shape::new(0, 0), 0);

    pub const fn new(shape: Shape, bytes: usize) -> Self {
        let capacity = bytes / shape.entry_len();
        Self { shape, loads: NOT_BEGUN, capacity, last: Frame::ZERO, count: 0, next: 0 }
    }

    /// Has the next [`Pages::catch_up`] begin anew.
    pub fn abandon(&mut self) {
        self.loads = NOT_BEGUN;
    }

    #[inline]
    pub fn with<'j>(&'j mut self, bytes: &'j mut [u8]) -> Pages<'j> {
        Pages { journal: self, bytes }
    }
}

/// A journal together with its bytes.
pub(super) struct Pages<'j> {
    journal: &'j mut Journal,
    bytes: &'j mut [u8],
}

impl Pages<'_> {
    pub fn shape(&self) -> Shape {
        self.journal.shape
    }

    pub fn entry_len(&self) -> usize {
        self.journal.shape.entry_len()
    }

    pub fn capacity(&self) -> usize {
        self.journal.capacity
    }

    pub fn last(&self) -> Frame {
        self.journal.last
    }

    #[inline(never)]
    pub fn entry(&self, frame: Frame) -> Option<&[u8]> {
        let Journal { capacity, last, count, next, .. } = *self.journal;
        let age = usize::try_from(last.since(frame)).ok().filter(|&age| age < count)?;
        let index = if age < next { next } else { next + capacity } - age - 1;
        self.bytes.get(index * self.entry_len()..)?.get(..self.entry_len())
    }

    pub fn read(&self, frame: Frame) -> Option<(FrameInputs, Checksum)> {
        self.entry(frame).map(|entry| self.shape().read(entry))
    }

    #[inline(never)]
    pub fn checksum(&self, frame: Frame) -> Option<Checksum> {
        self.entry(frame).map(checksum_in)
    }

    /// The entry for the frame after the last, in place of the oldest.
    #[inline]
    pub fn push(&mut self) -> &mut [u8] {
        let (len, journal) = (self.entry_len(), &mut *self.journal);
        let start = journal.next * len;
        journal.next = if journal.next + 1 == journal.capacity { 0 } else { journal.next + 1 };
        journal.count = (journal.count + 1).min(journal.capacity);
        journal.last = journal.last + 1;
        &mut self.bytes[start..start + len]
    }

    /// Adds what the engine has confirmed since the last call. If its state has been replaced
    /// meanwhile, this begins anew at `first` and returns true.
    #[inline]
    pub fn catch_up(&mut self, engine: &Engine<'_>, first: impl FnOnce() -> Frame) -> bool {
        let anew = self.journal.loads != engine.loads().into();
        if anew {
            (self.journal.loads, self.journal.last, self.journal.count) =
                (engine.loads().into(), first() - 1, 0);
        }
        while self.last().is_before(engine.confirmed()) {
            self.push_from(engine);
        }
        anew
    }

    #[inline(never)]
    fn push_from(&mut self, engine: &Engine<'_>) {
        let (shape, frame) = (self.shape(), self.last() + 1);
        shape.write(engine, frame, self.push());
    }
}
