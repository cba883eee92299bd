//! What the lent services do to the node: following a match, joining it, and taking states from it.
//! None of this is linked unless memory is lent.

use super::playing::Match;
use super::{Core, Node, State};
use crate::audit::Verdict;
use crate::engine::{App, Place};
use crate::link::Countdown;
use crate::membership::Applicant;
use crate::wire::Reject;
use crate::wire::transfer::{Admission, ImageHeader};
use crate::{Cabinet, CabinetSet, Checksum, FrameInputs};

/// The steps of joining that the node starts by itself, behind pointers so that they are not linked
/// otherwise.
pub(super) struct Joining {
    pub choose_donor: fn(&mut Node<'_>),
    pub catch_up: fn(&mut Match, &mut Core<'_>, &mut dyn App),
}

fn choose_donor(node: &mut Node<'_>) {
    let (present, core) = (node.donor(), &mut node.core);
    let donor = core.links.choose_donor(present).filter(|_| !core.has_twin());
    let last_epoch = node.state.last_epoch();
    node.state = donor
        .map_or(State::Searching { last_epoch }, |donor| State::Following { donor, last_epoch });
    // A late answer from it might be of another history than the next donor's.
    if let Some(former) = present.filter(|_| donor != present) {
        core.links.unlink(CabinetSet::of(former));
    }
    if donor.is_some() {
        node.countdown = Countdown::start(core.now(), &core.settings);
    }
}

/// A follower's side.
impl Node<'_> {
    pub fn allow_joining(&mut self) {
        self.core.joining = Some(&Joining { choose_donor, catch_up: Match::catch_up });
    }

    #[inline]
    pub fn donor(&self) -> Option<Cabinet> {
        if let State::Following { donor, .. } = self.state { Some(donor) } else { None }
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

    /// Replaces the state with the donor's.
    pub fn load_image(
        &mut self,
        app: &mut dyn App,
        header: &ImageHeader,
        state: &[u8],
    ) -> Result<(), Reject> {
        let (ImageHeader { frame, checksum, digest, ref inputs }, core) = (*header, &mut self.core);
        if !(app.decode(state) && app.digest(Place::Live) == digest) {
            core.engine.lose_state();
            return Err(Reject::Malformed);
        }
        core.engine.load_after(frame, checksum, inputs);
        app.loaded(frame, checksum, None);
        if core.settings.is_spectator() {
            core.announcer.start(app, frame + 1);
            core.announcer.back(app, core.settings.cabinet, frame + 1);
        }
        Ok(())
    }

    /// Runs the donor's next frame. False if its checksum differs, which ends the following.
    pub fn follow(&mut self, app: &mut dyn App, inputs: &FrameInputs, checksum: Checksum) -> bool {
        let core = &mut self.core;
        core.engine.follow(app, inputs);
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
    pub fn sit_down(&mut self, admission: &Admission) {
        self.enter(admission.epoch, admission.members, CabinetSet::EMPTY);
        if let State::Playing(playing) = &mut self.state {
            playing.arrive(&mut self.core, admission.arriving, admission.arrival);
        }
    }
}

/// A donor's or a witness's side. Outside a match the live state is the confirmed one.
impl Node<'_> {
    /// Whether the match has too few members to go on for long.
    pub fn is_stopping(&self) -> bool {
        self.playing().is_some_and(|playing| playing.roster().stop().is_some())
    }

    /// Proposes to let `applicant` in, if nothing else is under way.
    pub fn sponsor(&mut self, app: &mut dyn App, applicant: Applicant) {
        if let State::Playing(playing) = &mut self.state {
            playing.sponsor(&mut self.core, app, applicant);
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
