//! A cabinet on the test rig, as `tickstep sim` and `tickstep boards` run it. The host's tools and
//! the emulated board share this crate. No real board links it, and any release may change it.

#![no_std]
#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

pub mod hardware;
mod messages;
mod player;

pub use messages::*;

use core::time::Duration;
use player::{Player, Watched, send_file};
use tickstep::described::Facts;
use tickstep::recording::Recorder;
use tickstep::{
    Config, ConfigError, Evidence, Frame, Game, Instant, Layout, Line, Medium, Session, SharedKey,
    Stage, Status, Storage, Transfer,
};
use tickstep_hal::{Link, Playable};

pub const MAX_SNAPSHOTS: usize = 16;
pub const MAX_HISTORY: usize = 128;
/// How often a running cabinet reports its condition.
pub const CONDITION_INTERVAL: Duration = Duration::from_millis(250);
/// By then the estimate of the round trip is worth recording.
const SETTLING_TICKS: u64 = 120;

/// Where a cabinet's reports go.
pub trait Observer<G: Game> {
    fn report(&mut self, report: Report<'_>);

    /// Effects cannot be serialised, so only an observer in the same process sees them.
    fn effect(&mut self, frame: Frame, effect: G::Effect, stage: Stage) {
        let _ = (frame, effect, stage);
    }
}

/// Room for the largest match.
pub struct Memory<G: Game, B> {
    storage: Storage<G, 8, MAX_SNAPSHOTS, MAX_HISTORY, 16>,
    transfer: Transfer<B>,
    evidence: Evidence<B>,
    line: Line<4096>,
    scratch: B,
}

impl<G: Game, B: AsMut<[u8]>> Memory<G, B> {
    /// `buffer` supplies so many bytes.
    pub fn new(plan: &Plan, mut buffer: impl FnMut(usize) -> B) -> Self {
        let seats = usize::from(plan.cabinets) * usize::from(plan.seats);
        let game = Facts::of::<G>();
        let medium = Medium::new().with_max_datagram(plan.max_datagram.into());
        Self {
            storage: Storage::new(),
            line: Line::new(if plan.shared { medium.shared() } else { medium }),
            transfer: Transfer::new(buffer(game.transfer_bytes(seats))).compressed(),
            evidence: Evidence::new(buffer(game.evidence_bytes(seats, plan.history.into()))),
            scratch: buffer(game.max_state_bytes),
        }
    }
}

pub struct Rig<'a, G: Game> {
    session: Session<'a, G>,
    player: Player<'a, G>,
    booted: Instant,
    idle_until: Instant,
    next_condition: Instant,
    next_refresh: Instant,
    /// The frame, and the counts of ticks and rollbacks, when the view was last noted.
    shown: Option<(Frame, u64, u64)>,
    link_noted: bool,
}

fn config<'a>(plan: &Plan, assets: &'a [u8]) -> Result<Config<'a>, ConfigError> {
    let layout = Layout::uniform(plan.cabinets, plan.seats).ok_or(ConfigError::Seats)?;
    let mut config = Config::new(plan.cabinet, layout, plan.nonce);
    config.window = plan.window;
    config.delay = plan.delay;
    config.timeout = plan.timeout;
    config.auto_timeout = plan.auto_timeout;
    config.countdown = plan.countdown;
    config.on_desync = plan.on_desync;
    config.display_locked = plan.refresh.is_some();
    config.key = plan.key.map(SharedKey::new);
    config.settings = plan.settings;
    config.assets = assets;
    config.max_snapshots = plan.snapshots;
    config.max_history = plan.history;
    config.first_frame = plan.first_frame;
    Ok(config)
}

impl<'a, G: Playable> Rig<'a, G> {
    pub fn new<B: AsMut<[u8]>>(
        plan: Plan,
        memory: &'a mut Memory<G, B>,
        upload: &'a [u8],
        now: Instant,
        observer: &mut dyn Observer<G>,
    ) -> Result<Self, ConfigError> {
        let needed = plan.assets_len as usize;
        let (assets, trace) =
            upload.split_at_checked(needed).ok_or(ConfigError::Buffer { needed })?;
        let mut session = Session::new(&mut memory.storage, &config(&plan, assets)?)?;
        session.lend_transfer(&mut memory.transfer)?;
        session.lend_evidence(&mut memory.evidence)?;
        if !plan.plain {
            session.lend_line(&mut memory.line);
        }
        let seats = session.layout().seats(plan.cabinet);
        let mut player = Player::new(plan, seats, trace, memory.scratch.as_mut());
        if plan.record {
            let begin = |sink: &mut dyn tickstep::file::Sink| {
                Recorder::new(sink, assets, &player.metadata())
            };
            player.recorder = send_file(observer, FileKind::Recording, begin).ok();
        }
        Ok(Self {
            session,
            player,
            booted: now,
            idle_until: now,
            next_condition: now,
            next_refresh: now,
            shown: None,
            link_noted: false,
        })
    }

    pub fn session(&self) -> &Session<'a, G> {
        &self.session
    }

    /// Like [`tickstep_hal::poll`].
    pub fn poll(
        &mut self,
        link: &mut dyn Link,
        now: Instant,
        observer: &mut dyn Observer<G>,
    ) -> Instant {
        self.player.idle = now < self.idle_until;
        self.player.uptime = Instant::default() + now.since(self.booted);
        let (session, plan) = (&mut self.session, self.player.plan);
        let frontend = &mut Watched { player: &mut self.player, observer };
        if let Some(period) = plan.refresh.filter(|_| now >= self.next_refresh) {
            session.vblank(now, frontend);
            self.next_refresh = (self.next_refresh + period).max(now);
        }
        let outranked = session.other_match().is_some_and(|other| other.senior);
        if plan.eager && outranked && session.status() != Status::Paused {
            session.restart(frontend);
        }
        tickstep_hal::join_senior_match(session, frontend);
        let deadline = tickstep_hal::poll(session, link, now, frontend);
        if plan.record_view {
            self.note_view(observer);
        }
        self.keep_time(observer);
        self.hand_over_capture(false, observer);
        if now >= self.next_condition {
            self.next_condition = now + CONDITION_INTERVAL;
            if self.session.stats().ticks >= SETTLING_TICKS && !round_trip(&self.session).is_zero()
            {
                self.note_link(observer);
            }
            self.report_condition(observer);
        }
        plan.refresh.map_or(deadline, |_| deadline.min(self.next_refresh))
    }

    /// Poll afterwards, to send what the command made.
    pub fn obey(
        &mut self,
        command: Command,
        now: Instant,
        observer: &mut dyn Observer<G>,
    ) -> Result<(), ConfigError> {
        self.player.uptime = Instant::default() + now.since(self.booted);
        let frontend = &mut Watched { player: &mut self.player, observer };
        match command {
            Command::Boot(_) => {}
            Command::Leave => {
                self.session.leave(frontend);
                observer.report(Report::Released);
                self.report_condition(observer);
            }
            Command::Restart => {
                self.session.restart(frontend);
                observer.report(Report::Released);
            }
            // An action at a moment when it has no meaning does nothing, as at a console.
            Command::Pause => _ = self.session.pause(frontend),
            Command::Unpause => _ = self.session.unpause(frontend),
            Command::Kick(cabinet) => _ = self.session.kick(cabinet, frontend),
            Command::SetDelay(delay) => self.session.set_delay(self.player.seats, delay)?,
            Command::Idle(time) => self.idle_until = now + time,
            Command::Flip { lasting } => self.player.arm(lasting),
            Command::Flush => {
                frontend.record(Recorder::flush);
                self.report_condition(observer);
            }
            Command::Finish => {
                let last = frontend.player.timekeeper.stop(frontend.player.uptime);
                frontend.mark(last);
                self.note_link(observer);
                if let Some(recorder) = self.player.recorder.take() {
                    // Ending stores no state, which is all that can fail.
                    send_file(observer, FileKind::Recording, |sink| recorder.finish(sink)).ok();
                }
                self.hand_over_capture(true, observer);
                self.report_condition(observer);
                observer.report(Report::Finished);
            }
        }
        Ok(())
    }

    /// Notes each new frame, each tick that had none, and each correction in between.
    fn note_view(&mut self, observer: &mut dyn Observer<G>) {
        let (session, stats) = (&self.session, self.session.stats());
        let shown = (session.frame(), stats.ticks, stats.rollbacks);
        if session.state().is_some() && self.shown.replace(shown) != Some(shown) {
            let frontend = &mut Watched { player: &mut self.player, observer };
            frontend.record(|recorder, sink| recorder.view(sink, session.view()));
        }
    }

    fn keep_time(&mut self, observer: &mut dyn Observer<G>) {
        if let Some(recorder) = &mut self.player.recorder {
            // A mark holds no state, which is all that can fail.
            let write = |mark| {
                _ = send_file(observer, FileKind::Recording, |sink| recorder.mark(sink, mark))
            };
            self.player.timekeeper.poll(self.player.uptime, &self.session, write);
        }
    }

    fn note_link(&mut self, observer: &mut dyn Observer<G>) {
        if !core::mem::replace(&mut self.link_noted, true) {
            let frontend = &mut Watched { player: &mut self.player, observer };
            frontend.record(|recorder, sink| recorder.note(sink, self.session.link_note()));
        }
    }

    fn hand_over_capture(&mut self, even_half: bool, observer: &mut dyn Observer<G>) {
        if let Some(mut gathered) = self.session.gathered().filter(|g| even_half || g.is_complete())
        {
            if self.player.plan.record {
                let metadata = self.player.metadata();
                // The metadata is short and fixed, and nothing else can fail.
                send_file(observer, FileKind::Capture, |sink| gathered.write(sink, &metadata)).ok();
            }
            gathered.release();
        }
    }

    fn report_condition(&self, observer: &mut dyn Observer<G>) {
        let session = &self.session;
        observer.report(Report::Condition(Condition {
            status: session.status(),
            players: session.players(),
            stats: session.stats(),
            delay: self.player.seats.first().map_or(0, |seat| session.delay(seat)),
            round_trip: round_trip(session),
        }));
    }
}

fn round_trip<G: Game>(session: &Session<'_, G>) -> Duration {
    session
        .players()
        .iter()
        .map(|cabinet| session.link(cabinet).round_trip)
        .max()
        .unwrap_or_default()
}
