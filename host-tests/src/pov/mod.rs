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

mod stretch;

use crate::files;
use anyhow::{Context, Result, ensure};
use std::time::Duration;
use stretch::{Stretch, Walk};
use tickstep::file::{Error, Meta};
use tickstep::recording::{Entry, Reader, View};
use tickstep::{Cabinet, CabinetSet, Frame, FrameInputs, Game, Layout, Seat, Start};
use tickstep_hal::Viewer;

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

/// A recording, read whole.
pub struct Playback<'a, G> {
    assets: &'a [u8],
    stretches: Vec<Stretch<G>>,
    recorder: Cabinet,
    layout: Layout,
    round_trip: Option<Duration>,
    delay: u8,
}

impl<'a, G: Game> Playback<'a, G> {
    /// Reads the bytes of a recording.
    ///
    /// # Errors
    /// If they are damaged, newer, hold no frame, or are not from `G` with these assets.
    pub fn open(file: &[u8], assets: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::open(file)?;
        files::check::<G>(reader.header(), assets)?;
        let mut playback = Self {
            assets,
            stretches: Vec::new(),
            recorder: Cabinet::new(0),
            layout: const { Layout::uniform(Seat::COUNT as u8, 1).unwrap() },
            round_trip: None,
            delay: 0,
        };
        while let Some(entry) = reader.next_entry()? {
            playback.take(entry)?;
        }
        playback.stretches.retain(|stretch| !stretch.inputs.is_empty());
        ensure!(!playback.stretches.is_empty(), "the recording holds no frame");
        Ok(playback)
    }

    fn take(&mut self, entry: Entry<'_>) -> Result<()> {
        match (entry, self.stretches.last_mut()) {
            (Entry::Meta(meta), _) => self.take_meta(meta)?,
            (Entry::Start { frame, seed, settings, seats, .. }, _) => {
                let state = G::start(&Start::new(seed, settings, seats, self.assets));
                self.stretches.push(Stretch::new(frame, state));
            }
            (Entry::State { frame, bytes, reload: true, .. }, _) => {
                let state = postcard::from_bytes(bytes).map_err(|_| Error::State)?;
                self.stretches.push(Stretch::new(frame, state));
            }
            (Entry::Frame { inputs, .. }, Some(stretch)) => stretch.inputs.push(inputs),
            (Entry::View(view), Some(stretch)) => stretch.views.push(view),
            _ => {}
        }
        Ok(())
    }

    fn take_meta(&mut self, meta: Meta<'_>) -> Result<()> {
        match meta {
            Meta::Cabinet(cabinet) => self.recorder = cabinet,
            Meta::Link { round_trip_ms, delay, seats } => {
                self.layout = Layout::new(&seats).context("the recorded seats are impossible")?;
                let round_trip = Duration::from_millis(round_trip_ms.into());
                (self.round_trip, self.delay) = (Some(round_trip), delay);
            }
            _ => {}
        }
        Ok(())
    }

    /// The cabinet that made the recording; 0 if it does not say.
    pub fn recorder(&self) -> Cabinet {
        self.recorder
    }

    /// The recorder, and the cabinets whose seats were ever in the match.
    pub fn cabinets(&self) -> CabinetSet {
        let frames = self.stretches.iter().flat_map(|stretch| &stretch.inputs);
        let seats = frames.fold(Default::default(), |seats, inputs| inputs.seats() | seats);
        let played = |&cabinet: &Cabinet| !(self.layout.seats(cabinet) & seats).is_empty();
        self.layout.cabinets().iter().filter(played).collect::<CabinetSet>().with(self.recorder)
    }

    /// The players in front of `cabinet`, for painting what they saw.
    pub fn viewer(&self, cabinet: Cabinet) -> Viewer<'a> {
        Viewer::new(self.layout.seats(cabinet), self.assets)
    }

    /// Whether the [`moments`](Self::moments) of `cabinet` are those that it showed: it is the
    /// recorder, and noted its views. Any others are estimated from the recorded round trip.
    pub fn is_exact(&self, cabinet: Cabinet) -> bool {
        cabinet == self.recorder && self.has_views()
    }

    fn has_views(&self) -> bool {
        self.stretches.iter().any(|stretch| !stretch.views.is_empty())
    }

    /// Whether there is anything to base an estimate on.
    pub(crate) fn knows_round_trip(&self) -> bool {
        self.round_trip.is_some() || self.has_views()
    }

    /// What `cabinet` showed, in order. Frames that the recorder never confirmed, as the last few
    /// before it stopped, are left out: their inputs are not in the file.
    pub fn moments(&self, cabinet: Cabinet) -> impl Iterator<Item = Moment<G>> {
        let exact = self.is_exact(cabinet);
        self.stretches.iter().flat_map(move |stretch| {
            let views = if exact { stretch.views.clone() } else { self.estimate(stretch, cabinet) };
            let mut walk = Walk::new(stretch, self.assets);
            views.into_iter().filter_map(move |view| walk.show(view))
        })
    }

    /// The frame of the first state.
    pub(crate) fn first_frame(&self) -> Frame {
        self.stretches[0].frame
    }

    /// Every true state, from the first.
    pub(crate) fn confirmed(&self) -> impl Iterator<Item = G> {
        self.stretches.iter().flat_map(|stretch| {
            let mut walk = Walk::new(stretch, self.assets);
            let plain = |index| View::new(stretch.frame + index, 0, Duration::ZERO);
            (0..).map_while(move |index| Some(walk.show(plain(index))?.confirmed))
        })
    }

    /// Supposes a steady, even link, and the recorder's delay on every cabinet.
    fn estimate(&self, stretch: &Stretch<G>, cabinet: Cabinet) -> Vec<View> {
        let (frames, seconds) = G::TICK_RATE.ratio();
        let mut present_for = [0_u8; Seat::COUNT];
        let view = |(index, inputs): (u32, &FrameInputs)| {
            let frame = stretch.frame + index;
            let later = stretch.views.partition_point(|view| frame.is_after(view.frame()));
            let noted = stretch.views.get(later).or(stretch.views.last()).map(View::round_trip);
            let round_trip = noted.or(self.round_trip).unwrap_or_default();
            let one_way = round_trip.as_secs_f64() / 2.0 * f64::from(frames) / f64::from(seconds);
            let lag = (one_way.ceil() as u8).saturating_sub(self.delay);
            let remote = inputs.seats() - self.layout.seats(cabinet);
            let seats = (0..Seat::COUNT as u8).map(Seat::new).zip(&mut present_for);
            seats.fold(View::new(frame, 0, round_trip), |view, (seat, frames)| {
                *frames = if remote.contains(seat) { frames.saturating_add(1) } else { 0 };
                view.with_seat(seat, lag.min(*frames))
            })
        };
        (1..).zip(&stretch.inputs).map(view).collect()
    }
}
