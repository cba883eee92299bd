//! `tickstep play`: the cabinet's firmware in a desktop window.

mod desktop;
#[cfg(feature = "window")]
mod gamepad;
mod link;
mod serial;
#[cfg(feature = "window")]
mod speaker;
#[cfg(feature = "window")]
mod window;

use super::places::{self, Places};
use super::status::Report;
use crate::files;
use crate::game_options::GameOptions;
use anyhow::{Result, ensure};
use desktop::Shared;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;
use tickstep::{Cabinet, Delay, Status};
use tickstep_cabinet::{Mode, Settings, Timeout};
use tickstep_hal::Playable;

/// Runs a cabinet on this desktop.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// This cabinet's number
    #[arg(default_value = "0", value_parser = places::number)]
    number: Cabinet,
    /// How many cabinets play
    #[arg(long, value_name = "N", default_value_t = 2)]
    cabinets: u8,
    /// The seats of each
    #[arg(long, value_name = "N", default_value_t = 2)]
    seats: u8,
    /// What to do when input is late
    #[arg(long, default_value = "rollback", value_parser = ["rollback", "delay"])]
    mode: String,
    /// The input delay, in frames
    #[arg(long, value_name = "N|auto", default_value = "auto", value_parser = delay)]
    delay: Delay,
    /// The silence after which another cabinet is dropped
    #[arg(long, value_name = "MS|auto", default_value_t = Timeout::default())]
    timeout: Timeout,
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    places: Places,
    #[command(flatten)]
    serial: serial::Options,
    /// Keeps settings, recordings and captures in this file; saved settings override the options
    #[arg(long, value_name = "FILE")]
    flash: Option<PathBuf>,
    /// Lets the game's bot play
    #[arg(long)]
    bot: bool,
    /// Opens no window, and makes no sound
    #[arg(long)]
    headless: bool,
    /// Switches off after this long
    #[arg(long, value_parser = super::seconds)]
    seconds: Option<Duration>,
    #[arg(skip)]
    factory: Settings,
}

fn delay(text: &str) -> Result<Delay, &'static str> {
    match text {
        "auto" => Ok(Delay::Auto),
        _ => text.parse().map(Delay::Frames).map_err(|_| "give a number of frames, or auto"),
    }
}

impl Args {
    /// The factory's, as the options give them.
    fn settings<G: Playable>(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        (settings.number, settings.group) = (self.number.number(), self.places.lan.unwrap_or(0));
        (settings.cabinets, settings.seats) = (self.cabinets, self.seats);
        (settings.delay, settings.key) = (self.delay, self.places.key);
        settings.timeout = self.timeout;
        settings.mode = if self.mode == "delay" { Mode::Delay } else { Mode::Rollback };
        let settings = self.game.on_cabinet(settings, G::SETTINGS)?;
        settings.check()?;
        Ok(settings)
    }
}

/// Runs the command, with the service console on standard input and standard error, and prints
/// the last link page. Returns whether there was no desync.
pub(crate) fn run<G: Playable>(mut args: Args, json: bool) -> Result<bool> {
    args.factory = args.settings::<G>()?;
    ensure!(
        args.headless || cfg!(feature = "window"),
        "this build has no window: build with `--features tickstep-host/window`, or give --headless"
    );
    args.flash.iter().try_for_each(|flash| files::ensure_not_input(flash, &args.game.assets))?;
    let shared = Shared::new(G::SCREEN, !args.headless);
    #[cfg(feature = "window")]
    let _sound = (G::SOUNDS.is_some() && !args.headless).then(speaker::open);
    // Some systems allow a window on the main thread only.
    let page = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(desktop::stack_bytes::<G>());
        let cabinet = builder.spawn_scoped(scope, || desktop::run::<G>(&args, &shared))?;
        #[cfg(feature = "window")]
        if !args.headless {
            let title = format!("{}, cabinet {}", G::ID.name(), args.factory.number);
            window::show(&title, &shared, || cabinet.is_finished())?;
        }
        cabinet.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    let ok = page.desync.is_none() && page.status != Status::Halted;
    files::print(
        &Report { ok, pages: vec![page], failures: Vec::new(), game: G::ID, declared: G::SETTINGS },
        json,
    )?;
    Ok(ok)
}
