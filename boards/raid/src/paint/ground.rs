//! Chooses tiles. A letter of the map gives the terrain at the top left corner of its cell, so a
//! cell whose corners differ is a shore; and it may put something on a cell whose corners agree.

use crate::assets::{Assets, art};

/// For each letter, its terrain, from 0 for the sea. An unknown letter is sea.
static TERRAINS: [u8; 256] = {
    let (mut terrains, mut letter) = ([0; 256], 0);
    while letter < terrains.len() {
        terrains[letter] = match letter as u8 {
            b'-' => 1,
            b'.' | b'o' => 2,
            b',' | b'f' => 3,
            b'#' | b'|' | b'H' | b'O' | b'T' => 4,
            _ => 0,
        };
        letter += 1;
    }
    terrains
};

/// `ripple` animates the water.
#[inline]
pub(super) fn tile(assets: Assets<'_>, column: i32, row: i32, ripple: u16) -> u16 {
    let terrain = |right, down| TERRAINS[usize::from(assets.cell(column + right, row + down))];
    let (a, b, c, d) = (terrain(0, 0), terrain(1, 0), terrain(0, 1), terrain(1, 1));
    if a != b || a != c || a != d {
        let top = a.max(b).max(c).max(d);
        let corner = |terrain: u8, bit: u16| if terrain == top { bit } else { 0 };
        let corners = corner(a, 1) | corner(b, 2) | corner(c, 4) | corner(d, 8);
        return art::SHORES + 16 * u16::from(top - 1) + corners;
    }
    let scatter =
        ((column * 5 + (row & 127) * 71) as u32).wrapping_pow(2).wrapping_mul(0x9e37_79b1);
    let variant = (scatter >> 30) as u16;
    match assets.cell(column, row) {
        b'o' => art::ROCKS,
        b'f' => art::TREES + variant % 2,
        b'|' => art::RUNWAY,
        b'H' => art::HANGAR,
        b'O' => art::TANK,
        b'T' => art::EMPLACEMENT,
        _ => art::PLAINS + 4 * u16::from(a) + (variant + if a < 2 { ripple } else { 0 }) % 4,
    }
}
