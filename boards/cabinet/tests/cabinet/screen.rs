//! The picture, and what it costs on the bus.

use crate::arcade::{Arcade, ms};
use crate::lcd::{Lcd, WIDTH};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use std::time::Duration;
use tickstep_cabinet::Switch;
use tickstep_hal::Button;

/// Pixels, and the commands that say where they go.
const TILE_BYTES: u64 = 32 * 8 * 2 + 11;

fn with_screen(megahertz: u64) -> Arcade {
    let arcade = Arcade::new(&[0, 1]);
    arcade.board(0).lcd = Lcd::new(megahertz);
    arcade.open()
}

fn pixels(arcade: &Arcade) -> Vec<u16> {
    arcade.board(0).lcd.as_ref().unwrap().pixels.clone()
}

fn bus_bytes_in(arcade: &mut Arcade, time: Duration) -> u64 {
    arcade.board(0).lcd.as_mut().unwrap().bus_bytes = 0;
    arcade.run(time);
    arcade.board(0).lcd.as_ref().unwrap().bus_bytes
}

fn shows_notice(arcade: &Arcade) -> bool {
    pixels(arcade)[216 * WIDTH..].contains(&Rgb565::YELLOW.into_storage())
}

#[test]
fn even_a_bus_that_needs_two_milliseconds_for_a_tile_holds_up_no_tick() {
    let longest_tick = |mut arcade: Arcade| {
        (0..2).for_each(|index| drop(arcade.type_in(index, "bot on\r")));
        arcade.board(0).longest_silence = Duration::ZERO;
        arcade.run(ms(10_000));
        arcade.board(0).longest_silence
    };
    let (with, without) = (longest_tick(with_screen(2)), longest_tick(Arcade::new(&[0, 1]).open()));
    assert!(with < without + ms(1) / 2, "{with:?} against {without:?}");
}

#[test]
fn a_fight_of_four_sends_a_small_part_of_each_picture() {
    let mut arcade = with_screen(27);
    (0..2).for_each(|index| drop(arcade.type_in(index, "bot on\r")));
    let tiles = bus_bytes_in(&mut arcade, ms(10_000)) / TILE_BYTES / 600;
    println!("{tiles} of 300 tiles a frame");
    assert!((5..60).contains(&tiles));
}

#[test]
fn attract_mode_moves_and_gives_way_to_a_player_at_any_cabinet() {
    let mut arcade = with_screen(27);
    let before = pixels(&arcade);
    arcade.run(ms(500));
    assert!(shows_notice(&arcade) && pixels(&arcade) != before);
    arcade.tap(1, Switch::Second(Button::Start));
    arcade.run(ms(300));
    assert!(!shows_notice(&arcade));
    arcade.run(ms(30_500));
    assert!(shows_notice(&arcade));
}

#[test]
fn the_test_page_covers_the_game_and_a_spoilt_tile_is_mended() {
    let mut arcade = with_screen(27);
    arcade.tap(0, Switch::Test);
    arcade.run(ms(300));
    let page = pixels(&arcade);
    let white = Rgb565::WHITE.into_storage();
    assert!(page.contains(&white) && page.iter().all(|pixel| [page[0], white].contains(pixel)));
    arcade.board(0).lcd.as_mut().unwrap().pixels[239 * WIDTH] = white;
    arcade.run(ms(62_000));
    assert_eq!(pixels(&arcade)[239 * WIDTH], page[0]);
}
