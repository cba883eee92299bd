//! The tiles of the five terrains: sea, shallows, sand, grass and concrete, each on the one before.

use crate::picture::{Picture, noise};

/// The letters of the ground's sixteen colours, in the order of `src/paint/palettes.rs`.
pub const INKS: &str = "~-=+*sS,'\"#.:_yr";

const SIDE: i32 = 16;
const CONCRETE: usize = 4;
const VARIANTS: i32 = 4;

fn ink(letter: u8) -> u8 {
    INKS.find(char::from(letter)).unwrap() as u8
}

fn texture(terrain: usize, variant: i32, x: i32, y: i32) -> u8 {
    let grain = |x, y| noise(x, y, variant) % 64;
    // In turn, the variants of water make ripples grow and fade.
    let ripple = || {
        let length = [0, 3, 5, 3][((noise(x / 8, y, 9) / 8 + variant) % VARIANTS) as usize];
        noise(x / 8, y, 9) % 7 == 0 && (x % 8 - 4).abs() * 2 < length
    };
    ink(match terrain {
        0 if ripple() => b'-',
        0 => b'~',
        1 if ripple() => b'+',
        1 => b'=',
        2 if grain(x, y) < 3 => b'S',
        2 => b's',
        3 if grain(x, y) < 2 => b'\'',
        3 if grain(x, y - 1) < 2 || grain(x / 2, y + 20) < 1 => b'"',
        3 => b',',
        _ if x == 0 || y == 0 || grain(x, y) < 1 => b'_',
        _ => b'.',
    })
}

/// For each terrain but the sea, sixteen tiles: bits 0 to 3 of a tile's number tell whether the
/// terrain is at its top left, top right, bottom left and bottom right corner.
pub fn shores() -> Vec<Picture> {
    let tile = |terrain: usize, corners: i32| {
        Picture::new(SIDE, SIDE, |x, y| {
            // From 0 where the terrain is at no corner near by, to 1024.
            let weight = |at: i32, far: bool| if far { 2 * at + 1 } else { 2 * (SIDE - at) - 1 };
            let present = (0..4).filter(|corner| corners >> corner & 1 == 1);
            let weights = present.map(|it| weight(x, it & 1 == 1) * weight(y, it & 2 == 2));
            let height = match terrain {
                CONCRETE => weights.max().map_or(0, |_| slab(corners, x, y)),
                _ => weights.sum::<i32>() + noise(x / 2, y / 2, 5) % 120 - 60,
            };
            match (terrain, height) {
                (1, 400..620) if (x + y) % 2 == 0 => ink(b'='),
                (1, ..620) => texture(0, 0, x, y),
                (2, 210..330) => ink(b'+'),
                (2, 330..430) => ink(b'*'),
                (2, 430..540) | (3, 400..500) => ink(b'S'),
                (3, 500..590) | (CONCRETE, 400..500) => ink(b'"'),
                (CONCRETE, 500..600) => ink(b':'),
                (_, ..500) => texture(terrain - 1, 0, x, y),
                _ => texture(terrain, 0, x, y),
            }
        })
    };
    (1..=CONCRETE).flat_map(|terrain| (0..16).map(move |corners| tile(terrain, corners))).collect()
}

/// The height of concrete, whose edges are straight.
fn slab(corners: i32, x: i32, y: i32) -> i32 {
    let covers = |x: i32, y: i32| corners >> (i32::from(x >= 8) + 2 * i32::from(y >= 8)) & 1 == 1;
    let around =
        |reach: i32| (0..9).map(move |n| (x + (n % 3 - 1) * reach, y + (n / 3 - 1) * reach));
    match covers(x, y) {
        true if around(2).all(|(x, y)| covers(x, y)) => 1024,
        true => 550,
        false if around(1).any(|(x, y)| covers(x, y)) => 450,
        false => 0,
    }
}

/// For each terrain, four tiles of nothing else.
pub fn plains() -> Vec<Picture> {
    let tile = |terrain, variant| Picture::new(SIDE, SIDE, |x, y| texture(terrain, variant, x, y));
    (0..=CONCRETE).flat_map(|it| (0..VARIANTS).map(move |variant| tile(it, variant))).collect()
}
