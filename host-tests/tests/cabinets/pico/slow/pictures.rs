//! What reaches the display, against what the std build paints.

use super::{FIRST, scenario, seconds};
use embedded_graphics::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use std::convert::Infallible;
use std::fs::File;
use std::path::Path;
use std::time::Duration;
use tickstep::recording::Replay;
use tickstep::{Cabinet, SeatSet};
use tickstep_hal::{Plain, Playable, Viewer};
use tickstep_host::boards::pico::{Extras, Firmware, Room, Watcher};
use tickstep_pico_emulator::{Event, Picture};

pub struct Sheet(pub Vec<u16>);

impl Sheet {
    pub fn black() -> Self {
        Self(vec![0; Picture::WIDTH * Picture::HEIGHT])
    }
}

impl OriginDimensions for Sheet {
    fn size(&self) -> Size {
        Size::new(Picture::WIDTH as u32, Picture::HEIGHT as u32)
    }
}

impl DrawTarget for Sheet {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        all: I,
    ) -> Result<(), Infallible> {
        let area = self.bounding_box();
        for Pixel(at, colour) in all.into_iter().filter(|pixel| area.contains(pixel.0)) {
            self.0[at.y as usize * Picture::WIDTH + at.x as usize] = colour.into_storage();
        }
        Ok(())
    }
}

#[derive(Default)]
struct Album(Vec<Picture>);

impl Watcher for Album {
    fn event(&mut self, _: Duration, cabinet: Cabinet, event: &Event) {
        if let (FIRST, Event::Shown(picture)) = (cabinet, event) {
            self.0.push(picture.clone());
        }
    }
}

/// The pictures of a GIF from `seconds` on.
fn film_after(path: &Path, seconds: f64) -> Vec<Vec<u16>> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut sheet, mut time, mut film) = (Sheet::black(), 0.0, Vec::new());
    for frame in
        options.read_info(File::open(path).unwrap()).unwrap().into_iter().map(Result::unwrap)
    {
        let pixels = sheet.0[usize::from(frame.top) * Picture::WIDTH..].iter_mut();
        for (pixel, &[red, green, blue, alpha]) in pixels.zip(frame.buffer.as_chunks().0) {
            if alpha != 0 {
                *pixel = Rgb565::from(Rgb888::new(red, green, blue)).into_storage();
            }
        }
        film.extend((time >= seconds).then(|| sheet.0.clone()));
        time += f64::from(frame.delay) / 100.0;
    }
    film
}

/// In delay mode a cabinet shows only confirmed frames. Each whole picture from `from` seconds on
/// must be a later one than the picture before, so a torn or repeated picture fails.
fn assert_each_picture_is_a_later_frame<G: Playable>(options: &str, from: f64, length: f64) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    let end = from + length;
    let scenario =
        scenario(&format!("{options} --mode delay --seconds {end} --record {}", path.display()));
    let extras = Extras { screen: Some(path.into()), ..Extras::default() };
    let firmware = Firmware::find::<G>(None).unwrap();
    let (mut room, mut album) =
        (Room::<G>::new(&scenario, &firmware, &extras).unwrap(), Album::default());
    room.run_until(seconds(from), &mut ()).unwrap();
    room.run_until(seconds(end), &mut album).unwrap();
    assert!(room.finish(&mut ()).unwrap().ok);
    assert!(album.0.len() as f64 > 30.0 * length, "only {} pictures", album.0.len());

    let film = film_after(&path.join("cabinet-0.gif"), from + 0.1);
    assert!(film.len() as f64 > 20.0 * length, "only {} pictures in the GIF", film.len());
    assert!(film.iter().all(|filmed| album.0.iter().any(|picture| picture.pixels() == filmed)));

    let recording = std::fs::read(path.join("cabinet-0.tsr")).unwrap();
    let mut replay = Replay::<G, _>::open(&recording[..], &[]).unwrap();
    let mut frames = std::iter::from_fn(|| {
        replay.advance().unwrap()?;
        let mut sheet = Sheet::black();
        let Ok(()) =
            replay.state().paint(&Viewer::new(SeatSet::from_bits(1), &[]), &mut Plain(&mut sheet));
        Some(sheet.0)
    });
    for (index, picture) in album.0.iter().enumerate() {
        assert!(
            frames.any(|frame| frame == picture.pixels()),
            "picture {index} is of no later frame"
        );
    }
    assert!(album.0.windows(2).filter(|pair| pair[0] != pair[1]).count() > album.0.len() / 2);
}

#[test]
fn each_picture_of_brawl_is_one_confirmed_frame() {
    assert_each_picture_is_a_later_frame::<brawl::Brawl>("--rtt 40", 5.0, 4.0);
}

#[cfg(feature = "raid")]
#[test]
fn each_picture_of_raid_is_one_confirmed_frame() {
    assert_each_picture_is_a_later_frame::<raid::Raid>("--rtt 40", 5.0, 3.0);
}
