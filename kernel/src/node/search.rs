//! Getting into a match by founding one.

use super::outbox::Due;
use super::playing::Match;
use super::{Node, State};
use crate::engine::App;
use crate::membership::Roster;
use crate::pace::MILLISECOND;
use crate::salt::Salt;
use crate::wire::Reject;
use crate::wire::body::{self, Later};
use crate::wire::control::Founding;
use crate::wire::hello::Presence;
use crate::{Cabinet, CabinetSet, Checksum, Frame};

/// A cofounder that was frozen during its handshake seems further away than it is.
const LONGEST_WAIT: i32 = 300 * MILLISECOND;

impl Node<'_> {
    pub(super) fn presence(&self) -> Presence {
        let flags = u8::from(self.would_found()) * Presence::SEARCHING
            + u8::from(self.countdown.is_over(self.core.now())) * Presence::IMPATIENT
            + u8::from(self.core.joining.is_some()) * Presence::TRANSFERS
            + u8::from(!self.core.links.plain().contains(self.core.settings.cabinet))
                * Presence::LINE
            + u8::from(self.is_holding()) * Presence::HOLDING
            + u8::from(self.playing().is_some_and(Match::is_paused)) * Presence::PAUSED;
        Presence::new(
            flags + Presence::CURRENT,
            self.shown().map_or(CabinetSet::EMPTY, Match::side),
        )
    }

    /// Its match, unless it is alone in one that nobody should join.
    #[inline(never)]
    pub(super) fn shown(&self) -> Option<&Match> {
        let secluded = || self.core.joiner().is_some_and(|joiner| joiner.seclusion().is_some());
        self.playing().filter(|playing| !(playing.roster().others().is_empty() && secluded()))
    }

    #[inline]
    pub(super) fn shown_members(&self) -> CabinetSet {
        self.shown().map_or(CabinetSet::EMPTY, |playing| playing.roster().members())
    }

    fn is_holding(&self) -> bool {
        matches!(self.state, State::Searching { .. }) && self.core.held().is_some()
    }

    #[inline(never)]
    fn would_found(&self) -> bool {
        matches!(self.state, State::Searching { .. })
            && !(self.core.settings.is_spectator() || self.core.has_twin() || self.is_holding())
    }

    fn is_free(&self) -> bool {
        matches!(self.state, State::Searching { .. } | State::Following { .. })
    }

    /// Follows the best match in reach or, if there is none and it is time, founds one.
    #[cold]
    #[inline(never)]
    pub(super) fn search(&mut self, app: &mut dyn App) {
        if !self.is_free() {
            return;
        }
        let now = self.core.now();
        self.countdown.hold(now);
        if let Some(hooks) = self.core.hooks() {
            (hooks.choose)(self, app);
        }
        let (links, settings) = (&self.core.links, &self.core.settings);
        if self.would_found()
            && let Some(members) = links.founders(self.countdown, now, settings)
        {
            let id = links.joint_salt(members).with(self.state.last_epoch().0);
            let others = members.without(settings.cabinet);
            let founding = Founding {
                id,
                members,
                settings: settings.game,
                first_frame: settings.first_frame,
                stamp_echo: Later(None),
            };
            self.found(app, &founding, others);
        }
    }

    pub(super) fn receive_founding(
        &mut self,
        app: &mut dyn App,
        from: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (founding, _) = body::parse::<Founding>(body)?;
        let both = CabinetSet::of(from).with(self.core.settings.cabinet);
        if !((founding.members - self.core.settings.seated) | (both - founding.members)).is_empty()
        {
            return Err(Reject::Malformed);
        }
        // One that was meant for an earlier boot with the same nonce would start the match again.
        let timely = founding.stamp_echo.0.is_none_or(|echo| self.core.now().echo(echo).is_some());
        if timely && self.is_free() && !self.core.has_twin() && self.core.held().is_none() {
            self.found(app, &founding, CabinetSet::EMPTY);
        }
        Ok(())
    }

    /// `cofounders` are those whom this cabinet has to tell.
    #[inline(never)]
    fn found(&mut self, app: &mut dyn App, founding: &Founding, cofounders: CabinetSet) {
        let Founding { id, members, settings, first_frame, .. } = *founding;
        let seats = self.core.settings.layout.seats_of(members);
        let checksum = app.start(id.0, settings, seats, first_frame);
        self.core.engine.load(first_frame, checksum);
        self.begin_anew();
        self.enter(id, members, cofounders);
        let core = &mut self.core;
        core.outbox.owe(Due::Founding, cofounders);
        // The others start when they hear of it.
        let one_way = core.pace.period().duration(core.peers.slowest_round_trip(cofounders) / 2);
        core.pace.start_at(core.now().plus(one_way.min(LONGEST_WAIT)));
    }

    fn begin_anew(&mut self) {
        self.core.announcer.note_founding();
        if let Some(joiner) = self.core.joiner_mut() {
            joiner.custody.begin_anew();
        }
    }

    /// Begins a match alone from the live state.
    pub fn resume(&mut self, app: &mut dyn App, frame: Frame, checksum: Checksum) {
        self.begin_anew();
        self.play_alone(app, frame, checksum);
    }

    /// Goes on alone from the live state; others can join.
    pub(super) fn play_alone(&mut self, app: &mut dyn App, frame: Frame, checksum: Checksum) {
        app.loaded(frame, checksum, None);
        self.core.engine.load(frame, checksum);
        let epoch = self.core.links.boot_salt().with(checksum.bits().into());
        self.enter(epoch, CabinetSet::of(self.core.settings.cabinet), CabinetSet::EMPTY);
        if let State::Playing(playing) = &mut self.state {
            playing.arrive_alone(&self.core);
        }
    }

    /// Becomes one of `members` at the confirmed frame, which the live state is at.
    pub(super) fn enter(&mut self, epoch: Salt, members: CabinetSet, cofounders: CabinetSet) {
        self.core.farewells.set_deserted(CabinetSet::EMPTY);
        let roster = Roster::new(members, self.core.engine.confirmed(), &self.core.settings);
        self.state = State::Playing(Match::begin(&mut self.core, epoch, roster, cofounders));
    }
}
