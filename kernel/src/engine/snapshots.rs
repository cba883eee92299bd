//! Which frame each saved state is of.

use crate::Frame;

/// A ring of slots, oldest first. Unless the live state is itself confirmed, the oldest is at or
/// before the confirmed frame, so every unconfirmed frame can be reached again.
pub(super) struct Snapshots<'a> {
    /// For each slot, how many frames it comes after the one before. That is one unless the slots
    /// can run out, so with a window's worth of those this need not reach.
    gaps: &'a mut [u8],
    /// These four mean nothing while `count` is zero.
    oldest: Frame,
    newest: Frame,
    oldest_slot: u8,
    newest_slot: u8,
    count: u8,
    capacity: u8,
}

impl<'a> Snapshots<'a> {
    #[inline]
    pub fn new(gaps: &'a mut [u8], capacity: u8) -> Self {
        let [oldest, newest] = [Frame::ZERO; 2];
        Self { gaps, oldest, newest, oldest_slot: 0, newest_slot: 0, count: 0, capacity }
    }

    #[inline]
    fn after(&self, slot: u8) -> u8 {
        if slot + 1 < self.capacity { slot + 1 } else { 0 }
    }

    #[inline]
    fn gap(&self, slot: u8) -> u32 {
        self.gaps.get(usize::from(slot)).map_or(1, |&gap| gap.into())
    }

    #[inline]
    pub fn oldest(&self) -> Option<(u8, Frame)> {
        (self.count > 0).then_some((self.oldest_slot, self.oldest))
    }

    #[inline]
    pub fn newest(&self) -> Option<(u8, Frame)> {
        (self.count > 0).then_some((self.newest_slot, self.newest))
    }

    /// The slot in which to save `frame`, unless it is saved already or all slots are in use.
    #[inline]
    pub fn push(&mut self, frame: Frame) -> Option<u8> {
        if self.count == self.capacity || self.count > 0 && self.newest == frame {
            return None;
        }
        let slot = self.after(self.newest_slot);
        match self.gaps.get_mut(usize::from(slot)) {
            Some(gap) => *gap = frame.since(self.newest) as u8,
            None => debug_assert!(self.count == 0 || frame == self.newest + 1),
        }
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
        while self.count > 1 && self.oldest != confirmed {
            let slot = self.after(self.oldest_slot);
            let frame = self.oldest + self.gap(slot);
            if confirmed.is_before(frame) {
                break;
            }
            (self.oldest_slot, self.oldest, self.count) = (slot, frame, self.count - 1);
        }
    }

    /// Drops those of `frame` and later.
    #[inline]
    pub fn discard_from(&mut self, frame: Frame) {
        while let Some((slot, last)) = self.newest().filter(|&(_, last)| !last.is_before(frame)) {
            self.newest_slot = if slot == 0 { self.capacity } else { slot } - 1;
            (self.newest, self.count) = (last - self.gap(slot), self.count - 1);
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }
}
