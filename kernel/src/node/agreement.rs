//! Agreeing on a change of membership.
//!
//! A cabinet's proposal only ever grows, and is decided once every member that it leaves in has
//! reported the very same one. docs/protocol.md argues why that is safe.

use super::machine::Machine;
use super::outbox::Errand;
use super::timing::FRAME;
use super::{Node, Phase};
use crate::wire::Reject;
use crate::wire::control::{self, Applicant, Proposal, Report};
use crate::wire::tag::Salt;
use crate::{Cabinet, CabinetSet, Event, Frame, Seat};

pub(crate) struct Agreement {
    /// Stands for the founding and every decision since.
    pub view: Salt,
    joiner: Option<(Applicant, Frame)>,
    /// The earliest joining frame reported in this view. Any such report may have been decided
    /// elsewhere, so that frame is not confirmed until the view ends.
    pub barrier: Option<Frame>,
    /// Those who have reported this cabinet's present proposal.
    pub agreed: CabinetSet,
    /// The view before and the decision that ended it, for those who missed that.
    previous: u32,
    pub decision: Proposal,
    /// How far the last cabinet admitted has to follow its feeder.
    pub floor: Frame,
}

impl Agreement {
    pub const fn new(view: Salt) -> Self {
        Self {
            view,
            joiner: None,
            barrier: None,
            agreed: CabinetSet::EMPTY,
            previous: view.0 as u32,
            decision: Proposal::NONE,
            floor: Frame::ZERO,
        }
    }

    pub fn restart(&mut self, view: Salt) {
        *self = Self::new(view);
    }
}

impl Node<'_> {
    #[inline]
    pub(crate) fn is_agreeing(&self) -> bool {
        !self.roster.closed.is_empty() || self.agreement.joiner.is_some()
    }

    fn proposal(&self) -> Proposal {
        let closed = self.roster.closed;
        let mut proposal = Proposal { closed, joiner: self.agreement.joiner, ..Proposal::NONE };
        closed.iter().for_each(|c| proposal.ends[c.index() % Seat::COUNT] = self.peer(c).have);
        proposal
    }

    pub(super) fn proposal_changed(&mut self) {
        self.agreement.agreed = CabinetSet::EMPTY;
        self.watch.progress_at = self.clock.now;
        self.outbox.owe(Errand::Report, self.open_peers());
    }

    /// Stops hearing these members for good, and proposes to go on without them.
    pub(super) fn close(&mut self, machine: &mut dyn Machine, cabinets: CabinetSet) {
        let closing = cabinets & self.open_peers();
        if closing.is_empty() || self.concede_dispute(machine, closing) {
            return;
        }
        // The view that let this cabinet in may be one that the others never reached.
        if self.watch.newcomer && !self.watch.unheard.is_empty() {
            return self.part(machine, Phase::Searching);
        }
        self.roster.set_closed(self.roster.closed | closing);
        self.agreement.joiner = None;
        self.bid_farewell(closing);
        self.proposal_changed();
        self.decide_if_agreed(machine);
    }

    /// Proposes to let `applicant` in, if nothing else is under way.
    pub(crate) fn sponsor(&mut self, machine: &mut dyn Machine, applicant: Applicant) {
        if !self.is_agreeing() {
            self.merge_joiner(applicant, self.timeline.confirmed);
            self.decide_if_agreed(machine);
        }
    }

    fn merge_joiner(&mut self, applicant: Applicant, frame: Frame) {
        let roster = &self.roster;
        let settled = match roster.pause {
            None => roster.arriving.is_empty(),
            Some(pause) => {
                pause == self.timeline.confirmed
                    && (roster.arriving.is_empty() || roster.arrival == pause + 1)
            }
        };
        let outside = (self.settings.seated - roster.members).contains(applicant.cabinet);
        if !(settled && outside && (roster.closed | roster.departing).is_empty()) {
            return;
        }
        let (applicant, frame) = match self.agreement.joiner {
            Some((rival, reported)) => (rival.max(applicant), reported.later(frame)),
            None => (applicant, frame),
        };
        let frame = match roster.pause {
            Some(pause) => pause + 1,
            None if frame.is_after(self.timeline.confirmed) => frame,
            // Time to agree, to tell the applicant and to get its input, so that nobody stalls.
            None => {
                let round_trip = self.slowest_round_trip(self.open_peers().with(applicant.cabinet));
                self.head() + ((2 * round_trip / FRAME) as u32 + 8).min(100)
            }
        };
        if self.agreement.joiner.replace((applicant, frame)) != Some((applicant, frame)) {
            self.agreement.barrier.get_or_insert(frame);
            self.proposal_changed();
        }
    }

    pub(super) fn write_report(&self, decided: bool, room: &mut [u8]) -> Option<usize> {
        let Agreement { view, previous, decision, .. } = self.agreement;
        let judged = !(self.roster.closed & self.parting.judged).is_empty();
        let report = Report {
            view: if decided { previous } else { view.0 as u32 },
            proposal: if decided { decision } else { self.proposal() },
            silent: self.watch.silent,
            deaf: self.watch.deaf & self.watch.reporting,
            awaited: self.awaited(),
            verdict: self.dispute.last.filter(|_| judged),
        };
        control::put(&report, room).map(|left| left.len())
    }

    pub(super) fn receive_report(
        &mut self,
        machine: &mut dyn Machine,
        from: Cabinet,
        body: &[u8],
        newest: bool,
    ) -> Result<(), Reject> {
        let (report, _) = control::take::<Report>(body)?;
        if newest {
            self.note_report(from, &report);
        }
        let (view, theirs) = (self.agreement.view, &report.proposal);
        if report.view != view.0 as u32 {
            if report.view == self.agreement.previous && newest {
                self.outbox.owe_one(Errand::Decided, from);
            }
            return Ok(());
        }
        let others = self.roster.members.without(from).without(self.settings.cabinet);
        if !(theirs.closed - others).is_empty() || self.joins_afar(theirs) {
            return Err(Reject::Malformed);
        }
        self.adopt_verdict(machine, report.verdict);
        self.close(machine, theirs.closed);
        if !self.open_peers().contains(from) || view != self.agreement.view {
            return Ok(());
        }
        if let Some((applicant, frame)) = theirs.joiner {
            self.merge_joiner(applicant, frame);
        }
        let lacking = theirs.closed.iter().find(|&c| self.peer(c).have.is_after(theirs.end(c)));
        if let Some(cabinet) = lacking.filter(|_| newest) {
            let peer = self.peer_mut(from);
            (peer.relay_of, peer.relay_after) = (cabinet, theirs.end(cabinet));
            self.outbox.owe_one(Errand::Relay, from);
        }
        if *theirs == self.proposal() && self.is_agreeing() {
            self.agreement.agreed = self.agreement.agreed.with(from);
            self.decide_if_agreed(machine);
        }
        Ok(())
    }

    pub(super) fn receive_decided(
        &mut self,
        machine: &mut dyn Machine,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (Report { view, proposal, .. }, _) = control::take(body)?;
        if view != self.agreement.view.0 as u32 {
            return Ok(());
        }
        // Nothing is decided that this cabinet has not reported at some time.
        let outsiders = self.settings.seated - self.roster.members;
        let reported = match proposal.joiner {
            Some((applicant, frame)) => {
                let held = self.agreement.barrier.is_some_and(|barrier| !barrier.is_after(frame));
                held && proposal.closed.is_empty() && outsiders.contains(applicant.cabinet)
            }
            None => {
                (proposal.closed - self.roster.closed).is_empty()
                    && proposal.closed.iter().all(|c| self.peer(c).have == proposal.end(c))
            }
        };
        if !reported || self.joins_afar(&proposal) {
            return Err(Reject::Malformed);
        }
        self.decide(machine, &proposal);
        self.decide_if_agreed(machine);
        Ok(())
    }

    fn joins_afar(&self, proposal: &Proposal) -> bool {
        proposal.joiner.is_some_and(|(_, frame)| !frame.is_near(self.timeline.confirmed))
    }

    fn decide_if_agreed(&mut self, machine: &mut dyn Machine) {
        if self.is_agreeing() && (self.open_peers() - self.agreement.agreed).is_empty() {
            self.decide(machine, &self.proposal());
        }
    }

    fn decide(&mut self, machine: &mut dyn Machine, decision: &Proposal) {
        let previous = self.agreement.view;
        let mut view = previous.with(decision.closed.bits().into());
        for cabinet in decision.closed.iter() {
            let frame = decision.end(cabinet) + 1;
            view = view.with(frame.number().into());
            self.timeline.spoil(frame);
            machine.event(Event::Dropped { cabinet, frame });
        }
        if let Some((applicant, frame)) = decision.joiner {
            view = view.with(u64::from(applicant.ticket) << 32 | u64::from(frame.number()));
        }
        self.agreement =
            Agreement { previous: previous.0 as u32, decision: *decision, ..Agreement::new(view) };
        self.roster.set_closed(self.roster.closed - decision.closed);
        self.roster.departing = self.roster.departing | decision.closed;
        self.set_members(self.roster.members - decision.closed);
        self.outbox.owe(Errand::Decided, self.open_peers());
        self.watch.cofounders = CabinetSet::EMPTY;
        self.watch.progress_at = self.clock.now;
        if let Some((applicant, frame)) = decision.joiner {
            self.admit(applicant.cabinet, frame);
        }
        self.update_pause();
    }

    fn admit(&mut self, cabinet: Cabinet, arrival: Frame) {
        // No member gets further than this past the frame before the newcomer's first.
        let floor = arrival - 1 - self.timeline.max_lead();
        let confirmed = self.timeline.confirmed;
        self.agreement.floor = floor.later(confirmed);
        // It cannot speak before it has followed its feeder to the floor.
        let grace = self.pace.period.duration(floor.since(confirmed).clamp(0, 127) * FRAME);
        self.welcome(cabinet, arrival - 1, floor, self.clock.now.plus(grace));
        self.timeline.clear_columns(self.settings.layout.seats(cabinet));
        self.timeline.spoil(arrival);
        self.set_members(self.roster.members.with(cabinet));
        self.roster.arriving = self.roster.arriving.with(cabinet);
        self.roster.arrival = arrival;
    }

    /// With too few members the match runs to the end of all agreed changes, and waits there.
    pub(crate) fn update_pause(&mut self) {
        let roster = &self.roster;
        let ends = roster.departing.iter().map(|cabinet| self.peer(cabinet).have);
        let eve = (!roster.arriving.is_empty()).then(|| roster.arrival - 1);
        let pause = ends.chain(eve).chain(roster.pause).reduce(Frame::later);
        self.roster.pause =
            pause.filter(|_| roster.members.len() < usize::from(self.settings.min_cabinets));
    }
}
