//! The sprites, and where in video memory each has its tiles.

use super::FIGURE_TILES;
use super::easel::Easel;
use super::palette::ink;
use gba::video::Tile4;
use tickstep::Seat;

/// The letters that come large.
const CAPITALS: core::ops::Range<u8> = b' '..b'Z' + 1;
const FIRST_CAPITAL: u16 = 80;
/// Of all but the fighters, whose tiles follow.
pub const PROP_TILES: usize = FIRST_CAPITAL as usize + 4 * (CAPITALS.end - CAPITALS.start) as usize;

#[derive(Clone, Copy)]
pub enum Prop {
    Fireball,
    /// The fireball's other look.
    Flare,
    Shield,
    Shadow,
    Fence,
    /// Hangs over the player's own fighter.
    Pointer,
    Spark,
    Capital(u8),
    Fighter(Seat),
}

impl Prop {
    /// Its first tile, and its size: it is a square of `8 << size` pixels.
    #[inline(always)]
    pub fn tiles(self) -> (u16, u16) {
        match self {
            Self::Fireball => (0, 2),
            Self::Flare => (16, 2),
            Self::Shield => (32, 2),
            Self::Fence => (48, 2),
            Self::Shadow => (64, 1),
            Self::Spark => (68, 1),
            Self::Pointer => (72, 0),
            Self::Capital(letter) => (FIRST_CAPITAL + 4 * u16::from(letter - CAPITALS.start), 1),
            Self::Fighter(seat) => ((PROP_TILES + FIGURE_TILES * seat.index()) as u16, 3),
        }
    }

    fn easel(self, tiles: &mut [Tile4]) -> Easel<'_> {
        let (first, size) = self.tiles();
        Easel::new(&mut tiles[first.into()..][..1 << (2 * size)], 1 << size)
    }
}

pub fn paint_props(tiles: &mut [Tile4], font: impl Fn(u8) -> Tile4) {
    for (prop, sway) in [(Prop::Fireball, 1), (Prop::Flare, -1)] {
        let mut easel = prop.easel(tiles);
        easel.disc((2, 16 + sway), 3, ink::SHADE);
        easel.disc((6, 16 - sway), 5, ink::MAIN);
        easel.disc((11, 16), 7, ink::MAIN);
        easel.disc((16, 16), 11, ink::LIGHT);
        easel.disc((17, 16), 6 + sway, ink::WHITE);
    }
    let mut shield = Prop::Shield.easel(tiles);
    for (width, ink) in [(4, ink::BEAM), (2, ink::WHITE)] {
        shield.stroke((15, 6), (18, 15), width, ink);
        shield.stroke((18, 15), (15, 25), width, ink);
    }
    let mut fence = Prop::Fence.easel(tiles);
    fence.block([14, 0, 4, 32], ink::BEAM);
    (0..8).for_each(|piece| fence.block([15 + piece % 2, 4 * piece, 1, 4], ink::WHITE));
    let mut shadow = Prop::Shadow.easel(tiles);
    shadow.block([2, 7, 12, 4], ink::SHADE);
    shadow.block([0, 8, 16, 2], ink::SHADE);
    let mut spark = Prop::Spark.easel(tiles);
    for tip in [(1, 3), (8, 0), (14, 4), (14, 11), (7, 14), (0, 10)] {
        spark.stroke((7, 7), tip, 2, ink::GOLD);
    }
    spark.disc((7, 7), 6, ink::WHITE);
    let mut pointer = Prop::Pointer.easel(tiles);
    (0..4).for_each(|row| pointer.block([row, row, 8 - 2 * row, 3], ink::OUTLINE));
    (1..4).for_each(|row| pointer.block([row, row, 8 - 2 * row, 1], ink::WHITE));
    for letter in CAPITALS.filter(|&it| it.is_ascii_alphanumeric() || it == b'!') {
        capital(&mut Prop::Capital(letter).easel(tiles), font(letter));
    }
}

/// A letter of the font at twice its size, with an outline.
fn capital(easel: &mut Easel<'_>, glyph: Tile4) {
    for outline in [true, false] {
        for (y, row) in (0..).zip(glyph) {
            for x in (0..8).filter(|x| row >> (4 * x) & 1 != 0) {
                match outline {
                    true => easel.block([2 * x, 2 * y, 4, 4], ink::OUTLINE),
                    false if y < 3 => easel.block([2 * x + 1, 2 * y + 1, 2, 2], ink::LIGHT),
                    false => easel.block([2 * x + 1, 2 * y + 1, 2, 2], ink::MAIN),
                }
            }
        }
    }
}
