//! Brawl's state-aware predictor against repeating the last input, on pad traces or on the bot.
//!
//! `cargo run --release -p tickstep-host --example predictors -- [TRACE]...`

use anyhow::Result;
use brawl::Brawl;
use embedded_graphics::framebuffer::{Framebuffer, buffer_size};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::pixelcolor::raw::{LittleEndian, RawU16};
use std::fs;
use tickstep::{Cabinet, Seat};
use tickstep_hal::{Plain, Playable, Viewer};
use tickstep_host::pov::Playback;
use tickstep_host::{Scenario, sim};

type Screen =
    Framebuffer<Rgb565, RawU16, LittleEndian, 320, 240, { buffer_size::<Rgb565>(320, 240) }>;

/// Sums over every picture that either cabinet showed.
#[derive(Default)]
struct Errors {
    pictures: f64,
    corrections: f64,
    wrong_pictures: f64,
    wrong_pixels: f64,
    distance: f64,
}

fn main() -> Result<()> {
    let mut traces: Vec<_> = std::env::args().skip(1).map(Some).collect();
    traces.push(None);
    println!(
        "| input | predictor | misses a second | wrong pictures | wrong pixels | rival off by |"
    );
    println!("|---|---|---|---|---|---|");
    for trace in &traces {
        for (name, settings) in [("repeat", "0"), ("state", "0,0,0,1")] {
            let errors = measure(trace.as_deref(), settings)?;
            let mean = |sum: f64| sum / errors.pictures;
            println!(
                "| {} | {name} | {:.2} | {:.1}% | {:.0} | {:.2} px |",
                trace.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or("bot"),
                60.0 * mean(errors.corrections),
                100.0 * mean(errors.wrong_pictures),
                mean(errors.wrong_pixels),
                mean(errors.distance),
            );
        }
    }
    Ok(())
}

/// Plays the whole trace, or the bot for five minutes, at a round trip of 120 ms.
fn measure(trace: Option<&str>, settings: &str) -> Result<Errors> {
    let lines = trace.map(fs::read_to_string).transpose()?.map(|text| text.lines().count());
    let directory = tempfile::tempdir()?;
    let mut line = vec![
        "--rtt=120".into(),
        "--record-view".into(),
        format!("--record={}", directory.path().display()),
        format!("--settings={settings}"),
        format!("--seconds={}", lines.map_or(300, |lines| lines / 60)),
    ];
    line.extend(trace.map(|path| format!("--inputs={path}")));
    sim::play::<Brawl>(&Scenario::parse(line)?)?;
    let mut errors = Errors::default();
    for number in 0..2 {
        let file = fs::read(directory.path().join(format!("cabinet-{number}.tsr")))?;
        for moment in Playback::<Brawl>::open(&file, &[])?.moments(Cabinet::new(number)) {
            errors.pictures += 1.0;
            errors.corrections += f64::from(moment.corrected > 0);
            if moment.shown != moment.confirmed {
                errors.compare(&moment.shown, &moment.confirmed, Seat::new(1 - number));
            }
        }
    }
    Ok(errors)
}

impl Errors {
    fn compare(&mut self, shown: &Brawl, confirmed: &Brawl, rival: Seat) {
        let [one, other] = [shown, confirmed].map(|state| {
            let mut screen = Box::new(Screen::new());
            let Ok(()) = state.paint(&Viewer::default(), &mut Plain(&mut *screen));
            screen
        });
        let pixels = one.data().as_chunks::<2>().0.iter().zip(other.data().as_chunks::<2>().0);
        let wrong = pixels.filter(|(one, other)| one != other).count();
        self.wrong_pixels += wrong as f64;
        self.wrong_pictures += f64::from(wrong > 0);
        if let Some((seen, truth)) = shown.locate(rival).zip(confirmed.locate(rival)) {
            self.distance += f64::from((seen - truth).length().bits()) / 65_536.0;
        }
    }
}
