//! What a display showed, as an animated GIF that is written while the match goes on.

use anyhow::{Context, Result};
use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::pixelcolor::{Rgb565, Rgb888, RgbColor};
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;
use tickstep_pico_emulator::Picture;

/// Browsers slow down a GIF whose pictures last under 2/100 s.
const PICTURES_PER_SECOND: u32 = 30;
/// After so long without a whole picture, the display is filmed as it is.
const PATIENCE: Duration = Duration::from_millis(250);

/// A picture of a display.
pub(crate) trait Still: Clone {
    const WIDTH: usize;
    const HEIGHT: usize;

    /// RGB565, row by row.
    fn pixels(&self) -> &[u16];
}

impl Still for Picture {
    const WIDTH: usize = Picture::WIDTH;
    const HEIGHT: usize = Picture::HEIGHT;

    fn pixels(&self) -> &[u16] {
        Picture::pixels(self)
    }
}

pub(crate) struct Film<P = Picture> {
    path: PathBuf,
    encoder: Encoder<BufWriter<File>>,
    /// The last whole picture, and when it came.
    whole: Option<(Duration, P)>,
    exposures: u32,
    filmed: Option<P>,
    /// The last frame and when it began, in hundredths. It is written once its length is known.
    pending: Option<(Frame<'static>, u32)>,
}

impl<P: Still> Film<P> {
    pub fn create(path: PathBuf) -> Result<Self> {
        let begin = || -> Result<_> {
            let file = BufWriter::new(File::create(&path)?);
            let mut encoder = Encoder::new(file, P::WIDTH as u16, P::HEIGHT as u16, &[])?;
            encoder.set_repeat(Repeat::Infinite)?;
            Ok(encoder)
        };
        let encoder = begin().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path, encoder, whole: None, exposures: 0, filmed: None, pending: None })
    }

    pub fn note_whole(&mut self, time: Duration, picture: P) {
        self.whole = Some((time, picture));
    }

    /// The display has gone dark.
    pub fn forget_whole(&mut self) {
        self.whole = None;
    }

    pub fn is_due(&self, now: Duration) -> bool {
        now >= Duration::from_secs(self.exposures.into()) / PICTURES_PER_SECOND
    }

    /// Films the last whole picture, or else the `screen`, if it is time to.
    pub fn expose(&mut self, now: Duration, screen: impl FnOnce() -> P) -> Result<()> {
        if !self.is_due(now) {
            return Ok(());
        }
        let recent = self.whole.as_ref().filter(|(time, _)| now < *time + PATIENCE);
        let picture = recent.map_or_else(screen, |(_, picture)| picture.clone());
        if let Some(frame) = changes(self.filmed.as_ref(), &picture) {
            self.write_pending()?;
            (self.pending, self.filmed) = (Some((frame, self.hundredths())), Some(picture));
        }
        self.exposures += 1;
        Ok(())
    }

    fn hundredths(&self) -> u32 {
        self.exposures * 100 / PICTURES_PER_SECOND
    }

    fn write_pending(&mut self) -> Result<()> {
        let Some((mut frame, began)) = self.pending.take() else { return Ok(()) };
        frame.delay = u16::try_from(self.hundredths() - began).unwrap_or(u16::MAX);
        self.encoder
            .write_frame(&frame)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn finish(mut self) -> Result<()> {
        self.write_pending()?;
        let flush = || -> Result<()> { Ok(self.encoder.into_inner()?.flush()?) };
        flush().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// The rows that differ, with the pixels that do not as transparent. `None` if none differs.
fn changes<P: Still>(before: Option<&P>, after: &P) -> Option<Frame<'static>> {
    let (before, after) = (before.map(P::pixels), after.pixels());
    let span = |rows: Range<usize>| rows.start * P::WIDTH..rows.end * P::WIDTH;
    let differs =
        |&row: &usize| before.is_none_or(|it| it[span(row..row + 1)] != after[span(row..row + 1)]);
    let rows = (0..P::HEIGHT).find(differs)?..(0..P::HEIGHT).rfind(differs)? + 1;
    let pixels = span(rows.clone()).map(|index| {
        Some(after[index]).filter(|&it| before.is_none_or(|before| before[index] != it))
    });
    let (width, height) = (P::WIDTH as u16, rows.len() as u16);
    let mut frame = match exact_palette(pixels.clone()) {
        Some((indices, palette)) => {
            Frame::from_palette_pixels(width, height, indices, palette, Some(0))
        }
        None => {
            let rgba = pixels.flat_map(|pixel| pixel.map_or([0; 4], opaque));
            Frame::from_rgba_speed(width, height, &mut Vec::from_iter(rgba), 10)
        }
    };
    (frame.top, frame.dispose) = (rows.start as u16, DisposalMethod::Keep);
    Some(frame)
}

/// Each pixel's index, with 0 for transparent, and the palette. `None` beyond 255 colours.
fn exact_palette(pixels: impl Iterator<Item = Option<u16>>) -> Option<(Vec<u8>, Vec<u8>)> {
    let (mut index_of, mut indices, mut palette) = (vec![0; 1 << 16], Vec::new(), vec![0; 3]);
    for pixel in pixels {
        let Some(colour) = pixel else {
            indices.push(0);
            continue;
        };
        let index = &mut index_of[usize::from(colour)];
        if *index == 0 {
            *index = u8::try_from(palette.len() / 3).ok()?;
            palette.extend(&opaque(colour)[..3]);
        }
        indices.push(*index);
    }
    Some((indices, palette))
}

fn opaque(pixel: u16) -> [u8; 4] {
    let colour = Rgb888::from(Rgb565::from(RawU16::new(pixel)));
    [colour.r(), colour.g(), colour.b(), u8::MAX]
}
