//! Getting into a match by founding one.

use super::outbox::Due;
use super::playing::Match;
use super::{Node, State};
use crate::engine::App;
use crate::membership::Roster;
use crate::salt::Salt;
use crate::wire::control::Founding;
use crate::wire::hello::Presence;
use crate::wire::{Reject, body};
use crate::{Cabinet, CabinetSet, Checksum, Frame};

impl Node<'_> {
    pub(super) fn presence(&self) -> Presence {
        let flags = u8::from(self.would_found()) * Presence::SEARCHING
            + u8::from(self.countdown.is_over(self.core.now())) * Presence::IMPATIENT
            + u8::from(self.core.joining.is_some()) * Presence::TRANSFERS;
        Presence::new(flags, self.side())
    }

    /// Those who go on with this cabinet, and itself, if it plays.
    pub(super) fn side(&self) -> CabinetSet {
        self.playing().map_or(CabinetSet::EMPTY, |playing| playing.roster().staying())
    }

    fn would_found(&self) -> bool {
        matches!(self.state, State::Searching { .. })
            && !self.core.settings.is_spectator()
            && !self.core.has_twin()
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
        if let Some(joining) = self.core.joining {
            (joining.choose_donor)(self);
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
        if self.is_free() && !self.core.has_twin() {
            self.found(app, &founding, CabinetSet::EMPTY);
        }
        Ok(())
    }

    /// `cofounders` are those whom this cabinet has to tell.
    #[inline(never)]
    fn found(&mut self, app: &mut dyn App, founding: &Founding, cofounders: CabinetSet) {
        let Founding { id, members, settings, first_frame } = *founding;
        let seats = self.core.settings.layout.seats_of(members);
        let checksum = app.start(id.0, settings, seats, first_frame);
        self.core.engine.load(first_frame, checksum);
        self.enter(id, members, cofounders);
        let core = &mut self.core;
        core.outbox.owe(Due::Founding, cofounders);
        // The others start when they hear of it.
        let one_way = core.pace.period().duration(core.peers.slowest_round_trip(cofounders) / 2);
        core.pace.start_at(core.now().plus(one_way));
    }

    /// Goes on alone from the live state; others can join.
    pub fn resume(&mut self, app: &mut dyn App, frame: Frame, checksum: Checksum) {
        app.loaded(frame, checksum, None);
        self.core.engine.load(frame, checksum);
        let epoch = self.core.links.boot_salt().with(checksum.bits().into());
        self.enter(epoch, CabinetSet::of(self.core.settings.cabinet), CabinetSet::EMPTY);
    }

    /// Becomes one of `members` at the confirmed frame, which the live state is at.
    pub(super) fn enter(&mut self, epoch: Salt, members: CabinetSet, cofounders: CabinetSet) {
        let roster = Roster::new(members, self.core.engine.confirmed(), &self.core.settings);
        self.state = State::Playing(Match::begin(&mut self.core, epoch, roster, cofounders));
    }
}
