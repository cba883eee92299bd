//! Running, re-running and confirming frames.

use super::Node;
use super::machine::{Machine, Pass, Place, Run};
use crate::{Event, Frame, SeatSet};

impl Node<'_> {
    /// The last frame that may be confirmed.
    #[inline]
    pub(super) fn confirmable(&self) -> Frame {
        let mut limit = self.head();
        for cabinet in self.roster.others.iter() {
            let peer = &self.peers[cabinet.index()];
            limit = limit.earlier(peer.have);
            if !self.roster.closed.contains(cabinet) {
                // A checksum is kept until it has been compared, so that a desync can be located.
                limit = limit.earlier(peer.verified + (self.timeline.history() - 1));
            }
        }
        if let Some(barrier) = self.agreement.barrier {
            limit = limit.earlier(barrier - 1);
        }
        self.roster.pause.map_or(limit, |pause| limit.earlier(pause))
    }

    /// Confirms what was guessed right and runs again what was not.
    #[inline]
    pub(super) fn settle(&mut self, machine: &mut dyn Machine, limit: Frame) {
        let mistaken = self.timeline.wrong.is_some();
        let sound = self.timeline.wrong.map_or(self.timeline.current, |wrong| wrong - 1);
        while limit.earlier(sound).is_after(self.timeline.confirmed) {
            let frame = self.timeline.confirmed + 1;
            self.timeline.snapshots.retire(frame);
            if frame == self.timeline.current {
                self.timeline.snapshots.clear();
            }
            let (place, base) = self.timeline.base();
            // With few slots and right guesses the oldest snapshot would fall ever further back.
            if frame.since(base) > i32::from(self.settings.window) {
                self.timeline.spoil(frame);
                break;
            }
            self.confirm(machine, self.seats_at(frame), (base == frame).then_some(place));
        }
        if self.cramped || self.roster.is_changing() {
            self.free_old_frames();
        }
        if self.timeline.wrong.is_some() {
            self.stats.rollbacks += u64::from(mistaken);
            self.replay(machine, limit);
        }
    }

    /// Brings the oldest snapshot up to the confirmed frame where something waits for that.
    #[cold]
    fn free_old_frames(&mut self) {
        self.retire_changes();
        let confirmed = self.timeline.confirmed;
        let wanted =
            core::mem::take(&mut self.cramped) || !self.changes_before(confirmed).is_empty();
        if wanted && self.timeline.base().1 != confirmed {
            self.timeline.spoil(confirmed + 1);
        }
    }

    /// Goes back to before the first wrong frame and forward again to the current one.
    fn replay(&mut self, machine: &mut dyn Machine, limit: Frame) {
        let Some(wrong) = self.timeline.wrong.take() else { return };
        self.timeline.snapshots.discard_from(wrong);
        let Some((slot, frame)) = self.timeline.snapshots.last() else { return };
        machine.load(slot);
        let target = core::mem::replace(&mut self.timeline.current, frame);
        self.stats.resimulated_frames += target.since(frame) as u64;
        self.run_again_to(machine, target, limit);
    }

    /// Takes the live state as that of the confirmed frame, and runs the later frames again.
    pub(crate) fn go_on_from_confirmed(&mut self, machine: &mut dyn Machine) {
        let confirmed = self.timeline.confirmed;
        let target = core::mem::replace(&mut self.timeline.current, confirmed);
        self.timeline.wrong = None;
        self.timeline.snapshots.clear();
        self.run_again_to(machine, target, confirmed);
    }

    fn run_again_to(&mut self, machine: &mut dyn Machine, target: Frame, limit: Frame) {
        while target.is_after(self.timeline.current) {
            self.run_next(machine, limit, Pass::Again);
        }
    }

    /// Where the state of the confirmed frame is, re-running frames if a small ring has lost it.
    pub(crate) fn expose_confirmed(&mut self, machine: &mut dyn Machine) -> Place {
        let confirmed = self.timeline.confirmed;
        if self.timeline.base().1 != confirmed {
            self.timeline.spoil(confirmed + 1);
            self.replay(machine, confirmed);
        }
        self.timeline.base().0
    }

    /// Runs the frame after the current one, and confirms it unless it is past `limit`.
    pub(super) fn run_next(&mut self, machine: &mut dyn Machine, limit: Frame, pass: Pass) {
        let before = self.timeline.current;
        let frame = before + 1;
        let (seats, mut guessed) = (self.seats_at(frame), SeatSet::EMPTY);
        let unconfirmed = frame.is_after(self.timeline.confirmed);
        let predicted = frame.is_after(limit);
        if predicted {
            if let Some(slot) = self.timeline.snapshots.push(before) {
                machine.save(slot);
            }
            guessed = self.repeat_last_inputs(frame);
        } else {
            self.timeline.snapshots.clear();
        }
        let pass = if unconfirmed { pass } else { Pass::Settled };
        let digest = machine.run(Run { frame, seats, guessed, pass }, self.timeline.row_mut(frame));
        self.timeline.current = frame;
        if unconfirmed {
            self.timeline.set_digest(frame, digest);
            if !predicted {
                self.confirm(machine, seats, Some(Place::Live));
            }
        }
    }

    /// Copies into the row of `frame` the previous input of every seat whose own is missing.
    #[inline]
    fn repeat_last_inputs(&mut self, frame: Frame) -> SeatSet {
        let mut guessed = SeatSet::EMPTY;
        for cabinet in self.roster.others.iter() {
            if frame.is_after(self.peers[cabinet.index()].have) {
                guessed = guessed | self.settings.layout.seats(cabinet);
            }
        }
        for seat in guessed.iter() {
            *self.timeline.input_mut(frame, seat.index()) =
                self.timeline.input(frame - 1, seat.index());
        }
        guessed
    }

    /// Makes the next frame final, with the digest of its last run.
    pub(crate) fn confirm(&mut self, machine: &mut dyn Machine, seats: SeatSet, at: Option<Place>) {
        let timeline = &mut self.timeline;
        let frame = timeline.confirmed + 1;
        let chain = timeline.chain(timeline.confirmed).then(timeline.digest(frame));
        timeline.seal(frame, seats, chain);
        timeline.confirmed = frame;
        machine.confirm(frame, seats, timeline.row(frame), chain, at);
        self.watch.progress_at = self.clock.now;
        if !self.roster.arriving.is_empty() && frame == self.roster.arrival {
            self.announce_arrivals(machine, frame);
        }
    }

    #[cold]
    fn announce_arrivals(&mut self, machine: &mut dyn Machine, frame: Frame) {
        self.announce_start(machine, frame);
        for cabinet in self.roster.arriving.iter() {
            if !frame.is_after(self.peer(cabinet).have) {
                machine.event(Event::Joined { cabinet, frame });
                self.announce_recovery(machine, cabinet, frame);
            }
        }
    }
}
