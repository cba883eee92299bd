//! `tickstep replay gif`: a clip of a recording as an animated GIF.

use super::raster::Raster;
use super::{Clip, caption, choose_cabinet};
use crate::pov::{Moment, Playback};
use crate::{files, progress};
use anyhow::{Context, Result, ensure};
use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_6X10};
use embedded_graphics::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::Text;
use serde::Serialize;
use std::path::PathBuf;
use std::{fmt, fs};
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
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wrote {}: {} pictures in {} kB", self.output, self.pictures, self.bytes / 1000)
    }
}

pub(crate) fn run<G: Playable>(args: Args, json: bool) -> Result<bool> {
    let (file, assets) = (files::read(&args.file)?, files::assets(&args.assets)?);
    let playback =
        Playback::<G>::open(&file, &assets).with_context(|| args.file.display().to_string())?;
    let cabinet = choose_cabinet(&playback, args.pov)?;
    let caption = args.pov.map(|_| caption(&playback, cabinet));
    let clip = Clip { to: args.clip.to.or(Some(args.clip.from + DEFAULT_SECONDS)), ..args.clip };
    let stride = (super::rate::<G>() / MAX_PICTURES_PER_SECOND - 0.05).ceil() as usize;
    let moments = clip.of::<G, _>(playback.moments(cabinet)).step_by(stride);
    let pictures =
        moments.map(|moment| compose(&moment, &playback.viewer(cabinet), caption.as_deref()));
    let pictures = progress::spinner().wrap_iter(pictures);
    let (bytes, pictures) = encode(pictures, stride as f64 / super::rate::<G>())?;
    let output = args.output.display().to_string();
    fs::write(&args.output, &bytes).with_context(|| format!("cannot write {output}"))?;
    files::print(&Report { ok: true, output, pictures, bytes: bytes.len() }, json)?;
    Ok(true)
}

/// The confirmed picture and, if there is a caption for it, the player's to its right.
fn compose<G: Playable>(moment: &Moment<G>, viewer: &Viewer<'_>, caption: Option<&str>) -> Raster {
    let Some(caption) = caption else {
        let mut raster = Raster::new(G::SCREEN);
        let Ok(()) = moment.confirmed.paint(viewer, &mut Plain(&mut raster));
        return raster;
    };
    let Size { width, height } = G::SCREEN;
    let mut raster = Raster::new(Size::new(2 * width + GAP, height + CAPTION_HEIGHT));
    let panes = [(0, &moment.confirmed, "Confirmed match"), (width + GAP, &moment.shown, caption)];
    for (left, state, title) in panes {
        let pane = Rectangle::new(Point::new(left as i32, CAPTION_HEIGHT as i32), G::SCREEN);
        let Ok(()) = state.paint(viewer, &mut Plain(&mut raster.clipped(&pane).cropped(&pane)));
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
