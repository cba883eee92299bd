//! Looks for one flipped bit that explains all that a cabinet computed from the bad frame on.

use super::rerun::{Ran, Rerun, decode, encode};
use crate::fields::{self, Difference};
use crate::{panics, progress, stack};
use postcard::ser_flavors::Flavor;
use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};
use tickstep::described::{Facts, Origin};
use tickstep::{Checksum, Digest, Frame, Game, Step};

const SEARCH_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Debug)]
pub(super) enum Bit {
    /// The change that the action and console command `flip` makes.
    Drill,
    /// With the number of frames after the bad one that it explains too.
    Flipped(Difference, usize),
    NoneExplains,
    /// The search was not made, or ran out of time.
    Unknown,
}

/// What a cabinet computed from the bad frame on, and this build's states around that.
struct Trail {
    before: Vec<u8>,
    after: Vec<u8>,
    /// Of the frame before the bad one.
    checksum: Checksum,
    frames: Vec<Ran>,
    assets: Vec<u8>,
}

/// `checksum` is that of the frame before `bad`.
pub(super) fn find<G: Game>(
    faulty: &Rerun<'_, G>,
    bad: Frame,
    checksum: Checksum,
    assets: &[u8],
) -> Bit {
    let state = |frame| encode(faulty.state_at(frame)?).ok();
    let (Some(before), Some(after)) = (state(bad - 1), state(bad)) else { return Bit::Unknown };
    let mut frames =
        Vec::from_iter(faulty.frames.iter().skip_while(|ran| ran.frame != bad).cloned());
    let Some(last) = frames.iter().rposition(|ran| ran.claimed.is_some()) else {
        return Bit::Unknown;
    };
    frames.truncate(last + 1);
    let trail = Trail { before, after, checksum, frames, assets: assets.into() };
    if trail.is_drill::<G>() == Some(true) {
        return Bit::Drill;
    }
    // A damaged state could crash a game in C, and this process with it.
    if !matches!(G::ORIGIN, Origin::Type) {
        return Bit::Unknown;
    }
    // It may also send a step into an endless loop, so the search has a thread that can be left behind.
    let (sender, outcome) = mpsc::channel();
    let (deadline, bar) = (Instant::now() + SEARCH_TIME, progress::bar(SEARCH_TIME.as_secs()));
    let search = move || sender.send(trail.search::<G>(deadline));
    thread::Builder::new().stack_size(stack::bytes::<G>()).spawn(search).expect("a thread starts");
    loop {
        match outcome.recv_timeout(Duration::from_secs(1)) {
            Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => bar.inc(1),
            outcome => return outcome.unwrap_or(Bit::Unknown),
        }
    }
}

impl Trail {
    fn is_drill<G: Game>(&self) -> Option<bool> {
        let (mut state, mut scratch) =
            (decode::<G>(&self.after).ok()?, vec![0; Facts::of::<G>().max_state_bytes]);
        panics::muted(|| {
            tickstep_cabinet::drill::flip(&mut state, &mut scratch)
                && self.follows_from(state, true)
        })
    }

    /// Whether `state` leads to the cabinet's checksums. It is before the bad frame unless it `has_run` that.
    fn follows_from<G: Game>(&self, mut state: G, mut has_run: bool) -> bool {
        let mut checksum = self.checksum;
        self.frames.iter().all(|ran| {
            if !std::mem::take(&mut has_run) {
                state.step(&mut Step::new(ran.frame, &ran.inputs, &self.assets));
            }
            checksum = checksum.then(Digest::of(&state));
            ran.claimed.is_none_or(|claimed| claimed == checksum)
        })
    }

    fn search<G: Game>(&self, deadline: Instant) -> Bit {
        for (bytes, has_run) in [(&self.after, true), (&self.before, false)] {
            let Ok(sound) = decode::<G>(bytes) else { return Bit::Unknown };
            let Ok(numbers) = postcard::serialize_with_flavor(&sound, Numbers::default()) else {
                return Bit::Unknown;
            };
            for damaged in numbers.iter().flat_map(|number| number.flips(bytes)) {
                if Instant::now() >= deadline {
                    return Bit::Unknown;
                }
                let explains =
                    || decode::<G>(&damaged).is_ok_and(|it| self.follows_from(it, has_run));
                if panics::muted(explains) == Some(true)
                    && let Ok(state) = decode::<G>(&damaged)
                    && let [field] = &fields::diff(&sound, &state)[..]
                    && may_be_one_bit(field)
                {
                    return Bit::Flipped(field.clone(), self.frames.len() - 1);
                }
            }
        }
        Bit::NoneExplains
    }
}

/// The encoding does not say which numbers are signed, so some changes that were tried are of more.
fn may_be_one_bit(field: &Difference) -> bool {
    let (Ok(one), Ok(other)) = (field.expected.parse::<i128>(), field.actual.parse::<i128>())
    else {
        return true;
    };
    (one ^ other).count_ones() == 1 || [7, 15, 31].iter().any(|sign| one ^ other == -1 << sign)
}

/// Where one number is in an encoded state.
enum Number {
    Byte(usize),
    /// Seven bits in each byte, the lowest first, and a sign in the lowest bit.
    Varint(Range<usize>),
}

impl Number {
    /// The state with each bit of this number flipped, as it is in memory.
    fn flips<'a>(&self, state: &'a [u8]) -> impl Iterator<Item = Vec<u8>> + use<'a> {
        let (range, forms): (_, Vec<Vec<u8>>) = match self {
            &Self::Byte(at) => (at..at + 1, (0..8).map(|bit| vec![state[at] ^ 1 << bit]).collect()),
            Self::Varint(range) => {
                let value: u64 = postcard::from_bytes(&state[range.clone()]).unwrap_or_default();
                let bits = if value > u32::MAX.into() { 64 } else { 32 };
                // Flipping a sign inverts the whole encoding.
                let masks = (0..bits).map(|bit| 1 << bit).chain([0xffff, 0xffff_ffff]);
                (
                    range.clone(),
                    masks.filter_map(|mask| postcard::to_allocvec(&(value ^ mask)).ok()).collect(),
                )
            }
        };
        forms
            .into_iter()
            .map(move |form| [&state[..range.start], &form, &state[range.end..]].concat())
    }
}

/// Notes where postcard puts each number, and drops the bytes.
#[derive(Default)]
struct Numbers {
    found: Vec<Number>,
    length: usize,
}

impl Flavor for Numbers {
    type Output = Vec<Number>;

    fn try_push(&mut self, _: u8) -> postcard::Result<()> {
        self.found.push(Number::Byte(self.length));
        self.length += 1;
        Ok(())
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        if !matches!(postcard::take_from_bytes::<u64>(bytes), Ok((_, []))) {
            return bytes.iter().try_for_each(|&byte| self.try_push(byte));
        }
        self.found.push(Number::Varint(self.length..self.length + bytes.len()));
        self.length += bytes.len();
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<Number>> {
        Ok(self.found)
    }
}
