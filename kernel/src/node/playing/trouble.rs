//! Silence, stalls and desyncs, and excluding those at fault. All of it is rare.

use super::{Break, Entry, Match};
use crate::audit::{Check, Verdict};
use crate::engine::App;
use crate::membership::Cause;
use crate::node::outbox::Due;
use crate::node::{Core, Exit, relay};
use crate::wire::body::{self, Later, Writer};
use crate::wire::control::{Checksums, Farewell, Message, Relay, Report, topic};
use crate::{Cabinet, CabinetSet, Checksum, Event, JoinFailure};

impl Match {
    /// Those without whom this cabinet cannot confirm its next frame or finish an agreement.
    #[inline(never)]
    pub(super) fn awaited(&self, core: &Core<'_>) -> CabinetSet {
        let (chain, mut awaited) = (core.engine.chain(), self.membership.awaited());
        if self.roster().stop() != Some(chain.confirmed()) && !self.is_paused() {
            for other in self.roster().active().iter() {
                if !core.peers.get(other).limit(chain).is_after(chain.confirmed()) {
                    awaited = awaited.with(other);
                }
            }
        }
        awaited
    }

    /// What a tick does while anything is amiss.
    #[cold]
    #[inline(never)]
    pub(super) fn review(&mut self, core: &mut Core<'_>, app: &mut dyn App) -> Result<(), Exit> {
        let (now, active) = (core.now(), self.roster().active());
        let mut silences = self.watch.begin_review(active);
        self.blame_stall(core);
        // A newcomer cannot speak before it has followed its donor to the floor.
        let early = self.floor.is_after(core.engine.confirmed());
        let mute = self.roster().arriving() & self.watch.unheard();
        for other in active.iter() {
            let peer = core.peers.get_mut(other);
            if early && mute.contains(other) {
                peer.channel.hear_news(now);
            }
            let contact = (peer.channel.heard_at(), peer.report);
            if let Some(event) =
                self.watch.review(other, contact, &mut silences, now, &mut core.timeouts)
            {
                app.event(event);
            }
        }
        core.outbox.owe(Due::Founding, self.watch.unheard() & self.cofounders());
        let has_news = self.membership.is_agreeing() || self.is_paused();
        if self.watch.should_report(now, &core.timeouts) || has_news {
            core.outbox.owe(Due::Report, active);
        }
        let silent = core.agreement.culprits(self, core, silences);
        let stalling = self.watch.stalling_culprits(self.awaited(core), now, core.settings.timeout);
        if !stalling.is_empty() {
            core.farewells.give_cause(Cause::Lagging, stalling - silent);
        }
        self.expel(core, app, silent | stalling)?;
        self.pursue_dispute(core, app)
    }

    /// Takes a control message from an active member.
    pub(in crate::node) fn receive(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
    ) -> Result<(), Break> {
        let from = message.envelope.peer;
        self.turn.uneasy = true;
        self.watch.note_heard(from);
        match message.envelope.topic {
            topic::FAREWELL => {
                let (Farewell { side, verdict, .. }, rest) = body::parse(message.body)?;
                if let Ok((Relay { base, .. }, inputs)) = body::parse(rest) {
                    relay::read(core, Relay { cabinet: from, base }, inputs)?;
                }
                self.adopt_verdict(core, app, verdict)?;
                // Its side will exclude this cabinet too. Excluding only the sender would start a
                // race for them.
                Ok(self.expel(core, app, side.with(from))?)
            }
            topic::CHECKSUMS => {
                let (Checksums { agreed }, bytes) = body::parse(message.body)?;
                let checksums = bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&sum| Checksum::from_bits(u32::from_le_bytes(sum)));
                let check = &mut core.peers.get_mut(from).check;
                if self.audit.locate(from, check, core.engine.chain(), agreed, checksums) {
                    self.pursue_dispute(core, app)?;
                }
                Ok(())
            }
            _ => core.agreement.receive(self, core, app, message),
        }
    }

    /// Takes all of a report but its proposal, of which it only matters that there is one.
    pub(super) fn note_report<P>(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
        (report, proposes): (&Report<P>, bool),
    ) {
        if !message.newest {
            return;
        }
        let (from, own, now) = (message.envelope.peer, core.settings.cabinet, core.now());
        if let Some(word) = report.pause.0 {
            self.hear_pause(core, app, from, word);
        }
        let (peer, said) = (core.peers.get_mut(from), report.complaints);
        peer.report = self.watch.note_report(from, (said, peer.report), own, now);
        // If it has the input, it lacks a checksum: the newest is of a frame out of its reach.
        if !proposes
            && said.awaited.contains(own)
            && peer.stream.acked().is_after(peer.check.verified())
        {
            core.outbox.owe_one(Due::Checksums, from);
        }
    }

    pub(super) fn report<P>(&self, core: &Core<'_>, epoch: u32, proposal: P) -> Report<P> {
        let (complaints, pause) = (self.watch.complaints(self.awaited(core)), self.pause.if_ever());
        Report { epoch, proposal, complaints, verdict: None, pause: Later(pause) }
    }

    #[inline(never)]
    fn pursue_dispute(&mut self, core: &mut Core<'_>, app: &mut dyn App) -> Result<(), Exit> {
        core.outbox.owe(Due::Checksums, self.audit.disputed());
        match core.agreement.verdict(self, core) {
            Some(verdict) => self.judge(core, app, verdict),
            None => Ok(()),
        }
    }

    /// Takes another member's verdict, unless this cabinet has acted on it already.
    pub(super) fn adopt_verdict(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        verdict: Option<Verdict>,
    ) -> Result<(), Exit> {
        match verdict.filter(|verdict| !(verdict.odd & self.roster().staying()).is_empty()) {
            Some(verdict) => self.judge(
                core,
                app,
                Verdict { odd: verdict.odd & core.settings.seated, ..verdict },
            ),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn judge(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        verdict: Verdict,
    ) -> Result<(), Exit> {
        core.judge(app, verdict, self.roster().active())?;
        self.exclude(core, app, verdict.odd)
    }

    /// Expels these members, and tells them why.
    pub(in crate::node) fn dismiss(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        cabinets: CabinetSet,
        cause: Cause,
    ) -> Result<(), Exit> {
        if cabinets.is_empty() {
            return Ok(());
        }
        core.farewells.give_cause(cause, cabinets);
        self.expel(core, app, cabinets)
    }

    /// Excludes these members, after reporting any dispute that their going would leave unsettled.
    #[inline(never)]
    pub(super) fn expel(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        cabinets: CabinetSet,
    ) -> Result<(), Exit> {
        let leaving = cabinets & self.roster().active();
        for other in leaving.iter() {
            self.audit.compare_kept(
                other,
                &mut core.peers.get_mut(other).check,
                core.engine.chain(),
            );
        }
        if let Some(verdict) = self.audit.verdict_on_leavers(leaving, checks(core)) {
            self.judge(core, app, verdict)?;
        }
        self.exclude(core, app, leaving)
    }

    /// Stops hearing these members for good, and proposes to go on without them.
    #[inline(never)]
    fn exclude(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        cabinets: CabinetSet,
    ) -> Result<(), Exit> {
        let leaving = cabinets & self.roster().active();
        if leaving.is_empty() {
            return Ok(());
        }
        self.check_footing(core, leaving)?;
        self.audit.dismiss(leaving);
        leaving
            .iter()
            .for_each(|other| self.membership.exclude(other, core.peers.get(other).stream.have()));
        core.bid_farewell(leaving);
        self.report_news(core);
        if let Some(dropped) = self.membership.decide_if_alone(&core.settings) {
            self.note_dropped(core, app, dropped);
        }
        Ok(())
    }

    /// Until it has heard from all members or shared in a decision, a cabinet may be in an epoch that they never reach.
    fn check_footing(&self, core: &mut Core<'_>, leaving: CabinetSet) -> Result<(), Exit> {
        let unheard = self.watch.unheard();
        let founder: CabinetSet = self.roster().members().first().into_iter().collect();
        match self.entry {
            Entry::Joined if !(unheard.is_empty() || self.membership.has_decided_anything()) => {
                if let Some(joiner) = core.joiner_mut() {
                    joiner.attempts.note_setback(JoinFailure::NotAdmitted);
                }
                Err(Exit::Rejoin)
            }
            // The founder has gone before telling them. No frame is confirmed, so none is lost.
            Entry::Founded { .. }
                if !(self.membership.has_decided_anything()
                    || (unheard - founder).is_empty()
                    || (founder & (leaving | self.watch.silent())).is_empty()) =>
            {
                Err(Exit::Search)
            }
            _ => Ok(()),
        }
    }

    /// Called when the proposal or the pause has changed.
    pub(super) fn report_news(&mut self, core: &mut Core<'_>) {
        self.turn.uneasy = true;
        self.watch.note_progress(core.now());
        core.outbox.owe(Due::Report, self.roster().active());
    }

    /// Called after every decision, with those whom it drops.
    pub(super) fn note_dropped(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        dropped: CabinetSet,
    ) {
        for cabinet in dropped.iter() {
            let frame = self.roster().end(cabinet) + 1;
            core.engine.invalidate(frame);
            app.event(Event::Dropped { cabinet, frame });
        }
        self.note_unlinked(self.cofounders());
        self.end_pause_of(core, app, dropped);
        if !dropped.is_empty() {
            core.pace.straighten();
        }
        self.watch.note_progress(core.now());
    }
}

pub(super) fn checks<'c>(core: &'c Core<'_>) -> impl Fn(Cabinet) -> Check + 'c {
    |cabinet| core.peers.get(cabinet).check
}

/// Writes this cabinet's checksums of the frames that `to` is not known to agree on.
pub(super) fn write_checksums(core: &Core<'_>, to: Cabinet, body: &mut Writer<'_>) {
    let (chain, agreed) = (core.engine.chain(), core.peers.get(to).check.verified());
    body.put(&Checksums { agreed });
    let mut frame = agreed;
    while chain.confirmed().is_after(frame)
        && body.raw(&chain.checksum(frame + 1).bits().to_le_bytes())
    {
        frame = frame + 1;
    }
}
