//! The screen during a match.

use crate::art::{Glyph, Palette, Prop};
use crate::picture::{COLUMNS, FLOOR, FOOTER_ROW, Picture, Point, WIDTH, name};
use crate::roll::{Presence, Roll};
use brawl::Brawl;
use brawl::scene::{Call, Figure};
use tickstep::Frame;
use tickstep::math::Vec2;

/// The length of a health bar, in tiles.
const BAR: usize = 9;
const CALL_TOP: i32 = 48;

/// The ring is shown at three quarters of its size, so that all of it fits.
fn project(place: Vec2) -> Point {
    let scaled = |bits: i32| (bits / 4 * 3 + (1 << 15)) >> 16;
    (WIDTH / 2 + scaled(place.x.bits()), FLOOR - scaled(place.y.bits()))
}

/// What is put in first is in front.
pub fn compose(picture: &mut Picture, game: &Brawl, frame: Frame, roll: &Roll) {
    picture.clear();
    referee(picture, game);
    let flicker = frame.number() & 4 != 0;
    for shot in game.shots() {
        let prop = if flicker { Prop::Fireball } else { Prop::Flare };
        picture.prop(prop, project(shot.position), shot.flies_left, Palette::of(shot.seat));
    }
    let mut figures = heapless::Vec::<Figure, 8>::from_iter(game.figures());
    for (place, figure) in figures.iter().enumerate() {
        score(picture, place, figure);
        trimmings(picture, figure, figure.seat == roll.own_seat());
    }
    if let Some(own) = figures.iter().position(|figure| figure.seat == roll.own_seat()) {
        figures.swap(0, own);
    }
    for figure in &figures {
        let palette = if figure.flashes { Palette::WHITE } else { Palette::of(figure.seat) };
        let feet = project(figure.position);
        picture.fighter(figure.seat, feet, figure.stance, figure.faces_left, palette);
    }
    for figure in &figures {
        picture.prop(Prop::Shadow, (project(figure.position).0, FLOOR + 1), false, Palette::DIM);
    }
    fences(picture, game, flicker);
    footer(picture, roll);
    if roll.is_waiting() {
        picture.darken();
        picture.centred(4, b"WAITING FOR THE LINK", Palette::WHITE);
    } else if game.seconds_left().is_some()
        && figures.iter().any(|it| it.can_refill && it.seat == roll.own_seat())
    {
        picture.centred(4, b"START: HEAL", Palette::GOLD);
    }
}

/// The digits of a number below 1,000, at the end of `text`.
fn with_number(text: &[u8], number: u16) -> heapless::Vec<u8, 16> {
    let places = [100, 10, 1].into_iter().filter(|&unit| number >= unit || unit == 1);
    text.iter().copied().chain(places.map(|unit| b'0' + (number / unit % 10) as u8)).collect()
}

fn referee(picture: &mut Picture, game: &Brawl) {
    if let Some(seconds) = game.seconds_left() {
        picture.headline(4, &with_number(b"", seconds), Palette::WHITE);
    }
    let mut verdict = |seat, words: &[u8]| {
        let text = heapless::Vec::<u8, 16>::from_iter(name(seat).iter().chain(words).copied());
        picture.headline(CALL_TOP, &text, Palette::of(seat));
    };
    match game.call() {
        Some(Call::Winner(seat)) => verdict(seat, b" WINS"),
        Some(Call::Champion(seat)) => verdict(seat, b" IS CHAMPION"),
        Some(Call::Round(number)) => {
            picture.headline(CALL_TOP, &with_number(b"ROUND ", number.into()), Palette::GOLD);
        }
        Some(Call::Fight) => picture.headline(CALL_TOP, b"FIGHT!", Palette::GOLD),
        Some(Call::Draw) => picture.headline(CALL_TOP, b"DRAW", Palette::GOLD),
        None => {}
    }
}

/// Bars fill two columns, and drain toward the clock between them.
fn score(picture: &mut Picture, place: usize, figure: &Figure) {
    let (row, right, palette) = (place / 2 * 2, place % 2 == 1, Palette::of(figure.seat));
    let column = |from_edge| if right { COLUMNS - 1 - from_edge } else { from_edge };
    let label: &[u8] = if figure.sparring { b"CPU" } else { &name(figure.seat) };
    picture.text(if right { COLUMNS - 3 } else { 3 - label.len() }, row, label, palette);
    let pixels = (usize::from(figure.health) * 8 * BAR).div_ceil(100);
    for tile in 0..BAR {
        let glyph = Glyph::bar(pixels.saturating_sub(8 * tile));
        picture.glyph(column(2 + BAR - tile), row, glyph, !right, palette);
    }
    picture.glyph(column(3 + BAR), row, Glyph::wins(figure.wins), false, palette);
}

fn trimmings(picture: &mut Picture, figure: &Figure, own: bool) {
    let ((x, y), palette) = (project(figure.position), Palette::of(figure.seat));
    if let Some(place) = figure.spark {
        picture.prop(Prop::Spark, project(place), figure.faces_left, palette);
    }
    if figure.blocks {
        let ahead = if figure.faces_left { -12 } else { 12 };
        picture.prop(Prop::Shield, (x + ahead, y - 30), figure.faces_left, palette);
    }
    if own {
        picture.prop(Prop::Pointer, (x, y - 52), false, palette);
    }
}

fn fences(picture: &mut Picture, game: &Brawl, flicker: bool) {
    let out = (game.fence().round() + 18) * 3 / 4;
    for x in [WIDTH / 2 - out, WIDTH / 2 + out] {
        for y in [FLOOR - 14, FLOOR - 46, FLOOR - 78] {
            picture.prop(Prop::Fence, (x, y), flicker, Palette::DIM);
        }
    }
}

fn footer(picture: &mut Picture, roll: &Roll) {
    for (seat, presence) in roll.places() {
        let word = match presence {
            Presence::Own => b"YOU ",
            Presence::Playing => b"LINK",
            Presence::Missed => b"LOST",
            Presence::Linked => b"WAIT",
            Presence::Absent => b"--  ",
        };
        let (column, palette) = (2 + 7 * seat.index(), presence.palette(seat));
        picture.text(column - 1, FOOTER_ROW, &[name(seat)[1], b':'], palette);
        picture.text(column + 1, FOOTER_ROW, word, palette);
    }
}
