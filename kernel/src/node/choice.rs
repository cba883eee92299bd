//! Which match to be in: carries values between the links and the [`Joiner`]. The node reaches
//! this through pointers, so none of it is linked unless transfer memory is lent.

use super::playing::Match;
use super::{Core, Node, State};
use crate::engine::App;
use crate::joining::{Joiner, Seniority, Spell};
use crate::link::Countdown;
use crate::membership::Cause;
use crate::wire::hello::RemarkBytes;
use crate::wire::remarks::Remarks;
use crate::{Cabinet, CabinetSet, JoinFailure, OtherMatch, Status};

pub(super) struct Joining<'a> {
    pub hooks: &'static Hooks,
    joiner: &'a mut Joiner,
}

pub(super) struct Hooks {
    pub choose: fn(&mut Node<'_>, &mut dyn App),
    pub round: fn(&mut Node<'_>) -> Option<OtherMatch>,
    pub remarks: fn(&Core<'_>, Cabinet) -> Option<RemarkBytes>,
    pub failure: fn(&Node<'_>, Cabinet) -> Option<JoinFailure>,
    pub catch_up: fn(&mut Match, &mut Core<'_>, &mut dyn App),
}

impl Core<'_> {
    #[inline]
    pub(super) fn hooks(&self) -> Option<&'static Hooks> {
        self.joining.as_ref().map(|joining| joining.hooks)
    }

    #[inline]
    pub(super) fn joiner(&self) -> Option<&Joiner> {
        self.joining.as_ref().map(|joining| &*joining.joiner)
    }

    #[inline]
    pub(super) fn joiner_mut(&mut self) -> Option<&mut Joiner> {
        self.joining.as_mut().map(|joining| &mut *joining.joiner)
    }

    /// The seniority of the match that this cabinet would play on with, if it is not playing.
    pub(super) fn held(&self) -> Option<Seniority> {
        let able = self.engine.has_state() && !self.settings.is_spectator();
        self.joiner()?.custody.held().filter(|_| able)
    }

    /// Takes over the seniority of the match that it has loaded from `donor`.
    pub(super) fn adopt_seniority(&mut self, donor: Cabinet) {
        let Some(Joining { joiner, .. }) = &mut self.joining else { return };
        let seniority = if self.links.all_remark(CabinetSet::of(donor)) {
            joiner.rivals.remarks(donor).seniority
        } else {
            let age = self.engine.confirmed().since(self.settings.first_frame).max(0);
            Seniority { age, idle: 0 }
        };
        joiner.custody.adopt(seniority);
    }
}

impl<'a> Node<'a> {
    pub fn allow_joining(&mut self, joiner: &'a mut Joiner) {
        *joiner = Joiner::new(self.core.pace.period());
        let hooks = &Hooks { choose, round, remarks, failure, catch_up: Match::catch_up };
        self.core.joining = Some(Joining { hooks, joiner });
        self.core.links.note_own_transfer_memory();
    }

    pub fn joiner(&mut self) -> Option<&mut Joiner> {
        self.core.joiner_mut()
    }

    /// Outside a match too, a cabinet can show that it keeps up.
    pub fn note_tick_outside(&mut self) {
        let done = self.core.pace.period().micros;
        if let Some(joiner) = self.joiner() {
            joiner.fitness.note(0, done);
        }
    }

    /// Takes the reason for which a former member has dropped this cabinet.
    pub fn note_cause(&mut self, cause: Cause) {
        match (cause, self.core.joiner_mut()) {
            (Cause::Lagging, Some(joiner)) => joiner.fitness.condemn(),
            (Cause::Kicked, Some(joiner)) => joiner.attempts.explain(JoinFailure::Kicked),
            _ => {}
        }
    }
}

/// Follows the best match in reach or, if none will come, plays on with the one that is held.
fn choose(node: &mut Node<'_>, app: &mut dyn App) {
    let (present, core) = (node.donor(), &mut node.core);
    let Some(joiner) = core.joiner() else { return };
    let (held, own, may_try) = (core.held(), core.settings.cabinet, joiner.may_try());
    let donor = joiner.rivals.choose_donor(&core.links, present, held);
    let donor = donor.filter(|_| may_try && !core.has_twin());
    let outheld = held.is_some_and(|held| joiner.rivals.is_outheld(&core.links, own, held));
    let last_epoch = node.state.last_epoch();
    node.state = donor
        .map_or(State::Searching { last_epoch }, |donor| State::Following { donor, last_epoch });
    // A late answer from it might be of another history than the next donor's.
    if let Some(former) = present.filter(|_| donor != present) {
        core.links.unlink(CabinetSet::of(former));
    }
    if donor.is_some() {
        node.countdown = Countdown::start(core.now(), &core.settings);
    } else if held.is_some() {
        let known = core.links.linked() - core.links.followers();
        let all_known = (core.settings.seated - known).without(own).is_empty();
        if !may_try || !outheld && (all_known || node.countdown.is_long_over(core.now())) {
            if may_try && core.links.stranded(CabinetSet::EMPTY).is_empty() {
                core.note_failure(app, own, Some(JoinFailure::Unreachable));
            }
            core.announcer.note_return();
            let frame = core.engine.confirmed();
            let checksum = core.engine.chain().checksum(frame);
            node.play_alone(app, frame, checksum);
        }
    }
}

/// Lets the time since the last round of hellos pass, and compares the matches in reach.
fn round(node: &mut Node<'_>) -> Option<OtherMatch> {
    let (ours, status, core) = (node.shown_members(), node.status(), &mut node.core);
    let joiner = &mut *core.joining.as_mut()?.joiner;
    let lap = joiner.fitness.lap(core.clock.reading());
    let micros = if status == Status::Paused { 0 } else { lap };
    let mut spell = Spell { ticks: 0, micros, moved: false };
    if let State::Playing(playing) = &mut node.state {
        let starved = status == Status::Waiting(CabinetSet::of(core.settings.cabinet));
        spell.ticks = i32::from(playing.take_ticks()) * i32::from(!starved);
        spell.moved = core.engine.take_moved();
        if playing.roster().arriving().is_empty() {
            joiner.attempts.forget_setbacks();
        }
    }
    joiner.fitness.note(lap, spell.ticks * core.pace.period().micros);
    joiner.custody.pass(spell, joiner.rivals.second());
    if core.links.linked().is_empty() {
        joiner.attempts.pass(lap, false);
        return None;
    }
    joiner.attempts.pass(lap, !core.links.playing_without(ours).is_empty());
    let other = joiner.rivals.compare(&core.links, ours, joiner.custody.seniority());
    other.filter(|other| !other.senior || joiner.may_try())
}

/// A beacon is for this cabinet's own number.
fn remarks(core: &Core<'_>, to: Cabinet) -> Option<RemarkBytes> {
    let joiner = core.joiner().filter(|_| core.links.all_remark(CabinetSet::of(to)))?;
    let (seniority, senior) = (joiner.custody.seniority(), joiner.rivals.verdict_for(to));
    let failure = core.links.own_failure();
    Some(Remarks { seniority, senior, failure }.to_bytes())
}

/// Why this cabinet, or a linked one by its own word, does not get into a match.
fn failure(node: &Node<'_>, cabinet: Cabinet) -> Option<JoinFailure> {
    let (core, joiner) = (&node.core, node.core.joiner()?);
    if cabinet != core.settings.cabinet {
        return joiner.rivals.remarks(cabinet).failure;
    }
    let is_missed = node.shown_members().is_empty() && !core.links.linked().is_empty();
    joiner.seclusion().filter(|_| is_missed).or(joiner.attempts.failure())
}
