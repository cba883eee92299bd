//! One turn of the loop: the time, the timers, and the frame that is due.

use super::outbox::Due;
use super::{Exit, Node, State};
use crate::engine::App;
use crate::{CabinetSet, Instant, JoinFailure};

/// What a tick does first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Simulate,
    /// The frame stays owed, so that the input can be sent first.
    Send,
}

impl Node<'_> {
    #[inline]
    pub fn observe_time(&mut self, now: Instant) {
        self.core.clock.observe(now);
    }

    /// Takes the caller's time, and returns whether a frame is owed or a tick due.
    #[inline]
    pub fn wake(&mut self, now: Instant) -> bool {
        self.observe_time(now);
        if self.core.now().since(self.core.pace.alarm()) >= 0 {
            if self.is_tick_due() {
                return true;
            }
            self.resend();
        }
        self.owes_frame()
    }

    #[inline(never)]
    fn resend(&mut self) {
        if self.core.pace.rearm(self.core.now()) {
            self.core.outbox.owe_steady(self.active());
        }
    }

    #[inline]
    pub fn owes_frame(&self) -> bool {
        self.playing().is_some_and(|playing| playing.owes_frame())
    }

    #[inline]
    pub fn is_tick_due(&self) -> bool {
        self.core.pace.is_due(self.core.now())
    }

    /// How many ticks a display's refresh should make now.
    pub fn ticks_for_refresh(&self) -> u8 {
        self.core.pace.frames_for_refresh(self.core.now())
    }

    #[inline]
    pub fn deadline(&self) -> Instant {
        self.core.clock.instant(self.core.pace.alarm())
    }

    /// Runs the frame that is owed, if it can run now.
    #[inline]
    pub fn run_owed(&mut self, app: &mut dyn App) {
        if let State::Playing(playing) = &mut self.state {
            playing.run_owed(&mut self.core, app);
        }
    }

    #[inline(never)]
    pub fn tick(&mut self, app: &mut dyn App, order: Order) {
        let now = self.core.now();
        self.core.pace.schedule(now);
        if self.core.links.is_round_due(now) {
            self.hello_round(app);
        }
        if self.core.farewells.are_repeating() {
            self.repeat_farewells();
        }
        if self.playing().is_none() {
            self.search(app);
        }
        let in_match = match &mut self.state {
            State::Playing(playing) => playing
                .tick(&mut self.core, app, order)
                .map_err(|exit| self.leave(app, exit))
                .is_ok(),
            State::Following { .. } => self.core.settings.is_spectator(),
            _ => false,
        };
        if in_match && self.core.announcer.has_started() {
            self.ticks.add(1);
        }
    }

    #[cold]
    fn repeat_farewells(&mut self) {
        let farewells = self.core.farewells.repeat(self.core.now());
        self.core.outbox.owe(Due::Farewell, farewells);
    }

    #[inline(never)]
    fn hello_round(&mut self, app: &mut dyn App) {
        let (members, core) = (self.shown_members(), &mut self.core);
        let round = core.links.round(core.now(), core.settings.seated, members);
        if round.beacon {
            core.outbox.owe_one(Due::Beacon, core.settings.cabinet);
        }
        core.outbox.owe(Due::Hello, round.hellos);
        let has_company = !core.links.linked().is_empty();
        let other_match = match core.hooks() {
            Some(hooks) => (hooks.round)(self),
            None => has_company.then(|| core.links.other_match(members)).flatten(),
        };
        if let State::Playing(playing) = &mut self.state {
            playing.note_unlinked(round.expired);
            playing.note_other_match(app, other_match);
        }
        if has_company || self.core.links.own_failure().is_some() {
            self.review_failures(app, members);
        }
        if round.begins_second {
            self.end_second(app).unwrap_or_else(|exit| self.leave(app, exit));
        }
    }

    #[cold]
    fn end_second(&mut self, app: &mut dyn App) -> Result<(), Exit> {
        self.core.refusals.sweep();
        self.core.adapt(self.active(), false);
        let State::Playing(playing) = &mut self.state else { return Ok(()) };
        playing.weigh_lag(&mut self.core, app)
    }

    /// Says why this cabinet, or a linked one that is not among its `members`, stays out of a match.
    #[cold]
    fn review_failures(&mut self, app: &mut dyn App, members: CabinetSet) {
        let links = &self.core.links;
        let concerned = (links.linked() - members).with(self.core.settings.cabinet);
        let (concerned, stranded) =
            (if self.has_ended() { CabinetSet::EMPTY } else { concerned }, links.stranded(members));
        for cabinet in concerned.iter() {
            let failure = match stranded.contains(cabinet) {
                true => Some(JoinFailure::NoTransferMemory),
                false => self.core.hooks().and_then(|hooks| (hooks.failure)(self, cabinet)),
            };
            self.core.note_failure(app, cabinet, failure);
        }
    }
}
