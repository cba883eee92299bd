//! Recordings and captures, on their way into flash and out again.

use crate::provenance::{self, Provenance};
use crate::service::{File, Gap, LISTED};
use core::ops::ControlFlow;
use core::time::Duration;
use embedded_storage::nor_flash::NorFlash;
use tickstep::file::{Error, Meta, Sink};
use tickstep::recording::{Mark, Recorder, Timekeeper};
use tickstep::{Cabinet, Confirmed, Event, Gathered, Instant, Loaded, Session};
use tickstep_hal::Playable;
use tickstep_hal::flash::{FileKind, Store};

/// A power cut loses this much of a recording at most.
const FLUSH_INTERVAL: Duration = Duration::from_secs(2);
/// Leaves the switches and the link most of the time while room is made.
const ERASE_INTERVAL: Duration = Duration::from_secs(1);
/// By then the estimate of a new link's round trip is worth recording.
const LINK_SETTLES: Duration = Duration::from_secs(2);
/// An erase would shift the offsets of a file that a tool is reading.
const READER_GRACE: Duration = Duration::from_secs(10);

/// A cabinet whose flash is too small or broken plays on, and keeps nothing.
pub(crate) struct Archive<'a, G, F: NorFlash> {
    store: Option<Store<'a, F>>,
    recorder: Option<Recorder<G>>,
    timekeeper: Timekeeper,
    cabinet: Cabinet,
    assets: &'a [u8],
    flush_at: Instant,
    erase_at: Instant,
    /// When to note the link in this recording; `None` once that is done.
    link_at: Option<Instant>,
}

impl<'a, G: Playable, F: NorFlash> Archive<'a, G, F> {
    pub fn mount(flash: F, backlog: &'a mut [u8], cabinet: Cabinet, assets: &'a [u8]) -> Self {
        let pages = (flash.capacity() / F::ERASE_SIZE) as u32;
        // A quarter is kept erased, for play that goes on without a pause.
        let (range, headroom) = (0..pages * F::ERASE_SIZE as u32, (pages / 4).max(1));
        let store = Store::mount(flash, range, headroom, backlog).ok();
        let start = Instant::default();
        Self {
            store,
            recorder: None,
            timekeeper: Timekeeper::new(cabinet, G::TICK_RATE),
            cabinet,
            assets,
            flush_at: start,
            erase_at: start,
            link_at: None,
        }
    }

    pub fn works(&self) -> bool {
        self.store.is_some()
    }

    fn metadata(&self, now: Instant) -> Provenance {
        provenance::of::<G>(self.cabinet, Meta::Uptime(now.as_micros() / 1_000_000))
    }

    /// A state that cannot be stored ends the recording; what came before still plays.
    fn record(&mut self, write: impl FnOnce(&mut Recorder<G>, &mut dyn Sink) -> Result<(), Error>) {
        if let (Some(store), Some(recorder)) = (&mut self.store, &mut self.recorder)
            && write(recorder, &mut store.sink(FileKind::Recording)).is_err()
        {
            self.recorder = None;
        }
    }

    /// Every start, join and recovery begins a file.
    pub fn loaded(&mut self, loaded: &Loaded<'_, G>, now: Instant) {
        let mark = Some(self.timekeeper.loaded(now, loaded.frame));
        self.end_recording(mark);
        self.link_at = Some(now + LINK_SETTLES);
        let metadata = self.metadata(now);
        let Some(store) = &mut self.store else { return };
        store.create(FileKind::Recording);
        self.recorder =
            Recorder::new(&mut store.sink(FileKind::Recording), self.assets, &metadata).ok();
        let Loaded { frame, checksum, state, start, .. } = *loaded;
        self.record(|recorder, sink| recorder.loaded(sink, frame, checksum, state, start));
        self.mark(mark);
    }

    #[inline(never)]
    fn mark(&mut self, mark: Option<Mark>) {
        if let Some(mark) = mark {
            self.record(|recorder, sink| recorder.mark(sink, mark));
        }
    }

    pub fn event(&mut self, event: Event, now: Instant, recording: bool) {
        let mark = self.timekeeper.event(now, event);
        self.mark(mark.filter(|_| recording));
    }

    pub fn keep_time(&mut self, session: &Session<'_, G>, now: Instant, recording: bool) {
        if !recording {
            let mark = self.timekeeper.stop(now);
            self.mark(mark);
        } else if let (Some(store), Some(recorder)) = (&mut self.store, &mut self.recorder) {
            // A mark holds no state, which is all that can fail.
            let write = |mark| _ = recorder.mark(&mut store.sink(FileKind::Recording), mark);
            self.timekeeper.poll(now, session, write);
        }
    }

    pub fn confirmed(&mut self, confirmed: &Confirmed<'_, G>) {
        let Confirmed { frame, ref inputs, checksum, state, .. } = *confirmed;
        self.record(|recorder, sink| recorder.confirmed(sink, frame, inputs, checksum, state));
    }

    /// Once in each recording that has company, so that the players' views can be estimated.
    pub fn note_link(&mut self, session: &Session<'_, G>, now: Instant) {
        if session.players().without(self.cabinet).is_empty() {
            self.link_at = self.link_at.map(|_| now + LINK_SETTLES);
        } else if self.link_at.take_if(|due| now >= *due).is_some() {
            self.record(|recorder, sink| recorder.note(sink, session.link_note()));
        }
    }

    pub fn capture(&mut self, mut gathered: Gathered<'_, G>, now: Instant) {
        let metadata = self.metadata(now);
        if let Some(store) = &mut self.store {
            store.create(FileKind::Capture);
            // The metadata is short and fixed, and nothing else can fail.
            gathered.write(&mut store.sink(FileKind::Capture), &metadata).ok();
        }
        gathered.release();
    }

    /// Programs a little, and returns whether more waits. The store retries after a failure.
    pub fn program(&mut self, now: Instant) -> bool {
        if now >= self.flush_at {
            self.flush_at = now + FLUSH_INTERVAL;
            self.record(Recorder::flush);
        }
        self.store.as_mut().is_some_and(|store| store.poll() == Ok(true))
    }

    /// May erase a page, and so stop the processor for seconds.
    pub fn make_room(&mut self, now: Instant) {
        if let Some(store) = self.store.as_mut().filter(|_| now >= self.erase_at) {
            self.erase_at = now + ERASE_INTERVAL;
            store.make_room().ok();
        }
    }

    pub fn close(&mut self, now: Instant) {
        let mark = self.timekeeper.stop(now);
        self.end_recording(mark);
        while self.program(now) {}
    }

    fn end_recording(&mut self, last: Option<Mark>) {
        self.mark(last);
        if let (Some(store), Some(recorder)) = (&mut self.store, self.recorder.take()) {
            // Ending stores no state, which is all that can fail.
            recorder.finish(&mut store.sink(FileKind::Recording)).ok();
        }
    }

    /// The lowest-numbered files from `from` up, with all that has been played so far.
    pub fn list(&mut self, from: u32, now: Instant) -> Option<heapless::Vec<File, LISTED>> {
        (self.flush_at, self.erase_at) = (now, now + READER_GRACE);
        while self.program(now) {}
        let mut files = heapless::Vec::<File, LISTED>::new();
        let listed = self.store.as_mut()?.list(|info| {
            let place = files.partition_point(|file| file.number < info.number);
            if info.number >= from && place < LISTED {
                let (number, length, overwritten) = (info.number, info.length, info.overwritten);
                let capture = info.kind == FileKind::Capture;
                files.truncate(LISTED - 1);
                files.insert(place, File { number, capture, length, overwritten }).ok();
            }
        });
        listed.ok().map(|()| files)
    }

    /// The first stretches that damage has taken from the files.
    pub fn gaps(&mut self) -> Option<heapless::Vec<Gap, LISTED>> {
        let mut gaps = heapless::Vec::new();
        let found = self.store.as_mut()?.gaps(|gap| {
            let (number, offset, length) = (gap.number, gap.offset, gap.length);
            gaps.push(Gap { number, capture: gap.kind == FileKind::Capture, offset, length }).ok();
        });
        found.ok().map(|()| gaps)
    }

    /// Reads the part of a file that begins at `start` or later. Returns whether there is one.
    pub fn read(
        &mut self,
        (number, start): (u32, u32),
        offset: u32,
        now: Instant,
        each: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> bool {
        self.erase_at = now + READER_GRACE;
        self.store
            .as_mut()
            .is_some_and(|store| store.read_after(number, start, offset, each).is_ok())
    }
}
