//! `tickstep synctest`: looks for non-determinism in a game on one machine.
//!
//! It plays generated matches, and at every frame runs the game twice, copies it, rolls it back by
//! every depth, and serialises and restores it. A failure is told at once, and then shrunk to a
//! short match.
//!
//! ```
//! use proptest::prelude::*;
//! use tickstep::{Game, GameId, Start, Step};
//! use tickstep_host::synctest::{self, Options};
//!
//! #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! struct Combo {
//!     score: u32,
//!     #[serde(skip)]
//!     streak: u32,
//! }
//!
//! impl Game for Combo {
//!     type Input = u8;
//!     type Effect = ();
//!     const ID: GameId = GameId::new("combo", 1);
//!
//!     fn start(_: &Start) -> Self {
//!         Combo { score: 0, streak: 0 }
//!     }
//!
//!     fn step(&mut self, step: &mut Step<'_, Self>) {
//!         self.score += self.streak;
//!         self.streak = step.inputs().map(|(_, hits)| u32::from(hits)).sum();
//!     }
//! }
//!
//! let failure = synctest::check::<Combo>(&Options::default(), &[], 0..4_u8).unwrap_err();
//! assert_eq!(failure.fields[0].path, "score");
//! assert_eq!(failure.inputs.len(), 2);
//! ```

mod script;
mod search;
mod trial;
mod undoing;

use crate::assignment::Assignments;
use crate::fields::Difference;
use crate::{files, scenario};
use proptest::prelude::{Strategy, any};
use search::search;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;
use tickstep::described::Facts;
use tickstep::{Frame, FrameInputs, Game, GameSettings, Input};
use tickstep_hal::Setting;

const DEFAULT_CASES: u32 = 32;
const DEFAULT_SEATS: u8 = 2;
const DEFAULT_DEPTH: u8 = 8;
const DEFAULT_SEED: u64 = 1;
const DEFAULT_SHRINK_SECONDS: u32 = 30;

#[derive(Clone, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    options: Options,
    /// The game's read-only assets, if it has any
    #[arg(long, value_name = "FILE")]
    pub assets: Option<PathBuf>,
    #[command(flatten)]
    named: Assignments,
}

impl Args {
    /// Turns `--set` into the bytes of the game's settings.
    pub fn resolve(mut self, declared: &'static [Setting]) -> anyhow::Result<Self> {
        self.options.settings = self.named.on_game(self.options.settings, declared)?;
        Ok(self)
    }
}

/// Which matches are played, and how hard they are tried.
#[derive(Clone, Debug, clap::Args)]
#[non_exhaustive]
pub struct Options {
    /// How many matches to play, of about 600 frames each
    #[arg(long, default_value_t = DEFAULT_CASES, value_parser = clap::value_parser!(u32).range(1..))]
    pub cases: u32,
    /// How many seats the game has, 1 to 8; any of them may be absent
    #[arg(long, default_value_t = DEFAULT_SEATS, value_parser = clap::value_parser!(u8).range(1..=8))]
    pub seats: u8,
    /// Roll back by every depth up to this one
    #[arg(long, default_value_t = DEFAULT_DEPTH)]
    pub depth: u8,
    /// The same seed plays the same matches
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub seed: u64,
    /// The game's settings, as up to eight comma-separated bytes
    #[arg(long, value_name = "BYTES", default_value = "0", value_parser = scenario::settings)]
    pub settings: GameSettings,
    /// For how long to look for a shorter match, once one has failed
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SHRINK_SECONDS)]
    pub shrink_seconds: u32,
}

impl Default for Options {
    fn default() -> Self {
        let (cases, seats, depth, seed) =
            (DEFAULT_CASES, DEFAULT_SEATS, DEFAULT_DEPTH, DEFAULT_SEED);
        Self {
            cases,
            seats,
            depth,
            seed,
            settings: GameSettings::default(),
            shrink_seconds: DEFAULT_SHRINK_SECONDS,
        }
    }
}

/// Which promise a game broke.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    /// Two runs with the same start and inputs differ.
    Repeat,
    /// A copy differs from its original.
    Copy,
    /// Running again from a copy made this many frames ago gives another result.
    Rollback(u8),
    /// A state that was serialised and restored differs, at once or after a frame.
    Restore,
    /// The state takes this many bytes, which is more than [`Game::MAX_STATE_BYTES`].
    Size(usize),
    /// The state does not pass through postcard, for this reason.
    Serialize(String),
    /// The game panicked with this message.
    Panic(String),
    /// A [tracked](tickstep::tracked) state cannot take this many frames back.
    Undo(u8),
    /// The page of a tracked memory that begins at this byte was written without a mark.
    Unmarked(usize),
}

/// The shortest match found in which a game is not deterministic.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Failure {
    /// What went wrong.
    pub check: Check,
    /// At which frame.
    pub frame: Frame,
    /// The fields that differ. If there are none, a comparison failed in the frame's effects.
    pub fields: Vec<Difference>,
    /// The match's seed.
    pub seed: u64,
    /// Its inputs, from frame 1 to `frame`.
    pub inputs: Vec<FrameInputs>,
}

/// Takes any bits as input. Returns whether the game passed.
pub(crate) fn run<G: Game>(Args { options, assets, .. }: Args, json: bool) -> anyhow::Result<bool> {
    let bits = match Facts::of::<G>().input_bits() {
        ..=32 => any::<u32>().prop_map_into().boxed(),
        _ => any::<u128>().boxed(),
    };
    let (played, failure) = search::<G>(&options, &files::assets(&assets)?, bits);
    let cases = if failure.is_some() { options.cases } else { played };
    let report = Report { ok: failure.is_none(), cases, failure };
    files::print(&report, json)?;
    Ok(report.ok)
}

/// Runs the test with inputs drawn from a strategy, for a game's own `#[test]`.
///
/// # Errors
/// The shrunk failure, which prints readably when unwrapped.
///
/// # Panics
/// If `input` rejects so many values that proptest gives up.
pub fn check<G: Game>(
    options: &Options,
    assets: &[u8],
    input: impl Strategy<Value = G::Input>,
) -> Result<(), Box<Failure>> {
    search::<G>(options, assets, input.prop_map(Input::pack_wide)).1.map_or(Ok(()), Err)
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    cases: u32,
    failure: Option<Box<Failure>>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.failure {
            Some(failure) => failure.fmt(f),
            None => writeln!(f, "deterministic in {} generated matches", self.cases),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Repeat => f.write_str(
                "two runs of the same inputs differ; look for a static, a clock or a hash map",
            ),
            Self::Copy => {
                f.write_str("a copy differs from its original; check Clone and copy_from")
            }
            Self::Rollback(depth) => write!(
                f,
                "a rollback of depth {depth} gives another result; look for what Clone or \
                 copy_from leaves out or shares or, in C, for a member that is not saved"
            ),
            Self::Restore => f.write_str(
                "a serialised and restored state plays differently; look for #[serde(skip)] or, in C, \
                 for a member that is not saved",
            ),
            Self::Size(bytes) => write!(f, "the state takes {bytes} bytes; raise MAX_STATE_BYTES"),
            Self::Serialize(why) => write!(f, "the state does not pass through postcard: {why}"),
            Self::Panic(message) => write!(f, "the game panicked: {message}"),
            Self::Undo(depth) => write!(
                f,
                "a rollback of depth {depth} cannot be undone; raise UNDO_KIB (in C, written_size), \
                 spread large writes over frames, and never replace the memory in a step"
            ),
            Self::Unmarked(offset) => {
                let last = offset + tickstep::tracked::PAGE - 1;
                write!(f, "tracked memory was written without a mark, in bytes {offset} to {last}")
            }
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "frame {}: {}", self.frame, self.check)?;
        self.fields.iter().try_for_each(|field| writeln!(f, "  {field}"))?;
        let compares = matches!(self.check, Check::Repeat | Check::Rollback(_) | Check::Restore);
        if compares && self.fields.is_empty() {
            writeln!(f, "  the states are equal, but the frame's effects differ")?;
        }
        writeln!(f, "to repeat it, start with seed {}:", self.seed)?;
        for run in self.inputs.chunk_by(PartialEq::eq) {
            write!(f, "  {} ×", run.len())?;
            for seat in run[0].seats().iter() {
                write!(f, " seat {seat} = {:#x}", run[0].packed_wide(seat).unwrap_or_default())?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
