//! One cabinet's side of the protocol. The parts decide; the node holds them, and carries values
//! from one to another. Nothing here is generic over the game, so it is compiled once.
//!
//! Calls go from [`Node`] to [`Match`] to the parts. A match that has to end returns an [`Exit`].

mod announcer;
mod choice;
mod inbox;
mod joining;
mod outbox;
mod paced;
mod peers;
mod playing;
mod queries;
mod relay;
mod search;
mod tick;
mod transmit;

pub(crate) use inbox::Received;
pub(crate) use paced::Round;
pub(crate) use peers::Peer;
pub(crate) use playing::agreement_for;
pub(crate) use tick::Order;

use crate::counter::Counter;
use crate::engine::{App, Engine, Rings};
use crate::link::{Countdown, Link, Links, Refusals};
use crate::membership::{Cause, Farewells, Timeouts};
use crate::pace::{Clock, Delays, Moment, Pace, Period};
use crate::salt::Salt;
use crate::settings::Settings;
use crate::{
    Cabinet, CabinetSet, Config, ConfigError, Delay, Event, JoinFailure, OnDesync, PauseError,
    SeatSet, audit,
};
use announcer::Announcer;
use choice::Joining;
use outbox::{Due, Outbox};
use peers::Peers;
use playing::{Agreement, Match};

/// Leaving a state drops all that belongs to it. Only the name of the last match's last epoch is
/// handed on, so that the next match has another seed.
#[repr(u8)]
enum State {
    Playing(Match),
    Searching {
        last_epoch: Salt,
    },
    /// Watching a match, or on the way into it, through this donor.
    Following {
        donor: Cabinet,
        last_epoch: Salt,
    },
    Ended {
        halted: bool,
        last_epoch: Salt,
    },
}

impl State {
    fn last_epoch(&self) -> Salt {
        match *self {
            Self::Playing(ref playing) => playing.epoch(),
            Self::Searching { last_epoch }
            | Self::Following { last_epoch, .. }
            | Self::Ended { last_epoch, .. } => last_epoch,
        }
    }
}

/// Why a cabinet gives up its match or its search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    /// To search as after a boot.
    Search,
    /// To search, holding the match until another has arrived.
    Rejoin,
    /// For a desync.
    Halt,
    Quit,
}

/// The parts that outlast a match. The busiest come first, where a Thumb processor reaches them
/// with short instructions.
#[repr(C)]
struct Core<'a> {
    clock: Clock,
    engine: Engine<'a>,
    peers: Peers<'a>,
    pace: Pace,
    outbox: Outbox,
    announcer: Announcer,
    delays: Delays,
    timeouts: Timeouts,
    settings: Settings<'a>,
    farewells: Farewells,
    links: Links<'a>,
    refusals: Refusals,
    desyncs: audit::Record,
    agreement: &'static &'static dyn Agreement,
    /// Set once there is memory for a transfer.
    joining: Option<Joining<'a>>,
}

/// What a node keeps in the caller's storage.
pub(crate) struct Memory<'a> {
    pub rings: Rings<'a>,
    pub peers: &'a mut [Peer],
    pub links: &'a mut [Link],
}

#[repr(C)]
pub(crate) struct Node<'a> {
    core: Core<'a>,
    state: State,
    countdown: Countdown,
    rejects: inbox::Rejects,
    /// Spent playing or spectating.
    ticks: Counter,
    sent: transmit::Sent,
}

impl<'a> Node<'a> {
    /// It is one expression, so that it can be built in place and not on the stack.
    #[inline(always)]
    pub fn new(
        memory: Memory<'a>,
        settings: Settings<'a>,
        config: &Config<'_>,
        period: Period,
        agreement: &'static &'static dyn Agreement,
    ) -> Self {
        let (seats, limit) = (settings.local_seats(), settings.max_lead() - 1);
        Self {
            state: State::Searching { last_epoch: Salt::NONE },
            countdown: Countdown::start(Moment::ZERO, &settings),
            core: Core {
                engine: Engine::new(memory.rings, settings.history, settings.snapshots),
                clock: Clock::NEW,
                peers: Peers::new(memory.peers),
                pace: Pace::new(period, config.display_locked),
                outbox: Outbox::EMPTY,
                announcer: Announcer::NEW,
                delays: Delays::new(seats, config.delay, config.window, limit),
                timeouts: Timeouts::of(settings.timeout),
                farewells: Farewells::NONE,
                links: Links::new(memory.links, config.cabinet, config.nonce),
                refusals: Refusals::NONE,
                desyncs: audit::Record::CLEAN,
                settings,
                agreement,
                joining: None,
            },
            rejects: inbox::Rejects::default(),
            ticks: Counter::ZERO,
            sent: transmit::Sent::NOTHING,
        }
    }
}

impl Node<'_> {
    #[inline]
    fn playing(&self) -> Option<&Match> {
        if let State::Playing(playing) = &self.state { Some(playing) } else { None }
    }

    /// Gives up the match, if there is one, at its confirmed frame.
    #[cold]
    #[inline(never)]
    pub fn leave(&mut self, app: &mut dyn App, exit: Exit) {
        if let State::Playing(playing) = &self.state {
            playing.end(&mut self.core, app);
        }
        let last_epoch = self.state.last_epoch();
        self.state = match exit {
            Exit::Search | Exit::Rejoin => State::Searching { last_epoch },
            Exit::Halt | Exit::Quit => State::Ended { halted: exit == Exit::Halt, last_epoch },
        };
        self.countdown = Countdown::start(self.core.now(), &self.core.settings);
        if let Some(joiner) = self.core.joiner_mut() {
            joiner.custody.set_held(exit == Exit::Rejoin);
        }
    }

    /// Leaves for the senior match if there is one, and otherwise to begin anew.
    pub fn restart(&mut self, app: &mut dyn App) {
        let yields = self.other_match().is_some_and(|other| other.senior);
        self.leave(app, if yields { Exit::Rejoin } else { Exit::Search });
        self.core.announcer.note_restart();
        if let Some(joiner) = self.core.joiner_mut().filter(|_| !yields) {
            joiner.attempts.succeed();
        }
    }

    /// Has a fellow member dropped, and returns whether there is such a one.
    pub fn kick(&mut self, app: &mut dyn App, cabinet: Cabinet) -> bool {
        let member = self.active().contains(cabinet);
        if member && let State::Playing(playing) = &mut self.state {
            let outcome =
                playing.dismiss(&mut self.core, app, CabinetSet::of(cabinet), Cause::Kicked);
            outcome.unwrap_or_else(|exit| self.leave(app, exit));
        }
        member
    }

    pub fn set_paused(&mut self, app: &mut dyn App, on: bool) -> Result<(), PauseError> {
        match &mut self.state {
            State::Playing(playing) => playing.set_paused(&mut self.core, app, on),
            _ => Err(PauseError::NotPlaying),
        }
    }

    pub fn set_delay(&mut self, seats: SeatSet, delay: Delay) -> Result<(), ConfigError> {
        if self.core.delays.set(seats, delay)? {
            self.core.peers.unsettle();
        }
        Ok(())
    }
}

impl Core<'_> {
    #[inline]
    fn now(&self) -> Moment {
        self.clock.now()
    }

    /// Whether another cabinet has this one's number. Neither then starts or joins a match.
    fn has_twin(&self) -> bool {
        self.refusals.mismatch(self.settings.cabinet) == Some(crate::Mismatch::Number)
    }

    /// Suits automatic delays and timeouts to the links to the `active` members.
    #[inline(never)]
    fn adapt(&mut self, active: CabinetSet, afresh: bool) {
        if self.delays.are_automatic() && self.delays.adapt(self.peers.needed_reach(active), afresh)
        {
            self.peers.unsettle();
        }
        self.adapt_timeouts(active);
    }

    fn adapt_timeouts(&mut self, active: CabinetSet) {
        if self.settings.auto_timeout {
            let round_trip = self.pace.period().duration(self.peers.slowest_round_trip(active));
            self.timeouts.adapt(round_trip, self.peers.worst_loss(active), self.settings.timeout);
        }
    }

    #[inline(never)]
    fn note_failure(&mut self, app: &mut dyn App, cabinet: Cabinet, failure: Option<JoinFailure>) {
        if let Some(reason) = self.links.note_failure(cabinet, failure) {
            app.event(Event::JoinFailed { cabinet, reason });
        }
    }

    #[inline(never)]
    fn bid_farewell(&mut self, to: CabinetSet) {
        self.farewells.bid(to, self.now());
        self.outbox.owe(Due::Farewell, to);
    }

    /// Notes and announces a verdict among this cabinet and the `others`, and says whether this
    /// one has to go.
    fn judge(
        &mut self,
        app: &mut dyn App,
        verdict: audit::Verdict,
        others: CabinetSet,
    ) -> Result<(), Exit> {
        let lost = verdict.odd.contains(self.settings.cabinet);
        self.desyncs.note(verdict, self.settings.cabinet, others, self.pace.period());
        self.announcer.desync(app, verdict);
        let hopeless = lost && (self.desyncs.is_hopeless() || self.joining.is_none());
        let recovers = self.settings.on_desync == OnDesync::Recover;
        for stranded in (verdict.odd & self.links.bare()).iter().filter(|_| recovers) {
            self.note_failure(app, stranded, Some(JoinFailure::NoTransferMemory));
        }
        let halts = hopeless || !recovers;
        self.farewells.blame_desync(if halts || lost { others } else { verdict.odd });
        match (halts, lost) {
            (true, _) => Err(Exit::Halt),
            (_, true) => Err(Exit::Rejoin),
            _ => Ok(()),
        }
    }
}
