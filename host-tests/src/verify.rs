//! `tickstep replay verify`: plays a recording and compares its checksums.

use crate::files;
use anyhow::{Context, Result};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;
use tickstep::file::Error;
use tickstep::recording::{Advance, Entry, Reader, Replay};
use tickstep::{Frame, Game};

/// Re-simulates a recording and compares the checksums.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// The recording (.tsr)
    file: PathBuf,
    /// The game's read-only assets, if it has any
    #[arg(long, value_name = "FILE")]
    pub assets: Option<PathBuf>,
}

/// How playing a recording went.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Whether every stored checksum was reproduced.
    pub ok: bool,
    /// How many frames were run.
    pub frames: u64,
    /// The number of the last of them.
    pub last_frame: Frame,
    /// Its checksum as computed here, in hexadecimal.
    pub checksum: String,
    /// Whether the file was cut, or never finished.
    pub truncated: bool,
    /// The first frame whose stored checksum was not reproduced.
    pub mismatch_frame: Option<Frame>,
    /// The file's metadata, for people.
    pub metadata: Vec<String>,
}

/// Returns whether all checksums matched.
pub(crate) fn run<G: Game>(args: Args, json: bool) -> Result<bool> {
    let (file, assets) = (files::read(&args.file)?, files::assets(&args.assets)?);
    let report = recording::<G>(&file, &assets).with_context(|| args.file.display().to_string())?;
    files::print(&report, json)?;
    Ok(report.ok)
}

/// Plays the bytes of a recording to their end.
///
/// # Errors
/// If they are damaged, newer, or not from `G` with these assets.
pub fn recording<G: Game>(file: &[u8], assets: &[u8]) -> Result<Report> {
    let (mut reader, mut metadata) = (Reader::open(file)?, Vec::new());
    files::check::<G>(reader.header(), assets)?;
    while let Some(entry) = reader.next_entry()? {
        if let Entry::Meta(meta) = entry {
            metadata.push(files::describe(meta));
        }
    }
    let mut replay = Replay::<G, _>::open(file, assets)?;
    let (mut frames, mut mismatch_frame) = (0, None);
    while let Some(advance) = replay.advance().transpose() {
        match advance {
            Ok(Advance::Stepped(_)) => {}
            Ok(_) => continue,
            Err(Error::Diverged { frame }) => mismatch_frame = mismatch_frame.or(Some(frame)),
            Err(error) => return Err(error.into()),
        }
        frames += 1;
    }
    Ok(Report {
        ok: mismatch_frame.is_none(),
        frames,
        last_frame: replay.frame(),
        checksum: replay.checksum().to_string(),
        truncated: replay.truncated(),
        mismatch_frame,
        metadata,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.metadata.is_empty() {
            writeln!(f, "{}", self.metadata.join(", "))?;
        }
        let Self { frames, last_frame, checksum, .. } = self;
        writeln!(f, "played {frames} frames, to frame {last_frame} with checksum {checksum}")?;
        if self.truncated {
            writeln!(f, "the file is cut short; it was played to its last whole block")?;
        }
        match self.mismatch_frame {
            Some(frame) => writeln!(f, "{}", Error::Diverged { frame }),
            None => writeln!(f, "every checksum matches"),
        }
    }
}
