//! The books of a memory of any size: a digest for each page, and a ring of what pages held before
//! they were written. It owns nothing, so sizes may be chosen at run time.

use crate::Digest;
use crate::checksum::page_digest;
use core::mem::swap;
use core::ops::Range;

/// Writes are tracked in aligned pages of this many bytes.
pub const PAGE: usize = 64;
const PAGE_WORDS: usize = PAGE / 4;
pub(super) const GROUP_PAGES: usize = 16;
const ALL_CURRENT: u32 = (1 << GROUP_PAGES) - 1;

type Page = [u32; PAGE_WORDS];
/// For one KiB: the digests of its pages, then a bit for each of those that is up to date.
pub(super) type Group = [u32; GROUP_PAGES + 1];
/// What a page held, then its number and its digest.
pub(super) type Entry = [u32; PAGE_WORDS + 2];

/// The part of the books whose size is fixed.
#[derive(Clone, Copy, Debug)]
pub struct Ledger {
    /// Of the digests in the groups, whether or not they are up to date.
    sum: u32,
    /// All of them are up to date.
    settled: bool,
    /// Entries made and not undone. It wraps.
    logged: u32,
    /// How many of the last ones the ring still has, and where the next goes.
    held: usize,
    next: usize,
}

impl Ledger {
    /// Goes with books that are all zeros, and a memory that holds anything.
    pub const BLANK: Self = Self { sum: 0, settled: false, logged: 0, held: 0, next: 0 };

    /// The ledger of a copy that has the same groups and an empty ring.
    pub(super) const fn for_copy(&self) -> Self {
        Self { sum: self.sum, settled: self.settled, ..Self::BLANK }
    }

    /// The digest of `memory`. It reads all of that unless the books are settled.
    #[inline]
    pub fn digest(&self, memory: &[u8]) -> Digest {
        Digest::from_bits(if self.settled { self.sum } else { sum_afresh(memory) })
    }
}

#[inline(never)]
fn sum_afresh(memory: &[u8]) -> u32 {
    let pages = 0..groups_for(memory.len()) * GROUP_PAGES;
    pages.fold(0, |sum, number| sum.wrapping_add(digest_of(memory, number)))
}

/// A moment to go back to.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    logged: u32,
    sum: u32,
}

impl Position {
    pub(crate) const BYTES: usize = 8;

    pub(crate) fn to_bytes(self) -> [u8; Self::BYTES] {
        bytemuck::cast([self.logged, self.sum])
    }

    pub(crate) fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        let [logged, sum] = bytemuck::cast(bytes);
        Self { logged, sum }
    }
}

/// A memory's books, borrowed. Every call must be given that same memory.
pub struct Tracker<'a> {
    ledger: &'a mut Ledger,
    groups: &'a mut [Group],
    ring: &'a mut [Entry],
}

impl<'a> Tracker<'a> {
    #[inline]
    pub(super) fn new(
        ledger: &'a mut Ledger,
        groups: &'a mut [Group],
        ring: &'a mut [Entry],
    ) -> Self {
        Self { ledger, groups, ring }
    }

    /// The size of the books of `memory_len` bytes, of which `undo_len` can be taken back.
    pub const fn bytes(memory_len: usize, undo_len: usize) -> usize {
        let lists = groups_for(memory_len) * size_of::<Group>()
            + undo_len.div_ceil(PAGE) * size_of::<Entry>();
        lists + align_of::<u32>() - 1
    }

    /// The books in `bytes`, unless those are too few. After the bytes have moved, or at first,
    /// call [`forget`](Self::forget).
    pub fn in_bytes(
        ledger: &'a mut Ledger,
        bytes: &'a mut [u8],
        memory_len: usize,
    ) -> Option<Self> {
        let bytes = bytes.get_mut(bytes.as_ptr().addr().wrapping_neg() % align_of::<u32>()..)?;
        let whole_words = bytes.len() / 4 * 4;
        let words = bytemuck::try_cast_slice_mut(&mut bytes[..whole_words]).ok()?;
        let (groups, ring) =
            words.split_at_mut_checked(groups_for(memory_len) * (GROUP_PAGES + 1))?;
        Some(Self::new(ledger, groups.as_chunks_mut().0, ring.as_chunks_mut().0))
    }

    /// Begins anew with a memory that may hold anything. No earlier position can be reached.
    pub fn forget(&mut self) {
        *self.ledger = Ledger::BLANK;
        self.groups.as_flattened_mut().fill(0);
    }

    /// Call it before writing to `range`. What lies beyond the memory is ignored.
    #[inline(never)]
    pub fn mark(&mut self, memory: &[u8], range: Range<usize>) {
        let end = range.end.min(memory.len());
        if range.start >= end {
            return;
        }
        self.ledger.settled = false;
        for number in range.start / PAGE..(end - 1) / PAGE + 1 {
            let Some(group) = self.groups.get_mut(number / GROUP_PAGES) else { return };
            let index = number % GROUP_PAGES;
            if !is_current(group, index) {
                continue;
            }
            group[GROUP_PAGES] ^= 1 << index;
            let Some([page @ .., owner, digest]) = self.ring.get_mut(self.ledger.next) else {
                // With no ring at all, only the count shows that there is no way back.
                self.ledger.logged = self.ledger.logged.wrapping_add(1);
                continue;
            };
            match aligned(memory, number) {
                Some(words) => *page = *words,
                None => *page = padded(memory, number),
            }
            (*owner, *digest) = (number as u32, group[index]);
            let (ledger, len) = (&mut *self.ledger, self.ring.len());
            ledger.next = if ledger.next + 1 == len { 0 } else { ledger.next + 1 };
            ledger.held = len.min(ledger.held + 1);
            ledger.logged = ledger.logged.wrapping_add(1);
        }
    }

    /// Makes the memory `new`, which is as long, in a way that can be undone like any write. All
    /// digests are made anew, so this also mends those that a write without a mark has spoilt.
    pub fn overwrite(&mut self, memory: &mut [u8], new: &[u8]) {
        for (number, page) in new.chunks(PAGE).enumerate() {
            let span = span(memory, number);
            if memory[span.clone()] != *page {
                self.mark(memory, span.clone());
                memory[span].copy_from_slice(page);
            }
        }
        (self.ledger.sum, self.ledger.settled) = (0, false);
        self.groups.as_flattened_mut().fill(0);
    }

    /// Hashes the pages that were marked. Call it after each frame.
    #[inline(never)]
    pub fn settle(&mut self, memory: &[u8]) {
        if core::mem::replace(&mut self.ledger.settled, true) {
            return;
        }
        for (position, group) in self.groups.iter_mut().enumerate() {
            if group[GROUP_PAGES] != ALL_CURRENT {
                let gain = refresh(group, memory, position * GROUP_PAGES);
                self.ledger.sum = self.ledger.sum.wrapping_add(gain);
            }
        }
    }

    /// Settles, and names this moment.
    pub fn position(&mut self, memory: &[u8]) -> Position {
        self.settle(memory);
        Position { logged: self.ledger.logged, sum: self.ledger.sum }
    }

    /// Takes the memory back to `position`. False, with nothing changed, if more has been written
    /// since than the ring holds.
    pub fn undo(&mut self, memory: &mut [u8], position: Position) -> bool {
        let reached = self.look_back(memory, position);
        if reached {
            let count = self.entries_since(position);
            (self.ledger.next, self.ledger.logged) = (self.entry_before(count), position.logged);
            self.ledger.held -= count;
        }
        reached
    }

    /// Like [`undo`](Self::undo), only to read. After true, [`come_back`](Self::come_back) must follow.
    pub fn look_back(&mut self, memory: &mut [u8], position: Position) -> bool {
        self.settle(memory);
        let count = self.entries_since(position);
        if count > self.ledger.held {
            return false;
        }
        (1..count + 1).for_each(|age| self.exchange(memory, age));
        // The count also fits if the books were begun anew since.
        let reached = self.ledger.sum == position.sum;
        if !reached {
            self.come_back(memory, position);
        }
        reached
    }

    /// Ends a look back to `position`.
    pub fn come_back(&mut self, memory: &mut [u8], position: Position) {
        (1..self.entries_since(position) + 1).rev().for_each(|age| self.exchange(memory, age));
    }

    /// Where the first page begins that was written without a mark. It reads the whole memory.
    pub fn unmarked(&self, memory: &[u8]) -> Option<usize> {
        let differs = |&number: &usize| {
            let (group, index) = (&self.groups[number / GROUP_PAGES], number % GROUP_PAGES);
            is_current(group, index) && group[index] != digest_of(memory, number)
        };
        (0..self.groups.len() * GROUP_PAGES).find(differs).map(|number| number * PAGE)
    }

    fn entries_since(&self, position: Position) -> usize {
        self.ledger.logged.wrapping_sub(position.logged) as usize
    }

    #[inline]
    fn entry_before(&self, age: usize) -> usize {
        self.ledger.next + if age > self.ledger.next { self.ring.len() } else { 0 } - age
    }

    /// Swaps a page with its entry, so that doing it again puts both back.
    #[inline(never)]
    fn exchange(&mut self, memory: &mut [u8], age: usize) {
        let [page @ .., owner, digest] = &mut self.ring[self.entry_before(age)];
        let number = *owner as usize;
        let in_force = &mut self.groups[number / GROUP_PAGES][number % GROUP_PAGES];
        self.ledger.sum = self.ledger.sum.wrapping_add(digest.wrapping_sub(*in_force));
        swap(digest, in_force);
        let span = span(memory, number);
        let bytes = &mut memory[span];
        match bytemuck::try_from_bytes_mut::<Page>(bytes) {
            Ok(words) => (*words, *page) = (*page, *words),
            Err(_) => {
                bytes.iter_mut().zip(bytemuck::bytes_of_mut(page)).for_each(|(a, b)| swap(a, b))
            }
        }
    }
}

const fn groups_for(memory_len: usize) -> usize {
    memory_len.div_ceil(PAGE * GROUP_PAGES)
}

#[inline(always)]
pub(super) fn is_current(group: &Group, index: usize) -> bool {
    group[GROUP_PAGES] >> index & 1 == 1
}

/// Brings a group's digests up to date, and returns what their sum has gained.
#[inline(never)]
fn refresh(group: &mut Group, memory: &[u8], first: usize) -> u32 {
    let (mut stale, mut gain) = (group[GROUP_PAGES] ^ ALL_CURRENT, 0_u32);
    while stale != 0 {
        let index = stale.trailing_zeros() as usize % GROUP_PAGES;
        let digest = digest_of(memory, first + index);
        gain = gain.wrapping_add(digest.wrapping_sub(group[index]));
        (group[index], stale) = (digest, stale & (stale - 1));
    }
    group[GROUP_PAGES] = ALL_CURRENT;
    gain
}

#[inline]
fn digest_of(memory: &[u8], number: usize) -> u32 {
    match aligned(memory, number) {
        Some(page) => page_digest(number as u32, page),
        None => page_digest(number as u32, &padded(memory, number)),
    }
}

/// The page as words, if it is whole and aligned.
#[inline(always)]
fn aligned(memory: &[u8], number: usize) -> Option<&Page> {
    bytemuck::try_from_bytes(memory.as_chunks::<PAGE>().0.get(number)?).ok()
}

/// A copy of any page, with zeros past the memory's end.
#[cold]
#[inline(never)]
fn padded(memory: &[u8], number: usize) -> Page {
    let (bytes, mut page) = (&memory[span(memory, number)], [0; PAGE_WORDS]);
    bytemuck::bytes_of_mut(&mut page)[..bytes.len()].copy_from_slice(bytes);
    page
}

#[inline(always)]
fn span(memory: &[u8], number: usize) -> Range<usize> {
    memory.len().min(number * PAGE)..memory.len().min((number + 1) * PAGE)
}
