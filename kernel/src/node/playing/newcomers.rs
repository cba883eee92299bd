//! Joining a running match: what its members do, and what the newcomer does.

use super::{Entry, Match, open_peer};
use crate::CabinetSet;
use crate::engine::App;
use crate::membership::{Applicant, Decision, Join};
use crate::node::Core;
use crate::node::outbox::Due;
use crate::pace::{FRAME, Sampler};
use crate::wire::body::Later;
use crate::wire::transfer::Admission;

/// A member's side.
impl Match {
    /// Proposes to let `applicant` in, if nothing else is under way.
    pub(in crate::node) fn sponsor(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        applicant: Applicant,
        patience: u32,
    ) {
        if !(self.membership.is_agreeing() || self.is_paused()) {
            self.propose_join(core, Join { applicant, frame: core.engine.confirmed() }, patience);
            self.decide_if_agreed(core, app);
        }
    }

    /// An applicant that is still catching up gets so many frames of `patience`.
    pub(super) fn propose_join(&mut self, core: &mut Core<'_>, join: Join, patience: u32) {
        // Time to agree, to tell the applicant and to get its input, so that nobody stalls.
        let applicant = CabinetSet::of(self.membership.preferred(join.applicant).cabinet);
        let involved = self.roster().active() | (applicant & core.settings.seated);
        let ahead = (2 * core.peers.slowest_round_trip(involved) / FRAME) as u32 + 8 + patience;
        let fresh = self.sampler.head() + ahead.min(100);
        if self.membership.propose_join(join, core.engine.confirmed(), fresh, &core.settings) {
            self.report_news(core);
        }
    }

    pub(super) fn decide_if_agreed(&mut self, core: &mut Core<'_>, app: &mut dyn App) {
        if let Some(decision) = self.membership.decide_if_agreed(&core.settings) {
            self.carry_out(core, app, decision);
        }
    }

    /// Tells the other parts and the other members of a decision.
    pub(super) fn carry_out(&mut self, core: &mut Core<'_>, app: &mut dyn App, decision: Decision) {
        let (dropped, informed) = match decision {
            Decision::Drop(dropped) => (dropped, self.roster().active()),
            Decision::Admit(join) => {
                self.admit(core, join);
                (CabinetSet::EMPTY, self.roster().active().without(join.applicant.cabinet))
            }
        };
        self.note_dropped(core, app, dropped);
        core.outbox.owe(Due::Decided, informed);
    }

    fn admit(&mut self, core: &mut Core<'_>, Join { applicant, frame }: Join) {
        // No member gets further than this past the frame before the newcomer's first.
        let floor = frame - 1 - core.settings.max_lead().into();
        let (cabinet, confirmed) = (applicant.cabinet, core.engine.confirmed());
        self.floor = floor.later(confirmed);
        open_peer(core, cabinet, self.membership.epoch(), (frame - 1, floor));
        core.adapt_timeouts(self.roster().active());
        self.watch.note_newcomer(cabinet);
        core.engine.clear_seats(core.settings.layout.seats(cabinet));
        core.engine.invalidate(frame);
    }

    pub(in crate::node) fn admission(&self) -> Option<(Applicant, Admission)> {
        let (Join { applicant, frame }, roster) = (self.membership.last_join()?, self.roster());
        let admission = Admission {
            ticket: applicant.ticket,
            epoch: self.membership.epoch(),
            members: roster.members(),
            arriving: roster.arriving(),
            arrival: frame,
            floor: self.floor,
            pause: Later(self.pause.if_ever()),
        };
        (roster.excluded().is_empty() && self.watch.unheard().contains(applicant.cabinet))
            .then_some((applicant, admission))
    }
}

/// The newcomer's side.
impl Match {
    /// Makes a match that has just begun one that this cabinet joins.
    pub(in crate::node) fn arrive(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        admission: &Admission,
    ) {
        let Admission { arriving: newcomers, arrival, pause, .. } = *admission;
        self.floor = core.engine.confirmed();
        let eve = arrival - 1;
        self.entry = Entry::Joined;
        self.sampler = Sampler::new(self.sampler.columns(), eve);
        self.membership.note_arrivals(newcomers, arrival, &core.settings);
        for other in self.roster().active().iter() {
            let stream = &mut core.peers.get_mut(other).stream;
            let have = if newcomers.contains(other) { eve } else { stream.have() };
            stream.skip_to(have, eve);
        }
        core.engine.clear_seats(core.settings.layout.seats_of(newcomers));
        if let Some(word) = pause.0 {
            self.merge_pause(core, app, word);
        }
    }

    /// Has this cabinet's seats begin anew in a match that it goes on with alone. A follower may
    /// have the same frame with other inputs, and would read the next ones as changes from those.
    pub(in crate::node) fn arrive_alone(&mut self, core: &Core<'_>) {
        let (own, next) = (self.roster().members(), core.engine.confirmed() + 1);
        self.membership.note_arrivals(own, next, &core.settings);
    }

    /// A newcomer comes from its donor's confirmed frames, a round trip behind the others. Before
    /// its own input counts it runs extra frames, up to where pacing would put it.
    #[cold]
    pub(in crate::node) fn catch_up(&mut self, core: &mut Core<'_>, app: &mut dyn App) {
        let roster = self.roster();
        if !roster.arriving().contains(core.settings.cabinet) {
            return;
        }
        let mut level = roster.arrival() - u32::from(core.delays.longest()) - 2;
        for other in (roster.active() - roster.arriving()).iter() {
            let stream = &core.peers.get(other).stream;
            let reaches = i32::from(core.delays.reach()) + i32::from(stream.timing().their_reach());
            let slack = (reaches * FRAME - stream.timing().round_trip()) / (2 * FRAME);
            level =
                level.earlier(stream.have() + u32::from(core.settings.window) - slack as u32 - 1);
        }
        for _ in 0..3 {
            if level.is_after(core.engine.current()) {
                self.run_owed(core, app);
            }
        }
    }
}
