//! Runs one cabinet's inputs from a capture's checkpoint, and finds where its checksums part.

use std::collections::HashMap;
use tickstep::capture::{Capture, Side};
use tickstep::file::Error;
use tickstep::{Checksum, Digest, Frame, FrameInputs, Game, Step};

/// One frame as this build ran it.
#[derive(Clone)]
pub(super) struct Ran {
    pub(super) frame: Frame,
    pub(super) inputs: FrameInputs,
    pub(super) checksum: Checksum,
    /// The cabinet's own checksum, if it kept this frame.
    pub(super) claimed: Option<Checksum>,
}

/// Where a cabinet's evidence stops matching, in frames after the checkpoint.
#[derive(Clone, Copy)]
pub(super) struct Fault {
    /// The last that is known to be right.
    good: u32,
    /// The first that is known to be wrong.
    pub(super) bad: u32,
}

impl Fault {
    /// The first bad frame, and whether that is certain.
    pub(super) fn frame(self, capture: &Capture<'_>) -> (Frame, bool) {
        let origin = capture.checkpoint.frame;
        let claimed = capture.summary.frame.since(origin) as u32;
        // The cabinets may have searched further back than the checksums that they kept.
        if capture.summary.exact && (self.good + 1..=self.bad).contains(&claimed) {
            (capture.summary.frame, true)
        } else {
            (origin + self.bad, self.bad == self.good + 1)
        }
    }
}

pub(super) struct Rerun<'a, G> {
    pub(super) side: Side<'a>,
    /// From the frame after the checkpoint, for as long as there are inputs.
    pub(super) frames: Vec<Ran>,
    pub(super) fault: Option<Fault>,
    /// The state that the cabinet captured.
    pub(super) diverged: Option<(Frame, G)>,
    /// This build's states at the frames of both sides' captured ones, and around the bad frame.
    states: HashMap<Frame, G>,
}

impl<'a, G: Game> Rerun<'a, G> {
    /// One for each side that there is, the outvoted first.
    pub(super) fn of_both(capture: &Capture<'a>, assets: &[u8]) -> Result<Vec<Self>, Error> {
        let mut reruns = vec![Self::new(capture, capture.own, capture.other, assets)?];
        if let Some(other) = capture.other {
            reruns.push(Self::new(capture, other, Some(capture.own), assets)?);
        }
        reruns.sort_by_key(|rerun| !capture.summary.odd.contains(rerun.side.cabinet));
        Ok(reruns)
    }

    /// Frames that `side` did not keep are run with the inputs of `other`.
    fn new(
        capture: &Capture<'a>,
        side: Side<'a>,
        other: Option<Side<'a>>,
        assets: &[u8],
    ) -> Result<Self, Error> {
        let mut evidence = HashMap::new();
        evidence.extend(other.iter().flat_map(Side::frames).map(|(n, i, _)| (n, (i, None))));
        evidence.extend(side.frames().map(|(n, inputs, checksum)| (n, (inputs, Some(checksum)))));
        let ([own, others], bad) =
            ([Some(side), other].map(|side| Some(side?.diverged?.0)), capture.summary.frame);
        let wanted = [own, others, Some(bad - 1), Some(bad)];
        let diverged = side.diverged.and_then(|(n, bytes)| Some((n, decode::<G>(bytes).ok()?)));

        let mut state = decode::<G>(capture.checkpoint.state)?;
        let (mut frame, mut checksum) = (capture.checkpoint.frame, capture.checkpoint.checksum);
        let (mut frames, mut states, mut good, mut fault) = (Vec::new(), HashMap::new(), 0, None);
        states.insert(frame, decode(capture.checkpoint.state)?);
        while let Some((inputs, claimed)) = evidence.remove(&(frame + 1)) {
            frame = frame + 1;
            state.step(&mut Step::new(frame, &inputs, assets));
            checksum = checksum.then(Digest::of(&state));
            frames.push(Ran { frame, inputs, checksum, claimed });
            if wanted.contains(&Some(frame)) {
                // Not by `Clone`, which may be the very thing that is broken.
                states.insert(frame, decode(&encode(&state)?)?);
            }
            let captured = diverged.as_ref().filter(|(at, _)| *at == frame);
            let wrong_state = captured.is_some_and(|(_, it)| Digest::of(it) != Digest::of(&state));
            if claimed.map_or(wrong_state, |claimed| claimed != checksum) {
                fault.get_or_insert(Fault { good, bad: frames.len() as u32 });
            } else if claimed.is_some() {
                good = frames.len() as u32;
            }
        }
        Ok(Self { side, frames, fault, diverged, states })
    }

    pub(super) fn state_at(&self, frame: Frame) -> Option<&G> {
        self.states.get(&frame)
    }

    pub(super) fn ran(&self, frame: Frame) -> Option<&Ran> {
        self.frames.iter().find(|ran| ran.frame == frame)
    }

    /// How many frames after the checkpoint different inputs first lead to different states.
    pub(super) fn parts_from(&self, other: &Self) -> Option<u32> {
        let mut inputs_differed = false;
        let index = self.frames.iter().zip(&other.frames).position(|(one, other)| {
            inputs_differed |= one.inputs != other.inputs;
            inputs_differed && one.checksum != other.checksum
        });
        index.map(|index| index as u32 + 1)
    }
}

pub(super) fn encode<G: Game>(state: &G) -> Result<Vec<u8>, Error> {
    postcard::to_allocvec(state).map_err(|_| Error::State)
}

pub(super) fn decode<G: Game>(bytes: &[u8]) -> Result<G, Error> {
    postcard::from_bytes(bytes).map_err(|_| Error::State)
}
