//! Plays one match, doing to the state all that a session might.

use super::script::{self, Script};
use super::undoing::Undoing;
use super::{Check, Failure, Options};
use crate::fields::{self, Difference};
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use tickstep::described::Facts;
use tickstep::{Digest, Frame, FrameInputs, Game, Start, Step};

type Outcome = Result<(), (Check, Vec<Difference>)>;

pub(super) fn play<G: Game>(
    script: &Script,
    options: &Options,
    assets: &[u8],
) -> Result<(), Box<Failure>> {
    let mut inputs = script.frames::<G>();
    let mut frames = 0;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let start = Start::new(script.seed, options.settings, script.seats, assets);
        let mut trial = Trial::<G>::new(&start, &inputs, options.depth);
        trial.compare(&trial.twin, Check::Repeat)?;
        while frames < inputs.len() {
            frames += 1;
            trial.check_frame(frames)?;
        }
        trial.check_restart(&start)
    }));
    let outcome = outcome.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err((Check::Panic(text.into()), Vec::new()))
    });
    outcome.map_err(|(check, fields)| {
        inputs.truncate(frames);
        let frame = Frame::new(frames as u32);
        Box::new(Failure { check, frame, fields, seed: script.seed, inputs })
    })
}

struct Trial<'a, G: Game> {
    inputs: &'a [FrameInputs],
    assets: &'a [u8],
    /// Only ever stepped, so nothing but hidden state can mislead it.
    reference: G,
    effects: Vec<G::Effect>,
    /// Stepped alike, and the source of all copies.
    twin: G,
    /// Of the twin, the newest first.
    snapshots: VecDeque<G>,
    depth: usize,
    /// Always holds something stale when it is written to, as a session's slots do.
    scratch: G,
    undoing: Option<Undoing<G>>,
}

impl<'a, G: Game> Trial<'a, G> {
    fn new(start: &Start<'a>, inputs: &'a [FrameInputs], depth: u8) -> Self {
        Self {
            inputs,
            assets: start.assets(),
            reference: G::start(start),
            effects: Vec::new(),
            twin: G::start(start),
            snapshots: VecDeque::new(),
            depth: depth.into(),
            scratch: G::start(start),
            undoing: Undoing::new(|| G::start(start)),
        }
    }

    /// The next match begins in a slot that this one has used.
    fn check_restart(&mut self, start: &Start<'_>) -> Outcome {
        self.scratch.restart(start);
        compare(&G::start(start), &self.scratch, Check::Repeat)
    }

    fn check_frame(&mut self, frame: usize) -> Outcome {
        self.snapshots.truncate(self.depth.saturating_sub(1));
        self.snapshots.push_front(self.twin.clone());
        self.compare(&self.snapshots[0], Check::Copy)?;
        let bytes = postcard::to_allocvec(&self.twin).map_err(unserialisable)?;
        if bytes.len() > Facts::of::<G>().max_state_bytes {
            return Err((Check::Size(bytes.len()), Vec::new()));
        }
        let mut fresh: G = postcard::from_bytes(&bytes).map_err(unserialisable)?;
        self.compare(&fresh, Check::Restore)?;

        let (inputs, assets) = (self.inputs, self.assets);
        let run = |state: &mut G, frame: usize| step(state, frame, &inputs[frame - 1], assets);
        self.effects = run(&mut self.reference, frame);
        let effects = run(&mut self.twin, frame);
        self.compare_run(&self.twin, &effects, Check::Repeat)?;

        if let Some(undoing) = &mut self.undoing {
            let rolled = undoing.roll_back(frame, |state, frame| _ = run(state, frame));
            let (state, depth) = rolled.map_err(|check| (check, Vec::new()))?;
            compare(&self.reference, state, Check::Rollback(depth))?;
        }

        for age in 0..self.snapshots.len().min(self.depth) {
            self.mispredict(frame);
            self.scratch.copy_from(&self.snapshots[age]);
            if age == 0 {
                compare(&self.snapshots[0], &self.scratch, Check::Copy)?;
            }
            let mut effects = Vec::new();
            (frame - age..=frame).for_each(|frame| effects = run(&mut self.scratch, frame));
            self.compare_run(&self.scratch, &effects, Check::Rollback(age as u8 + 1))?;
        }

        let effects = run(&mut fresh, frame);
        self.compare_run(&fresh, &effects, Check::Restore)?;
        self.mispredict(frame);
        let mut from = postcard::Deserializer::from_bytes(&bytes);
        self.scratch.restore(&mut from).map_err(unserialisable)?;
        let effects = run(&mut self.scratch, frame);
        self.compare_run(&self.scratch, &effects, Check::Restore)
    }

    /// Spoils the scratch state with a wrong guess: inputs from earlier in the match, which the
    /// strategy allows and a failure's report includes.
    fn mispredict(&mut self, frame: usize) {
        let earlier = self.inputs[(frame - 1) / 2];
        let guess = |seat| earlier.packed_wide(seat).unwrap_or_default();
        let inputs = script::row::<G>(self.inputs[frame - 1].seats(), guess);
        step(&mut self.scratch, frame, &inputs, self.assets);
    }

    fn compare(&self, actual: &G, check: Check) -> Outcome {
        compare(&self.reference, actual, check)
    }

    fn compare_run(&self, actual: &G, effects: &[G::Effect], check: Check) -> Outcome {
        self.compare(actual, check.clone())?;
        if effects == self.effects { Ok(()) } else { Err((check, Vec::new())) }
    }
}

fn step<G: Game>(
    state: &mut G,
    frame: usize,
    inputs: &FrameInputs,
    assets: &[u8],
) -> Vec<G::Effect> {
    let mut step = Step::new(Frame::new(frame as u32), inputs, assets);
    state.step(&mut step);
    step.effects().to_vec()
}

fn compare<G: Game>(expected: &G, actual: &G, check: Check) -> Outcome {
    let equal = Digest::of(expected) == Digest::of(actual);
    if equal { Ok(()) } else { Err((check, fields::diff(expected, actual))) }
}

fn unserialisable(error: postcard::Error) -> (Check, Vec<Difference>) {
    (Check::Serialize(error.to_string()), Vec::new())
}
