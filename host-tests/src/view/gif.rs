//! `tickstep replay gif`: a clip of a recording as an animated GIF.

use super::footage::{self, Recording, Shot};
use super::raster::Raster;
use super::{Clip, history};
use crate::{files, progress};
use anyhow::{Context, Result, ensure};
use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_6X10};
use embedded_graphics::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::Text;
use serde::Serialize;
use std::path::PathBuf;
use std::{fmt, fs, iter};
use tickstep::Cabinet;
use tickstep_hal::{Plain, Playable, Viewer};

const DEFAULT_SECONDS: f64 = 10.0;
/// Browsers slow down a GIF whose pictures last under 2/100 s.
const MAX_PICTURES_PER_SECOND: f64 = 30.0;
const CAPTION_HEIGHT: u32 = 14;
const GAP: u32 = 4;

/// Exports a clip of a recording, ten seconds unless `--to` says otherwise.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// The recording (.tsr)
    file: PathBuf,
    /// Puts what this cabinet showed beside the confirmed match
    #[arg(long, value_name = "N")]
    pov: Option<u8>,
    #[command(flatten)]
    clip: Clip,
    /// The file to write
    #[arg(short, long, value_name = "CLIP.gif")]
    output: PathBuf,
    /// The game's read-only assets, if it has any
    #[arg(long, value_name = "FILE")]
    assets: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    output: String,
    pictures: usize,
    bytes: usize,
    /// What is damaged in the recording.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.warning.iter().try_for_each(|warning| writeln!(f, "{warning}"))?;
        write!(f, "wrote {}: {} pictures in {} kB", self.output, self.pictures, self.bytes / 1000)
    }
}

pub(crate) fn run<G: Playable>(args: Args, json: bool) -> Result<bool> {
    files::ensure_not_input(&args.output, iter::once(&args.file).chain(&args.assets))?;
    let (file, assets) = (files::read(&args.file)?, files::assets(&args.assets)?);
    let mut recording = Recording::new(&args.file, super::base_name(&args.file), file, true)?;
    history::align(iter::once(&mut recording.outline));
    let (playback, outline) = (recording.play::<G>(&assets)?, &recording.outline);
    let pov = args.pov.map(|pov| footage::choose_cabinet(pov, playback.cabinets())).transpose()?;
    let cabinet = pov.unwrap_or(playback.recorder());
    let clip = Clip { to: args.clip.to.or(Some(args.clip.from + DEFAULT_SECONDS)), ..args.clip };
    let seconds = (super::rate::<G>() / MAX_PICTURES_PER_SECOND - 0.05).ceil() / super::rate::<G>();
    let (from, to) = (clip.millis().0, clip.millis().1.min(outline.end()));
    let times = (0..).map(|count| from + 1000.0 * seconds * f64::from(count));
    let (mut shots, mut shown) =
        (footage::shots(outline, &playback, cabinet, clip).peekable(), None);
    // A picture is of the middle of its tick, so that rounding never repeats or skips a frame.
    let middles = times.map(|time| time + outline.period() / 2.0).take_while(|&time| time < to);
    let pictures = middles.map(|time| {
        while let Some(shot) = shots.next_if(|shot| shot.time <= time || shown.is_none()) {
            shown = Some(shot);
        }
        let shot = shown.as_ref().filter(|shot| time < shot.stretch.end_of_pictures());
        compose(shot, &playback.viewer(cabinet), pov)
    });
    let (bytes, pictures) = encode(progress::spinner().wrap_iter(pictures), seconds)?;
    let output = args.output.display().to_string();
    fs::write(&args.output, &bytes).with_context(|| format!("cannot write {output}"))?;
    let warning = outline.damage.clone();
    files::print(&Report { ok: true, output, pictures, bytes: bytes.len(), warning }, json)?;
    Ok(true)
}

/// The confirmed picture and, for a `pov`, that cabinet's to its right. What is not known is black.
fn compose<G: Playable>(
    shot: Option<&Shot<'_, G>>,
    viewer: &Viewer<'_>,
    pov: Option<Cabinet>,
) -> Raster {
    let confirmed = shot.map(|shot| &shot.moment.confirmed);
    let Some(cabinet) = pov else {
        let mut raster = Raster::new(G::SCREEN);
        if let Some(state) = confirmed {
            let Ok(()) = state.paint(viewer, &mut Plain(&mut raster));
        }
        return raster;
    };
    let (shown, caption) = match shot.map(|shot| (&shot.moment.shown, shot.fidelity)) {
        Some((shown, Some(fidelity))) => (Some(shown), fidelity.caption(cabinet)),
        Some((_, None)) => (None, format!("Cabinet {cabinet}: not in this match")),
        None => (None, "Nothing was recorded".into()),
    };
    let Size { width, height } = G::SCREEN;
    let mut raster = Raster::new(Size::new(2 * width + GAP, height + CAPTION_HEIGHT));
    let panes = [(0, confirmed, "Confirmed match"), (width + GAP, shown, &caption)];
    for (left, state, title) in panes {
        let pane = Rectangle::new(Point::new(left as i32, CAPTION_HEIGHT as i32), G::SCREEN);
        if let Some(state) = state {
            let Ok(()) = state.paint(viewer, &mut Plain(&mut raster.clipped(&pane).cropped(&pane)));
        }
        let style = MonoTextStyle::new(&FONT_6X10, Rgb565::WHITE);
        let Ok(_) = Text::new(title, Point::new(left as i32 + 4, 9), style).draw(&mut raster);
    }
    raster
}

/// Returns the file and the number of pictures, each of which lasts `seconds`.
fn encode(pictures: impl Iterator<Item = Raster>, seconds: f64) -> Result<(Vec<u8>, usize)> {
    let mut pictures = pictures.peekable();
    let size = pictures.peek().context(Clip::EMPTY)?.size();
    ensure!(
        size.width.max(size.height) <= u32::from(u16::MAX),
        "the screen is too large for a GIF"
    );
    let (width, height) = (size.width as u16, size.height as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let (mut before, mut count) = (Vec::new(), 0);
    // Delays are whole hundredths, so they take turns to keep the true speed.
    let hundredths = |count: usize| (count as f64 * seconds * 100.0).round();
    for picture in pictures {
        // What has not changed is transparent, which compresses to almost nothing.
        let rgba = picture.pixels.iter().enumerate().flat_map(|(index, &pixel)| {
            let colour = Rgb888::from(pixel);
            if before.get(index) == Some(&pixel) {
                [0; 4]
            } else {
                [colour.r(), colour.g(), colour.b(), 255]
            }
        });
        let mut frame = gif::Frame::from_rgba_speed(width, height, &mut Vec::from_iter(rgba), 10);
        frame.delay = (hundredths(count + 1) - hundredths(count)) as u16;
        frame.dispose = gif::DisposalMethod::Keep;
        encoder.write_frame(&frame)?;
        (before, count) = (picture.pixels, count + 1);
    }
    Ok((encoder.into_inner()?, count))
}
