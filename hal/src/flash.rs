//! Recordings and captures in NOR flash, the oldest overwritten first.
//!
//! ```
//! use embedded_storage::nor_flash::NorFlash;
//! use tickstep::{Game, recording::Recorder};
//! use tickstep_hal::flash::{FileKind, Store};
//!
//! fn cabinet<G: Game>(flash: impl NorFlash) -> Result<(), Box<dyn core::error::Error>> {
//!     let mut backlog = [0; 1024];
//!     let mut store = Store::mount(flash, 0..0x4_0000, 4, &mut backlog)?;
//!     store.create(FileKind::Recording);
//!     let recorder = Recorder::<G>::new(&mut store.sink(FileKind::Recording), &[], &[])?;
//!
//!     // At every tick:
//!     store.poll()?;
//!     // When no one would notice a pause, as between matches:
//!     while store.make_room()? {}
//!     Ok(())
//! }
//! ```

mod backlog;
mod chunk;
mod gaps;
mod ring;

#[doc(hidden)]
pub use gaps::Gap;

use backlog::Backlog;
use chunk::{Chunk, Label};
use core::fmt;
use core::ops::{ControlFlow, Range};
use embedded_storage::nor_flash::NorFlash;
use ring::Ring;
use tickstep::file::Sink;

/// Why the store cannot do what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The range, the headroom or the buffer given to [`Store::mount`] will not do.
    Layout,
    /// The flash driver failed.
    Device,
    /// The flash no longer holds what the store put there.
    Corrupted,
    /// The erased pages are used up.
    Full,
    /// There is no file with this number, or nothing of it can be played any more.
    NoSuchFile,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Layout => {
                "give the store whole pages of at least 512 bytes, two more than its headroom of \
                 one or more, and a buffer of at least 512 bytes"
            }
            Self::Device => "the flash driver failed; try again, then check the chip",
            Self::Corrupted => "the flash is corrupted; mount the store again",
            Self::Full => "no erased flash is left; call make_room, or mount with more headroom",
            Self::NoSuchFile => "there is no such file; list those that are left",
        })
    }
}

impl core::error::Error for Error {}

/// What a file is. The store writes one of each kind at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FileKind {
    /// A `.tsr` file.
    Recording,
    /// A `.tsc` file.
    Capture,
}

/// A file that can be read back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct FileInfo {
    /// Its number. Later files have higher ones, across reboots too.
    pub number: u32,
    /// What it is.
    pub kind: FileKind,
    /// How many bytes [`Store::read`] gives.
    pub length: u32,
    /// How many bytes of its beginning are gone. What is left is a valid file.
    pub overwritten: u32,
}

impl FileInfo {
    /// A file as it is read from this chunk on, if that is an entry point.
    fn starting_at(label: Label) -> Option<Self> {
        let Label { number, kind, offset, entry_point } = label;
        entry_point.then_some(Self { number, kind, length: 0, overwritten: offset })
    }

    /// Counts `chunk` in if it is the next. A file thus ends where a chunk is missing.
    fn extend(&mut self, chunk: &Chunk<'_>) -> bool {
        let next = (self.number, self.overwritten.wrapping_add(self.length));
        let follows = (chunk.label.number, chunk.label.offset) == next;
        if follows {
            self.length += chunk.data.len() as u32;
        }
        follows
    }
}

/// A ring of files in flash, which erases only when told to and so never holds up a match.
///
/// Bytes wait in RAM for [`poll`](Self::poll) to program them into pages erased beforehand. If both
/// run out the file ends there, and a recording goes on in a new file once there is room.
/// A power cut at any moment loses only what was not yet programmed.
pub struct Store<'a, F: NorFlash> {
    ring: Ring<F>,
    backlog: Backlog<'a>,
    next_number: u32,
    /// For each kind, the label of its next byte; `None` while bytes are being dropped.
    open: [Option<Label>; 2],
    lost_bytes: u32,
}

impl<'a, F: NorFlash> Store<'a, F> {
    /// Takes over `range` of the flash, keeping the files in it and erasing anything else. This
    /// reads all of it and may erase, so it belongs before a match.
    ///
    /// `headroom` is how many pages [`make_room`](Self::make_room) keeps erased: enough for the
    /// longest match, at under 3 KiB a minute for two seats, and a capture. `buffer` holds bytes
    /// until they are programmed; if it is smaller than a capture, writing one waits for the flash.
    ///
    /// # Errors
    /// [`Error::Layout`], or if the flash fails.
    pub fn mount(
        flash: F,
        range: Range<u32>,
        headroom: u32,
        buffer: &'a mut [u8],
    ) -> Result<Self, Error> {
        let backlog = Backlog::new(buffer).ok_or(Error::Layout)?;
        let mut ring = Ring::mount(flash, range, headroom)?;
        let mut next_number = 0;
        ring.scan(&mut |chunk| {
            next_number = next_number.max(chunk.label.number.saturating_add(1));
            ControlFlow::Continue(())
        })?;
        Ok(Self { ring, backlog, next_number, open: [None; 2], lost_bytes: 0 })
    }

    /// Begins a new file for [`sink`](Self::sink) to write to, and returns its number.
    pub fn create(&mut self, kind: FileKind) -> u32 {
        let number = self.next_number;
        self.next_number = number.wrapping_add(1);
        self.open[kind as usize] = Some(Label { number, kind, offset: 0, entry_point: true });
        number
    }

    /// Appends to the newest file of this kind. It never erases.
    pub fn sink(&mut self, kind: FileKind) -> impl Sink {
        FileSink { store: self, kind }
    }

    /// Programs up to 320 waiting bytes, and returns whether more wait. It never erases.
    ///
    /// # Errors
    /// [`Error::Full`], or if the flash fails. The bytes then go on waiting.
    pub fn poll(&mut self) -> Result<bool, Error> {
        if let Some(item) = self.backlog.first() {
            self.ring.push(item)?;
            self.backlog.remove_first();
        }
        Ok(self.backlog.first().is_some())
    }

    /// Erases the oldest page if headroom is lacking, and returns whether it did. That may take
    /// seconds, so call it when the cabinet can stand still for as long.
    ///
    /// # Errors
    /// If the flash fails.
    pub fn make_room(&mut self) -> Result<bool, Error> {
        self.ring.make_room()
    }

    /// How many bytes were dropped since mounting, for lack of room or a failure of the flash.
    pub fn lost_bytes(&self) -> u32 {
        self.lost_bytes
    }

    /// Calls `each` for every file in the flash, the older of a kind first. This reads all of it.
    ///
    /// # Errors
    /// If the flash fails.
    pub fn list(&mut self, mut each: impl FnMut(FileInfo)) -> Result<(), Error> {
        let mut current = [None::<FileInfo>; 2];
        self.ring.scan(&mut |chunk| {
            let file = &mut current[chunk.label.kind as usize];
            file.take_if(|file| file.number != chunk.label.number).map(&mut each);
            *file = file.or(FileInfo::starting_at(chunk.label));
            file.as_mut().map(|file| file.extend(&chunk));
            ControlFlow::Continue(())
        })?;
        current.into_iter().flatten().for_each(each);
        Ok(())
    }

    /// Calls `each` for every stretch of a file that damage to the flash has taken. A file as it is
    /// [listed](Self::list) ends at its first gap. The loss of a file's last bytes looks like a power
    /// cut, and is not found. This reads all of the flash.
    ///
    /// # Errors
    /// If the flash fails.
    #[doc(hidden)]
    pub fn gaps(&mut self, mut each: impl FnMut(Gap)) -> Result<(), Error> {
        let mut finder = gaps::Finder::new(self.ring.may_have_wrapped()?);
        self.ring.scan(&mut |chunk| {
            finder.gap_before(&chunk).map(&mut each);
            ControlFlow::Continue(())
        })
    }

    /// Gives `each` the programmed bytes of a file from `offset` on, piece by piece, until it
    /// breaks off. Every call reads the flash from the oldest page up to there.
    ///
    /// # Errors
    /// [`Error::NoSuchFile`], or if the flash fails.
    pub fn read(
        &mut self,
        number: u32,
        offset: u32,
        each: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.read_after(number, 0, offset, each)
    }

    /// [`read`](Self::read), as if the first `start` bytes that were written had been overwritten.
    /// With the end of a [`Gap`] it gives what can be played after that, as a file of its own.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    #[doc(hidden)]
    pub fn read_after(
        &mut self,
        number: u32,
        start: u32,
        offset: u32,
        mut each: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let is_wanted = |file: &FileInfo| file.number == number && file.overwritten >= start;
        let mut found = None;
        self.ring.scan(&mut |chunk| {
            found = found.or(FileInfo::starting_at(chunk.label).filter(is_wanted));
            let Some(file) = &mut found else { return ControlFlow::Continue(()) };
            let skipped = offset.saturating_sub(file.length) as usize;
            if file.extend(&chunk) && skipped < chunk.data.len() {
                return each(&chunk.data[skipped..]);
            }
            ControlFlow::Continue(())
        })?;
        found.map(drop).ok_or(Error::NoSuchFile)
    }
}

struct FileSink<'s, 'a, F: NorFlash> {
    store: &'s mut Store<'a, F>,
    kind: FileKind,
}

impl<F: NorFlash> Sink for FileSink<'_, '_, F> {
    fn write(&mut self, mut bytes: &[u8]) {
        let (store, slot) = (&mut *self.store, self.kind as usize);
        while !bytes.is_empty() {
            let Some(label) = store.open[slot] else {
                store.lost_bytes = store.lost_bytes.saturating_add(bytes.len() as u32);
                return;
            };
            match store.backlog.append(label, bytes) {
                0 if store.poll().is_ok() => {}
                0 => store.open[slot] = None,
                taken => {
                    store.open[slot] = Some(label.after(taken));
                    bytes = &bytes[taken..];
                }
            }
        }
    }

    fn entry_point(&mut self) {
        match &mut self.store.open[self.kind as usize] {
            Some(label) => label.entry_point = true,
            None => _ = self.store.create(self.kind),
        }
    }

    fn wants_entry_point(&self) -> bool {
        self.store.open[self.kind as usize].is_none() && self.store.backlog.first().is_none()
    }
}
