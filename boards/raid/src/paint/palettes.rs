//! Colours. They have four bits each of red, green and blue, so a 12-bit display loses nothing.

use embedded_graphics::pixelcolor::Rgb565;
use tickstep::Seat;
use tickstep_hal::Palette;

pub(super) const fn colour(rgb: u16) -> Rgb565 {
    let (red, green, blue) = ((rgb >> 8) as u8, (rgb >> 4) as u8 & 15, rgb as u8 & 15);
    Rgb565::new(red << 1 | red >> 3, green << 2 | green >> 2, blue << 1 | blue >> 3)
}

const fn palette(rgb: [u16; 16]) -> Palette {
    let (mut colours, mut index) = ([colour(0); 16], 0);
    while index < 16 {
        colours[index] = colour(rgb[index]);
        index += 1;
    }
    Palette::new(colours)
}

/// The colours of sprites, with three shades of a paint that varies.
const fn painted([dark, middle, light]: [u16; 3]) -> Palette {
    palette([
        0x000, 0x112, 0x445, 0x889, 0xccd, 0xfff, 0x912, 0xe33, 0xf82, 0xfe5, 0xf4b, 0x7ef, 0x2a6,
        dark, middle, light,
    ])
}

pub(super) static COMMON: Palette = painted([0x527, 0x84b, 0xb7e]);
pub(super) static TEXT: Palette = painted([0x889, 0xcde, 0xfff]);
pub(super) static ALARM: Palette = painted([0x912, 0xf43, 0xfc5]);
pub(super) static FLASH: Palette = palette([0xfff; 16]);
pub(super) static SHADOW: Palette = palette([0x123; 16]);

pub(super) static SEATS: [Palette; Seat::COUNT] = [
    painted([0x14b, 0x39f, 0x9df]),
    painted([0xa60, 0xfc1, 0xff9]),
    painted([0x172, 0x4d3, 0xbf8]),
    painted([0x667, 0xbbc, 0xfff]),
    painted([0x077, 0x1cb, 0x9fe]),
    painted([0x930, 0xf73, 0xfca]),
    painted([0x43a, 0x87f, 0xccf]),
    painted([0x936, 0xe7a, 0xfce]),
];

/// The ground by day, at dusk, at night and in winter: a stage for each. It is duller than
/// anything that flies.
pub(super) static GROUND: [Palette; 4] = [
    palette([
        0x147, 0x369, 0x279, 0x49a, 0xbdd, 0xba7, 0x986, 0x473, 0x694, 0x353, 0x232, 0x667, 0x899,
        0x556, 0xca4, 0x854,
    ]),
    palette([
        0x325, 0x647, 0x547, 0x868, 0xda9, 0xb86, 0x865, 0x553, 0x874, 0x443, 0x222, 0x656, 0x977,
        0x545, 0xc84, 0x743,
    ]),
    palette([
        0x013, 0x236, 0x125, 0x247, 0x68a, 0x557, 0x446, 0x234, 0x355, 0x123, 0x012, 0x335, 0x557,
        0x224, 0xcb5, 0x434,
    ]),
    palette([
        0x235, 0x457, 0x468, 0x68a, 0xcde, 0x789, 0x678, 0x9ab, 0xcde, 0x689, 0x355, 0x667, 0x99a,
        0x556, 0xca4, 0x755,
    ]),
];
