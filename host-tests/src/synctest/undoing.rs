//! Does to a tracked state what a session does in place of copying it.

use super::Check;
use tickstep::Game;
use tickstep::described::Facts;
use tickstep::tracked::Tracking;

pub(super) struct Undoing<G> {
    tracking: Tracking<G>,
    state: Box<G>,
}

impl<G: Game> Undoing<G> {
    /// `None` for a game that is not tracked.
    pub(super) fn new(start: impl FnOnce() -> G) -> Option<Self> {
        let tracking = G::TRACKING.filter(|_| Facts::of::<G>().undo_frames.is_some());
        tracking.map(|tracking| Self { tracking, state: Box::new(start()) })
    }

    /// Has `step` run `frame`, takes the whole window back and runs that again. Returns the state
    /// and the depth.
    pub(super) fn roll_back(
        &mut self,
        frame: usize,
        mut step: impl FnMut(&mut G, usize),
    ) -> Result<(&G, u8), Check> {
        self.run(frame, &mut step)?;
        let depth = frame.min(self.tracking.window().into());
        let first = frame + 1 - depth;
        let slot = self.slot_before(first);
        if depth > 0 && !self.tracking.undo(&mut self.state).load(slot) {
            return Err(Check::Undo(depth as u8));
        }
        (first..=frame).try_for_each(|frame| self.run(frame, &mut step))?;
        Ok((&self.state, depth as u8))
    }

    fn run(&mut self, frame: usize, step: &mut impl FnMut(&mut G, usize)) -> Result<(), Check> {
        let slot = self.slot_before(frame);
        self.tracking.undo(&mut self.state).save(slot);
        step(&mut self.state, frame);
        let undo = self.tracking.undo(&mut self.state);
        undo.settle();
        undo.unmarked().map_or(Ok(()), |offset| Err(Check::Unmarked(offset)))
    }

    fn slot_before(&self, frame: usize) -> u8 {
        frame.checked_rem(self.tracking.window().into()).unwrap_or(0) as u8
    }
}
