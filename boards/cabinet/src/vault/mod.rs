//! The two pages of flash that hold the settings and, after them, a journal of the books.
//!
//! One page is in use. When its journal is full, or settings are saved, both move to the other
//! page. The settings' record is written last and is what makes that page count, so a power cut
//! leaves everything old or everything new.

mod journal;
#[cfg(test)]
mod tests;

use crate::Settings;
use crate::settings::stored;
use core::ops::Range;
use embedded_storage::nor_flash::NorFlash;
use journal::{Block, Journal, WIDEST, Words, is_blank};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What comes before it in a page is left to the settings.
const JOURNAL_AT: u32 = 512;

pub(crate) struct Vault<F> {
    flash: F,
    /// The address of the page in use, unless both are unused.
    page: Option<u32>,
    journal: Journal,
    /// The other page has been erased.
    is_ready: bool,
}

/// The first byte of a block counts the moves. It tells the newer page while there are no settings.
fn moves(journal: &Journal) -> u8 {
    journal.block()[0]
}

impl<F: NorFlash> Vault<F> {
    const PAGE: u32 = F::ERASE_SIZE as u32;
    const HAS_JOURNAL: bool = Self::PAGE >= 2 * JOURNAL_AT && F::WRITE_SIZE <= WIDEST;

    fn journal_area(page: u32) -> Range<u32> {
        if Self::HAS_JOURNAL { page + JOURNAL_AT..page + Self::PAGE } else { 0..0 }
    }

    #[cold]
    pub fn mount(mut flash: F) -> Self {
        let mut open = |page| Journal::open(&mut flash, Self::journal_area(page));
        let ((first, first_begun), (second, second_begun)) = (open(0), open(Self::PAGE));
        let second_is_newer = !first_begun || moves(&second).wrapping_sub(moves(&first)) == 1;
        let by_journal = (second_begun && second_is_newer).then_some(Self::PAGE);
        let page = stored::page(&mut flash).or(by_journal).or(first_begun.then_some(0));
        let journal = match page {
            None => Journal::new(0..0),
            Some(0) => first,
            Some(_) => second,
        };
        Self { flash, page, journal, is_ready: false }
    }

    pub fn settings(&mut self) -> Option<Settings> {
        stored::load(&mut self.flash)
    }

    /// What was last [kept](Self::keep). A field that it did not have reads as zeros.
    pub fn kept<T: DeserializeOwned>(&self) -> Option<T> {
        postcard::from_bytes(&self.journal.block()[1..]).ok()
    }

    /// Returns whether `books` are now in flash. It erases only if [`make_room`](Self::make_room)
    /// has not been called for a whole page.
    #[cold]
    pub fn keep(&mut self, books: &impl Serialize) -> bool {
        let mut block: Block = [0; _];
        block[0] = moves(&self.journal);
        Self::HAS_JOURNAL
            && postcard::to_slice(books, &mut block[1..]).is_ok()
            && (self.journal.append(&mut self.flash, &block) || self.move_on(block, None))
    }

    /// Returns whether the settings read back as they were written.
    #[cold]
    pub fn save(&mut self, settings: &Settings) -> bool {
        self.move_on(*self.journal.block(), Some(settings))
    }

    fn spare(&self) -> u32 {
        self.page.map_or(0, |page| Self::PAGE - page)
    }

    /// May erase the other page, and so stop the processor.
    pub fn make_room(&mut self) {
        if !core::mem::replace(&mut self.is_ready, true) {
            let spare = self.spare()..self.spare() + Self::PAGE;
            if self.flash.capacity() >= 2 * F::ERASE_SIZE
                && !is_blank(&mut self.flash, spare.clone())
            {
                // If it fails, what is written next does not read back.
                self.flash.erase(spare.start, spare.end).ok();
            }
        }
    }

    fn move_on(&mut self, mut block: Block, settings: Option<&Settings>) -> bool {
        self.make_room();
        self.is_ready = false;
        let (to, flash) = (self.spare(), &mut self.flash);
        let mut journal = Journal::new(Self::journal_area(to));
        block[0] = block[0].wrapping_add(1);
        let moved = flash.capacity() >= 2 * F::ERASE_SIZE
            && (!Self::HAS_JOURNAL || journal.append(flash, &block))
            && match (settings, stored::page(flash)) {
                (Some(settings), _) => stored::write(flash, to, settings),
                (None, Some(from)) => copy_annexes(flash, from, to) && stored::renew(flash, to),
                (None, None) => true,
            };
        if moved {
            (self.page, self.journal) = (Some(to), journal);
        }
        moved
    }
}

/// As they are, since a later release may have written them.
fn copy_annexes(flash: &mut impl NorFlash, from: u32, to: u32) -> bool {
    let (mut annex, mut copy) = (Words([0; WIDEST]), Words([0; WIDEST]));
    (WIDEST as u32..JOURNAL_AT).step_by(WIDEST).all(|at| {
        flash.read(from + at, &mut annex.0).is_ok()
            && (annex.0 == [journal::BLANK; _] || flash.write(to + at, &annex.0).is_ok())
            && flash.read(to + at, &mut copy.0).is_ok()
            && annex.0 == copy.0
    })
}
