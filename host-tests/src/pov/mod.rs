//! Point-of-view replay: rebuilds from a recording what a player saw, wrong guesses included.
//!
//! ```
//! use tickstep::{Digest, Game};
//! use tickstep_host::pov::Playback;
//!
//! fn wrong_pictures<G: Game>(recording: &[u8]) -> anyhow::Result<usize> {
//!     let playback = Playback::<G>::open(recording, &[])?;
//!     let moments = playback.moments(playback.recorder());
//!     Ok(moments.filter(|m| Digest::of(&m.shown) != Digest::of(&m.confirmed)).count())
//! }
//! ```

pub(crate) mod entries;
mod walk;

use crate::files;
use anyhow::{Context, Result, ensure};
use entries::Place;
use std::marker::PhantomData;
use std::ops::Range;
use std::time::Duration;
use tickstep::file::{Error, Meta};
use tickstep::recording::{Advance, Entry, Reader, Replay, View};
use tickstep::{Cabinet, CabinetSet, FrameInputs, Game, Layout, Seat, SeatSet};
use tickstep_hal::Viewer;
use walk::Walk;

/// A recording stores at least one checksum in so many frames.
pub(crate) const CHECKSUM_PERIOD: u32 = 60;
/// What is supposed of a recording that does not say who sat where.
pub(crate) const ONE_SEAT_EACH: Layout = Layout::uniform(Seat::COUNT as u8, 1).unwrap();
const EVERYWHERE: Range<Place> =
    Place { stretch: 0, index: 0 }..Place { stretch: usize::MAX, index: 0 };

/// One picture that a cabinet showed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Moment<G> {
    /// Its frame, and how much of it was guessed. During a stall the frame repeats.
    pub view: View,
    /// The true inputs of that frame; nothing pressed for a start or a reloaded state.
    pub inputs: FrameInputs,
    /// The true state of that frame.
    pub confirmed: G,
    /// The state that was shown.
    pub shown: G,
    /// How many frames were run again since the moment before, because a guess was wrong.
    pub corrected: u8,
}

/// A recording that has been checked. It keeps the file's bytes, and decodes them as it plays.
pub struct Playback<'a, G> {
    file: Vec<u8>,
    assets: &'a [u8],
    recorder: Cabinet,
    layout: Layout,
    /// All that were ever in the match.
    seats: SeatSet,
    round_trip: Option<Duration>,
    delay: u8,
    has_views: bool,
    game: PhantomData<G>,
}

impl<'a, G: Game> Playback<'a, G> {
    /// Reads the bytes of a recording.
    ///
    /// # Errors
    /// If they are damaged, newer, hold no frame, or are not from `G` with these assets.
    pub fn open(file: &[u8], assets: &'a [u8]) -> Result<Self> {
        let (mut reader, mut has_frames) = (Reader::open(file)?, false);
        files::check::<G>(reader.header(), assets)?;
        let mut playback = Self {
            file: file.to_vec(),
            assets,
            recorder: Cabinet::new(0),
            layout: ONE_SEAT_EACH,
            seats: SeatSet::EMPTY,
            round_trip: None,
            delay: 0,
            has_views: false,
            game: PhantomData,
        };
        while let Some(entry) = reader.next_entry()? {
            has_frames |= matches!(entry, Entry::Frame { .. });
            playback.take(entry)?;
        }
        ensure!(has_frames, "the recording holds no frame");
        Ok(playback)
    }

    fn take(&mut self, entry: Entry<'_>) -> Result<()> {
        match entry {
            Entry::Meta(Meta::Cabinet(cabinet)) => self.recorder = cabinet,
            Entry::Meta(Meta::Link { round_trip_ms, delay, seats }) => {
                self.layout = Layout::new(&seats).context("the recorded seats are impossible")?;
                let round_trip = Duration::from_millis(round_trip_ms.into());
                (self.round_trip, self.delay) = (Some(round_trip), delay);
            }
            Entry::State { bytes, reload: true, .. } => {
                postcard::from_bytes::<G>(bytes).map_err(|_| Error::State)?;
            }
            Entry::Frame { inputs, .. } => self.seats = self.seats | inputs.seats(),
            Entry::View(_) => self.has_views = true,
            _ => {}
        }
        Ok(())
    }

    /// For a file that has lost its beginning, and the recorder's number with it.
    pub(crate) fn recorded_by(self, recorder: Cabinet) -> Self {
        Self { recorder, ..self }
    }

    /// The cabinet that made the recording; 0 if it does not say.
    pub fn recorder(&self) -> Cabinet {
        self.recorder
    }

    /// The recorder, and the cabinets whose seats were ever in the match.
    pub fn cabinets(&self) -> CabinetSet {
        let played = |&cabinet: &Cabinet| !(self.layout.seats(cabinet) & self.seats).is_empty();
        self.layout.cabinets().iter().filter(played).collect::<CabinetSet>().with(self.recorder)
    }

    /// The players in front of `cabinet`, for painting what they saw.
    pub fn viewer(&self, cabinet: Cabinet) -> Viewer<'a> {
        Viewer::new(self.layout.seats(cabinet), self.assets)
    }

    /// Whether the [`moments`](Self::moments) of `cabinet` are those that it showed: it is the
    /// recorder, it noted its views, and the game reproduces its checksums. To tell that, the
    /// recording is played. Without views they are estimated from the recorded round trip.
    pub fn is_exact(&self, cabinet: Cabinet) -> bool {
        self.has_views_of(cabinet) && self.mismatches(EVERYWHERE.end).is_empty()
    }

    pub(crate) fn has_views_of(&self, cabinet: Cabinet) -> bool {
        cabinet == self.recorder && self.has_views
    }

    /// Whether there is anything to base an estimate on.
    pub(crate) fn knows_round_trip(&self) -> bool {
        self.round_trip.is_some() || self.has_views
    }

    /// What `cabinet` showed, in order. Frames that the recorder never confirmed, as the last few
    /// before it stopped, are left out: their inputs are not in the file.
    pub fn moments(&self, cabinet: Cabinet) -> impl Iterator<Item = Moment<G>> {
        self.part(cabinet, EVERYWHERE).map(|(_, moment)| moment)
    }

    pub(crate) fn part(
        &self,
        cabinet: Cabinet,
        places: Range<Place>,
    ) -> impl Iterator<Item = (Place, Moment<G>)> {
        let views: Box<dyn Iterator<Item = _> + Send + Sync> = if self.has_views_of(cabinet) {
            Box::new(entries::views(&self.file))
        } else {
            Box::new(self.estimate(cabinet))
        };
        let mut walk = Walk::new(&self.file, self.assets);
        views
            .skip_while(move |(place, _)| *place < places.start)
            .take_while(move |(place, _)| *place < places.end)
            .filter_map(move |(place, view)| Some((place, walk.show(place, view)?)))
    }

    /// The true state of every frame, but for the first `skipped`.
    pub(crate) fn confirmed(&self, skipped: usize) -> impl Iterator<Item = G> {
        let mut walk = Walk::new(&self.file, self.assets);
        entries::inputs(&self.file).skip(skipped).filter_map(move |(place, frame, _)| {
            Some(walk.show(place, View::new(frame, 0, Duration::ZERO))?.confirmed)
        })
    }

    /// For each stretch, the first stored checksum that the game does not reproduce, if it tells
    /// of a place before `end`.
    pub(crate) fn mismatches(&self, end: Place) -> Vec<Place> {
        let (mut place, mut found) = (EVERYWHERE.start, Vec::<Place>::new());
        let Ok(mut replay) = Replay::<G, _>::open(&self.file[..], self.assets) else {
            return found;
        };
        let end = Place { index: end.index.saturating_add(CHECKSUM_PERIOD), ..end };
        while place < end {
            match replay.advance() {
                Ok(Some(Advance::Stepped(_))) => place.index += 1,
                Ok(Some(_)) => place = Place { stretch: place.stretch + 1, index: 0 },
                Err(Error::Diverged { .. }) => {
                    place.index += 1;
                    if found.last().is_none_or(|last| last.stretch != place.stretch) {
                        found.push(place);
                    }
                }
                Ok(None) | Err(_) => break,
            }
        }
        found
    }

    /// Supposes a steady, even link, and the recorder's delay on every cabinet.
    fn estimate(&self, cabinet: Cabinet) -> impl Iterator<Item = (Place, View)> {
        let (frames, seconds) = G::TICK_RATE.ratio();
        let mut noted = entries::views(if self.has_views { &self.file } else { &[] }).peekable();
        let (mut round_trip, mut present_for) =
            (self.round_trip.unwrap_or_default(), [0_u8; Seat::COUNT]);
        let (delay, own) = (self.delay, self.layout.seats(cabinet));
        entries::inputs(&self.file).map(move |(place, frame, inputs)| {
            while let Some((_, view)) = noted.next_if(|next| next.0 <= place) {
                round_trip = view.round_trip();
            }
            if place.index == 1 {
                present_for.fill(0);
            }
            let one_way = round_trip.as_secs_f64() / 2.0 * f64::from(frames) / f64::from(seconds);
            let lag = (one_way.ceil() as u8).saturating_sub(delay);
            let remote = inputs.seats() - own;
            let seats = (0..Seat::COUNT as u8).map(Seat::new).zip(&mut present_for);
            let view = seats.fold(View::new(frame, 0, round_trip), |view, (seat, frames)| {
                *frames = if remote.contains(seat) { frames.saturating_add(1) } else { 0 };
                view.with_seat(seat, lag.min(*frames))
            });
            (place, view)
        })
    }
}
