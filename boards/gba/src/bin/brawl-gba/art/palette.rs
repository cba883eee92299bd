//! The colours. Every sprite and letter is painted in the same inks, and a palette says what they are.

use crate::console::SEATS;
use gba::video::Color;
use tickstep::Seat;

/// Places in any palette but the scenery's.
pub mod ink {
    pub const OUTLINE: u8 = 1;
    pub const MAIN: u8 = 2;
    pub const SHADE: u8 = 3;
    pub const LIGHT: u8 = 4;
    pub const SKIN: u8 = 5;
    pub const WHITE: u8 = 6;
    pub const GOLD: u8 = 7;
    pub const BEAM: u8 = 8;
    pub const TROUGH: u8 = 9;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Palette(u8);

/// The main colour of each seat, and of the three palettes that follow.
const MAINS: [u32; SEATS + 3] =
    [0xff4848, 0x48b0ff, 0x58e070, 0xffd840, 0xf8f8f8, 0xffb838, 0x685c80];

impl Palette {
    pub const WHITE: Self = Self(SEATS as u8);
    pub const GOLD: Self = Self(SEATS as u8 + 1);
    pub const DIM: Self = Self(SEATS as u8 + 2);
    pub const SCENERY: Self = Self(MAINS.len() as u8);

    pub fn of(seat: Seat) -> Self {
        Self(seat.number().min(Self::WHITE.0))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..=Self::SCENERY.0).map(Self)
    }

    pub fn bank(self) -> u16 {
        self.0.into()
    }

    pub fn colours(self) -> [Color; 16] {
        let Some(&main) = MAINS.get(usize::from(self.0)) else {
            return super::scenery::COLOURS.map(colour);
        };
        let half = (main >> 1) & 0x7f7f7f;
        let (shade, mut light, mut skin) =
            (half + ((main >> 3) & 0x1f1f1f), half + 0x808080, 0xf8c898);
        if self == Self::DIM {
            (light, skin) = (main, main);
        }
        let used = [0, 0x140c24, main, shade, light, skin, 0xffffff, 0xffd860, 0x50d8f8, 0x403458];
        core::array::from_fn(|index| colour(used.get(index).copied().unwrap_or(0)))
    }
}

fn colour(hex: u32) -> Color {
    let [_, red, green, blue] = hex.to_be_bytes().map(|level| u16::from(level >> 3));
    Color::from_rgb(red, green, blue)
}
