//! Steady play: a tick, a frame, and the datagram that carries inputs.

use super::{Match, Progress};
use crate::engine::{App, Pass};
use crate::node::{Core, Exit, Order};
use crate::pace::{FRAME, Moment};
use crate::stream::write_inputs;
use crate::wire::Reject;
use crate::wire::steady::{HEADER_LEN, Header};
use crate::wire::tag::Covered;
use crate::{Cabinet, Frame, MAX_DATAGRAM};

/// What a tick finds out about the other members before it does anything.
#[derive(Clone, Copy, Default)]
pub(in crate::node) struct Survey {
    /// The mean lead over them. Each corrects by its own, so the match as a whole keeps its speed.
    pub lead: i32,
    /// Nothing is amiss.
    pub calm: bool,
}

impl Match {
    #[inline]
    pub(in crate::node) fn owes_frame(&self) -> bool {
        self.turn.frame != Progress::Done
    }

    #[inline]
    pub(in crate::node) fn is_stalled(&self) -> bool {
        self.turn.frame == Progress::Stalled
    }

    #[inline]
    pub(in crate::node) fn resend_at(&self) -> Option<Moment> {
        self.turn.resends.then_some(self.turn.resend_at)
    }

    #[inline]
    pub(in crate::node) fn resend_if_due(&mut self, core: &mut Core<'_>) {
        if self.resend_at().is_some_and(|at| core.now().since(at) >= 0) {
            self.turn.resends = false;
            core.outbox.owe_steady(self.roster().active());
        }
    }

    #[inline]
    pub(in crate::node) fn survey(&self, core: &Core<'_>) -> Survey {
        let (now, mut leads, mut count) = (core.now(), 0, 0);
        let mut calm = self.watch.is_calm(now)
            && !self.membership.is_agreeing()
            && self.audit.disputed().is_empty();
        for other in self.roster().active().iter() {
            let peer = &core.peers[other];
            calm &= now.since(peer.channel.heard_at()) < core.settings.warning;
            if let Some(lead) = peer.stream.timing().lead() {
                (leads, count) = (leads + lead, count + 1);
            }
        }
        Survey { lead: if count > 1 { leads / count } else { leads }, calm }
    }

    #[inline]
    pub(in crate::node) fn tick(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        order: Order,
        survey: Survey,
    ) -> Result<(), Exit> {
        let now = core.now();
        if !survey.calm {
            self.review(core, app)?;
        }
        if !self.roster().arriving().is_empty()
            && let Some(joining) = core.joining
        {
            (joining.catch_up)(self, core, app);
        }
        if !self.owes_frame() {
            (self.turn.frame, self.turn.due_at) = (Progress::Due, now);
        }
        let stop = self.roster().stop();
        if stop.is_none_or(|stop| stop.is_after(core.engine.current())) {
            self.take_input(core, app);
        }
        let depth = match order {
            Order::Simulate => {
                self.run_owed(core, app);
                core.engine.depth().into()
            }
            Order::Send => (core.engine.current() + 1).since(self.confirmable(core)),
        };
        core.outbox.owe_steady(self.roster().active());
        // Near the end of the window one lost datagram means a stall, so it gets a second chance.
        let window = i32::from(core.settings.window);
        if depth * 4 >= window * 3 && window > 0 && stop.is_none() {
            (self.turn.resends, self.turn.resend_at) =
                (true, now.plus(core.pace.period().micros / 2));
        }
        Ok(())
    }

    #[inline]
    fn take_input(&mut self, core: &mut Core<'_>, app: &mut dyn App) {
        let mut frame = self.sampler.head();
        self.sampler.sample(app, &mut core.engine, &core.delays);
        while frame != self.sampler.head() {
            frame = frame + 1;
            self.recent.push(
                core.engine.inputs(),
                core.settings.code,
                self.sampler.columns(),
                frame,
            );
            self.watch.note_sample(core.now());
        }
    }

    /// The last frame that may be confirmed.
    #[inline]
    fn confirmable(&self, core: &Core<'_>) -> Frame {
        let mut limit = self.sampler.head();
        for other in self.roster().active().iter() {
            limit = limit.earlier(core.peers[other].limit(core.engine.chain()));
        }
        self.membership.cap(limit)
    }

    /// Corrects wrong guesses, and runs the frame that is due if the window allows.
    #[inline(never)]
    pub(in crate::node) fn run_owed(&mut self, core: &mut Core<'_>, app: &mut dyn App) {
        let (limit, confirmed) = (self.confirmable(core), core.engine.confirmed());
        let (window, own) = (core.settings.window, core.settings.cabinet);
        let (engine, mut lineup) = self.engine_and_lineup(core);
        engine.confirm_right_guesses(app, &mut lineup, limit, window);
        if self.roster().is_changing() {
            self.retire_changes(core);
        }
        let (engine, mut lineup) = self.engine_and_lineup(core);
        engine.roll_back(app, &mut lineup, limit);
        let frame = engine.current() + 1;
        let may_guess = || {
            engine.depth() < window
                && !frame.is_after(self.sampler.head())
                && self.roster().stop().is_none()
        };
        if !frame.is_after(limit) || may_guess() {
            lineup.announce_start(app, own, frame);
            engine.run_next(app, &mut lineup, limit, Pass::First);
            self.turn.frame = Progress::Done;
        } else if self.owes_frame() {
            self.turn.frame = Progress::Stalled;
        }
        if core.engine.confirmed() != confirmed {
            self.watch.note_progress(core.now());
        }
    }

    #[cold]
    #[inline(never)]
    fn retire_changes(&mut self, core: &mut Core<'_>) {
        if self.membership.retire_changes(core.engine.base().1, core.engine.confirmed()) {
            core.engine.want_rebase();
        }
    }

    #[inline(never)]
    pub(in crate::node) fn write_steady(
        &self,
        core: &Core<'_>,
        to: Cabinet,
        out: &mut [u8; MAX_DATAGRAM],
    ) -> Option<usize> {
        if !self.roster().active().contains(to) {
            return None;
        }
        let (peer, settings, chain) = (&core.peers[to], &core.settings, core.engine.chain());
        let base = peer.stream.acked().earlier(self.sampler.head());
        let (header_bytes, rest) = out.split_first_chunk_mut()?;
        let last = self.sampler.head();
        let (head, bits) = match self.recent.last(last.since(base) as u32) {
            Some((code, bits)) => {
                *rest.first_chunk_mut()? = code.to_le_bytes();
                (last, bits)
            }
            None => write_inputs(
                core.engine.inputs(),
                settings.code,
                self.sampler.columns(),
                (base, last),
                rest,
            ),
        };
        let checked = chain.confirmed().earlier(head);
        let header = Header {
            head,
            count: head.since(base) as u32,
            ack: peer.stream.have(),
            confirmed: Some((checked, chain.checksum(checked))),
            timing: peer.stream.timing_byte(head, core.delays.reach()),
        };
        header.write(settings.cabinet, header_bytes);
        let covered = Covered { salt: peer.channel.salt(), context: header.context() };
        settings.tagger.append(&covered, out, HEADER_LEN + bits.div_ceil(8) as usize)
    }

    #[inline(never)]
    pub(in crate::node) fn receive_steady(
        &mut self,
        core: &mut Core<'_>,
        from: Cabinet,
        whole: &[u8],
    ) -> Result<(), Reject> {
        let header_bytes = whole.first_chunk().ok_or(Reject::Malformed)?;
        if !self.roster().active().contains(from) {
            return Err(Reject::Unexpected);
        }
        let Core { engine, peers, settings, clock, pace, delays, .. } = core;
        let peer = &mut peers[from];
        let header = Header::read(header_bytes, peer.stream.have(), self.sampler.head());
        let covered = Covered { salt: peer.channel.salt(), context: header.context() };
        let body = settings.tagger.verify(&covered, whole)?;
        let inputs = body.get(HEADER_LEN..).ok_or(Reject::Malformed)?;
        // How much later than now the last of these inputs could have come without a stall.
        let due = engine.current() + u32::from(self.owes_frame());
        let phase = pace.period().frames(clock.now().since(self.turn.due_at)).min(4 * FRAME);
        let slack = (header.head.since(due) + i32::from(settings.window)) * FRAME - phase;
        if peer.stream.receive(engine, settings.code, (&header, inputs), slack, delays.reach())? {
            peer.channel.hear_news(clock.now());
        }
        self.watch.note_heard(from);
        if let Some(claim) = header.confirmed {
            self.audit.compare(from, &mut peer.check, engine.chain(), claim);
        }
        Ok(())
    }
}
