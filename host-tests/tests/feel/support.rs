//! Recorded matches, and the commands that take them.

use base64::prelude::{BASE64_STANDARD, Engine};
use brawl::Brawl;
use embedded_graphics::framebuffer::{Framebuffer, buffer_size};
use embedded_graphics::image::GetPixel;
use embedded_graphics::pixelcolor::raw::{LittleEndian, RawU16};
use embedded_graphics::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use flate2::read::GzDecoder;
use tempfile::TempDir;
use tickstep_hal::{Plain, Playable, Viewer};
use tickstep_host::Scenario;
use tickstep_host::sim::{Simulation, Watcher};

/// The files of a match of brawl.
pub struct Recorded(pub TempDir);

impl Recorded {
    /// `options` are those of `sim`, with each action after an `@`.
    pub fn new(options: &str, watcher: &mut dyn Watcher<Brawl>) -> Self {
        let (directory, mut parts) = (TempDir::new().unwrap(), options.split('@'));
        let mut line: Vec<_> = parts.next().unwrap().split_whitespace().map(String::from).collect();
        line.extend(parts.map(|action| format!("--at={}", action.trim())));
        line.push(format!("--record={}", directory.path().display()));
        Simulation::new(&Scenario::parse(line).unwrap()).unwrap().finish(watcher).unwrap();
        Self(directory)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    /// What the page of `replay view` with these arguments holds, but for its pictures and states.
    pub fn facts(&self, arguments: &str) -> serde_json::Value {
        let page = String::from_utf8(self.export(&format!("view {arguments}")).unwrap()).unwrap();
        let block = page.split_once(r#"id="facts" type="text/plain">"#).unwrap().1;
        let packed = BASE64_STANDARD.decode(block.split_once('<').unwrap().0).unwrap();
        let facts: (serde_json::Value, _) =
            serde_json::from_reader(GzDecoder::new(&packed[..])).unwrap();
        facts.1
    }

    /// Runs a subcommand of `replay`, in which `./` stands for this match's directory, and returns
    /// what it wrote.
    pub fn export(&self, line: &str) -> Result<Vec<u8>, String> {
        let directory = format!("{}/", self.0.path().display());
        let words = ["replay"].into_iter().chain(line.split(' ')).chain(["-o", "./out"]);
        let verdict = tickstep_host::run::<Brawl>(words.map(|word| word.replace("./", &directory)));
        verdict.map(|_| self.read("out")).map_err(|error| format!("{error:#}"))
    }
}

/// The game's picture as red, green, blue and alpha, drawn by embedded-graphics alone.
pub fn rgba(state: &Brawl) -> Vec<u8> {
    const BYTES: usize = buffer_size::<Rgb565>(320, 240);
    let mut screen = Framebuffer::<Rgb565, RawU16, LittleEndian, 320, 240, BYTES>::new();
    let Ok(()) = state.paint(&Viewer::default(), &mut Plain(&mut screen));
    let colours = screen.bounding_box().points().map(|at| Rgb888::from(screen.pixel(at).unwrap()));
    colours.flat_map(|colour| [colour.r(), colour.g(), colour.b(), 255]).collect()
}
