//! The rings that hold recent frames: inputs, checksums and snapshots.

use super::machine::Place;
use crate::{Checksum, Digest, Frame, SeatSet};

/// The frames of the saved states, oldest first. Unless the live state is itself confirmed, the
/// oldest is at or before the confirmed frame, so every unconfirmed frame can be reached again.
pub(crate) struct Snapshots<'a> {
    /// For each slot, how many frames it comes after the one before.
    gaps: &'a mut [u8],
    /// These four mean nothing while `count` is zero.
    oldest: Frame,
    newest: Frame,
    oldest_slot: u8,
    newest_slot: u8,
    count: u8,
}

impl Snapshots<'_> {
    #[inline]
    fn after(&self, slot: u8) -> u8 {
        if usize::from(slot) + 1 < self.gaps.len() { slot + 1 } else { 0 }
    }

    #[inline]
    fn gap(&self, slot: u8) -> u32 {
        self.gaps.get(usize::from(slot)).map_or(0, |&gap| gap.into())
    }

    #[inline]
    pub fn last(&self) -> Option<(u8, Frame)> {
        (self.count > 0).then_some((self.newest_slot, self.newest))
    }

    /// The slot in which to save `frame`, unless it is saved already or all slots are in use.
    #[inline]
    pub fn push(&mut self, frame: Frame) -> Option<u8> {
        if usize::from(self.count) == self.gaps.len() || self.count > 0 && self.newest == frame {
            return None;
        }
        let slot = self.after(self.newest_slot);
        *self.gaps.get_mut(usize::from(slot))? = frame.since(self.newest) as u8;
        (self.newest_slot, self.newest) = (slot, frame);
        if self.count == 0 {
            (self.oldest_slot, self.oldest) = (slot, frame);
        }
        self.count += 1;
        Some(slot)
    }

    /// Drops those that a later one at or before `confirmed` makes needless.
    #[inline]
    pub fn retire(&mut self, confirmed: Frame) {
        while self.count > 1 {
            let slot = self.after(self.oldest_slot);
            let frame = self.oldest + self.gap(slot);
            if frame.is_after(confirmed) {
                break;
            }
            (self.oldest_slot, self.oldest, self.count) = (slot, frame, self.count - 1);
        }
    }

    /// Drops those of `frame` and later.
    #[inline]
    pub fn discard_from(&mut self, frame: Frame) {
        while let Some((slot, last)) = self.last().filter(|&(_, last)| !frame.is_after(last)) {
            self.newest_slot = if slot == 0 { self.gaps.len() as u8 } else { slot } - 1;
            (self.newest, self.count) = (last - self.gap(slot), self.count - 1);
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }
}

/// The memory of a [`Timeline`].
pub(crate) struct Rings<'a> {
    pub columns: u8,
    pub inputs: &'a mut [u32],
    pub chain: &'a mut [Checksum],
    pub digests: &'a mut [[u8; 4]],
    pub seats: &'a mut [SeatSet],
    pub snapshot_gaps: &'a mut [u8],
}

#[repr(C)] // See `Node`.
pub(crate) struct Timeline<'a> {
    columns: u8,
    mask: u8,
    pub confirmed: Frame,
    /// The frame of the live state.
    pub current: Frame,
    /// The first frame that was run with other inputs than those now known.
    pub wrong: Option<Frame>,
    /// A row for each frame, with a column for each seat. Past a cabinet's last known input its
    /// columns hold the guesses that were run.
    inputs: &'a mut [u32],
    /// The checksum of each confirmed frame.
    chain: &'a mut [Checksum],
    pub snapshots: Snapshots<'a>,
    /// Of each unconfirmed frame's last run. Those are under half the history.
    digests: &'a mut [[u8; 4]],
    /// Who was present in each confirmed frame.
    seats: &'a mut [SeatSet],
    /// The frame at which it began.
    origin: Frame,
}

impl<'a> Timeline<'a> {
    /// Uses so many frames and snapshots of `rings`.
    #[inline]
    pub fn new(rings: Rings<'a>, history: u8, snapshots: u8) -> Self {
        let Rings { columns, inputs, chain, digests, seats, snapshot_gaps } = rings;
        let (gaps, [oldest, newest]) = (&mut snapshot_gaps[..snapshots.into()], [Frame::ZERO; 2]);
        Self {
            columns,
            mask: history - 1,
            confirmed: Frame::ZERO,
            current: Frame::ZERO,
            wrong: None,
            inputs: &mut inputs[..usize::from(history) * usize::from(columns)],
            chain,
            snapshots: Snapshots { gaps, oldest, newest, oldest_slot: 0, newest_slot: 0, count: 0 },
            digests,
            seats,
            origin: Frame::ZERO,
        }
    }

    /// Begins again with the live state as confirmed `frame`.
    pub fn restart(&mut self, frame: Frame, checksum: Checksum) {
        self.inputs.fill(0);
        self.snapshots.clear();
        (self.origin, self.confirmed, self.current, self.wrong) = (frame, frame, frame, None);
        self.seal(frame, SeatSet::EMPTY, checksum);
    }

    /// Whether a recent frame is from before the loaded state, so that its inputs were never here.
    pub fn began_after(&self, frame: Frame) -> bool {
        self.origin.is_after(frame) && self.origin.is_near(frame)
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
    fn half_index(&self, frame: Frame) -> usize {
        (frame.number() & u32::from(self.mask >> 1)) as usize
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

    /// The last frame up to `last` until which a seat holds its input of `frame`, and the bits that
    /// it toggles next if that is before `last`.
    #[inline(always)]
    pub fn next_change(&self, column: usize, mut frame: Frame, last: Frame) -> (Frame, u32) {
        let mut at = self.index(frame) * usize::from(self.columns) + column;
        let held = self.inputs[at];
        while frame != last {
            at += usize::from(self.columns);
            // The check of bounds finds the end of the ring.
            let input = self.inputs.get(at).copied().unwrap_or_else(|| {
                at = column;
                self.inputs[at]
            });
            let toggled = input ^ held;
            if toggled != 0 {
                return (frame, toggled);
            }
            frame = frame + 1;
        }
        (last, 0)
    }

    /// Stores an input that has arrived, in place of any guess.
    #[inline]
    pub fn correct(&mut self, frame: Frame, column: usize, input: u32) {
        if core::mem::replace(self.input_mut(frame, column), input) != input {
            self.spoil(frame);
        }
    }

    pub fn clear_columns(&mut self, seats: SeatSet) {
        for frame in 0..self.history() {
            seats.iter().for_each(|seat| *self.input_mut(Frame::new(frame), seat.index()) = 0);
        }
    }

    #[inline]
    pub fn digest(&self, frame: Frame) -> Digest {
        Digest::from_bits(u32::from_ne_bytes(self.digests[self.half_index(frame)]))
    }

    #[inline]
    pub fn set_digest(&mut self, frame: Frame, digest: Digest) {
        self.digests[self.half_index(frame)] = digest.bits().to_ne_bytes();
    }

    /// The checksum of one of the last confirmed frames.
    #[inline]
    pub fn chain(&self, frame: Frame) -> Checksum {
        self.chain[self.index(frame)]
    }

    /// Who was present in one of the last confirmed frames.
    pub fn seats(&self, frame: Frame) -> SeatSet {
        self.seats[self.index(frame)]
    }

    #[inline]
    pub fn seal(&mut self, frame: Frame, seats: SeatSet, chain: Checksum) {
        let index = self.index(frame);
        (self.chain[index], self.seats[index]) = (chain, seats);
    }

    /// Notes that `frame`, if it has been run, has to be run again.
    #[inline(never)]
    pub fn spoil(&mut self, frame: Frame) {
        if !frame.is_after(self.current) {
            self.wrong = Some(self.wrong.map_or(frame, |wrong| wrong.earlier(frame)));
        }
    }

    /// The newest confirmed state that is at hand. Every frame after it may be run again.
    #[inline]
    pub fn base(&self) -> (Place, Frame) {
        let Snapshots { oldest_slot, oldest, count, .. } = self.snapshots;
        if count > 0 { (Place::Snapshot(oldest_slot), oldest) } else { (Place::Live, self.current) }
    }
}
