//! Explosions: puffs that fly apart, cool from white to smoke and shrink.

use crate::INKS;
use crate::picture::{Picture, noise};
use std::f64::consts::TAU;

const HEAT: &[u8] = b"wwyyooRRrdd";
const PUFFS: i32 = 7;

pub fn explosion(side: i32, frames: i32) -> Vec<Picture> {
    let frame = |frame| {
        let time = f64::from(frame) / f64::from(frames - 1);
        Picture::new(side, side, |x, y| {
            let scaled = |at: i32| (2.0 * f64::from(at) + 1.0) / f64::from(side) - 1.0;
            let depths = (0..PUFFS).map(|puff| depth(puff, time, scaled(x), scaled(y)));
            let depth = depths.fold(0.0, f64::max);
            let coolness = time * 9.0 + (1.0 - depth) * 5.5 - 2.0;
            let ink = HEAT[(coolness as usize).min(HEAT.len() - 1)];
            if depth > 0.0 { INKS.find(char::from(ink)).unwrap() as u8 } else { 0 }
        })
    };
    (0..frames).map(frame).collect()
}

/// 1 at the middle of a puff and 0 at its edge. The picture reaches from -1 to 1.
fn depth(puff: i32, time: f64, x: f64, y: f64) -> f64 {
    let dice = |seed| f64::from(noise(puff, 0, seed)) / 65536.0;
    let (away, radius) = match puff {
        0 => (0.0, 0.75 - 1.6 * (time - 0.15).abs().powf(1.3)),
        _ => (0.2 + time.sqrt() * (0.4 + 0.2 * dice(1)), 0.48 - 0.5 * (time - 0.3).abs()),
    };
    let (sine, cosine) = ((f64::from(puff) + 0.6 * dice(2)) * TAU / f64::from(PUFFS - 1)).sin_cos();
    if radius > 0.0 { 1.0 - (x - away * cosine).hypot(y - away * sine) / radius } else { 0.0 }
}
