//! The command's arguments and files.

use super::{Aids, explain};
use crate::crosscheck::Processors;
use crate::files;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use tickstep::capture::Capture;
use tickstep::described::Facts;
use tickstep::file::Error;
use tickstep_hal::Playable;

/// Of the files beside a capture, no more is read.
const MAX_NEIGHBOUR_BYTES: u64 = 256 << 20;

/// Explains a desync from its capture.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// The capture (.tsc)
    file: PathBuf,
    /// The match's other captures and recordings [default: those in the same directory]
    others: Vec<PathBuf>,
    /// Also runs its frames on emulated processors; --runner and --cpu imply this
    #[arg(long)]
    crosscheck: bool,
    #[command(flatten)]
    processors: Processors,
    /// The game's read-only assets, if it has any
    #[arg(long, value_name = "FILE")]
    pub assets: Option<PathBuf>,
}

/// Explaining a desync is no failed check, so this returns true.
pub(crate) fn run<G: Playable>(args: Args, json: bool) -> Result<bool> {
    let (mut file, assets) = (files::read(&args.file)?, files::assets(&args.assets)?);
    let others = match &args.others[..] {
        [] => neighbours(&args.file),
        named => named.iter().map(|path| files::read(path)).collect::<Result<_>>()?,
    };
    let damage = match Capture::open(&file) {
        Err(damage @ Error::Damaged { offset }) if Capture::open(&file[..offset]).is_ok() => {
            file.truncate(offset);
            Some(damage)
        }
        _ => None,
    };
    let emulates = args.crosscheck || args.processors.are_named();
    let runner = emulates.then(|| args.processors.resolve(Facts::of::<G>().name)).transpose()?;
    let aids = Aids {
        others: &Vec::from_iter(others.iter().map(Vec::as_slice)),
        build: G::BUILD,
        runner: runner.as_ref().map(|(directory, cpus)| (&**directory, &**cpus)),
    };
    let mut diagnosis =
        explain::<G>(&file, &assets, &aids).with_context(|| args.file.display().to_string())?;
    diagnosis.notes.extend(damage.map(|it| format!("It was read only so far, being {it}.")));
    files::print(&diagnosis, json)?;
    Ok(true)
}

/// The readable recordings and captures in the directory of `file`, by name.
fn neighbours(file: &Path) -> Vec<Vec<u8>> {
    let directory = file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let entries = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_ours = |path: &PathBuf| path.extension().is_some_and(|it| it == "tsr" || it == "tsc");
    let (mut paths, mut left) = (Vec::from_iter(entries.filter(is_ours)), MAX_NEIGHBOUR_BYTES);
    paths.sort();
    let read = |path: &PathBuf| {
        let length = path.metadata().ok().filter(|it| it.is_file())?.len();
        left = left.checked_sub(length)?;
        files::read(path).ok()
    };
    paths.iter().filter_map(read).collect()
}
