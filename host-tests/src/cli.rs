//! The command line, for any game.

use crate::cabinet::{play, pull, status};
use crate::library::{self, LibraryGame, WithGame};
use crate::scenario::{Options, Scenario};
use crate::sim::Simulation;
use crate::{
    assignment, crosscheck, diagnose, files, interrupt, progress, swarm, synctest, tune, verify,
    view,
};
use anyhow::Result;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};
use std::ffi::OsString;
use std::iter;
use std::process::ExitCode;
use tickstep_hal::{Playable, Setting};

/// Plays, checks and explains lockstep matches.
///
/// Exit status: 0 all well, 1 a check failed, 2 a wrong call or an unreadable file, 130 interrupted.
#[derive(Parser)]
#[command(name = "tickstep", version, args_override_self = true)]
struct Line {
    /// Prints one JSON object, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Plays a match in virtual time and checks every frame
    Sim(WithGame<Options>),
    /// Plays a match on emulated boards and checks every frame
    #[cfg(unix)]
    Boards(crate::boards::Args),
    /// Plays one random scenario of faults for each seed
    Swarm(WithGame<swarm::Args>),
    /// Works with a recording
    #[command(subcommand)]
    Replay(Replay),
    /// Explains a capture: frame, cabinet, fields, values and cause
    Diagnose(WithGame<diagnose::command::Args>),
    /// Runs a recording on emulated processors and compares every frame
    Crosscheck(crosscheck::Args),
    /// Looks for non-determinism in the game
    Synctest(WithGame<synctest::Args>),
    /// Compares delays and windows for a trace and a link
    Tune(WithGame<tune::Args>),
    /// Runs a cabinet in a desktop window
    Play(play::Args),
    /// Runs emulated cabinets, with their consoles here
    #[cfg(unix)]
    Cabinets(crate::cabinet::emulate::Args),
    /// Shows the link pages of running cabinets
    Status(status::Args),
    /// Fetches recordings and captures from running cabinets
    Pull(pull::Args),
}

#[derive(Subcommand)]
enum Replay {
    /// Re-simulates a recording and compares its checksums
    Verify(WithGame<verify::Args>),
    /// Writes a web page that plays a recording or a capture
    View(view::Args),
    /// Exports a clip as an animated GIF
    Gif(view::gif::Args),
}

/// What Ctrl-C does to a command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OnInterrupt {
    /// It has nothing to keep.
    Die,
    /// It reports and saves what it has so far.
    CutShort,
    /// It runs until it is told to stop, so this is a usual end.
    SwitchOff,
}

impl Command {
    fn on_interrupt(&self) -> OnInterrupt {
        match self {
            Self::Replay(_) | Self::Diagnose(_) | Self::Crosscheck(_) | Self::Status(_) => {
                OnInterrupt::Die
            }
            Self::Play(_) => OnInterrupt::SwitchOff,
            #[cfg(unix)]
            Self::Cabinets(_) => OnInterrupt::SwitchOff,
            _ => OnInterrupt::CutShort,
        }
    }
}

/// The whole `tickstep` command, for the game `G`.
///
/// ```no_run
/// # #[cfg(feature = "brawl")]
/// fn main() -> std::process::ExitCode {
///     tickstep_host::main::<brawl::Brawl>()
/// }
/// # #[cfg(not(feature = "brawl"))] fn main() {}
/// ```
pub fn main<G: Playable>() -> ExitCode {
    let Line { json, command } =
        parse(G::SETTINGS, std::env::args_os()).unwrap_or_else(|it| it.exit());
    let on_interrupt = command.on_interrupt();
    let caught = if on_interrupt == OnInterrupt::Die { Ok(()) } else { interrupt::catch() };
    match caught.map_err(Into::into).and_then(|()| dispatch::<G>(command, json)) {
        Ok(true) if on_interrupt == OnInterrupt::CutShort && interrupt::is_requested() => {
            ExitCode::from(interrupt::STATUS)
        }
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Runs one command line of [`main`], without the program's name, and prints what that does.
/// Returns whether its checks passed.
///
/// ```
/// # #[cfg(feature = "brawl")]
/// assert!(tickstep_host::run::<brawl::Brawl>(["sim", "--seconds", "1"])?);
/// # Ok::<(), anyhow::Error>(())
/// ```
///
/// # Errors
/// Where the command exits with 2: for a wrong call, or a file that cannot be used.
pub fn run<G: Playable>(arguments: impl IntoIterator<Item: Into<OsString>>) -> Result<bool> {
    let words = iter::once("tickstep".into()).chain(arguments.into_iter().map(Into::into));
    let Line { json, command } = parse(G::SETTINGS, words)?;
    dispatch::<G>(command, json)
}

/// The help of `--set` lists the game's settings.
fn parse(declared: &[Setting], words: impl Iterator<Item = OsString>) -> clap::error::Result<Line> {
    let list = |option: Arg| match option.get_help().filter(|_| option.get_id() == "set") {
        Some(help) => option.clone().help(format!("{help}; {}", assignment::listed(declared))),
        None => option,
    };
    let command = Line::command().mut_subcommands(|command| command.mut_args(list));
    Line::from_arg_matches(&command.try_get_matches_from(words)?)
}

fn dispatch<G: Playable>(command: Command, json: bool) -> Result<bool> {
    if let Some(passed) = execute_with_library(&command, json) {
        return passed;
    }
    // A window has to be on the main thread, and its cabinet has a thread of its own.
    if matches!(command, Command::Play(_)) {
        return execute::<G>(command, json);
    }
    crate::stack::with_room_for::<G, _>(|| execute::<G>(command, json))
}

/// `None` without `--game`. Out of line, so that these tools are compiled once for all commands.
#[inline(never)]
fn execute_with_library(command: &Command, json: bool) -> Option<Result<bool>> {
    Some(match command {
        Command::Sim(WithGame { args, game: Some(path) }) => {
            library::with(path, &args.game.assets, &|| sim::<LibraryGame>(args.clone(), json))
        }
        Command::Swarm(WithGame { args, game: Some(path) }) => {
            library::with(path, &args.game.assets, &|| {
                swarm::run::<LibraryGame>(args.clone(), Some(path), json)
            })
        }
        Command::Replay(Replay::Verify(WithGame { args, game: Some(path) })) => {
            library::with(path, &args.assets, &|| verify::run::<LibraryGame>(args.clone(), json))
        }
        Command::Diagnose(WithGame { args, game: Some(path) }) => {
            library::with(path, &args.assets, &|| {
                diagnose::command::run::<LibraryGame>(args.clone(), json)
            })
        }
        Command::Synctest(WithGame { args, game: Some(path) }) => {
            library::with(path, &args.assets, &|| {
                synctest::run::<LibraryGame>(args.clone().resolve(&[])?, json)
            })
        }
        Command::Tune(WithGame { args, game: Some(path) }) => {
            library::with(path, &args.game.assets, &|| tune::run::<LibraryGame>(args.clone(), json))
        }
        _ => return None,
    })
}

fn execute<G: Playable>(command: Command, json: bool) -> Result<bool> {
    match command {
        Command::Sim(it) => sim::<G>(it.args, json),
        #[cfg(unix)]
        Command::Boards(args) => crate::boards::run::<G>(args, json),
        Command::Swarm(it) => swarm::run::<G>(it.args, None, json),
        Command::Replay(Replay::Verify(it)) => verify::run::<G>(it.args, json),
        Command::Replay(Replay::View(args)) => view::run::<G>(args, json),
        Command::Replay(Replay::Gif(args)) => view::gif::run::<G>(args, json),
        Command::Tune(it) => tune::run::<G>(it.args, json),
        Command::Play(args) => play::run::<G>(args, json),
        #[cfg(unix)]
        Command::Cabinets(args) => crate::cabinet::emulate::run::<G>(args, json),
        Command::Status(args) => status::run(G::ID, G::SETTINGS, args, json),
        Command::Pull(args) => pull::run(args, json),
        Command::Diagnose(it) => diagnose::command::run::<G>(it.args, json),
        Command::Crosscheck(args) => crosscheck::run::<G>(args, json),
        Command::Synctest(it) => synctest::run::<G>(it.args.resolve(G::SETTINGS)?, json),
    }
}

fn sim<G: Playable>(options: Options, json: bool) -> Result<bool> {
    let scenario = &Scenario::for_command(options, G::SETTINGS)?;
    let bar = progress::bar(scenario.options.seconds.as_secs());
    let outcome = Simulation::<G>::new(scenario)?.finish_or_stop(&mut (), &|| bar.inc(1))?;
    drop(bar);
    files::print(&outcome, json)?;
    Ok(outcome.ok)
}

#[cfg(test)]
mod tests;
