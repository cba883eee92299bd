//! What [recordings](crate::recording) and [captures](crate::capture) have in common: checked
//! records, a header, metadata, and the traits through which their bytes go and come.

mod error;
mod header;
pub(crate) mod record;

pub use error::Error;
pub use header::{Header, Meta};

/// Where a file's bytes go. A closure that takes a `&[u8]` is a sink.
///
/// Writing cannot fail, since nothing in a running match could act on that: a sink that loses
/// bytes keeps the cause for its owner.
pub trait Sink {
    /// Appends to the file.
    fn write(&mut self, bytes: &[u8]);

    /// What follows is a valid file by itself, should everything before it be lost.
    fn entry_point(&mut self) {}

    /// Whether a recorder should make an entry point as soon as it can, as after lost bytes.
    fn wants_entry_point(&self) -> bool {
        false
    }
}

impl<F: FnMut(&[u8])> Sink for F {
    fn write(&mut self, bytes: &[u8]) {
        self(bytes);
    }
}

/// Where a file's bytes come from. A `&[u8]` is a source.
pub trait Source {
    /// The `length` bytes at `offset`, or fewer where the file ends. `length` is at most
    /// [`Reader::WINDOW`](crate::recording::Reader::WINDOW), or that of a serialised state.
    ///
    /// # Errors
    /// [`Error::Unreadable`] if the medium fails or the source's buffer is too small.
    fn read(&mut self, offset: usize, length: usize) -> Result<&[u8], Error>;
}

impl Source for &[u8] {
    fn read(&mut self, offset: usize, length: usize) -> Result<&[u8], Error> {
        let rest = self.get(offset..).unwrap_or_default();
        Ok(rest.get(..length).unwrap_or(rest))
    }
}
