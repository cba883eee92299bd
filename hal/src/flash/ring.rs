//! sequential-storage's queue, with erasing taken out of its hands.
//!
//! The queue would erase the oldest page in the middle of a push. Here it is refused that, and
//! pages are erased ahead of it instead. Finding them relies on its documented layout: a page's
//! first word is marked when it is begun, and its last word when it is full.

use super::Error;
use super::chunk::{Chunk, MAX_ITEM};
use core::ops::{ControlFlow, Range};
use core::pin::pin;
use core::task::{Context, Poll, Waker};
use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashError, NorFlashErrorKind};
use embedded_storage_async::nor_flash as asynchronous;
use sequential_storage::cache::page_pointers::ArrayPagePointers;
use sequential_storage::cache::{Cache, Uncached};
use sequential_storage::queue::{QueueConfig, QueueStorage};

const MIN_PAGE: usize = 512;
/// The largest word that the queue supports.
const MAX_WORD: usize = 32;

/// For this many pages the end of what is written is remembered. In any further ones each push
/// has to walk through the headers of all items.
const CACHED_PAGES: usize = 64;

type Ends = Cache<Uncached, ArrayPagePointers<CACHED_PAGES>, Uncached>;

fn no_ends() -> Ends {
    Cache::new(Uncached, ArrayPagePointers::new(), Uncached)
}

/// Some drivers read and program whole aligned words only.
#[repr(align(4))]
struct Aligned<const N: usize>([u8; N]);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Unused,
    Begun,
    Full,
    /// Marked full but not begun, as after an interrupted erase.
    Torn,
}

pub(super) struct Ring<F: NorFlash> {
    flash: F,
    ends: Ends,
    start: u32,
    pages: u32,
    headroom: u32,
    /// Spares reading the headroom again while nothing has been pushed.
    has_room: bool,
}

impl<F: NorFlash> Ring<F> {
    const PAGE: u32 = F::ERASE_SIZE as u32;

    pub(super) fn mount(flash: F, range: Range<u32>, headroom: u32) -> Result<Self, Error> {
        let (start, pages) = (range.start, range.len() as u32 / Self::PAGE);
        let fits = range.end as usize <= flash.capacity() && F::ERASE_SIZE >= MIN_PAGE;
        if !fits || headroom == 0 || pages.saturating_sub(2) < headroom {
            return Err(Error::Layout);
        }
        QueueConfig::<NoErase<'_, F>>::try_new(range).map_err(|_| Error::Layout)?;
        let mut ring = Self { flash, ends: no_ends(), start, pages, headroom, has_room: false };
        // This also finishes an interrupted erase, which can only have been in the headroom.
        for _ in 0..=headroom {
            ring.make_room()?;
        }
        if !ring.holds_files()? {
            for page in 0..pages {
                if !ring.is_blank(page)? {
                    ring.erase(page)?;
                }
            }
        }
        Ok(ring)
    }

    pub(super) fn push(&mut self, item: &[u8]) -> Result<(), Error> {
        let mut aligned = Aligned([0; MAX_ITEM]);
        aligned.0[..item.len()].copy_from_slice(item);
        self.has_room = false;
        let ends = core::mem::replace(&mut self.ends, no_ends());
        let mut queue = self.queue(true, ends);
        let outcome = now(queue.push(&aligned.0[..item.len()], false));
        self.ends = queue.destroy().1;
        outcome
    }

    /// Made for each use, since a queue would not let go of its cache when a page is erased.
    fn queue(&mut self, pushing: bool, ends: Ends) -> QueueStorage<NoErase<'_, F>, Ends> {
        let config = QueueConfig::new(self.start..self.start + self.pages * Self::PAGE);
        QueueStorage::new(NoErase { flash: &mut self.flash, pushing }, config, ends)
    }

    /// Visits the chunks from the oldest on.
    pub(super) fn scan(
        &mut self,
        visit: &mut dyn FnMut(Chunk<'_>) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut buffer = Aligned([0; MAX_ITEM]);
        let mut queue = self.queue(false, no_ends());
        let mut items = now(queue.iter())?;
        while let Some(item) = now(items.next(&mut buffer.0))? {
            if Chunk::decode(&item).is_some_and(|chunk| visit(chunk).is_break()) {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn make_room(&mut self) -> Result<bool, Error> {
        if self.has_room {
            return Ok(false);
        }
        let newest = self.newest()?;
        let first = if self.state(newest)? == Page::Begun { newest + 1 } else { newest };
        for page in first..=newest + self.headroom {
            if !self.is_blank(page)? {
                return self.erase(page).map(|()| true);
            }
        }
        self.has_room = true;
        Ok(false)
    }

    /// False while more pages are unused than are ever kept erased, so that nothing is overwritten yet.
    pub(super) fn may_have_wrapped(&mut self) -> Result<bool, Error> {
        let mut unused = 0;
        for page in 0..self.pages {
            unused += u32::from(self.state(page)? == Page::Unused);
        }
        Ok(unused <= self.headroom + 1)
    }

    /// The page that the queue fills, or is about to.
    fn newest(&mut self) -> Result<u32, Error> {
        let mut begun = None;
        for page in 0..self.pages {
            match self.state(page)? {
                Page::Full => {}
                _ if self.state(page + self.pages - 1)? == Page::Full => return Ok(page),
                Page::Begun => begun = begun.or(Some(page)),
                Page::Unused | Page::Torn => {}
            }
        }
        Ok(begun.unwrap_or(0))
    }

    /// Whether the pages are as the queue leaves them and hold chunks, not another program's data.
    fn holds_files(&mut self) -> Result<bool, Error> {
        let (newest, mut any_full) = (self.newest()?, false);
        for page in newest..newest + self.pages {
            match self.state(page)? {
                Page::Begun if page == newest => {}
                Page::Full if page != newest => any_full = true,
                Page::Unused if !any_full => {}
                _ => return Ok(false),
            }
        }
        let mut any_chunk = false;
        let scan = self.scan(&mut |_| {
            any_chunk = true;
            ControlFlow::Continue(())
        });
        match scan {
            Err(Error::Corrupted) => Ok(false),
            scan => scan.map(|()| any_chunk),
        }
    }

    /// Page numbers go round the ring.
    fn address(&self, page: u32) -> u32 {
        self.start + page % self.pages * Self::PAGE
    }

    fn word(&mut self, address: u32) -> Result<[u8; MAX_WORD], Error> {
        let mut word = Aligned([0; MAX_WORD]);
        self.flash.read(address, &mut word.0).map_err(|_| Error::Device)?;
        Ok(word.0)
    }

    fn state(&mut self, page: u32) -> Result<Page, Error> {
        // The queue's own threshold, so that both judge a half-written mark alike.
        let marked = |bytes: &[u8]| bytes.iter().map(|byte| byte.count_zeros()).sum::<u32>() >= 4;
        let first = self.word(self.address(page))?;
        let last = self.word(self.address(page) + Self::PAGE - MAX_WORD as u32)?;
        Ok(match (marked(&first[..F::READ_SIZE]), marked(&last[MAX_WORD - F::READ_SIZE..])) {
            (false, false) => Page::Unused,
            (true, false) => Page::Begun,
            (true, true) => Page::Full,
            (false, true) => Page::Torn,
        })
    }

    fn is_blank(&mut self, page: u32) -> Result<bool, Error> {
        for offset in (0..Self::PAGE).step_by(MAX_WORD) {
            if self.word(self.address(page) + offset)? != [0xff; MAX_WORD] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn erase(&mut self, page: u32) -> Result<(), Error> {
        let address = self.address(page);
        self.ends = no_ends();
        self.flash.erase(address, address + Self::PAGE).map_err(|_| Error::Device)
    }
}

/// Runs an operation of the queue, which has nothing to wait for on a blocking flash.
fn now<T>(
    operation: impl Future<Output = Result<T, sequential_storage::Error<Refusal>>>,
) -> Result<T, Error> {
    use sequential_storage::Error::{FullStorage, Storage};
    match pin!(operation).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(Ok(value)) => Ok(value),
        Poll::Ready(Err(FullStorage)) => Err(Error::Full),
        Poll::Ready(Err(Storage { value: Refusal(error), .. })) => Err(error),
        Poll::Ready(Err(_)) => Err(Error::Corrupted),
        Poll::Pending => Err(Error::Device),
    }
}

/// A blocking flash as the queue wants it, less the erasing.
struct NoErase<'f, F> {
    flash: &'f mut F,
    /// A push needs the page that it erases, so it must fail. A scan only tidies away pages that
    /// hold nothing but damaged items, and may believe that it did.
    pushing: bool,
}

#[derive(Debug)]
struct Refusal(Error);

impl NorFlashError for Refusal {
    fn kind(&self) -> NorFlashErrorKind {
        NorFlashErrorKind::Other
    }
}

impl<F> ErrorType for NoErase<'_, F> {
    type Error = Refusal;
}

impl<F: NorFlash> asynchronous::ReadNorFlash for NoErase<'_, F> {
    const READ_SIZE: usize = F::READ_SIZE;

    async fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Refusal> {
        self.flash.read(offset, bytes).map_err(|_| Refusal(Error::Device))
    }

    fn capacity(&self) -> usize {
        self.flash.capacity()
    }
}

impl<F: NorFlash> asynchronous::NorFlash for NoErase<'_, F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = F::ERASE_SIZE;

    async fn erase(&mut self, _: u32, _: u32) -> Result<(), Refusal> {
        if self.pushing { Err(Refusal(Error::Full)) } else { Ok(()) }
    }

    async fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Refusal> {
        self.flash.write(offset, bytes).map_err(|_| Refusal(Error::Device))
    }
}
