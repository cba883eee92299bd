//! Runs, re-runs and confirms frames, for players and followers alike. It knows seats and their
//! inputs, and nothing of cabinets or datagrams.

mod app;
mod chain;
mod inputs;
mod rollback;
mod snapshots;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use app::{App, Final, Pass, Place, Run};
pub(crate) use chain::Chain;
pub(crate) use inputs::{Columns, Inputs};
pub(crate) use rollback::Seating;

use crate::counter::Counter;
use crate::packed::Packed;
use crate::{Checksum, Frame, FrameInputs, SeatSet};
use snapshots::Snapshots;

/// The memory of an [`Engine`].
pub(crate) struct Rings<'a> {
    /// The seats in a row of `inputs`.
    pub width: u8,
    pub inputs: &'a mut [Packed],
    pub checksums: &'a mut [Checksum],
    pub digests: &'a mut [[u8; 4]],
    pub seats: &'a mut [SeatSet],
    /// It may be empty if there are as many snapshots as frames in the window.
    pub snapshot_gaps: &'a mut [u8],
}

/// The busiest fields come first, where a Thumb processor reaches them with short instructions.
#[repr(C)]
pub(crate) struct Engine<'a> {
    inputs: Inputs<'a>,
    /// The oldest snapshot should be brought up to the confirmed frame.
    rebase_wanted: bool,
    has_state: bool,
    /// Counts replacements of the state.
    loads: u8,
    /// Some seat's input has changed since this was last taken.
    moved: bool,
    /// The frame of the live state.
    current: Frame,
    /// The first frame that was run with other inputs than those now known.
    wrong: Option<Frame>,
    chain: Chain<'a>,
    snapshots: Snapshots<'a>,
    /// Of each unconfirmed frame's last run. Those are under half the history.
    digests: &'a mut [[u8; 4]],
    origin: Frame,
    rollbacks: Counter,
    resimulated_frames: Counter,
}

impl<'a> Engine<'a> {
    /// Uses so many frames and snapshots of `rings`.
    #[inline]
    pub fn new(rings: Rings<'a>, history: u8, snapshots: u8) -> Self {
        Self {
            inputs: Inputs::new(rings.inputs, rings.width, history),
            rebase_wanted: false,
            has_state: false,
            loads: 0,
            moved: false,
            current: Frame::ZERO,
            wrong: None,
            chain: Chain::new(rings.checksums, rings.seats, history),
            snapshots: Snapshots::new(rings.snapshot_gaps, snapshots),
            digests: rings.digests,
            origin: Frame::ZERO,
            rollbacks: Counter::ZERO,
            resimulated_frames: Counter::ZERO,
        }
    }

    /// Begins again with the live state as confirmed `frame`.
    pub fn load(&mut self, frame: Frame, checksum: Checksum) {
        self.inputs.clear();
        self.chain.end_with(frame, SeatSet::EMPTY, checksum);
        self.take_live_as_confirmed();
        (self.origin, self.has_state, self.loads) = (frame, true, self.loads.wrapping_add(1));
    }

    /// Like [`load`](Self::load), for a frame that was run elsewhere with `inputs`.
    pub fn load_after(&mut self, frame: Frame, checksum: Checksum, inputs: &FrameInputs) {
        self.load(frame, checksum);
        self.set_row(frame, inputs);
        self.chain.end_with(frame, inputs.seats(), checksum);
    }

    /// Notes that the live state has been overwritten with rubbish.
    pub fn lose_state(&mut self) {
        self.has_state = false;
    }

    fn take_live_as_confirmed(&mut self) {
        self.snapshots.clear();
        (self.current, self.wrong) = (self.confirmed(), None);
    }

    fn set_row(&mut self, frame: Frame, inputs: &FrameInputs) {
        let row = self.inputs.row_mut(frame);
        row.iter_mut().zip(&inputs.packed).for_each(|(to, bits)| *to = *bits);
    }

    /// Stores the input for a frame that has not been run.
    #[inline]
    pub fn set_input(&mut self, frame: Frame, column: usize, input: Packed) {
        *self.inputs.get_mut(frame, column) = input;
    }

    /// Stores an input that has arrived as a change from the frame before, in place of any guess.
    #[inline]
    pub fn correct(&mut self, frame: Frame, column: usize, toggled: Packed) {
        let input = self.inputs.get(frame - 1, column) ^ toggled;
        if core::mem::replace(self.inputs.get_mut(frame, column), input) != input {
            self.invalidate(frame);
        }
    }

    #[inline]
    pub fn note_move(&mut self) {
        self.moved = true;
    }

    /// Whether any seat's input has changed since the last call.
    pub fn take_moved(&mut self) -> bool {
        core::mem::take(&mut self.moved)
    }

    /// Whether the inputs of `frame` can be stored now. If not, the next rollback makes room.
    #[inline]
    pub fn make_room(&mut self, frame: Frame) -> bool {
        let fits = frame.since(self.base().1) <= self.history() as i32;
        if !fits {
            self.want_rebase();
        }
        fits
    }

    /// Has the next rollback bring the oldest snapshot up to the confirmed frame.
    pub fn want_rebase(&mut self) {
        self.rebase_wanted = true;
    }

    /// Has these seats begin with nothing pressed.
    pub fn clear_seats(&mut self, seats: SeatSet) {
        self.inputs.clear_seats(seats);
    }

    /// Notes that `frame`, if it has been run, has to be run again.
    #[inline(never)]
    pub fn invalidate(&mut self, frame: Frame) {
        if !self.current.is_before(frame) {
            self.wrong = Some(self.wrong.map_or(frame, |wrong| wrong.earlier(frame)));
        }
    }

    #[inline]
    pub fn has_state(&self) -> bool {
        self.has_state
    }

    #[inline]
    pub fn loads(&self) -> u8 {
        self.loads
    }

    #[inline]
    pub fn current(&self) -> Frame {
        self.current
    }

    #[inline]
    pub fn confirmed(&self) -> Frame {
        self.chain.confirmed()
    }

    /// How many frames the live state is past the confirmed one.
    #[inline]
    pub fn depth(&self) -> u8 {
        self.current.since(self.confirmed()) as u8
    }

    #[inline]
    pub fn chain(&self) -> &Chain<'a> {
        &self.chain
    }

    #[inline]
    pub fn inputs(&self) -> &Inputs<'a> {
        &self.inputs
    }

    #[inline]
    pub fn history(&self) -> u32 {
        self.chain.reach_back() + 1
    }

    /// How many of the live state's frames are known to need another run.
    pub fn wrong_frames(&self) -> i32 {
        self.wrong.map_or(0, |wrong| self.current.since(wrong) + 1)
    }

    /// The frame of the last state that was loaded.
    pub fn origin(&self) -> Frame {
        self.origin
    }

    /// Whether a recent frame is from before the loaded state, so that its inputs were never here.
    pub fn began_after(&self, frame: Frame) -> bool {
        frame.is_before(self.origin) && self.origin.is_near(frame)
    }

    /// The newest confirmed state that is at hand. Every frame after it may be run again.
    #[inline]
    pub fn base(&self) -> (Place, Frame) {
        match self.snapshots.oldest() {
            Some((slot, frame)) => (Place::Snapshot(slot), frame),
            None => (Place::Live, self.current),
        }
    }

    /// How many wrong guesses were corrected, and how many frames were run again.
    pub fn rework(&self) -> (u64, u64) {
        (self.rollbacks.get(), self.resimulated_frames.get())
    }
}
