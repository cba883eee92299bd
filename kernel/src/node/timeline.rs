//! The rings that hold recent frames: inputs, checksums and snapshots.

use super::machine::Place;
use crate::{Checksum, Digest, Frame, SeatSet};

#[derive(Clone, Copy)]
pub(crate) struct FrameSums {
    /// Of the frame's last run, until the frame is confirmed.
    pub digest: Digest,
    /// Once it is confirmed.
    pub chain: Checksum,
}

impl FrameSums {
    pub const ZERO: Self = Self { digest: Digest::from_bits(0), chain: Checksum::from_bits(0) };
}

/// The frames of the saved states, oldest first. Unless the live state is itself confirmed, the
/// oldest is at or before the confirmed frame, so every unconfirmed frame can be reached again.
pub(crate) struct Snapshots<'a> {
    frames: &'a mut [Frame],
    capacity: u8,
    first: u8,
    count: u8,
}

impl Snapshots<'_> {
    /// The slot and frame of the `nth` oldest.
    #[inline]
    pub fn get(&self, nth: u8) -> Option<(u8, Frame)> {
        let slot = self.slot(nth);
        if nth < self.count { Some((slot, *self.frames.get(usize::from(slot))?)) } else { None }
    }

    #[inline]
    fn slot(&self, nth: u8) -> u8 {
        let slot = self.first + nth;
        if slot >= self.capacity { slot - self.capacity } else { slot }
    }

    #[inline]
    pub fn last(&self) -> Option<(u8, Frame)> {
        self.get(self.count.checked_sub(1)?)
    }

    /// The slot in which to save `frame`, unless it is saved already or all slots are in use.
    #[inline]
    pub fn push(&mut self, frame: Frame) -> Option<u8> {
        if self.count == self.capacity || self.last().is_some_and(|(_, last)| last == frame) {
            return None;
        }
        let slot = self.slot(self.count);
        *self.frames.get_mut(usize::from(slot))? = frame;
        self.count += 1;
        Some(slot)
    }

    /// Drops those that a later one at or before `confirmed` makes needless.
    #[inline]
    pub fn retire(&mut self, confirmed: Frame) {
        while self.get(1).is_some_and(|(_, next)| !next.is_after(confirmed)) {
            (self.first, self.count) = (self.slot(1), self.count - 1);
        }
    }

    /// Drops those of `frame` and later.
    pub fn discard_from(&mut self, frame: Frame) {
        while self.last().is_some_and(|(_, last)| !frame.is_after(last)) {
            self.count -= 1;
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }
}

pub(crate) struct Timeline<'a> {
    /// A row for each frame, with a column for each seat. Past a cabinet's last known input its
    /// columns hold the guesses that were run.
    inputs: &'a mut [u32],
    sums: &'a mut [FrameSums],
    /// Who was present in each confirmed frame.
    seats: &'a mut [SeatSet],
    columns: u8,
    mask: u8,
    pub snapshots: Snapshots<'a>,
    pub confirmed: Frame,
    /// The frame of the live state.
    pub current: Frame,
    /// The first frame that was run with other inputs than those now known.
    pub wrong: Option<Frame>,
}

impl<'a> Timeline<'a> {
    pub fn new(
        inputs: &'a mut [u32],
        sums: &'a mut [FrameSums],
        seats: &'a mut [SeatSet],
        frames: &'a mut [Frame],
        columns: u8,
    ) -> Self {
        Self {
            inputs,
            sums,
            seats,
            columns,
            mask: 0,
            snapshots: Snapshots { frames, capacity: 0, first: 0, count: 0 },
            confirmed: Frame::ZERO,
            current: Frame::ZERO,
            wrong: None,
        }
    }

    pub fn limit_to(&mut self, history: u8, snapshots: u8) {
        self.mask = history - 1;
        (self.snapshots.capacity, self.snapshots.first) = (snapshots, 0);
        self.snapshots.clear();
    }

    /// Begins again with the live state as confirmed `frame`.
    pub fn restart(&mut self, frame: Frame, checksum: Checksum) {
        self.inputs.fill(0);
        self.snapshots.clear();
        (self.confirmed, self.current, self.wrong) = (frame, frame, None);
        self.seal(frame, SeatSet::EMPTY, checksum);
    }

    #[inline]
    pub fn history(&self) -> u32 {
        u32::from(self.mask) + 1
    }

    /// How far a cabinet's input may run ahead of its confirmed frame. No two cabinets are then
    /// more than twice this apart, which the history covers and the wire's short numbers can say.
    pub fn max_lead(&self) -> u32 {
        (self.history() / 2 - 1).min(48)
    }

    #[inline]
    fn index(&self, frame: Frame) -> usize {
        (frame.number() & u32::from(self.mask)) as usize
    }

    #[inline]
    pub fn row(&self, frame: Frame) -> &[u32] {
        let start = self.index(frame) * usize::from(self.columns);
        &self.inputs[start..start + usize::from(self.columns)]
    }

    #[inline]
    pub fn row_mut(&mut self, frame: Frame) -> &mut [u32] {
        let start = self.index(frame) * usize::from(self.columns);
        &mut self.inputs[start..start + usize::from(self.columns)]
    }

    #[inline]
    pub fn input(&self, frame: Frame, column: usize) -> u32 {
        self.inputs[self.index(frame) * usize::from(self.columns) + column]
    }

    #[inline]
    pub fn input_mut(&mut self, frame: Frame, column: usize) -> &mut u32 {
        &mut self.inputs[self.index(frame) * usize::from(self.columns) + column]
    }

    pub fn clear_columns(&mut self, seats: SeatSet) {
        for frame in 0..self.history() {
            seats.iter().for_each(|seat| *self.input_mut(Frame::new(frame), seat.index()) = 0);
        }
    }

    #[inline]
    pub fn digest_mut(&mut self, frame: Frame) -> &mut Digest {
        &mut self.sums[self.index(frame)].digest
    }

    /// The checksum of one of the last confirmed frames.
    #[inline]
    pub fn chain(&self, frame: Frame) -> Checksum {
        self.sums[self.index(frame)].chain
    }

    /// Who was present in one of the last confirmed frames.
    pub fn seats(&self, frame: Frame) -> SeatSet {
        self.seats[self.index(frame)]
    }

    #[inline]
    pub fn seal(&mut self, frame: Frame, seats: SeatSet, chain: Checksum) {
        let index = self.index(frame);
        (self.sums[index].chain, self.seats[index]) = (chain, seats);
    }

    /// Notes that `frame`, if it has been run, has to be run again.
    #[inline]
    pub fn spoil(&mut self, frame: Frame) {
        if !frame.is_after(self.current) {
            self.wrong = Some(self.wrong.map_or(frame, |wrong| wrong.earlier(frame)));
        }
    }

    /// The newest confirmed state that is at hand. Every frame after it may be run again.
    #[inline]
    pub fn base(&self) -> (Place, Frame) {
        match self.snapshots.get(0) {
            Some((slot, frame)) => (Place::Snapshot(slot), frame),
            None => (Place::Live, self.current),
        }
    }
}
