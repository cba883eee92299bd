//! Experiments that show, on this machine alone, that a game is not deterministic near a desync.

use super::rerun::{decode, encode};
use crate::fields::{self, Difference};
use crate::panics;
use tickstep::capture::Capture;
use tickstep::file::Error;
use tickstep::{Digest, Frame, FrameInputs, Game, Start, Step};

/// The capture's inputs are repeated for so many frames after its end. A joiner's capture may have a
/// single frame, in which a field that is not saved has had no time to fill.
const SEQUEL: usize = 600;

/// What is done to one of two runs of the same frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trial {
    /// Nothing.
    Repeat,
    /// Its state is serialised and restored before each frame, as for a joiner.
    Restore,
    /// Its state is cloned before each frame, as for a rollback.
    Copy,
    /// The other run has played from the beginning of a recording, and this one from the capture.
    History,
}

/// Two runs that should be equal and are not.
#[derive(Clone, Debug)]
pub(super) struct Flaw {
    pub trial: Trial,
    pub frame: Frame,
    pub fields: Vec<Difference>,
}

/// A trial in which the game panics finds nothing.
pub(super) fn find<G: Game>(capture: &Capture<'_>, assets: &[u8]) -> Result<Option<Flaw>, Error> {
    decode::<G>(capture.checkpoint.state)?;
    let after_checkpoint =
        capture.own.frames().skip_while(|(frame, ..)| *frame != capture.checkpoint.frame + 1);
    let inputs = Vec::from_iter(after_checkpoint.map(|(_, inputs, _)| inputs));
    let attempt = |trial| panics::muted(|| run::<G>(trial, capture, &inputs, assets)).flatten();
    Ok([Trial::Repeat, Trial::Restore, Trial::Copy].into_iter().find_map(attempt))
}

fn run<G: Game>(
    trial: Trial,
    capture: &Capture<'_>,
    inputs: &[FrameInputs],
    assets: &[u8],
) -> Option<Flaw> {
    let start = || decode::<G>(capture.checkpoint.state).ok();
    let (mut tried, mut plain) = (start()?, start()?);
    for (ahead, inputs) in (1..).zip(inputs.iter().cycle().take(inputs.len() + SEQUEL)) {
        let frame = capture.checkpoint.frame + ahead;
        match trial {
            Trial::Restore => tried = decode(&encode(&tried).ok()?).ok()?,
            Trial::Copy => tried = tried.clone(),
            Trial::Repeat | Trial::History => {}
        }
        for (seed, state) in [(1, &mut tried), (2, &mut plain)] {
            // This shows a static that only `start` writes, which a joiner has never run for this match.
            if trial == Trial::Repeat && frame == capture.summary.frame {
                panics::muted(|| G::start(&Start::new(seed, [0; _], inputs.seats(), assets)));
            }
            state.step(&mut Step::new(frame, inputs, assets));
        }
        if Digest::of(&tried) != Digest::of(&plain) {
            return Some(Flaw { trial, frame, fields: fields::diff(&plain, &tried) });
        }
    }
    None
}
