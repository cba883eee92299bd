//! `tickstep boards`: matches between emulated boards.

mod gba;
mod mps2;
pub mod nucleo;
pub mod pico;
pub mod product;

pub(crate) use mps2::firmware;

use crate::outputs::RunFiles;
use crate::scenario::{LineOptions, Options, Scenario};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use tickstep_hal::Playable;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Board {
    /// A test firmware under QEMU, in real time
    Mps2,
    /// The W5500-EVB-Pico's own image, in virtual time
    Pico,
    /// The Nucleo-F767ZI's own image, in Renode
    Nucleo,
    /// The Game Boy Advance's ROM, on a link cable in mGBA and in virtual time
    Gba,
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which image to build and run
    #[arg(long, value_enum, default_value_t = Board::Mps2, ignore_case = true)]
    board: Board,
    /// Your own image, or the directory of its crate [default: ./firmware, ./pico, ./nucleo or ./gba,
    /// or the checkout's for a reference game]
    #[arg(long, value_name = "ELF")]
    firmware: Option<PathBuf>,
    /// Writes cabinet-N.gif and cabinet-N.wav, what reached that cabinet's display and speaker
    #[arg(long, value_name = "DIR")]
    screen: Option<PathBuf>,
    /// Reports where a Pico's cycles go, and times each call of the functions whose names begin so
    #[arg(long, value_name = "FUNCTION", num_args = 0..=1, default_missing_value = pico::POLL)]
    profile: Option<String>,
    /// Leaves the boards as they come, with two seats each, to number themselves
    #[arg(long, conflicts_with_all = ["seats", "inputs"])]
    blank: bool,
    #[command(flatten)]
    options: Options,
}

pub(crate) fn run<G: Playable>(args: Args, json: bool) -> Result<bool> {
    let Args { board, firmware, screen, profile, blank, mut options } = args;
    if blank {
        ensure!(
            matches!(board, Board::Pico | Board::Nucleo),
            "--blank needs --board pico or nucleo; under QEMU there is `cabinets --blank`"
        );
        options.seats = tickstep_cabinet::Settings::self_numbering().seats;
    }
    let LineOptions { mtu, rate, shared, no_line } = options.line;
    ensure!(
        mtu.is_none() && rate.is_none() && !shared && !no_line,
        "a board has its own line: --mtu, --rate, --shared and --no-line work in `sim` only"
    );
    let mut scenario = Scenario::for_command(options, G::SETTINGS)?;
    scenario.options.game.name_settings(G::SETTINGS);
    if let Some(screen) = screen.as_deref().filter(|_| board != Board::Mps2) {
        RunFiles::of_screen(screen).prepare(&scenario.sources())?;
    }
    match board {
        Board::Mps2 => {
            ensure!(
                screen.is_none(),
                "the mps2 has no display: --screen needs --board pico, nucleo or gba"
            );
            ensure!(profile.is_none(), "--profile needs --board pico");
            mps2::run::<G>(&scenario, firmware.as_deref(), json)
        }
        Board::Nucleo => {
            ensure!(profile.is_none(), "--profile needs --board pico");
            let extras = product::Extras { screen, profile, blank };
            nucleo::run::<G>(&scenario, firmware.as_deref(), extras, json)
        }
        Board::Gba => {
            ensure!(profile.is_none(), "--profile needs --board pico");
            gba::run::<G>(&scenario, firmware.as_deref(), screen.as_deref(), json)
        }
        Board::Pico => pico::run::<G>(
            &scenario,
            firmware.as_deref(),
            pico::Extras { screen, profile, blank },
            json,
        ),
    }
}
