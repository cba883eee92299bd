//! `--game LIBRARY`: a game in a shared library, as one more type for the tools.
//!
//! The tools make states out of nothing, so the game that they belong to is the process's.

mod machine;
mod names;
mod state;

pub(crate) use names::{SERDE_NAME, name_fields};
pub(crate) use state::LibraryGame;

use crate::files;
use anyhow::{Context, Result, anyhow, ensure};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use tickstep_c::tools::{CheckedGame, tickstep_bytes, tickstep_game, tickstep_result};

/// A tracked memory is undone with this window or a shorter one, and copied with a longer one.
const UNDONE_FRAMES: u8 = 8;

// The arguments of a command that can take its game from a library.
#[derive(clap::Args)]
pub(crate) struct WithGame<A: clap::Args> {
    #[command(flatten)]
    pub args: A,
    /// Takes the game from this shared library, which is written against the C API
    #[arg(long, value_name = "LIBRARY")]
    pub game: Option<PathBuf>,
}

struct Loaded {
    path: PathBuf,
    assets: &'static [u8],
    game: CheckedGame,
}

// SAFETY: the game's pointers are only read, or passed to its callbacks, which run one at a time.
unsafe impl Send for Loaded {}
unsafe impl Sync for Loaded {}

static LOADED: OnceLock<Loaded> = OnceLock::new();
/// The first thing that the game has done wrong.
static FAULT: Mutex<Option<tickstep_result>> = Mutex::new(None);

fn game() -> &'static CheckedGame {
    &LOADED.get().expect("the library is loaded before a tool runs").game
}

fn note_fault(fault: tickstep_result) {
    FAULT.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(fault);
}

fn text_of(result: tickstep_result) -> String {
    result.text().to_string_lossy().into_owned()
}

/// Runs `tool` with the game at `path`. Its checks also fail if the game has broken the API's rules.
pub(crate) fn with(
    path: &Path,
    assets: &Option<PathBuf>,
    tool: &dyn Fn() -> Result<bool>,
) -> Result<bool> {
    let assets = files::assets(assets)?;
    load(path, assets).with_context(|| format!("--game {}", path.display()))?;
    let passed = tool();
    let fault = FAULT.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(fault) = fault {
        eprintln!("the game is at fault: {}", text_of(fault));
    }
    Ok(passed? && fault.is_none())
}

fn load(path: &Path, assets: Vec<u8>) -> Result<()> {
    static LOADING: Mutex<()> = Mutex::new(());
    let _alone = LOADING.lock().unwrap_or_else(PoisonError::into_inner);
    // A bare name would be looked for among the system's libraries.
    let path = path.canonicalize().context("cannot find it")?;
    if let Some(loaded) = LOADED.get() {
        let is_same = loaded.path == path && loaded.assets == assets;
        ensure!(is_same, "this process has loaded another game, or other assets");
        return Ok(());
    }
    let assets = &*assets.leak();
    let game = describe(&path, assets)?;
    LOADED.get_or_init(|| Loaded { path, assets, game });
    Ok(())
}

fn describe(path: &Path, assets: &'static [u8]) -> Result<CheckedGame> {
    type Describe = unsafe extern "C" fn(tickstep_bytes) -> *const tickstep_game;
    // SAFETY: to run this library's code is what was asked for. It is never unloaded.
    unsafe {
        let library =
            libloading::Library::new(path).context("cannot load it as a shared library")?;
        let describe = Box::leak(Box::new(library)).get::<Describe>(b"tickstep_describe");
        let describe = describe.map_err(|_| anyhow!("it does not export tickstep_describe"))?;
        let game = describe(tickstep_bytes::of(assets));
        ensure!(!game.is_null(), "it describes no game; does it need other --assets?");
        CheckedGame::new(game, UNDONE_FRAMES).map_err(|error| anyhow!(text_of(error)))
    }
}
