//! Gets pictures onto a slow display in steps, each short enough to fit between two ticks.
//!
//! A band of the picture is drawn into RAM. Its tiles are then summed one by one, and only those
//! whose sum has changed go over the bus.

use embedded_graphics::prelude::*;
use tickstep_hal::Playable;

const TILE: Size = Size::new(32, 8);
/// The test page needs this much.
const SMALLEST_PICTURE: Size = Size::new(320, 240);

pub(crate) const fn picture_size<G: Playable>() -> Size {
    let (game, least) = (G::SCREEN, SMALLEST_PICTURE);
    Size::new(
        if game.width > least.width { game.width } else { least.width },
        if game.height > least.height { game.height } else { least.height },
    )
}

/// Each tile's sum takes two pixels' room.
const fn sums_len(picture: Size) -> usize {
    2 * (picture.width.div_ceil(TILE.width) * picture.height.div_ceil(TILE.height)) as usize
}

pub(crate) const fn canvas_len(picture: Size, rows: u32) -> usize {
    let rows = if rows < picture.height { rows } else { picture.height };
    sums_len(picture) + (picture.width * rows.next_multiple_of(TILE.height)) as usize
}
