//! The cabinet's loop.

use crate::archive::Archive;
use crate::attract::Demo;
use crate::console::{Console, Order};
use crate::link_page::LinkPage;
use crate::menu::Menu;
use crate::player::{Drill, Player};
use crate::screen::{Screen, picture_size};
use crate::service::Desk;
use crate::settings::stored;
use crate::slack::Slack;
use crate::view::{Pause, Subject, View};
use crate::{Board, Memory, Settings, SettingsError};
use core::ops::ControlFlow::{self, Break, Continue};
use core::time::Duration;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use embedded_storage::nor_flash::NorFlash;
use tickstep::{Instant, Session};
use tickstep_hal::{AsyncLink, Bot, Clock, LanAddress, Playable};

/// The longest sleep between two readings of the switches.
const SAMPLING: Duration = Duration::from_millis(2);
/// Long enough for word of leaving to get through, and for the console's last words.
const FAREWELL: Duration = Duration::from_millis(500);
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
    mut flash: Flash<impl NorFlash, impl NorFlash>,
    mut memory: Memory<'_, G, SNAPSHOTS>,
) -> Result<LinkPage, SettingsError> {
    let saved = stored::load(&mut flash.settings);
    let settings = saved.unwrap_or_else(|| board.factory_settings());
    let mut config = settings.config(board.entropy())?;
    config.assets = board.assets();
    let archive = Archive::mount(flash.files, memory.backlog, config.cabinet, config.assets);
    let demo = Demo::new(&mut memory.states.demo, config.assets, board.entropy());
    let screen = Screen::new(display, picture_size(G::SCREEN), memory.canvas);
    let mut view = screen.map(|screen| View::new(screen, demo));
    let (link, port) = board.connect(LanAddress::new(settings.group, config.cabinet)).await;
    let mut cabinet = Cabinet {
        desk: Desk::new(port, settings.key, [board.entropy(), board.entropy()]),
        board,
        link,
        session: Session::new(&mut memory.states.storage, &config).expect(SIZED),
        player: Player::new(archive, config.layout.seats(config.cabinet), memory.scratch),
        console: Console::default(),
        menu: Menu::default(),
        slack: Slack::default(),
        settings_flash: flash.settings,
        settings,
        draft: settings,
        parting: None,
    };
    cabinet.session.lend_transfer(&mut memory.transfer).expect(SIZED);
    cabinet.session.lend_evidence(&mut memory.evidence).expect(SIZED);
    cabinet.greet(saved.is_some());
    loop {
        match cabinet.turn(view.as_mut()) {
            Continue(wake_at) => cabinet.link.wait(wake_at).await,
            Break(page) => return Ok(page),
        }
    }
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
    desk: Desk<B::Service>,
    session: Session<'a, G>,
    player: Player<'a, G, F>,
    console: Console,
    menu: Menu,
    slack: Slack,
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
    fn turn(
        &mut self,
        view: Option<&mut View<'_, G, impl DrawTarget<Color = Rgb565>>>,
    ) -> ControlFlow<LinkPage, Instant> {
        let now = self.link.now();
        self.player.now = now;
        self.board.feed_watchdog();
        self.work_panel(now);
        let deadline = self.play(now);
        self.console.send(self.board);
        let wake_at = deadline.min(now + SAMPLING);
        if self.parting.is_some() {
            return self.part(now).map_or(Continue(wake_at), Break);
        }
        if let Some(opening) = self.slack.opens_after(self.link.now()) {
            return Continue(wake_at.min(opening));
        }
        let beginning = self.slack.take_beginning();
        if beginning {
            self.keep_files(now);
        }
        self.serve(now);
        let pause = view.map_or(Pause::Idle, |view| self.draw(view, beginning));
        if pause == Pause::Done {
            self.board.picture_done();
        }
        Continue(if pause == Pause::Slice { now } else { wake_at })
    }

    fn work_panel(&mut self, now: Instant) {
        let presses = self.player.panel.sample(self.board.switches(), self.settings.seats, now);
        if !self.menu.is_open() && (presses.any_seat || presses.service) {
            self.player.note_activity();
            if presses.service {
                self.player.panel.give_free_credit();
            }
        }
        if let Some(order) = self.menu.press(presses, &mut self.draft, &self.settings) {
            self.obey(order, now);
        }
        self.player.hands_off = self.menu.is_open();
        if let Some(energised) = self.player.panel.meter(now) {
            self.board.set_meter(energised);
        }
    }

    fn play(&mut self, now: Instant) -> Instant {
        tickstep_hal::join_senior_match(&mut self.session, &mut self.player);
        let deadline = tickstep_hal::poll(&mut self.session, &mut self.link, now, &mut self.player);
        self.slack.update(self.link.now(), deadline);
        deadline
    }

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

    fn draw(
        &self,
        view: &mut View<'_, G, impl DrawTarget<Color = Rgb565>>,
        beginning: bool,
    ) -> Pause {
        let (state, menu) = (self.session.state(), self.menu.text(&self.draft));
        let subject = Subject {
            page: &self.page(),
            live: state.filter(|_| self.player.is_live()).map(|it| (self.session.frame(), it)),
            menu: self.menu.is_open().then_some(&menu),
        };
        view.draw(&subject, &self.slack, beginning, &self.link)
    }

    fn page(&self) -> LinkPage {
        LinkPage::new(&self.session, &self.settings)
    }

    fn obey(&mut self, order: Order, now: Instant) {
        match order {
            Order::Save | Order::Restart => return self.leave(order == Order::Save, now),
            Order::ShowLink => self.console.say(self.page()),
            Order::Bot(on) => {
                let seed = now.as_micros() << 3 | u64::from(self.settings.number);
                self.player.bots = on.then(|| [Bot::new(seed), Bot::new(!seed)]);
            }
            Order::Flip => self.player.drill = Drill::Armed,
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
