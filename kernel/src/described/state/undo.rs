//! Snapshots of a described state with a tracked memory: a copy of the rest, and a position.

use super::Described;
use crate::described::Machine;
use crate::described::parts::{Parts, SLOT_HEAD};
use crate::tracked::{Position, Undo};

const NOT_SAVED: u32 = u32::MAX;

/// One slot, and the parts of the state that it stands for.
struct Slot<'b> {
    position: &'b mut [u8; Position::BYTES],
    len: &'b mut [u8; SLOT_HEAD - Position::BYTES],
    pairs: [(&'b mut [u8], &'b mut [u8]); 2],
}

impl Slot<'_> {
    /// Gives the length that was kept, and keeps `len`.
    fn replace_len(&mut self, len: Option<usize>) -> Option<usize> {
        let len = len.map_or(NOT_SAVED, |len| len as u32);
        let kept = u32::from_ne_bytes(core::mem::replace(self.len, len.to_ne_bytes()));
        (kept as usize <= self.pairs[0].0.len()).then_some(kept as usize)
    }
}

impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]>> Described<M, B> {
    fn slot(&mut self, number: u8) -> Option<Slot<'_>> {
        let size = self.description.sizes().slot();
        let Parts { saved, arrivals, slots, .. } = self.parts();
        let (position, rest) =
            slots.chunks_exact_mut(size).nth(number.into())?.split_first_chunk_mut()?;
        let (len, rest) = rest.split_first_chunk_mut()?;
        let (kept_saved, kept_arrivals) = rest.split_at_mut(saved.len());
        Some(Slot { position, len, pairs: [(kept_saved, saved), (kept_arrivals, arrivals)] })
    }

    fn position_of(&mut self, slot: u8) -> Option<Position> {
        Some(Position::from_bytes(*self.slot(slot)?.position))
    }

    fn swap_with(&mut self, slot: u8) {
        let len = self.saved_len;
        if let Some(mut slot) = self.slot(slot) {
            slot.pairs.iter_mut().for_each(|(kept, live)| kept.swap_with_slice(live));
            self.saved_len = slot.replace_len(len);
        }
    }
}

#[doc(hidden)]
impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]>> Undo for Described<M, B> {
    fn settle(&mut self) {
        if let Some((mut tracker, memory)) = self.tracker() {
            tracker.settle(memory);
        }
    }

    fn save(&mut self, slot: u8) {
        let position = self.tracker().map(|(mut tracker, memory)| tracker.position(memory));
        let len = self.saved_len;
        if let Some((position, mut slot)) = position.zip(self.slot(slot)) {
            *slot.position = position.to_bytes();
            slot.replace_len(len);
            slot.pairs.iter_mut().for_each(|(kept, live)| kept.copy_from_slice(live));
        }
    }

    fn load(&mut self, slot: u8) -> bool {
        let books = self.position_of(slot).zip(self.tracker());
        let reached = books.is_some_and(|(at, (mut tracker, memory))| tracker.undo(memory, at));
        if let Some(mut slot) = self.slot(slot).filter(|_| reached) {
            slot.pairs.iter_mut().for_each(|(kept, live)| live.copy_from_slice(kept));
            let len = slot.replace_len(None);
            slot.replace_len(len);
            self.load_machine(len);
        }
        reached
    }

    fn look_back(&mut self, slot: u8) -> bool {
        let books = self.position_of(slot).zip(self.tracker());
        self.looking_back =
            books.is_some_and(|(at, (mut tracker, memory))| tracker.look_back(memory, at));
        if self.looking_back {
            self.swap_with(slot);
        }
        self.looking_back
    }

    fn come_back(&mut self, slot: u8) {
        self.swap_with(slot);
        if let Some((at, (mut tracker, memory))) = self.position_of(slot).zip(self.tracker()) {
            tracker.come_back(memory, at);
        }
        self.looking_back = false;
    }

    fn unmarked(&mut self) -> Option<usize> {
        self.tracker().and_then(|(tracker, memory)| tracker.unmarked(memory))
    }
}
