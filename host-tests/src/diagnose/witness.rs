//! What the match's other files add to a capture.

use super::rerun::encode;
use crate::progress;
use std::time::{Duration, Instant};
use tickstep::capture::{Capture, Side};
use tickstep::file::{Error, Meta};
use tickstep::recording::{Advance, Entry, Reader, Replay};
use tickstep::{Cabinet, Checksum, Frame, Game};
use tickstep_cabinet::provenance::PROCESSOR_FIELD;

/// For all recordings together.
const PLAYING_TIME: Duration = Duration::from_secs(30);
/// A recording has a checksum for at least one frame in so many.
const CHECKED_EVERY: u32 = 60;

/// What a file says of the cabinet that wrote it.
#[derive(Clone, Debug, Default)]
pub(super) struct Machine {
    pub cabinet: Option<Cabinet>,
    build: Option<String>,
    pub processor: Option<String>,
}

impl Machine {
    pub fn of(capture: &Capture<'_>) -> Self {
        let mut machine = Self { cabinet: Some(capture.own.cabinet), ..Self::default() };
        capture.metadata().for_each(|meta| machine.note(meta));
        machine
    }

    fn note(&mut self, meta: Meta<'_>) {
        match meta {
            Meta::Cabinet(cabinet) => self.cabinet = Some(cabinet),
            Meta::Build(build) => self.build = Some(build.into()),
            Meta::Field { name: PROCESSOR_FIELD, value } => self.processor = Some(value.into()),
            _ => {}
        }
    }

    /// The game's. Release 0.1.0, which names no processor, gave its own version in place of that.
    pub fn build(&self) -> Option<&str> {
        self.build.as_deref().filter(|&build| self.processor.is_some() || build != "0.1.0")
    }
}

pub(super) struct Witnesses<'a> {
    /// The capture of the same desync by the other side.
    capture: Option<Capture<'a>>,
    /// Those of either side that have the bad frame, with the same inputs.
    recordings: Vec<(Machine, &'a [u8])>,
}

/// A recording of the match, played up to the desync.
pub(super) struct History {
    pub machine: Machine,
    /// Its cabinet's state after the bad frame, if this build reproduces its checksums.
    pub state: Option<Vec<u8>>,
}

impl<'a> Witnesses<'a> {
    pub fn among(files: &[&'a [u8]], ours: &Capture<'_>) -> Self {
        let agreed = checksum_at(ours, ours.summary.frame - 1);
        let is_counterpart = |theirs: &Capture<'_>| {
            (&theirs.header, theirs.summary.frame) == (&ours.header, ours.summary.frame)
                && is_opponent(ours, theirs.own.cabinet)
                && agreed.is_some()
                && checksum_at(theirs, ours.summary.frame - 1) == agreed
        };
        let capture = files.iter().filter_map(|file| Capture::open(file).ok()).find(is_counterpart);
        let recordings = files.iter().filter_map(|&file| Some((recorder_of(file, ours)?, file)));
        Self { capture, recordings: recordings.collect() }
    }

    pub fn other_half(&self) -> Option<Side<'a>> {
        self.capture.as_ref().map(|capture| capture.own)
    }

    pub fn opponent(&self) -> Option<Machine> {
        self.capture.as_ref().map(Machine::of)
    }

    /// Those that this build reproduces come first.
    pub fn histories<G: Game>(self, capture: &Capture<'_>, assets: &[u8]) -> Vec<History> {
        let (deadline, mut histories) = (Instant::now() + PLAYING_TIME, Vec::<History>::new());
        let (bar, own) = (progress::bar(self.recordings.len() as u64), Some(capture.own.cabinet));
        for (machine, file) in bar.wrap_iter(self.recordings.into_iter()) {
            let is_same_side =
                |it: &History| (it.machine.cabinet == own) == (machine.cabinet == own);
            if !histories.iter().any(|it| is_same_side(it) && it.state.is_some())
                && let Some(state) = play::<G>(file, capture, assets, deadline)
            {
                histories.push(History { machine, state });
            }
        }
        histories.sort_by_key(|history| history.state.is_none());
        histories
    }
}

fn checksum_at(capture: &Capture<'_>, frame: Frame) -> Option<Checksum> {
    let kept = capture.own.frames().map(|(frame, _, checksum)| (frame, checksum));
    let mut all = kept.chain([(capture.checkpoint.frame, capture.checkpoint.checksum)]);
    all.find(|(at, _)| *at == frame).map(|(_, checksum)| checksum)
}

fn is_opponent(capture: &Capture<'_>, cabinet: Cabinet) -> bool {
    let odd = capture.summary.odd;
    capture.other.map_or(odd.contains(cabinet) != odd.contains(capture.own.cabinet), |it| {
        it.cabinet == cabinet
    })
}

/// Who made a recording, if it is of either side and has the capture's inputs up to the bad frame.
fn recorder_of(file: &[u8], capture: &Capture<'_>) -> Option<Machine> {
    let mut reader = Reader::open(file).ok().filter(|it| *it.header() == capture.header)?;
    let kept = Vec::from_iter(capture.own.frames());
    let (mut machine, mut agrees) = (Machine::default(), true);
    loop {
        match reader.next_entry().ok()?? {
            Entry::Meta(meta) => machine.note(meta),
            Entry::Start { .. } | Entry::State { reload: true, .. } => agrees = true,
            Entry::Frame { frame, inputs, .. } => {
                let index = usize::try_from(frame.since(kept.first()?.0)).ok();
                let Some((_, theirs, _)) = index.and_then(|index| kept.get(index)) else {
                    continue;
                };
                agrees &= *theirs == inputs;
                if agrees && frame == capture.summary.frame {
                    let cabinet = machine.cabinet?;
                    return (cabinet == capture.own.cabinet || is_opponent(capture, cabinet))
                        .then_some(machine);
                }
            }
            _ => {}
        }
    }
}

/// `None` if it proves to be of another match, or time runs out. Otherwise [`History::state`].
fn play<G: Game>(
    file: &[u8],
    capture: &Capture<'_>,
    assets: &[u8],
    deadline: Instant,
) -> Option<Option<Vec<u8>>> {
    let (bad, mut replay) = (capture.summary.frame, Replay::<G, _>::open(file, assets).ok()?);
    let (agreed, mut has_diverged) = (checksum_at(capture, bad - 1)?, false);
    while replay.frame() != bad - 1 || !(has_diverged || replay.checksum() == agreed) {
        match replay.advance() {
            Ok(Some(Advance::Loaded)) => has_diverged = false,
            Ok(Some(_)) if Instant::now() < deadline => {}
            Err(Error::Diverged { .. }) => has_diverged = true,
            _ => return None,
        }
    }
    let mut state = None;
    for _ in 0..=CHECKED_EVERY {
        match replay.advance() {
            Ok(Some(Advance::Stepped(_))) => state = state.or_else(|| encode(replay.state()).ok()),
            Err(Error::Diverged { .. }) => has_diverged = true,
            _ => break,
        }
    }
    Some(state.filter(|_| !has_diverged))
}
