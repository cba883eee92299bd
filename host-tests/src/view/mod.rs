//! `tickstep replay view`: a recording or a capture as one self-contained web page.

mod capture;
mod forest;
pub mod gif;
mod page;
mod raster;
mod sprites;

use crate::pov::Playback;
use crate::{files, progress, verify};
use anyhow::{Context, Result, ensure};
use page::Page;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::{fmt, fs};
use tickstep::capture::Capture;
use tickstep::file::Error;
use tickstep::{Cabinet, Game, Seat};
use tickstep_hal::Playable;

/// Writes a page that plays a recording or a capture.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// The recording (.tsr) or capture (.tsc)
    file: PathBuf,
    /// The cabinet whose view is shown [default: the one that recorded]
    #[arg(long, value_name = "N")]
    pov: Option<u8>,
    /// A second recording, laid over the first
    #[arg(long, value_name = "FILE")]
    ghost: Option<PathBuf>,
    #[command(flatten)]
    clip: Clip,
    /// The page to write
    #[arg(short, long, value_name = "PAGE.html")]
    output: PathBuf,
    /// The game's read-only assets, if it has any
    #[arg(long, value_name = "FILE")]
    assets: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
struct Clip {
    /// Begins so many seconds into the recording
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = seconds)]
    from: f64,
    /// Ends so many seconds into the recording
    #[arg(long, value_name = "S", value_parser = seconds)]
    to: Option<f64>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds| seconds >= 0.0).ok_or("expected seconds, as a bare number")
}

impl Clip {
    const EMPTY: &str = "the recording has nothing between --from and --to";

    fn of<G: Game, I: Iterator>(self, ticks: I) -> impl Iterator<Item = I::Item> {
        let tick = |seconds: f64| (seconds * rate::<G>()).round() as usize;
        ticks.take(self.to.map_or(usize::MAX, tick)).skip(tick(self.from))
    }
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    output: String,
    moments: usize,
    bytes: usize,
    /// The right-hand picture is an estimate.
    estimate: bool,
    caption: String,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "wrote {}: {} ticks in {} kB", self.output, self.moments, self.bytes / 1000)?;
        f.write_str(&self.caption)
    }
}

pub(crate) fn run<G: Playable>(args: Args, json: bool) -> Result<bool> {
    let (file, assets) = (files::read(&args.file)?, files::assets(&args.assets)?);
    let is_capture =
        Capture::open(&file).is_ok() || args.file.extension().is_some_and(|e| e == "tsc");
    let (mut page, estimate) = if is_capture {
        let plain = args.pov.is_none() && args.ghost.is_none() && args.clip == Clip::default();
        ensure!(plain, "--pov, --ghost, --from and --to are for recordings, not for captures");
        (capture::page::<G>(&file, &assets).with_context(|| name(&args.file))?, false)
    } else {
        recording_page::<G>(&file, &assets, &args)?
    };
    let base_name = args.file.file_name().unwrap_or_default().to_string_lossy();
    page.title = format!("{}: {base_name}", G::ID.name());
    let (html, output) = (page.html::<G>()?, name(&args.output));
    fs::write(&args.output, &html).with_context(|| format!("cannot write {output}"))?;
    let (moments, [_, caption]) = (page.frames.len(), page.captions);
    files::print(
        &Report { ok: true, output, moments, bytes: html.len(), estimate, caption },
        json,
    )?;
    Ok(true)
}

fn name(path: &Path) -> String {
    path.display().to_string()
}

/// Also returns whether the player's view is an estimate.
fn recording_page<G: Playable>(file: &[u8], assets: &[u8], args: &Args) -> Result<(Page, bool)> {
    let playback = Playback::<G>::open(file, assets).with_context(|| name(&args.file))?;
    let cabinet = choose_cabinet(&playback, args.pov)?;
    let ghost = args
        .ghost
        .as_deref()
        .map(|path| Playback::<G>::open(&files::read(path)?, assets).with_context(|| name(path)));
    let ghost = ghost.transpose()?;
    let mut haunt = ghost.iter().flat_map(Playback::confirmed);
    let (mut last_frame, mut ghost_state) = (playback.first_frame() - 1, None);
    // The ghost takes a step for each new frame, and so waits through stalls. A tick runs two
    // frames at most; a longer jump is a reload, which counts as one.
    let moments = playback.moments(cabinet).map(|moment| {
        let frame = moment.view.frame();
        let gone = frame.since(std::mem::replace(&mut last_frame, frame));
        if gone != 0 {
            ghost_state = haunt.nth(usize::from(gone == 2));
        }
        (moment, ghost_state.clone())
    });
    let (mut page, viewer) = (Page::default(), playback.viewer(cabinet));
    for (moment, ghost) in progress::spinner().wrap_iter(args.clip.of::<G, _>(moments)) {
        let frame = moment.view.frame();
        page.push(&viewer, frame, &moment.inputs, &moment.confirmed, Some(&moment.shown));
        let guessed = (0..Seat::COUNT as u8).map(|seat| moment.view.predicted(Seat::new(seat)));
        page.guessed.push(guessed.fold(0, u8::max));
        page.corrected.push(moment.corrected);
        ghost.iter().for_each(|ghost| page.push_ghost(&viewer, ghost));
    }
    ensure!(!page.frames.is_empty(), Clip::EMPTY);
    page.captions = ["Confirmed match".into(), caption(&playback, cabinet)];
    page.notes = notes::<G>(file, assets)?;
    Ok((page, !playback.is_exact(cabinet)))
}

fn notes<G: Game>(file: &[u8], assets: &[u8]) -> Result<Vec<String>> {
    let report = verify::recording::<G>(file, assets)?;
    let mut notes = vec![report.metadata.join(", ")];
    notes.extend(report.truncated.then(|| "The file is cut short.".into()));
    notes.extend(
        report.mismatch_frame.map(|frame| format!("Warning: {}", Error::Diverged { frame })),
    );
    Ok(notes)
}

fn choose_cabinet<G: Game>(playback: &Playback<'_, G>, pov: Option<u8>) -> Result<Cabinet> {
    let Some(number) = pov else { return Ok(playback.recorder()) };
    let cabinets = playback.cabinets();
    cabinets.iter().find(|cabinet| cabinet.number() == number).with_context(|| {
        let numbers: Vec<_> = cabinets.iter().map(|cabinet| cabinet.to_string()).collect();
        format!("--pov {number}: the match had only the cabinets {}", numbers.join(", "))
    })
}

fn caption<G: Game>(playback: &Playback<'_, G>, cabinet: Cabinet) -> String {
    if playback.is_exact(cabinet) {
        format!("Cabinet {cabinet}: exactly what it showed")
    } else if playback.knows_round_trip() {
        format!("Cabinet {cabinet}: an estimate from the round trip")
    } else {
        format!("Cabinet {cabinet}: an estimate; no round trip was recorded")
    }
}

/// Frames a second.
fn rate<G: Game>() -> f64 {
    let (frames, seconds) = G::TICK_RATE.ratio();
    f64::from(frames) / f64::from(seconds)
}
