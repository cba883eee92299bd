//! Measures tickstep beside ggrs and fortress-rollback, and on emulated microcontrollers.
//! docs/performance.md has the method and the results. It needs Linux.

mod arena;
mod budget;
mod case;
mod check;
mod clock;
mod docs;
mod host;
mod large;
mod library;
mod mcu;
mod meter;
mod ours;
mod pads;
mod peers;
mod plot;
mod report;
mod table;

// The host tools' own sources. As a dependency these would have to be public, and all of the tools
// would be compiled for every measurement.
#[path = "../../host-tests/src/cargo.rs"]
mod cargo;
#[path = "../../host-tests/src/crosscheck/cpu.rs"]
mod cpu;
#[allow(dead_code)]
#[path = "../../host-tests/src/files.rs"]
mod files;
#[allow(dead_code)]
#[path = "../../host-tests/src/link.rs"]
mod link;
#[path = "../../host-tests/src/scenario/trace/mod.rs"]
mod trace;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use pads::Pads;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

/// Measures tickstep beside its peers under callgrind, and on microcontrollers under QEMU
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    /// A pad trace: a line for each frame, a hexadecimal value for each player [default: a bot]
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// Prints one JSON object instead of tables
    #[arg(long)]
    json: bool,
    /// Also draws the instruction counts as an SVG picture
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Also rewrites the tables of the README and of docs/performance.md, and its picture
    #[arg(long)]
    write_docs: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Fails if an exact count has grown by over 5% against benches/figures.json
    Check {
        /// Rewrites that file instead
        #[arg(long)]
        update: bool,
    },
    /// Measures only the large states
    Large {
        /// A pad trace [default: a bot]
        #[arg(long, value_name = "FILE")]
        inputs: Option<PathBuf>,
        /// Prints one JSON object instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Like `once`, with the host's large state
    OnceLarge {
        /// In a tracked memory
        #[arg(long)]
        tracked: bool,
        /// A pad trace [default: a bot]
        #[arg(long, value_name = "FILE")]
        inputs: Option<PathBuf>,
    },
    /// Plays one match and prints nothing: the thing to run under a profiler
    Once {
        /// A number of cabinets and a link, such as 2C
        case: case::Case,
        library: library::Library,
        /// A pad trace [default: a bot]
        #[arg(long, value_name = "FILE")]
        inputs: Option<PathBuf>,
    },
}

fn pads(inputs: Option<&PathBuf>) -> Result<Pads> {
    inputs.map_or_else(|| Ok(Pads::bot()), |path| Pads::read(path))
}

fn ensure_release() -> Result<()> {
    ensure!(!cfg!(debug_assertions), "a debug build would mislead; add `--release`");
    Ok(())
}

/// Returns whether all is well.
fn run(arguments: Arguments) -> Result<bool> {
    match arguments.command {
        Some(Command::Check { update: false }) => return check::check(),
        Some(Command::Check { update: true }) => check::update()?,
        Some(Command::Once { case, library, inputs }) => {
            library.play(case, host::SEED, &pads(inputs.as_ref())?, false)?;
        }
        Some(Command::OnceLarge { tracked, inputs }) => {
            large::play(tracked, &pads(inputs.as_ref())?, false)?;
        }
        Some(Command::Large { inputs, json }) => {
            let pads = pads(inputs.as_ref())?;
            ensure_release()?;
            let rows = large::measure(&pads, inputs.as_deref())?;
            match json {
                true => println!("{}", serde_json::json!({ "large": rows })),
                false => print!("{}", large::table(&rows)),
            }
        }
        None => {
            let pads = pads(arguments.inputs.as_ref())?;
            ensure_release()?;
            let report = report::Report::measure(&pads, arguments.inputs.as_deref())?;
            match arguments.json {
                true => println!("{}", serde_json::to_string(&report)?),
                false => print!("{report}"),
            }
            if let Some(path) = arguments.plot {
                fs::write(&path, plot::svg(&report.host))
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
            if arguments.write_docs {
                docs::write(&report)?;
            }
        }
    }
    Ok(true)
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
