//! The evidence of a desync, on its way into a capture.

use super::Collector;
use crate::capture::{Summary, Writer};
use crate::described::Description;
use crate::file::{Error, Meta, Sink};
use crate::{Cabinet, Game};
use core::marker::PhantomData;

/// The evidence of a desync, from [`Session::gathered`](crate::Session::gathered). Until it is
/// [released](Self::release), later desyncs leave none.
pub struct Gathered<'s, G> {
    collector: &'s mut Collector,
    bytes: &'s mut [u8],
    cabinet: Cabinet,
    assets: &'s [u8],
    description: Option<&'s Description>,
    game: PhantomData<fn() -> G>,
}

impl<'s, G: Game> Gathered<'s, G> {
    pub(crate) fn new(
        (collector, bytes): (&'s mut Collector, &'s mut [u8]),
        cabinet: Cabinet,
        assets: &'s [u8],
        description: Option<&'s Description>,
    ) -> Option<Self> {
        collector.verdict().is_some().then_some(Self {
            collector,
            bytes,
            cabinet,
            assets,
            description,
            game: PhantomData,
        })
    }

    /// Whether the other side's half has come, or has been given up on after two silent seconds.
    pub fn is_complete(&self) -> bool {
        self.collector.is_complete()
    }

    /// Writes a capture file of what is here so far.
    ///
    /// # Errors
    /// If a piece of metadata is too long for the format.
    pub fn write(&mut self, sink: &mut dyn Sink, metadata: &[Meta<'_>]) -> Result<(), Error> {
        let Some(verdict) = self.collector.verdict() else { return Ok(()) };
        let summary = Summary::new(self.cabinet, verdict.frame, verdict.exact, verdict.odd);
        let writer = Writer::begin::<G>(sink, self.description, self.assets, metadata, summary)?;
        self.collector.write(self.bytes, writer, self.cabinet)
    }

    /// Frees the memory for the next desync.
    pub fn release(self) {
        self.collector.release();
    }
}
