//! Steady play: a tick, a frame, and the datagram that carries inputs.

use super::{Match, Progress};
use crate::engine::{App, Pass};
use crate::node::{Core, Exit, Order, Peer};
use crate::pace::{FRAME, Moment};
use crate::stream::write_inputs;
use crate::wire::Reject;
use crate::wire::steady::{HEADER_LEN, Header};
use crate::wire::tag::Covered;
use crate::{Cabinet, Frame, MAX_DATAGRAM};

/// While all is well, the members are looked at once in so many ticks.
const SURVEY_TICKS: u8 = 4;

impl Match {
    #[inline]
    pub(in crate::node) fn owes_frame(&self) -> bool {
        self.turn.frame != Progress::Done
    }

    /// Suits the pace to the mean lead over the others, and checks that all is well. Each cabinet
    /// corrects by its own lead, so the match as a whole keeps its speed.
    #[inline(never)]
    fn survey(&mut self, core: &mut Core<'_>) {
        let (now, mut leads, mut count) = (core.now(), 0, 0);
        let mut calm = self.is_calm(now);
        for other in self.roster().active().iter() {
            let peer = &core.peers[other];
            calm &= now.since(peer.channel.heard_at()) < core.timeouts.warning();
            if let Some(lead) = peer.stream.timing().lead() {
                (leads, count) = (leads + lead, count + 1);
            }
        }
        core.pace.steer(if count > 1 { leads / count } else { leads });
        self.turn.uneasy = !calm;
    }

    #[inline]
    fn is_calm(&self, now: Moment) -> bool {
        self.watch.is_calm(now)
            && !self.membership.is_agreeing()
            && self.audit.disputed().is_empty()
            && !self.is_paused()
    }

    #[inline]
    pub(in crate::node) fn tick(
        &mut self,
        core: &mut Core<'_>,
        app: &mut dyn App,
        order: Order,
    ) -> Result<(), Exit> {
        let now = core.now();
        self.turn.count = self.turn.count.wrapping_add(1);
        if self.turn.count.is_multiple_of(SURVEY_TICKS) {
            self.survey(core);
        }
        let mut paused = false;
        if self.turn.uneasy || self.owes_frame() {
            self.review(core, app)?;
            paused = self.is_paused();
        }
        if !self.roster().arriving().is_empty()
            && let Some(hooks) = core.hooks()
        {
            (hooks.catch_up)(self, core, app);
        }
        if !self.owes_frame() {
            (self.turn.frame, self.turn.due_at) = (Progress::Due, now);
        }
        let stop = self.roster().stop();
        if !paused && stop.is_none_or(|stop| core.engine.current().is_before(stop)) {
            self.take_input(core, app);
        }
        let depth = match order {
            Order::Simulate => {
                self.run_owed(core, app);
                core.engine.depth().into()
            }
            Order::Send => (core.engine.current() + 1).since(self.confirmable(core).0),
        };
        core.outbox.owe_steady(self.roster().active());
        // Near the end of the window one lost datagram means a stall, so it gets a second chance.
        let window = i32::from(core.settings.window);
        if depth * 4 >= window * 3 && window > 0 && stop.is_none() {
            core.pace.plan_resend(now);
        }
        Ok(())
    }

    #[inline]
    fn take_input(&mut self, core: &mut Core<'_>, app: &mut dyn App) {
        let before = self.sampler.head();
        self.sampler.sample(app, &mut core.engine, &core.delays, &core.settings.code);
        let head = self.sampler.head();
        if head == before {
            return;
        }
        self.watch.note_sample(core.now());
        if head == before + 1 && !before.is_before(self.sampler.last_change()) {
            self.recent.push_held();
        } else {
            let (inputs, columns) = (core.engine.inputs(), self.sampler.columns());
            self.recent.push(inputs, core.settings.code, columns, (before, head));
        }
    }

    /// The last frame that may be confirmed, and one after which all frames lack the others' input.
    #[inline]
    fn confirmable(&self, core: &Core<'_>) -> (Frame, Frame) {
        let (mut limit, mut newest) = (self.sampler.head(), core.engine.confirmed());
        for other in self.roster().active().iter() {
            let peer = &core.peers[other];
            limit = limit.earlier(peer.limit(core.engine.chain()));
            newest = newest.later(peer.stream.have());
        }
        if self.membership.holds_back() {
            return (self.membership.cap(limit), self.sampler.head());
        }
        (limit, newest)
    }

    /// Corrects wrong guesses, and runs the frame that is due if the window allows.
    #[inline(never)]
    pub(in crate::node) fn run_owed(&mut self, core: &mut Core<'_>, app: &mut dyn App) {
        if self.turn.frame == Progress::Stalled && core.announcer.has_started() && !self.is_paused()
        {
            core.pace.stall(core.now().since(self.turn.tried_at));
        }
        let ((limit, newest), confirmed) = (self.confirmable(core), core.engine.confirmed());
        let (window, own) = (core.settings.window, core.settings.cabinet);
        let (engine, mut lineup) = self.engine_and_lineup(core);
        engine.confirm_right_guesses(app, &mut lineup, limit, window);
        if self.roster().is_changing() {
            self.retire_changes(core);
        }
        let (engine, lineup) = self.engine_and_lineup(core);
        let mut lineup = lineup.with_nothing_after(newest);
        engine.roll_back(app, &mut lineup, limit);
        let frame = engine.current() + 1;
        let may_guess = || {
            engine.depth() < window
                && !self.sampler.head().is_before(frame)
                && self.roster().stop().is_none()
        };
        if !limit.is_before(frame) || may_guess() {
            lineup.announce_start(app, own, frame);
            engine.run_next(app, &mut lineup, limit, Pass::First);
            self.turn.frame = Progress::Done;
        } else if self.owes_frame() {
            (self.turn.frame, self.turn.tried_at) = (Progress::Stalled, core.now());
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
        let (peer, settings) = (&core.peers[to], &core.settings);
        let base = peer.stream.acked().earlier(self.sampler.head());
        let (header_bytes, rest) = out.split_first_chunk_mut()?;
        let (head, len) = self.write_own_inputs(core, base, rest)?;
        let header = header_for(core, peer, (base, head));
        header.write(settings.cabinet, header_bytes);
        let covered = Covered { salt: peer.channel.salt(), context: header.context() };
        settings.tagger.append(&covered, out, HEADER_LEN + len)
    }

    /// Writes the inputs after `base`. Returns the last frame that fits, and the bytes taken.
    #[inline(always)]
    pub(super) fn write_own_inputs(
        &self,
        core: &Core<'_>,
        base: Frame,
        out: &mut [u8],
    ) -> Option<(Frame, usize)> {
        let (last, columns) = (self.sampler.head(), self.sampler.columns());
        let (head, bits) = match self.recent.last(last.since(base) as u32) {
            Some((code, bits)) => {
                *out.first_chunk_mut()? = code.to_le_bytes();
                (last, bits)
            }
            None => {
                write_inputs(core.engine.inputs(), core.settings.code, columns, (base, last), out)
            }
        };
        Some((head, bits.div_ceil(8) as usize))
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
        let peer = &core.peers[from];
        let header = Header::read(header_bytes, peer.stream.have(), self.sampler.head());
        let covered = Covered { salt: peer.channel.salt(), context: header.context() };
        let body = core.settings.tagger.verify(&covered, whole)?;
        self.take_steady(core, from, header, body.get(HEADER_LEN..).ok_or(Reject::Malformed)?)
    }

    /// Takes what a datagram with a sound tag has brought from an active member.
    #[inline(always)]
    pub(super) fn take_steady(
        &mut self,
        core: &mut Core<'_>,
        from: Cabinet,
        header: Header,
        inputs: &[u8],
    ) -> Result<(), Reject> {
        let Core { engine, peers, settings, clock, pace, delays, .. } = core;
        let peer = &mut peers[from];
        self.watch.note_heard(from);
        if let Some(claim) = header.confirmed {
            self.audit.compare(from, &mut peer.check, engine.chain(), claim);
        }
        if peer.stream.acknowledge(header.ack) {
            peer.channel.hear_news(clock.now());
        }
        let (had, Header { head, count, timing, .. }) = (peer.stream.have(), header);
        peer.stream
            .read_inputs(engine, &settings.code, (head - count, head), inputs)
            .ok_or(Reject::Malformed)?;
        let gained = peer.stream.have().since(had) as u32;
        if gained > 0 {
            peer.channel.hear_news(clock.now());
            // How much later than now the last of these inputs could have come without a stall.
            let due = engine.current() + u32::from(self.turn.frame != Progress::Done);
            let phase = pace.period().up_to_four_frames(clock.now().since(self.turn.due_at));
            let slack = (head.since(due) + i32::from(settings.window)) * FRAME - phase;
            peer.stream.note_timing_byte(head, timing);
            peer.stream.timing_mut().note_arrival(slack, gained, delays.reach());
        }
        Ok(())
    }
}

/// For a datagram to `peer` that carries the inputs after `base` and up to `head`.
#[inline(always)]
pub(super) fn header_for(core: &Core<'_>, peer: &Peer, (base, head): (Frame, Frame)) -> Header {
    let chain = core.engine.chain();
    let checked = chain.confirmed().earlier(head);
    Header {
        head,
        count: head.since(base) as u32,
        ack: peer.stream.have(),
        confirmed: Some((checked, chain.checksum(checked))),
        timing: peer.stream.timing_byte(head, core.delays.reach()),
    }
}
