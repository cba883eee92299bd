//! `tickstep replay verify`: plays a recording and compares its checksums.

use crate::{files, progress, salvage};
use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use std::fmt;
use std::ops::Range;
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
    /// The bytes that the command has left out, being damaged or coming after damage.
    pub damaged: Vec<Range<usize>>,
}

/// Returns whether all checksums matched.
pub(crate) fn run<G: Game>(args: Args, json: bool) -> Result<bool> {
    let (file, assets) = (files::read(&args.file)?, files::assets(&args.assets)?);
    let name = || args.file.display().to_string();
    let salvaged = salvage::recording(&file).with_context(name)?;
    let damage = salvaged.holes.first().map(|hole| Error::Damaged { offset: hole.start });
    let mut report = match (recording::<G>(&salvaged.bytes, &assets), damage) {
        (Err(error), Some(damage)) if error.downcast_ref() == Some(&Error::Cut) => {
            bail!("{}: {damage}", name())
        }
        (played, _) => played.with_context(name)?,
    };
    (report.ok, report.damaged) = (report.ok && damage.is_none(), salvaged.holes);
    files::print(&report, json)?;
    if let Some(damage) = damage {
        bail!("{}: {damage}", name());
    }
    Ok(report.ok)
}

/// Plays the bytes of a recording to their end.
///
/// # Errors
/// If they are damaged, newer, or not from `G` with these assets.
pub fn recording<G: Game>(file: &[u8], assets: &[u8]) -> Result<Report> {
    let (mut reader, mut metadata, mut length) = (Reader::open(file)?, Vec::new(), 0);
    while let Some(entry) = reader.next_entry()? {
        match entry {
            Entry::Meta(meta) => metadata.push(files::describe(meta)),
            Entry::Frame { .. } => length += 1,
            _ => {}
        }
    }
    let has_other_rules = reader.header().check::<G>(assets) == Err(Error::OtherRules);
    files::check::<G>(reader.header(), assets).map_err(|error| match has_other_rules {
        true => anyhow!(
            "{error}. `replay view` shows its inputs and events. Its metadata: [{}]",
            metadata[..metadata.len().min(4)].join(", ")
        ),
        false => error,
    })?;
    let bar = progress::bar(length);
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
        if frames % 1024 == 0 {
            bar.set_position(frames);
        }
    }
    Ok(Report {
        ok: mismatch_frame.is_none(),
        frames,
        last_frame: replay.frame(),
        checksum: replay.checksum().to_string(),
        truncated: replay.truncated(),
        mismatch_frame,
        metadata,
        damaged: Vec::new(),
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
        for Range { start, end } in &self.damaged {
            writeln!(f, "DAMAGED: bytes {start} to {} are left out", end - 1)?;
        }
        match self.mismatch_frame {
            Some(frame) => writeln!(f, "{}", Error::Diverged { frame }),
            None if self.damaged.is_empty() => writeln!(f, "every checksum matches"),
            None => writeln!(f, "every checksum in the rest matches"),
        }
    }
}
