//! The evidence of a desync, on its way into a capture.

use super::evidence::{Casebook, Testimony};
use crate::capture::{Summary, Writer};
use crate::file::{Error, Meta, Sink};
use crate::wire::control;
use crate::{Cabinet, Desync, Game};
use core::marker::PhantomData;

/// The evidence of a desync, from [`Session::gathered`](crate::Session::gathered). Until it is
/// [released](Self::release), later desyncs leave none.
pub struct Gathered<'s, G> {
    book: &'s mut Casebook,
    bytes: &'s mut [u8],
    cabinet: Cabinet,
    assets: &'s [u8],
    game: PhantomData<fn() -> G>,
}

impl<'s, G: Game> Gathered<'s, G> {
    pub(crate) fn new(
        (book, bytes): (&'s mut Casebook, &'s mut [u8]),
        cabinet: Cabinet,
        assets: &'s [u8],
    ) -> Option<Self> {
        book.case.is_some().then_some(Self { book, bytes, cabinet, assets, game: PhantomData })
    }

    /// Whether the other side's half has come, or has been given up on after two silent seconds.
    pub fn is_complete(&self) -> bool {
        self.book.case.as_ref().is_some_and(|case| case.download.is_none())
    }

    /// Writes a capture file of what is here so far.
    ///
    /// # Errors
    /// If a piece of metadata is too long for the format.
    pub fn write(&mut self, sink: &mut dyn Sink, metadata: &[Meta<'_>]) -> Result<(), Error> {
        let Some(case) = &self.book.case else { return Ok(()) };
        let Desync { frame, exact, odd } = case.desync;
        let summary = Summary::new(self.cabinet, frame, exact, odd);
        let writer = Writer::new::<G>(sink, self.assets, metadata, summary)?;
        write_case(writer, self.book, self.bytes, self.cabinet)
    }

    /// Frees the memory for the next desync.
    pub fn release(self) {
        self.book.release();
    }
}

fn write_case(
    mut writer: Writer<'_>,
    book: &Casebook,
    bytes: &mut [u8],
    own: Cabinet,
) -> Result<(), Error> {
    let Some(case) = &book.case else { return Ok(()) };
    let (shelves, shape, checkpoint) = (book.shelves(bytes), book.journal.shape, case.checkpoint);
    let parse = |testimony| {
        let (Testimony { state_frame, count }, rest) = control::take(testimony).ok()?;
        let (entries, state) = rest.split_at_checked(usize::from(count) * shape.entry_len())?;
        Some((entries, (state_frame, state)))
    };
    let state = &shelves.checkpoints[checkpoint.slot][..checkpoint.len];
    writer.checkpoint(checkpoint.frame, checkpoint.checksum, state)?;
    let first = checkpoint.frame + 1;
    let frames = (0..).map_while(|ahead| book.journal.read(shelves.entries, first + ahead));
    let diverged = book.testimony.and_then(|(_, len)| parse(&shelves.own[..len]));
    writer.side(own, first, frames, diverged.map(|(_, state)| state))?;
    if let (Some(rival), Some(len)) = (case.rival, case.testimony)
        && let Some((entries, diverged)) = parse(&shelves.theirs[..len])
    {
        let frames = entries.chunks_exact(shape.entry_len()).map(|entry| shape.read(entry));
        writer.side(rival, case.desync.frame, frames, Some(diverged))?;
    }
    writer.finish()
}
