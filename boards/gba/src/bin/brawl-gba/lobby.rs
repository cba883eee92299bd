//! The screen outside a match: who is linked, and the controls.

use crate::art::{Palette, Prop};
use crate::picture::{FLOOR, FOOTER_ROW, Picture, name};
use crate::roll::{Presence, Roll};
use brawl::scene::Stance;
use tickstep::{Instant, Status};

/// Each with the column and row of its meaning.
const KEYS: [(usize, usize, &[u8], &[u8]); 6] = [
    (6, 3, b"A", b"HIT"),
    (6, 4, b"B", b"JUMP"),
    (6, 5, b"L", b"FIRE"),
    (21, 3, b"R", b"GUARD"),
    (21, 4, b"R+A", b"THROW"),
    (21, 5, b"SELECT", b"COIN"),
];

/// `status` is `None` until Start has been pressed.
pub fn compose(picture: &mut Picture, roll: &Roll, status: Option<Status>, now: Instant) {
    picture.clear();
    picture.darken();
    picture.headline(4, b"BRAWL", Palette::GOLD);
    for (column, row, key, meaning) in KEYS {
        picture.text(column - key.len() - 1, row, key, Palette::GOLD);
        picture.text(column, row, meaning, Palette::WHITE);
    }
    let prompt: &[u8] = match status {
        // It is off for a quarter of each second or so.
        None if now.as_micros() >> 18 & 3 == 3 => b"",
        None if roll.is_alone() => b"START: FIGHT THE CPU",
        None => b"PRESS START",
        Some(Status::Joining) => b"JOINING THE FIGHT...",
        Some(Status::Halted) => b"OUT OF STEP: PRESS START",
        Some(_) => b"GET READY...",
    };
    picture.centred(8, prompt, Palette::WHITE);
    for (seat, presence) in roll.places() {
        let (column, palette) = (4 + 7 * seat.index(), presence.palette(seat));
        let (x, absent) = (8 * column as i32 + 4, presence == Presence::Absent);
        let stance = if absent { Stance::CROUCH } else { Stance::STAND };
        picture.fighter(seat, (x, FLOOR), stance, seat.index() >= 2, palette);
        picture.prop(Prop::Shadow, (x, FLOOR + 1), false, palette);
        picture.text(column - 1, 11, &name(seat), palette);
        let word: &[u8] = match presence {
            Presence::Own => b" YOU",
            Presence::Absent => b" EMPTY",
            _ => b"LINKED",
        };
        picture.text(column - 3, FOOTER_ROW, word, palette);
    }
}
