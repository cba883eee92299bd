//! Run-ahead: a picture from a few frames after the present one.

use super::Session;
use crate::input::{packed, unpacked};
use crate::{Frame, FrameInputs, Game, Step};

impl<G: Game> Session<'_, G> {
    /// Makes `copy` the state of `frames` frames after [`state`](Self::state), and returns its frame.
    /// Draw that to hide as many frames of lag that the game has of its own, as from a press to the
    /// first pixel that moves. It works alike in a match and on a lone cabinet.
    ///
    /// Inputs that are known are used. Beyond those, local seats hold theirs and the others' are
    /// [predicted](Game::predict). The last frame writes to `output`. Effects are dropped: they come
    /// when their frames are run. The match is not touched, so each cabinet may choose its own number.
    ///
    /// It costs a copy and `frames` steps. `None`, with `copy` unchanged, before the first match.
    pub fn run_ahead(
        &self,
        frames: u8,
        copy: &mut G,
        mut output: Option<&mut [u8]>,
    ) -> Option<Frame> {
        copy.copy_from(self.state()?);
        let last = self.frame() + frames.into();
        let mut inputs = self.present_inputs();
        for frame in (0..frames).map(|ahead| self.frame() + 1 + ahead.into()) {
            inputs = self.inputs_ahead(frame, &inputs, copy);
            let mut step = Step::new(frame, &inputs, self.game.assets);
            if let Some(buffer) = output.take_if(|_| frame == last) {
                step = step.with_output(buffer);
            }
            copy.step(&mut step);
        }
        Some(last)
    }

    /// What the live state's frame was run with.
    fn present_inputs(&self) -> FrameInputs {
        let (seats, _) = self.node().seating(self.frame());
        FrameInputs::from_row(seats, self.node().engine().inputs().row(self.frame()))
    }

    /// The best inputs for a frame that has not been run, from those and the state before it.
    fn inputs_ahead(&self, frame: Frame, before: &FrameInputs, state: &G) -> FrameInputs {
        let (seats, known) = self.node().seating(frame);
        let mut inputs = FrameInputs::from_row(known, self.node().engine().inputs().row(frame));
        for seat in (seats - known).iter() {
            let held = unpacked::<G>(before.whole(seat).unwrap_or_default());
            let is_local = self.node().settings().local_seats().contains(seat);
            let guess = if is_local { held } else { state.predict(seat, held) };
            inputs.set_whole(seat, packed::<G>(guess));
        }
        inputs
    }
}
