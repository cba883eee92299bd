//! What the lent services do to the node: following a match, joining it, and taking states from it.
//! None of this is linked unless memory is lent.

use super::{Node, State};
use crate::audit::Verdict;
use crate::engine::{App, Place};
use crate::membership::Applicant;
use crate::wire::hello::Presence;
use crate::wire::transfer::{Admission, ImageHeader};
use crate::{Cabinet, CabinetSet, Checksum, FrameInputs};

/// A follower's side.
impl Node<'_> {
    #[inline]
    pub fn donor(&self) -> Option<Cabinet> {
        if let State::Following { donor, .. } = self.state { Some(donor) } else { None }
    }

    /// False as soon as an attempt has failed, so that the answers still on their way do not count.
    pub fn follows(&self, donor: Cabinet) -> bool {
        self.donor() == Some(donor) && self.core.joiner().is_some_and(|joiner| joiner.may_try())
    }

    pub fn is_donor_paused(&self) -> bool {
        self.donor()
            .is_some_and(|donor| self.core.links.with_flag(Presence::PAUSED).contains(donor))
    }

    /// Names this cabinet's attempt to join from the state that it has loaded.
    pub fn ticket(&self) -> u32 {
        self.core.links.boot_salt().with(self.core.engine.loads().into()).0 as u32
    }

    /// Joining without a link to every member would only end in another drop.
    pub fn may_apply(&self) -> bool {
        let unlinked =
            self.players().without(self.core.settings.cabinet) - self.core.links.linked();
        unlinked.is_empty() && !self.core.settings.is_spectator()
    }

    /// Replaces the state with the donor's, if that can be read and has its digest.
    pub fn load_image(&mut self, app: &mut dyn App, header: &ImageHeader, state: &[u8]) -> bool {
        let (ImageHeader { frame, checksum, digest, ref inputs }, donor) = (*header, self.donor());
        let core = &mut self.core;
        let read = &mut |app: &mut dyn App| app.decode(state) && app.digest(Place::Live) == digest;
        let loaded = app.attempt(read).unwrap_or_else(|| {
            core.engine.lose_state();
            read(app)
        });
        let (true, Some(donor)) = (loaded, donor) else { return false };
        core.engine.load_after(frame, checksum, inputs);
        core.farewells.set_deserted(CabinetSet::EMPTY);
        core.announcer.note_load();
        core.adopt_seniority(donor);
        if let Some(joiner) = core.joiner_mut() {
            // A match that has not got past its start may never do so, and has nothing to lose.
            joiner.custody.set_held(!inputs.seats().is_empty());
        }
        app.loaded(frame, checksum, None);
        if core.settings.is_spectator() {
            core.announcer.start(app, frame + 1);
            core.announcer.back(app, core.settings.cabinet, frame + 1);
        }
        true
    }

    /// Runs the donor's next frame. False if its checksum differs, which ends the following.
    pub fn follow(&mut self, app: &mut dyn App, inputs: &FrameInputs, checksum: Checksum) -> bool {
        let (donor, core) = (self.donor(), &mut self.core);
        core.engine.follow(app, inputs);
        // What it would hold grows older with the donor's match.
        donor.into_iter().for_each(|donor| core.adopt_seniority(donor));
        let frame = core.engine.confirmed();
        if core.engine.chain().checksum(frame) == checksum {
            return true;
        }
        let verdict = Verdict { frame, exact: true, odd: CabinetSet::of(core.settings.cabinet) };
        if let Err(exit) = core.judge(app, verdict, CabinetSet::EMPTY) {
            self.leave(app, exit);
        }
        false
    }

    /// Takes the seats that the members have agreed to, at the frame that it has followed to.
    pub fn sit_down(&mut self, app: &mut dyn App, donor: Cabinet, admission: &Admission) {
        self.core.adopt_seniority(donor);
        if let Some(joiner) = self.core.joiner_mut() {
            joiner.attempts.succeed();
        }
        self.enter(admission.epoch, admission.members, CabinetSet::EMPTY);
        if let State::Playing(playing) = &mut self.state {
            playing.arrive(&mut self.core, app, admission);
        }
    }
}

/// A donor's or a witness's side. Outside a match the live state is the confirmed one.
impl Node<'_> {
    /// Whether the match has too few members to go on for long.
    pub fn is_stopping(&self) -> bool {
        self.playing().is_some_and(|playing| playing.roster().stop().is_some())
    }

    pub fn note_follower(&mut self, cabinet: Cabinet) {
        self.core.links.note_follower(cabinet);
    }

    /// Proposes to let `applicant` in, if nothing else is under way.
    pub fn sponsor(&mut self, app: &mut dyn App, applicant: Applicant, patience: u32) {
        if let State::Playing(playing) = &mut self.state {
            playing.sponsor(&mut self.core, app, applicant, patience);
        }
    }

    /// The applicant that the last decision let in and its admission, until it has been heard.
    pub fn admission(&self) -> Option<(Applicant, Admission)> {
        self.playing()?.admission()
    }

    /// Where the state of the confirmed frame is, re-running frames if a small ring has lost it.
    pub fn expose_confirmed(&mut self, app: &mut dyn App) -> Place {
        match &self.state {
            State::Playing(playing) => {
                let (engine, mut lineup) = playing.engine_and_lineup(&mut self.core);
                engine.expose_confirmed(app, &mut lineup)
            }
            _ => Place::Live,
        }
    }

    /// Takes the live state as that of the confirmed frame, and runs the later frames again.
    pub fn go_on_from_confirmed(&mut self, app: &mut dyn App) {
        if let State::Playing(playing) = &self.state {
            let (engine, mut lineup) = playing.engine_and_lineup(&mut self.core);
            engine.go_on_from_confirmed(app, &mut lineup);
        }
    }
}
