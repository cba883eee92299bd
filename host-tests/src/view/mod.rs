//! `tickstep replay view`: recordings or a capture as one self-contained web page.

mod capture;
mod film;
mod footage;
mod ghost;
pub mod gif;
mod history;
mod page;
mod raster;
mod recordings;
mod reel;
mod sprites;
mod states;
mod track;

use crate::files;
use anyhow::{Context, Result, ensure};
use footage::Recording;
use history::{Incident, time_in_words};
use indexmap::IndexSet;
use page::Page;
use recordings::Order;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::{fmt, fs};
use tickstep::Game;
use tickstep::capture::Capture;
use tickstep::file::Header;
use tickstep_hal::Playable;

/// The terminal gets this many events, and the page and the JSON all.
const PRINTED_EVENTS: usize = 30;

/// Writes a page that plays recordings or a capture.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// The recordings (.tsr) of one or more cabinets, or one capture (.tsc)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The cabinet whose view is shown first [default: that of the first file]
    #[arg(long, value_name = "N")]
    pov: Option<u8>,
    /// Another recording, whose players are laid over the match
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
    /// Begins at this time from the first frame: seconds, M:SS or H:MM:SS
    #[arg(long, value_name = "S", default_value_t = 0.0, value_parser = seconds)]
    from: f64,
    /// Ends at this time
    #[arg(long, value_name = "S", value_parser = seconds)]
    to: Option<f64>,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let part =
        |sum: f64, part: &str| Some(60.0 * sum + part.parse::<f64>().ok().filter(|&it| it >= 0.0)?);
    text.splitn(3, ':').try_fold(0.0, part).ok_or("expected seconds as a bare number, or M:SS")
}

impl Clip {
    const EMPTY: &str = "the recording has nothing between --from and --to";

    fn millis(self) -> (f64, f64) {
        (1000.0 * self.from, self.to.map_or(f64::INFINITY, |to| 1000.0 * to))
    }
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    output: String,
    moments: usize,
    bytes: usize,
    /// The right-hand picture is not exactly what was shown, or not throughout.
    estimate: bool,
    caption: String,
    notes: Vec<String>,
    events: Vec<Incident>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "wrote {}: {} moments in {} kB", self.output, self.moments, self.bytes / 1000)?;
        let lines = self.notes.iter().chain([&self.caption]).filter(|line| !line.is_empty());
        lines.into_iter().try_for_each(|line| writeln!(f, "{line}"))?;
        for Incident { time, length, cabinet, text, .. } in self.events.iter().take(PRINTED_EVENTS)
        {
            let length = length.map_or(String::new(), |it| format!("{:.1} s", it / 1000.0));
            writeln!(f, "{:>9} {length:>8}  cabinet {cabinet} {text}", time_in_words(*time))?;
        }
        match self.events.len().saturating_sub(PRINTED_EVENTS) {
            0 => Ok(()),
            more => writeln!(f, "and {more} more on the page"),
        }
    }
}

pub(crate) fn run<G: Playable>(args: Args, json: bool) -> Result<bool> {
    files::ensure_not_input(
        &args.output,
        args.files.iter().chain(&args.ghost).chain(&args.assets),
    )?;
    let assets = files::assets(&args.assets)?;
    let (mut page, is_exact) = match &args.files[..] {
        [path] => match files::read(path)? {
            file if is_capture(path, &file) => (capture_page::<G>(&args, &file, &assets)?, true),
            file => {
                let recording = Recording::new(path, base_name(path), file, true)?;
                recordings_page::<G>(&args, vec![recording], &assets)?
            }
        },
        paths => {
            let (recordings, left_out) = read_several(paths)?;
            let (mut page, is_exact) = recordings_page::<G>(&args, recordings, &assets)?;
            page.notes.extend(left_out);
            (page, is_exact)
        }
    };
    let names = match &args.files[..] {
        [first, _, _, _, _, ..] => {
            format!("{} and {} more", base_name(first), args.files.len() - 1)
        }
        few => Vec::from_iter(few.iter().map(|path| base_name(path))).join(", "),
    };
    page.title = format!("{}: {names}", G::ID.name());
    let (html, output) = (page.html(G::SCREEN)?, args.output.display().to_string());
    fs::write(&args.output, &html).with_context(|| format!("cannot write {output}"))?;
    let captions: IndexSet<_> = page.tracks[0].captions.iter().map(|it| &*it.1[1]).collect();
    let report = Report {
        ok: true,
        output,
        moments: page.tracks[0].len(),
        bytes: html.len(),
        estimate: !is_exact,
        caption: Vec::from_iter(captions).join("\n"),
        notes: [page.about, page.notes].concat(),
        events: page.incidents,
    };
    files::print(&report, json)?;
    Ok(true)
}

fn is_capture(path: &Path, file: &[u8]) -> bool {
    Capture::open(file).is_ok() || path.extension().is_some_and(|it| it == "tsc")
}

/// Also returns a note on each file that is of no use.
fn read_several(paths: &[PathBuf]) -> Result<(Vec<Recording>, Vec<String>)> {
    let (mut recordings, mut left_out) = (Vec::new(), Vec::new());
    for path in paths {
        let (name, file) = (base_name(path), files::read(path)?);
        if is_capture(path, &file) {
            left_out.push(format!("{name} is left out: a capture needs a page of its own."));
            continue;
        }
        match Recording::new(path, name.clone(), file, false) {
            Ok(recording) => recordings.push(recording),
            Err(error) => left_out.push(format!("{name} is left out: {}.", error.root_cause())),
        }
    }
    ensure!(!recordings.is_empty(), left_out.join("\n"));
    Ok((recordings, left_out))
}

fn capture_page<G: Playable>(args: &Args, file: &[u8], assets: &[u8]) -> Result<Page> {
    let plain = args.pov.is_none() && args.ghost.is_none() && args.clip == Clip::default();
    ensure!(plain, "--pov, --ghost, --from and --to are for recordings, not for captures");
    let path = &args.files[0];
    capture::page::<G>(&base_name(path), file, assets).with_context(|| path.display().to_string())
}

fn recordings_page<G: Playable>(
    args: &Args,
    recordings: Vec<Recording>,
    assets: &[u8],
) -> Result<(Page, bool)> {
    let read = |path: &Path| Recording::new(path, ghost_name(path), files::read(path)?, true);
    let ghost = args.ghost.as_deref().map(read).transpose()?;
    recordings::page::<G>(Order { recordings, ghost, pov: args.pov, clip: args.clip, assets })
}

fn base_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// With its directory, since another run's files have the same names.
fn ghost_name(path: &Path) -> String {
    let directory = path.parent().and_then(Path::file_name).unwrap_or_default();
    Path::new(directory).join(base_name(path)).display().to_string()
}

/// The note on a file that `G` cannot play.
fn other_rules<G: Game>(name: &str, header: &Header) -> String {
    format!(
        "{name}: it is from rules {}, and this game has rules {}, so there are no pictures or states.",
        header.rules,
        G::ID.rules()
    )
}

/// Frames a second.
fn rate<G: Game>() -> f64 {
    let (frames, seconds) = G::TICK_RATE.ratio();
    f64::from(frames) / f64::from(seconds)
}
