//! The cabinet's loop.

use crate::archive::Archive;
use crate::connection::Watch;
use crate::console::{Console, Order};
use crate::link_page::LinkPage;
use crate::memory::MatchMemory;
use crate::menu::{Bench, Menu};
use crate::player::Player;
use crate::service::Desk;
use crate::settings::stored;
use crate::slack::Slack;
use crate::view::{self, Director, InSlack, Presenter, Progress, Scene, Showing, Subject};
use crate::{Board, Connection, Memory, Settings, SettingsError, Switches};
use core::ops::ControlFlow::{self, Break, Continue};
use core::time::Duration;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use embedded_storage::nor_flash::NorFlash;
use tickstep::{Evidence, Instant, MAX_DATAGRAM, Session};
use tickstep_hal::{AsyncLink, Bot, Clock, LanAddress, Link, Playable};

/// Long enough for word of leaving to get through, and for the console's last words.
const FAREWELL: Duration = Duration::from_millis(500);
/// Until the search begins there are no ticks, and slow work may take this long.
const UNHURRIED: Duration = Duration::from_millis(100);
/// What a match that takes all of the processor leaves of each turn, to keep the screen alive.
const PAINTERS_SHARE: Duration = Duration::from_millis(4);
const SIZED: &str = "a cabinet's memory is sized for any settings that pass their check";

/// A cabinet's two areas of flash, each used from offset 0 to its capacity.
pub struct Flash<S, F> {
    /// Two erase pages.
    pub settings: S,
    /// Three or more erase pages, for recordings and captures. With fewer, nothing is recorded.
    pub files: F,
}

/// Runs a cabinet until its operator restarts it. The board should then reset itself.
///
/// `display` is any embedded-graphics target, such as mipidsi's. It is cleared once, and then only
/// asked to fill small rectangles. The picture is centred on it. One of size zero is left alone.
///
/// ```
/// use embedded_graphics::{pixelcolor::Rgb565, prelude::DrawTarget};
/// use embedded_storage::nor_flash::NorFlash;
/// use tickstep_cabinet::{Board, Flash, SettingsError, memory, run};
///
/// async fn firmware(
///     mut board: impl Board,
///     mut display: impl DrawTarget<Color = Rgb565>,
///     flash: Flash<impl NorFlash, impl NorFlash>,
/// ) -> Result<(), SettingsError> {
///     run(&mut board, &mut display, flash, memory!(brawl::Brawl)).await
/// }
/// ```
///
/// # Errors
/// If the board's factory settings are needed and out of range.
pub async fn run<G: Playable, const SNAPSHOTS: usize>(
    board: &mut impl Board,
    display: &mut impl DrawTarget<Color = Rgb565>,
    flash: Flash<impl NorFlash, impl NorFlash>,
    memory: Memory<'_, G, SNAPSHOTS>,
) -> Result<(), SettingsError> {
    run_to_last_page(board, display, flash, memory).await.map(drop)
}

/// As [`run`], and returns the link page as it was when the cabinet left its match.
pub async fn run_to_last_page<G: Playable, const SNAPSHOTS: usize>(
    board: &mut impl Board,
    display: &mut impl DrawTarget<Color = Rgb565>,
    flash: Flash<impl NorFlash, impl NorFlash>,
    memory: Memory<'_, G, SNAPSHOTS>,
) -> Result<LinkPage, SettingsError> {
    let scene = Scene::new(memory.shown, board.assets());
    let mut presenter = InSlack::new(display, scene, memory.canvas);
    run_with(board, &mut presenter, flash, memory.for_match).await
}

/// As [`run_to_last_page`], with a presenter in place of the display.
pub async fn run_with<G: Playable, const SNAPSHOTS: usize>(
    board: &mut impl Board,
    presenter: &mut impl Presenter<G>,
    mut flash: Flash<impl NorFlash, impl NorFlash>,
    memory: MatchMemory<'_, G, SNAPSHOTS>,
) -> Result<LinkPage, SettingsError> {
    let saved = stored::load(&mut flash.settings);
    let settings = saved.unwrap_or_else(|| board.factory_settings());
    let mut config = settings.config(board.entropy())?;
    config.assets = board.assets();
    let archive =
        apart(|| Archive::mount(flash.files, memory.backlog, config.cabinet, config.assets));
    let demo_seed = board.entropy();
    let (link, port) = board.connect(LanAddress::new(settings.group, config.cabinet)).await;
    let mut transfer = (memory.make_transfer)(memory.transfer);
    let mut evidence = apart(|| Evidence::new(memory.evidence));
    let mut cabinet = apart(|| Cabinet {
        desk: Desk::new(port, settings.key, [board.entropy(), board.entropy()]),
        watch: Watch::new(link.now()),
        board,
        link,
        session: Session::new(memory.storage, &config).expect(SIZED),
        player: Player::new(archive, config.layout.seats(config.cabinet), memory.scratch),
        console: Console::default(),
        menu: Menu::default(),
        director: Director::default(),
        demo_seed,
        slack: Slack::default(),
        hurried: false,
        settings_flash: flash.settings,
        settings,
        draft: settings,
        parting: None,
    });
    cabinet.session.lend_transfer(&mut transfer).expect(SIZED);
    cabinet.session.lend_evidence(&mut evidence).expect(SIZED);
    cabinet.session.lend_line(memory.line);
    cabinet.greet(saved.is_some());
    cabinet.watch_network();
    loop {
        match cabinet.turn(presenter) {
            Continue(wake_at) => cabinet.link.wait(wake_at).await,
            Break(page) => return Ok(page),
        }
    }
}

/// Does a step of booting in a call of its own. Inlined, it would keep its stack while the cabinet runs.
#[inline(never)]
fn apart<T>(step: impl FnOnce() -> T) -> T {
    step()
}

struct Parting {
    page: LinkPage,
    ends_at: Instant,
    /// The draft is still to be saved.
    save: bool,
}

struct Cabinet<'a, G: Playable, B: Board, S, F: NorFlash> {
    board: &'a mut B,
    link: B::Link,
    watch: Watch,
    desk: Desk<B::Service>,
    session: Session<'a, G>,
    player: Player<'a, G, F>,
    console: Console,
    menu: Menu,
    director: Director,
    demo_seed: u64,
    slack: Slack,
    /// The last turn left everything but the match undone.
    hurried: bool,
    settings_flash: S,
    /// Those in force.
    settings: Settings,
    /// Those that `save` would keep.
    draft: Settings,
    parting: Option<Parting>,
}

impl<G: Playable, B: Board, S: NorFlash, F: NorFlash> Cabinet<'_, G, B, S, F> {
    fn greet(&mut self, saved: bool) {
        let (game, Settings { number, group, .. }) = (G::ID.name(), self.settings);
        self.console.say(format_args!("\n{game}: cabinet {number}, group {group}; type help\n"));
        if !saved {
            self.console.say("no settings are saved; these are the factory's\n");
        }
        if !self.player.archive.works() {
            self.console.say("the flash for files is too small or broken; nothing is recorded\n");
        }
        self.console.prompt();
    }

    /// Returns when to call it again, until the cabinet has stopped.
    #[inline(never)] // So that a linker script can place it, without the rare parts below.
    fn turn(&mut self, presenter: &mut impl Presenter<G>) -> ControlFlow<LinkPage, Instant> {
        let now = self.link.now();
        self.player.now = now;
        self.work_panel(now);
        let deadline = self.play(now);
        // A tick's input has been queued. It leaves while the link waits, so nothing comes first.
        if deadline <= now && !core::mem::replace(&mut self.hurried, true) {
            return Continue(now);
        }
        self.hurried = false;
        if !self.director.painter_has_hung(now) {
            self.board.feed_watchdog();
        }
        self.watch_network();
        while let Some(event) = self.player.take_event() {
            self.console.log(event);
        }
        self.console.send(self.board);
        let wake_at = deadline.min(now + B::LONGEST_SLEEP);
        if self.parting.is_some() {
            return self.part(now).map_or(Continue(wake_at), Break);
        }
        let mut wake_at = wake_at.min(self.direct(presenter, now));
        if self.director.painter_is_starved(now) {
            wake_at = wake_at.max(self.link.now() + PAINTERS_SHARE);
        }
        if let Some(opening) = self.slack.opens_after(self.link.now()) {
            return Continue(wake_at.min(opening));
        }
        let beginning = self.slack.take_beginning();
        if beginning {
            self.keep_files(now);
        }
        self.serve(now);
        let progress = presenter.work(&self.slack, beginning, &self.link);
        if progress == Progress::Done {
            self.board.picture_done();
        }
        Continue(if progress == Progress::Unfinished { now } else { wake_at })
    }

    fn work_panel(&mut self, now: Instant) {
        while let Some((at, switches)) = self.board.next_change() {
            self.take_switches(switches, at);
        }
        let switches = self.board.switches();
        self.take_switches(switches, now);
        self.player.hands_off = self.menu.is_open();
        if let Some(energised) = self.player.panel.meter(now) {
            self.board.set_meter(energised);
        }
    }

    fn take_switches(&mut self, switches: Switches, at: Instant) {
        let presses = self.player.panel.sample(switches, self.settings.seats, at);
        if !self.menu.is_open() && (presses.any_seat || presses.service) {
            self.player.note_activity();
            if presses.service {
                self.player.panel.give_free_credit();
            }
        }
        let bench = &mut Bench { draft: &mut self.draft, active: &self.settings };
        if let Some(order) = self.menu.press(presses, bench) {
            self.obey(order, at);
        }
    }

    fn watch_network(&mut self) {
        let connection = self.connection();
        if let Some(news) = self.watch.update(connection) {
            self.console.announce(news);
        }
    }

    /// A cabinet that is set to play alone misses no network.
    fn connection(&mut self) -> Connection {
        let alone = self.settings.cabinets == 1 && self.settings.number == 0;
        if alone { Connection::Up } else { self.board.connection() }
    }

    fn play(&mut self, now: Instant) -> Instant {
        let wanted = self.player.is_live() || self.player.bots.is_some();
        let deadline = if self.watch.may_search(wanted, now) {
            tickstep_hal::join_senior_match(&mut self.session, &mut self.player);
            tickstep_hal::poll_promptly(&mut self.session, &mut self.link, now, &mut self.player)
        } else {
            // Unread, what arrives would keep the link from ever waiting.
            self.link.receive(&mut [0; MAX_DATAGRAM]);
            now + UNHURRIED
        };
        self.slack.update(self.link.now(), deadline);
        deadline
    }

    #[inline(never)]
    fn keep_files(&mut self, now: Instant) {
        if let Some(gathered) = self.session.gathered().filter(|it| it.is_complete()) {
            self.player.archive.capture(gathered, now);
        }
        self.player.archive.note_link(&self.session, now);
        self.player.archive.program(now);
        if !self.player.is_live() {
            self.player.archive.make_room(now);
        }
    }

    fn serve(&mut self, now: Instant) {
        if let Some(call) = self.desk.listen(now) {
            let (page, live) = (self.page(), self.player.is_live());
            self.desk.answer(&call, page, &mut self.player.archive, live, now);
        }
        if self.board.is_switching_off() {
            self.leave(false, now);
        } else if let Some(order) = self.console.listen(self.board, &mut self.draft) {
            self.obey(order, now);
        }
    }

    /// Sets the scene if a picture is due, and returns when the next may be.
    fn direct(&mut self, presenter: &mut impl Presenter<G>, now: Instant) -> Instant {
        let (session, settings, menu) = (&self.session, &self.settings, &mut self.menu);
        let live = session.state().filter(|_| self.player.is_live());
        let subject = match live {
            _ if menu.is_open() => Subject::TestPage,
            Some(_) => Subject::Match(session.frame()),
            None => Subject::Attract,
        };
        let (connection, page) = (self.watch.connection(), || LinkPage::new(session, settings));
        let (seats, seed) = (self.player.seats(), self.demo_seed);
        let bench = Bench { draft: &mut self.draft, active: settings };
        let compose = |scene: &mut Scene<'_, G>| {
            let showing = match live {
                _ if menu.is_open() => {
                    let (link, fault) = (page(), connection.fault().unwrap_or_default());
                    menu.write(&bench, &format_args!("{link}{fault}"), scene.blank_page());
                    Showing::TestPage
                }
                Some(state) => {
                    scene.hold(state);
                    Showing::Match(seats)
                }
                None => Showing::Attract { seed: seed ^ now.as_micros(), now },
            };
            scene.show(showing, view::notice(session.status(), connection, live.is_some(), page));
        };
        self.director.direct(presenter, subject, now, compose)
    }

    fn page(&self) -> LinkPage {
        LinkPage::new(&self.session, &self.settings)
    }

    #[cold]
    fn obey(&mut self, order: Order, now: Instant) {
        match order {
            Order::Save | Order::Restart => return self.leave(order == Order::Save, now),
            Order::ShowLink => {
                self.console.say(self.page());
                if let Some(fault) = self.watch.connection().fault() {
                    self.console.say(format_args!("{fault}\n"));
                }
            }
            Order::Bot(on) => {
                let seed = now.as_micros() << 3 | u64::from(self.settings.number);
                self.player.bots = on.then(|| [Bot::new(seed), Bot::new(!seed)]);
            }
            Order::Flip => self.player.drill.arm(),
            Order::Pause(on) => {
                let (session, player) = (&mut self.session, &mut self.player);
                if let Err(error) = if on { session.pause(player) } else { session.unpause(player) }
                {
                    self.console.say(format_args!("error: {error}\n"));
                }
            }
            Order::Kick(cabinet) => {
                if !self.session.kick(cabinet, &mut self.player) {
                    self.console
                        .say(format_args!("error: no cabinet {cabinet} plays with this one\n"));
                }
            }
        }
        self.console.prompt();
    }

    fn leave(&mut self, save: bool, now: Instant) {
        if self.parting.is_none() {
            self.parting = Some(Parting { page: self.page(), ends_at: now + FAREWELL, save });
            self.session.leave(&mut self.player);
        }
    }

    /// Returns the last page when all is done.
    #[cold]
    fn part(&mut self, now: Instant) -> Option<LinkPage> {
        let due =
            |parting: &&mut Parting| now >= parting.ends_at && self.player.panel.meter_rests();
        let parting = self.parting.as_mut().filter(due)?;
        if core::mem::take(&mut parting.save) {
            // Only now, since the erase would hold up the match that this cabinet was in.
            let kept = stored::save(&mut self.settings_flash, &self.draft);
            self.console.say(if kept { "saved\n" } else { "error: the flash failed; not saved\n" });
            parting.ends_at = self.link.now() + FAREWELL / 5;
            return None;
        }
        if let Some(gathered) = self.session.gathered() {
            self.player.archive.capture(gathered, now);
        }
        self.player.archive.close(now);
        self.parting.take().map(|parting| parting.page)
    }
}
