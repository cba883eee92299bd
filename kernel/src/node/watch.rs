//! Finding out who is at fault when the match stalls.

use super::Node;
use super::clock::{MILLISECOND, Moment};
use super::machine::Machine;
use super::outbox::Errand;
use crate::wire::control::Report;
use crate::{Cabinet, CabinetSet, Event};

/// A shorter stall is the link's normal weather.
pub(super) const STALL: i32 = 100 * MILLISECOND;

pub(crate) struct Watch {
    /// When a frame was last confirmed, or an agreement last moved.
    pub progress_at: Moment,
    /// When this cabinet last had new input to send.
    pub sampled_at: Moment,
    /// When a silent member was last heard again. Its wrap can only put a leave off a little.
    resumed_at: Moment,
    /// Members not heard for the warning time.
    pub silent: CabinetSet,
    /// Members not yet heard at all under their present key.
    pub unheard: CabinetSet,
    /// Members whose last report is recent. The next two sets count only for these.
    pub reporting: CabinetSet,
    /// Members who say that they do not hear this cabinet.
    pub deaf: CabinetSet,
    /// Members who say that another holds them up.
    excused: CabinetSet,
    /// Those with whom this cabinet founded the present view, while the same link lasts. They are
    /// told so until they are heard. Over a later link, one might start the match a second time.
    pub cofounders: CabinetSet,
    /// This cabinet came into a running match.
    pub newcomer: bool,
}

impl Watch {
    pub const fn new(now: Moment) -> Self {
        Self {
            progress_at: now,
            sampled_at: now,
            resumed_at: now,
            silent: CabinetSet::EMPTY,
            unheard: CabinetSet::EMPTY,
            reporting: CabinetSet::EMPTY,
            deaf: CabinetSet::EMPTY,
            excused: CabinetSet::EMPTY,
            cofounders: CabinetSet::EMPTY,
            newcomer: false,
        }
    }

    pub fn restart(&mut self, now: Moment) {
        *self = Self::new(now);
    }
}

fn assign(set: &mut CabinetSet, cabinet: Cabinet, member: bool) {
    *set = if member { set.with(cabinet) } else { set.without(cabinet) };
}

impl Node<'_> {
    #[inline]
    fn silence(&self, cabinet: Cabinet) -> i32 {
        self.clock.now.since(self.peers[cabinet.index()].member.heard_at)
    }

    pub(super) fn note_report(&mut self, from: Cabinet, report: &Report) {
        let (me, now) = (self.settings.cabinet, self.clock.now);
        let peer = self.peer_mut(from);
        (peer.cut_off_from, peer.reported_at) = (report.silent | report.deaf, now);
        self.watch.reporting = self.watch.reporting.with(from);
        assign(&mut self.watch.deaf, from, report.silent.contains(me));
        assign(&mut self.watch.excused, from, !report.awaited.is_empty());
        // If it has the input, it lacks a checksum: the newest is of a frame out of its reach.
        let (peer, proposal) = (self.peer(from), &report.proposal);
        let stalled = proposal.closed.is_empty() && proposal.joiner.is_none();
        if stalled && report.awaited.contains(me) && peer.acked.is_after(peer.verified) {
            self.outbox.owe_one(Errand::Chain, from);
        }
    }

    /// Those without whom this cabinet cannot confirm its next frame or finish an agreement.
    pub(crate) fn awaited(&self) -> CabinetSet {
        let confirmed = self.timeline.confirmed;
        let resting = self.roster.pause == Some(confirmed);
        let behind = |&cabinet: &Cabinet| {
            let peer = self.peer(cabinet);
            !peer.have.earlier(peer.verified + (self.timeline.history() - 1)).is_after(confirmed)
        };
        let open = self.open_peers();
        let late: CabinetSet = open.iter().filter(|_| !resting).filter(behind).collect();
        if self.is_agreeing() { late | (open - self.agreement.agreed) } else { late }
    }

    #[inline]
    pub(super) fn watch_members(&mut self, machine: &mut dyn Machine) {
        let now = self.clock.now;
        let calm = now.since(self.watch.progress_at) < STALL
            && now.since(self.watch.sampled_at) < STALL
            && (self.watch.silent | self.watch.unheard | self.watch.reporting).is_empty()
            && !self.is_agreeing()
            && !self.dispute.is_open();
        if !calm || self.open_peers().iter().any(|c| self.silence(c) >= self.settings.warning) {
            self.watch_closely(machine);
        }
    }

    #[cold]
    fn watch_closely(&mut self, machine: &mut dyn Machine) {
        let (now, open) = (self.clock.now, self.open_peers());
        let watch = &mut self.watch;
        (watch.silent, watch.unheard) = (watch.silent & open, watch.unheard & open);
        watch.reporting = watch.reporting & open;
        for cabinet in open.iter() {
            let silent = self.silence(cabinet) >= self.settings.warning;
            match (self.watch.silent.contains(cabinet), silent) {
                (false, true) => machine.event(Event::Interrupted { cabinet }),
                (true, false) => {
                    self.watch.resumed_at = now;
                    machine.event(Event::Resumed { cabinet });
                }
                _ => {}
            }
            assign(&mut self.watch.silent, cabinet, silent);
            if now.since(self.peer(cabinet).reported_at) >= self.settings.warning {
                self.watch.reporting = self.watch.reporting.without(cabinet);
            }
        }
        self.outbox.owe(Errand::Founding, self.watch.unheard & self.watch.cofounders);
        // Without new input a steady datagram could be a replay, so a report is the sign of life.
        let idle = now.since(self.watch.sampled_at) >= STALL.min(self.settings.warning / 2);
        if idle {
            self.watch.sampled_at = now.plus(-STALL);
        }
        if idle || self.is_agreeing() || !self.watch.silent.is_empty() {
            self.outbox.owe(Errand::Report, open);
        }
        let mut culprits = self.silent_culprits() | self.stalling_culprits();
        if !self.roster.closed.is_empty() {
            // A newcomer that has yet to sit down never will now, and the agreement needs its word.
            culprits = culprits | (self.roster.arriving & self.watch.unheard);
        }
        self.close(machine, culprits);
        self.pursue_dispute(machine);
    }

    /// Whom to close for silence. If a third member has a sound link to the silent one, only the
    /// link between the two is broken, and the higher number leaves.
    fn silent_culprits(&self) -> CabinetSet {
        let (open, timeout) = (self.open_peers(), self.settings.timeout);
        let has_witness = |cabinet| {
            (open - self.watch.silent).iter().any(|witness| {
                !(self.watch.reporting.contains(witness)
                    && self.peer(witness).cut_off_from.contains(cabinet))
            })
        };
        let silent_for = |micros| {
            self.watch.silent.iter().filter(move |&cabinet| self.silence(cabinet) >= micros)
        };
        if silent_for(timeout).any(|c| c < self.settings.cabinet && has_witness(c)) {
            // A witness that was frozen has only begun to count the silence, so it gets time to.
            let counting = 0..2 * self.settings.warning;
            let early = counting.contains(&self.clock.now.since(self.watch.resumed_at));
            return if early { CabinetSet::EMPTY } else { open };
        }
        let overdue: CabinetSet = silent_for(timeout).collect();
        if overdue.is_empty() {
            return overdue;
        }
        // Those who fell silent together go together. Closing them one by one would have a cabinet
        // that hears nobody talk the others into dropping each other.
        overdue | silent_for(timeout / 4 * 3).filter(|&c| !has_witness(c)).collect()
    }

    /// Whom to close for holding the match up although they are heard.
    fn stalling_culprits(&mut self) -> CabinetSet {
        let awaited = self.awaited();
        let stalled = self.clock.now.since(self.watch.progress_at);
        if awaited.is_empty() {
            self.watch.progress_at = self.clock.now.plus(-stalled.min(STALL));
            awaited
        } else if stalled >= 2 * self.settings.timeout + STALL {
            awaited
        } else if stalled >= self.settings.timeout + STALL {
            (awaited & self.watch.reporting) - self.watch.excused
        } else {
            CabinetSet::EMPTY
        }
    }
}
