//! Running, re-running and confirming frames.
//!
//! `limit` is always the last frame that may be confirmed. Later ones are run on guesses.

use super::{App, Engine, Final, Pass, Place, Run};
use crate::{Digest, Frame, FrameInputs, SeatSet};

/// Who takes part in which frames.
pub(crate) trait Seating {
    fn present(&self, frame: Frame) -> SeatSet;
    /// The seats whose input for `frame` has not come.
    fn missing(&self, frame: Frame) -> SeatSet;
    /// Called right after the app has heard that `frame` is confirmed.
    fn confirmed(&mut self, app: &mut dyn App, frame: Frame);
}

impl Engine<'_> {
    /// Confirms the frames that were run on right guesses, and counts a rollback if any was wrong.
    /// [`roll_back`](Self::roll_back) has to follow.
    #[inline]
    pub fn confirm_right_guesses(
        &mut self,
        app: &mut dyn App,
        seating: &mut impl Seating,
        limit: Frame,
        window: u8,
    ) {
        let mut last = self.current;
        if let Some(wrong) = self.wrong {
            self.rollbacks.add(1);
            last = wrong - 1;
        }
        last = last.earlier(limit);
        while self.confirmed().is_before(last) {
            let frame = self.confirmed() + 1;
            self.snapshots.retire(frame);
            if frame == self.current {
                self.snapshots.clear();
            }
            let (place, base) = self.base();
            // With few slots and right guesses the oldest snapshot would fall ever further back.
            if frame.since(base) > i32::from(window) {
                return self.invalidate(frame);
            }
            self.confirm_next(app, seating.present(frame), (base == frame).then_some(place));
            seating.confirmed(app, frame);
        }
    }

    /// Runs again what was guessed wrong.
    #[inline]
    pub fn roll_back(&mut self, app: &mut dyn App, seating: &mut impl Seating, limit: Frame) {
        if self.rebase_wanted {
            self.rebase_wanted = false;
            self.invalidate_for_rebase();
        }
        if self.wrong.is_some() {
            self.replay(app, seating, limit);
        }
    }

    /// Has the next replay save the state of the confirmed frame. False if that is at hand already.
    #[cold]
    fn invalidate_for_rebase(&mut self) -> bool {
        let lost = self.base().1 != self.confirmed();
        if lost {
            self.invalidate(self.confirmed() + 1);
        }
        lost
    }

    /// Goes back to before the first wrong frame and forward again to the current one.
    #[inline(never)]
    fn replay(&mut self, app: &mut dyn App, seating: &mut impl Seating, limit: Frame) {
        let Some(wrong) = self.wrong.take() else { return };
        self.snapshots.discard_from(wrong);
        let Some((slot, frame)) = self.snapshots.newest() else { return };
        app.load(slot);
        let target = core::mem::replace(&mut self.current, frame);
        self.resimulated_frames.add(target.since(frame) as u32);
        self.run_again_to(app, seating, target, limit);
    }

    #[inline]
    fn run_again_to(
        &mut self,
        app: &mut dyn App,
        seating: &mut impl Seating,
        target: Frame,
        limit: Frame,
    ) {
        while self.current.is_before(target) {
            let pass = if self.current + 1 == target { Pass::Last } else { Pass::Again };
            self.run_next(app, seating, limit, pass);
        }
    }

    /// Where the state of the confirmed frame is, re-running frames if a small ring has lost it.
    pub fn expose_confirmed(&mut self, app: &mut dyn App, seating: &mut impl Seating) -> Place {
        if self.invalidate_for_rebase() {
            self.replay(app, seating, self.confirmed());
        }
        self.base().0
    }

    /// Takes the live state as that of the confirmed frame, and runs the later frames again.
    pub fn go_on_from_confirmed(&mut self, app: &mut dyn App, seating: &mut impl Seating) {
        let target = self.current;
        self.take_live_as_confirmed();
        self.run_again_to(app, seating, target, self.confirmed());
    }

    /// Takes the live state back to the confirmed frame, and cancels what came after.
    pub fn rewind(&mut self, app: &mut dyn App, seating: &mut impl Seating) {
        if let Place::Snapshot(slot) = self.expose_confirmed(app, seating) {
            app.load(slot);
        }
        app.cancel(self.confirmed(), self.current);
        self.take_live_as_confirmed();
    }

    /// Runs the frame after the current one, and confirms it unless it is past `limit`.
    #[inline(always)]
    pub fn run_next(
        &mut self,
        app: &mut dyn App,
        seating: &mut impl Seating,
        limit: Frame,
        pass: Pass,
    ) {
        let frame = self.current + 1;
        let missing = limit.is_before(frame).then(|| seating.missing(frame));
        if self.step(app, seating.present(frame), missing, pass) {
            seating.confirmed(app, frame);
        }
    }

    /// Runs and confirms the next frame with inputs that are final, as a follower does.
    pub fn follow(&mut self, app: &mut dyn App, inputs: &FrameInputs) {
        self.set_row(self.current + 1, inputs);
        self.step(app, inputs.seats(), None, Pass::First);
    }

    /// Runs the next frame: for good, or else with guesses for the `missing` seats. Returns whether
    /// that confirmed it.
    #[inline(always)]
    fn step(
        &mut self,
        app: &mut dyn App,
        seats: SeatSet,
        missing: Option<SeatSet>,
        pass: Pass,
    ) -> bool {
        let (before, frame) = (self.current, self.current + 1);
        let guessed = missing.unwrap_or(SeatSet::EMPTY);
        if missing.is_none() {
            self.snapshots.clear();
        } else if let Some(slot) = self.snapshots.push(before) {
            app.save(slot);
        }
        let settled = !self.confirmed().is_before(frame);
        let pass = if settled { Pass::Settled } else { pass };
        self.current = frame;
        let (row, before) = (self.inputs.start(frame), self.inputs.start(before));
        let digest =
            app.run(&Run { frame, seats, guessed, pass, row, before }, self.inputs.cells());
        if settled {
            return false;
        }
        *self.digest_mut(frame) = digest.bits().to_ne_bytes();
        if missing.is_none() {
            self.confirm_next(app, seats, Some(Place::Live));
        }
        missing.is_none()
    }

    #[inline]
    fn digest_mut(&mut self, frame: Frame) -> &mut [u8; 4] {
        &mut self.digests[(frame.number() & self.chain.reach_back() >> 1) as usize]
    }

    /// Makes the next frame final, with the digest of its last run. Inlining it pays only on a PC.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    fn confirm_next(&mut self, app: &mut dyn App, seats: SeatSet, place: Option<Place>) {
        let frame = self.confirmed() + 1;
        let digest = Digest::from_bits(u32::from_ne_bytes(*self.digest_mut(frame)));
        let checksum = self.chain.checksum(frame - 1).then(digest);
        self.chain.end_with(frame, seats, checksum);
        app.confirm(&Final { frame, seats, row: self.inputs.row(frame), checksum, place });
    }
}
