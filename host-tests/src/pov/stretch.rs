//! Rebuilds views within one unbroken run of frames.
//!
//! What a cabinet shows depends only on which inputs it has, not on the order in which they came:
//! it is the last state that needs no guess, run on with the game's predictor.

use super::Moment;
use std::collections::VecDeque;
use tickstep::recording::View;
use tickstep::{Frame, FrameInputs, Game, Input, Seat, Step};

/// No session runs further ahead than this.
const MAX_DEPTH: usize = 64;

/// The frames from a start or a reload up to the next.
pub(super) struct Stretch<G> {
    pub frame: Frame,
    state: G,
    /// Of the frames after `frame`. A stretch without any is never walked.
    pub inputs: Vec<FrameInputs>,
    pub views: Vec<View>,
}

impl<G> Stretch<G> {
    pub fn new(frame: Frame, state: G) -> Self {
        Self { frame, state, inputs: Vec::new(), views: Vec::new() }
    }

    /// Frames are counted from the stretch's own state, which is 0 and whose inputs are not known.
    fn inputs_of(&self, index: usize) -> FrameInputs {
        index.checked_sub(1).map(|index| self.inputs[index]).unwrap_or_else(|| {
            let mut idle = FrameInputs::EMPTY;
            self.inputs[0].seats().iter().for_each(|seat| idle.set_packed(seat, 0));
            idle
        })
    }
}

pub(super) struct Walk<'w, G> {
    stretch: &'w Stretch<G>,
    assets: &'w [u8],
    /// The confirmed states up to `reached`, newest first.
    recent: VecDeque<G>,
    reached: usize,
    /// The frames that the last view guessed at, with the inputs that it used.
    guesses: Vec<(usize, FrameInputs)>,
}

impl<'w, G: Game> Walk<'w, G> {
    pub fn new(stretch: &'w Stretch<G>, assets: &'w [u8]) -> Self {
        let recent = VecDeque::from([stretch.state.clone()]);
        Self { stretch, assets, recent, reached: 0, guesses: Vec::new() }
    }

    /// `None` if the view is of a frame that is not in the stretch, or is out of order.
    pub fn show(&mut self, view: View) -> Option<Moment<G>> {
        let index = usize::try_from(view.frame().since(self.stretch.frame)).ok()?;
        (self.reached..=self.stretch.inputs.len()).contains(&index).then_some(())?;
        let shown_before = self.reached;
        while self.reached < index {
            self.reached += 1;
            let mut state = self.recent[0].clone();
            self.step(&mut state, self.reached, &self.stretch.inputs_of(self.reached));
            self.recent.truncate(MAX_DEPTH);
            self.recent.push_front(state);
        }
        let (shown, guesses) = self.guess(view);
        let used_now = |index| {
            let guess = guesses.iter().find(|guess| guess.0 == index);
            guess.map_or(self.stretch.inputs_of(index), |guess| guess.1)
        };
        let wrong = self.guesses.iter().find(|&&(index, inputs)| inputs != used_now(index));
        let corrected = wrong.map_or(0, |&(index, _)| (shown_before + 1 - index) as u8);
        self.guesses = guesses;
        let (inputs, confirmed) = (self.stretch.inputs_of(index), self.recent[0].clone());
        Some(Moment { view, inputs, confirmed, shown, corrected })
    }

    fn guess(&self, view: View) -> (G, Vec<(usize, FrameInputs)>) {
        let seats = (0..Seat::COUNT as u8).map(Seat::new);
        let lag = |seat| usize::from(view.predicted(seat));
        let depth = seats.clone().map(lag).fold(0, usize::max).min(self.recent.len() - 1);
        let (mut state, mut guesses) = (self.recent[depth].clone(), Vec::new());
        let mut last = self.stretch.inputs_of(self.reached - depth);
        for index in self.reached - depth + 1..=self.reached {
            let mut inputs = self.stretch.inputs_of(index);
            // This also brings back a seat that was dropped without the cabinet knowing yet.
            for seat in seats.clone().filter(|&seat| index + lag(seat) > self.reached) {
                let before = last.input::<G>(seat).unwrap_or(G::Input::unpack(0));
                inputs.set(seat, state.predict(seat, before));
            }
            self.step(&mut state, index, &inputs);
            guesses.push((index, inputs));
            last = inputs;
        }
        (state, guesses)
    }

    fn step(&self, state: &mut G, index: usize, inputs: &FrameInputs) {
        state.step(&mut Step::new(self.stretch.frame + index as u32, inputs, self.assets));
    }
}
