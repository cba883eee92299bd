//! One pass over a recording, which keeps what the timeline needs and none of its frames.

use super::life::{Life, Stretch};
use crate::pov::ONE_SEAT_EACH;
use crate::{files, salvage};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;
use tickstep::file::{Header, Meta};
use tickstep::recording::{Entry, MarkKind, Reader};
use tickstep::{Cabinet, Frame, FrameInputs, Layout};

/// Every so many frames end a landmark.
const LANDMARK_FRAMES: u32 = 60;
/// Views that repeat for this many milliseconds are a stall, as for a session.
const SHORTEST_STALL: f64 = 100.0;
/// More pieces of metadata than this are not shown.
const MOST_METADATA: usize = 64;

pub(in crate::view) struct Outline {
    /// The file's, for people.
    pub name: String,
    pub header: Header,
    pub cabinet: Cabinet,
    pub layout: Layout,
    /// One for each boot. There is at least one.
    pub lives: Vec<Life>,
    /// The Unix time of its first frame.
    pub date: Option<u64>,
    /// Its metadata, for people.
    pub about: String,
    /// What it lacks.
    pub notes: Vec<String>,
    /// The note on what is damaged.
    pub damage: Option<String>,
}

#[derive(Default)]
struct Scan {
    period: f64,
    wants_landmarks: bool,
    cabinet: Option<Cabinet>,
    layout: Option<Layout>,
    date: Option<u64>,
    metadata: Vec<String>,
    lives: Vec<Life>,
    stretches: Vec<Stretch>,
    count: usize,
    has_booted: bool,
    last_inputs: Option<FrameInputs>,
    /// The inputs since the last landmark, and whether any changed.
    landmark: (DefaultHasher, bool),
    /// The frame of the last view, and how often it has been repeated.
    shown: (Frame, u32),
}

impl Outline {
    /// Cuts what is damaged out of `file`. `alone` says that no other file will be aligned with it.
    pub fn read(name: String, file: &mut Vec<u8>, alone: bool) -> Result<Self> {
        let salvage::Salvage { bytes, holes } = salvage::recording(file)?;
        let damaged = Vec::from_iter(holes.iter().map(|hole| hole.start));
        if let Cow::Owned(sound) = bytes {
            *file = sound;
        }
        let mut reader = Reader::open(&file[..])?;
        let header = reader.header().clone();
        let (frames, seconds) = header.tick_rate.ratio();
        let period = 1000.0 * f64::from(seconds) / f64::from(frames);
        let mut scan = Scan { period, wants_landmarks: !alone, ..Scan::default() };
        while let Some(entry) = reader.next_entry()? {
            scan.take(entry)?;
        }
        scan.end_life();
        let has_frames = scan.lives.iter().flat_map(|life| &life.stretches).any(|it| it.frames > 0);
        match damaged.first() {
            Some(offset) => ensure!(has_frames, "it is damaged at byte {offset}, before any frame"),
            None => ensure!(has_frames, "the recording holds no frame"),
        }
        let notes = scan.notes();
        let cut = "cut short, as by a power cut or by being fetched during play";
        scan.metadata.extend(reader.truncated().then(|| cut.into()));
        let more = if damaged.len() > 1 { " and further on" } else { "" };
        let damage = damaged.first().map(|offset| {
            format!(
                "{name}: it is damaged at byte {offset}{more}. The frames from there to the next \
                 stored state are left out."
            )
        });
        Ok(Self {
            notes: notes.into_iter().map(|note| format!("{name}: {note}")).collect(),
            about: format!("{name}: {}", scan.metadata.join(", ")),
            damage,
            name,
            header,
            cabinet: scan.cabinet.unwrap_or(Cabinet::new(0)),
            layout: scan.layout.unwrap_or(ONE_SEAT_EACH),
            lives: scan.lives,
            date: scan.date,
        })
    }

    pub fn stretches(&self) -> impl DoubleEndedIterator<Item = &Stretch> {
        self.lives.iter().flat_map(|life| &life.stretches)
    }

    pub fn start(&self) -> f64 {
        self.lives[0].start()
    }

    pub fn end(&self) -> f64 {
        self.lives.iter().map(Life::end).fold(f64::MIN, f64::max)
    }

    /// Of one frame.
    pub fn period(&self) -> f64 {
        self.lives[0].period
    }
}

impl Scan {
    fn take(&mut self, entry: Entry<'_>) -> Result<()> {
        match (entry, self.stretches.last_mut()) {
            (Entry::Meta(meta), _) => self.take_meta(meta)?,
            (Entry::Start { frame, checksum, seed, .. }, _) => {
                self.begin(frame, true).landmarks.push((key(&(frame, checksum, seed)), 0));
            }
            (Entry::State { frame, reload: true, .. }, _) => _ = self.begin(frame, false),
            (Entry::Frame { frame, inputs, .. }, _) => self.take_frame(frame, inputs),
            (Entry::View(view), _) => self.take_view(view.frame()),
            (Entry::Mark(mark), Some(stretch)) => {
                if mark.kind == MarkKind::Running {
                    self.cabinet = self.cabinet.or(mark.cabinets.first());
                }
                stretch.marks.push(mark);
            }
            _ => {}
        }
        Ok(())
    }

    fn take_meta(&mut self, meta: Meta<'_>) -> Result<()> {
        match meta {
            Meta::Cabinet(cabinet) => self.cabinet = Some(cabinet),
            Meta::BootCount(_) => self.has_booted = true,
            Meta::Date(date) if self.count == 0 => self.date = Some(date),
            Meta::Link { seats, .. } => {
                self.layout =
                    Some(Layout::new(&seats).context("the recorded seats are impossible")?);
            }
            _ => {}
        }
        let text = files::describe(meta);
        if self.metadata.len() < MOST_METADATA && !self.metadata.contains(&text) {
            self.metadata.push(text);
        }
        Ok(())
    }

    fn begin(&mut self, frame: Frame, is_start: bool) -> &mut Stretch {
        self.end_repeats();
        if mem::take(&mut self.has_booted) {
            self.end_life();
        }
        (self.last_inputs, self.shown, self.count) = (None, (frame, 0), self.count + 1);
        self.stretches.push(Stretch::new(self.count - 1, frame, is_start, self.period));
        let last = self.stretches.len() - 1;
        &mut self.stretches[last]
    }

    fn end_life(&mut self) {
        self.end_repeats();
        if !self.stretches.is_empty() {
            self.lives.push(Life::new(mem::take(&mut self.stretches), self.period));
        }
    }

    fn take_frame(&mut self, frame: Frame, inputs: FrameInputs) {
        let Some(stretch) = self.stretches.last_mut() else { return };
        stretch.frames = stretch.frames.saturating_add(1);
        let before = self.last_inputs.replace(inputs).unwrap_or(inputs);
        if before.seats() != inputs.seats() {
            stretch.seatings.push((stretch.frames, before.seats(), inputs.seats()));
        }
        if self.wants_landmarks {
            let (hasher, has_changed) = &mut self.landmark;
            inputs
                .seats()
                .iter()
                .for_each(|seat| (seat.number(), inputs.packed_wide(seat)).hash(hasher));
            *has_changed |= before != inputs;
            if frame.number().is_multiple_of(LANDMARK_FRAMES) {
                // A second in which nobody moves looks the same in any match.
                let (hasher, has_changed) = mem::take(&mut self.landmark);
                let landmark = (key(&(frame, hasher.finish())), stretch.frames);
                stretch.landmarks.extend(has_changed.then_some(landmark));
            }
        }
    }

    fn take_view(&mut self, frame: Frame) {
        if frame == self.shown.0 {
            self.shown.1 = self.shown.1.saturating_add(1);
        } else {
            self.end_repeats();
            self.shown.0 = frame;
        }
    }

    fn end_repeats(&mut self) {
        let (frame, ticks) = (self.shown.0, mem::take(&mut self.shown.1));
        if let Some(stretch) = self.stretches.last_mut()
            && let Ok(index) = frame.since(stretch.first).try_into()
            && f64::from(ticks) * self.period >= SHORTEST_STALL
        {
            stretch.repeats.push((index, ticks));
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::<String>::new();
        let stretches = || self.lives.iter().flat_map(|life| &life.stretches);
        if !self.lives.iter().all(Life::is_timed) {
            notes.push(if stretches().any(|stretch| !stretch.repeats.is_empty()) {
                "it has no times, so they are counted from its views. It does not say whom a stall \
                 awaited, and has no pauses or desyncs."
                    .into()
            } else {
                "it has no times, so they are counted from its frames. It lacks stalls, pauses and \
                 desyncs, and the time that they took."
                    .into()
            });
        }
        if self.cabinet.is_none() {
            notes.push("it does not say which cabinet made it; cabinet 0 is supposed.".into());
        }
        if self.layout.is_none() && stretches().any(|stretch| !stretch.seatings.is_empty()) {
            notes.push("it does not say who sat where; one seat a cabinet is supposed.".into());
        }
        notes
    }
}

pub(super) fn key(value: &impl Serialize) -> u64 {
    let mut hasher = DefaultHasher::new();
    postcard::to_allocvec(value).ok().hash(&mut hasher);
    hasher.finish()
}
