//! Starts a cabinet, and runs its loop.

mod flash;
mod network;
mod operator;
mod panel;
mod picture;
mod turn;

use crate::archive::Archive;
use crate::connection::Watch;
use crate::console::Console;
use crate::link_page::LinkPage;
use crate::memory::MatchMemory;
use crate::menu::Menu;
use crate::numbering::Numbering;
use crate::office::Office;
use crate::panel::Panel;
use crate::player::Player;
use crate::service::Desk;
use crate::slack::Slack;
use crate::sound::Soundtrack;
use crate::vault::Vault;
use crate::view::{Director, InSlack, Presenter, Scene};
use crate::{Board, Memory, Settings, SettingsError};
use core::ops::ControlFlow::{Break, Continue};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use embedded_storage::nor_flash::NorFlash;
use operator::Parting;
use tickstep::{Evidence, Session};
use tickstep_hal::{AsyncLink, Clock, Playable};

const SIZED: &str = "a cabinet's memory is sized for any settings that pass their check";

/// A cabinet's two areas of flash, each used from offset 0 to its capacity.
pub struct Flash<S, F> {
    /// Two erase pages, for settings, credits, audits and high scores. Pages of under 1 KiB keep
    /// only the settings.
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
pub async fn run_with<G: Playable, B: Board, const SNAPSHOTS: usize>(
    board: &mut B,
    presenter: &mut impl Presenter<G>,
    flash: Flash<impl NorFlash, impl NorFlash>,
    memory: MatchMemory<'_, G, SNAPSHOTS>,
) -> Result<LinkPage, SettingsError> {
    let mut vault = apart(|| Vault::mount(flash.settings));
    let saved = vault.settings();
    let settings = saved.unwrap_or_else(|| board.factory_settings()).for_game::<G>();
    let mut config = settings.config(board.entropy())?;
    config.assets = board.assets();
    let archive =
        apart(|| Archive::mount(flash.files, memory.backlog, config.cabinet, config.assets));
    let demo_seed = board.entropy();
    let numbering_seed = board.entropy();
    let (link, port) = board.connect(settings.address(numbering_seed)).await;
    let mut transfer = (memory.make_transfer)(memory.transfer);
    let mut evidence = apart(|| Evidence::new(memory.evidence));
    let seats = config.layout.seats(config.cabinet);
    let sound = Soundtrack::new(board, seats, settings.volume);
    let mut cabinet = apart(|| Cabinet {
        desk: Desk::new(port, settings.key, [board.entropy(), board.entropy()]),
        watch: Watch::new(network::request_lease(board, &settings), link.now()),
        numbering: Numbering::new(settings, numbering_seed),
        board,
        link,
        session: Session::new(memory.storage, &config).expect(SIZED),
        player: Player::new(
            Panel::new(settings.opposites, B::DIRECTIONS_PUSH_STICK),
            Office::open::<G>(vault.kept().unwrap_or_default(), &settings, seats),
            archive,
            seats,
            memory.scratch,
            sound,
        ),
        console: Console::new(G::SETTINGS),
        menu: Menu::default(),
        director: Director::default(),
        demo_seed,
        slack: Slack::default(),
        hurried: false,
        vault,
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

struct Cabinet<'a, G: Playable, B: Board, S, F: NorFlash> {
    board: &'a mut B,
    link: B::Link,
    watch: Watch,
    numbering: Numbering,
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
    vault: Vault<S>,
    /// Those in force.
    settings: Settings,
    /// Those that `save` would keep.
    draft: Settings,
    parting: Option<Parting>,
}
