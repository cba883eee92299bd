//! A rooftop at sunset.

use super::easel::Easel;
use crate::picture::{COLUMNS, FLOOR, FOOTER_ROW, WIDTH};
use gba::video::Tile4;
use tickstep::math::Rng;

/// Eight bands of sky from the top, and then the inks below.
pub const COLOURS: [u32; 16] = [
    0, 0x181038, 0x281848, 0x381c58, 0x50245c, 0x702c64, 0x983c68, 0xc05464, 0xe87858, 0xffc078,
    0x583058, 0x2c1c44, 0x906068, 0x5c4c68, 0x987488, 0x140c24,
];
const SUN: u8 = 9;
const FAR_CITY: u8 = 10;
const CITY: u8 = 11;
const WINDOW: u8 = 12;
const ROOF: u8 = 13;
const LEDGE: u8 = 14;
const FOOTER: u8 = 15;

const EDGE: i32 = FLOOR - 8;
const BAND: i32 = 14;

pub fn paint_scenery(tiles: &mut [Tile4]) {
    let easel = &mut Easel::new(tiles, COLUMNS);
    for band in 0..8 {
        let (top, ink) = (band * BAND, 1 + band as u8);
        easel.block([0, top, WIDTH, if band == 7 { EDGE - top } else { BAND }], ink);
        // A stray line of each band softens the step to it.
        easel.block([0, top - 2, WIDTH, 1], ink);
    }
    // A fixed seed builds the same city every time.
    let mut rng = Rng::new(5);
    let mut below = |bound| rng.below(bound) as i32;
    for _ in 0..24 {
        easel.block([below(WIDTH as u32), 26 + below(30), 1, 1], LEDGE);
    }
    easel.disc((172, 88), 48, SUN);
    for left in (-6..WIDTH).step_by(13) {
        let top = EDGE - 26 - below(22);
        easel.block([left, top, 13, EDGE - top], FAR_CITY);
    }
    for left in (0..WIDTH).step_by(21) {
        let top = EDGE - 12 - below(26);
        easel.block([left, top, 18, EDGE - top], CITY);
        for y in (top + 3..EDGE - 4).step_by(6) {
            easel.block([left + 3 + 5 * below(3), y, 2, 3], WINDOW);
        }
    }
    let footer = 8 * FOOTER_ROW as i32 - 2;
    easel.block([0, EDGE, WIDTH, footer - EDGE], ROOF);
    easel.block([0, EDGE, WIDTH, 2], LEDGE);
    easel.block([0, footer, WIDTH, 10], FOOTER);
}
