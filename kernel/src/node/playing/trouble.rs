//! Silence, stalls and desyncs, and excluding those at fault. All of it is rare.

use super::{Break, Entry, Match};
use crate::audit::{Check, Verdict};
use crate::engine::App;
use crate::membership::Complaints;
use crate::node::outbox::Due;
use crate::node::{Core, Exit};
use crate::wire::body::{self, Writer};
use crate::wire::control::{Checksums, Farewell, Message, topic};
use crate::{Cabinet, CabinetSet, Checksum, Event};

impl Match {
    /// Those without whom this cabinet cannot confirm its next frame or finish an agreement.
    #[inline(never)]
    pub(super) fn awaited(&self, core: &Core<'_>) -> CabinetSet {
        let (chain, mut awaited) = (core.engine.chain(), self.membership.awaited());
        if self.roster().stop() != Some(chain.confirmed()) {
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
        for other in active.iter() {
            let peer = core.peers.get(other);
            let contact = (peer.channel.heard_at(), peer.report);
            if let Some(event) =
                self.watch.review(other, contact, &mut silences, now, &core.settings)
            {
                app.event(event);
            }
        }
        core.outbox.owe(Due::Founding, self.watch.unheard() & self.cofounders());
        if self.watch.should_report(now, &core.settings) || self.membership.is_agreeing() {
            core.outbox.owe(Due::Report, active);
        }
        let culprits = core.agreement.culprits(self, core, silences)
            | self.watch.stalling_culprits(self.awaited(core), now, &core.settings);
        self.expel(core, app, culprits)?;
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
                let (Farewell { side, verdict }, _) = body::parse(message.body)?;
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
    pub(super) fn note_complaints(
        &mut self,
        core: &mut Core<'_>,
        message: &Message<'_>,
        said: Complaints,
        proposes: bool,
    ) {
        if !message.newest {
            return;
        }
        let (from, own, now) = (message.envelope.peer, core.settings.cabinet, core.now());
        let peer = core.peers.get_mut(from);
        peer.report = self.watch.note_report(from, said, own, now);
        // If it has the input, it lacks a checksum: the newest is of a frame out of its reach.
        if !proposes
            && said.awaited.contains(own)
            && peer.stream.acked().is_after(peer.check.verified())
        {
            core.outbox.owe_one(Due::Checksums, from);
        }
    }

    pub(super) fn complaints(&self, core: &Core<'_>) -> Complaints {
        self.watch.complaints(self.awaited(core))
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
        // The epoch that let this cabinet in may be one that the others never reached.
        if matches!(self.entry, Entry::Joined) && !self.watch.unheard().is_empty() {
            return Err(Exit::Search);
        }
        self.audit.dismiss(leaving);
        leaving
            .iter()
            .for_each(|other| self.membership.exclude(other, core.peers.get(other).stream.have()));
        core.bid_farewell(leaving);
        self.report_proposal(core);
        if let Some(dropped) = self.membership.decide_if_alone(&core.settings) {
            self.note_dropped(core, app, dropped);
        }
        Ok(())
    }

    /// Called when the proposal has changed.
    pub(super) fn report_proposal(&mut self, core: &mut Core<'_>) {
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
