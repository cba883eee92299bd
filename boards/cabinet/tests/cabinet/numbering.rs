//! Boards that number themselves.

use crate::arcade::{Arcade, ms};
use crate::console::assert_has;
use tickstep_cabinet::{Connection, Settings, Switch};
use tickstep_hal::Button;

fn numbers(arcade: &Arcade, count: usize) -> Vec<u8> {
    (0..count).map(|index| arcade.board(index).address.unwrap().cabinet().number()).collect()
}

#[track_caller]
fn assert_all_play(arcade: &mut Arcade, count: usize) {
    for index in 0..count {
        let page = arcade.type_in(index, "link\r");
        assert_has(&page, "playing");
        assert_eq!(page.matches("  ok, ").count(), count - 1, "{page}");
        assert!(!["MISSING", "REFUSED", "network"].iter().any(|it| page.contains(it)), "{page}");
    }
}

fn set(number: u8, cabinets: u8, seats: u8) -> Settings {
    let mut settings = Settings::default();
    (settings.number, settings.cabinets, settings.seats) = (number, cabinets, seats);
    settings
}

#[test]
fn blank_boards_play_within_five_seconds_and_keep_their_numbers_over_a_power_cut() {
    for count in [1, 2, 4] {
        let mut arcade = Arcade::blank(count).open();
        assert_has(&arcade.board(0).printed, "brawl: cabinet without a number");
        arcade.run(ms(500));
        assert_all_play(&mut arcade, count);
        let (before, settings) = (numbers(&arcade, count), arcade.board(0).flash[..8192].to_vec());
        let mut arcade = arcade.open();
        assert_all_play(&mut arcade, count);
        assert_eq!((numbers(&arcade, count), arcade.board(0).boots), (before, 3));
        assert!(arcade.board(0).flash.starts_with(&settings));
    }
}

#[test]
fn boards_that_a_cable_joins_later_end_up_in_one_match() {
    let arcade = Arcade::blank(4);
    (0..4).for_each(|index| arcade.board(index).unplugged = true);
    let mut arcade = arcade.open();
    assert_eq!(numbers(&arcade, 4), [0; 4]);
    for pause in [6000, 10_000] {
        (0..4).for_each(|index| arcade.board(index).unplugged = false);
        arcade.run(ms(pause));
        assert_all_play(&mut arcade, 4);
        // Now each has a number, and comes to have a match of its own.
        (0..4).for_each(|index| arcade.board(index).unplugged = true);
        arcade.run(ms(4000));
    }
}

#[test]
fn a_replacement_plays_with_cabinets_that_an_operator_has_set() {
    let mut arcade = Arcade::blank(3);
    (arcade.board(0).factory, arcade.board(1).factory) = (set(0, 3, 1), set(2, 3, 1));
    (0..2).for_each(|index| arcade.power(index, true));
    arcade.run(ms(4000));
    assert_has(&arcade.type_in(0, "link\r"), "1  MISSING");
    arcade.power(2, true);
    arcade.run(ms(5000));
    assert_all_play(&mut arcade, 3);
    let shown = "number auto (now 1),group 0,cabinets auto (now 3),seats auto (now 1)";
    assert_has(&arcade.type_in(2, "show\r"), &shown.replace(',', "\r\n"));
}

#[test]
fn an_operator_takes_a_number_from_another_board_and_can_go_back_to_auto() {
    let mut arcade = Arcade::blank(2).open();
    let taken = numbers(&arcade, 2)[1];
    arcade.type_in(0, format!("number {taken}\rsave\r"));
    arcade.run(ms(15_000));
    assert_eq!(numbers(&arcade, 2)[0], taken);
    assert_ne!(numbers(&arcade, 2)[1], taken);
    assert_has(&arcade.type_in(0, "number\r"), &format!("number {taken}\r"));
    arcade.type_in(0, "number auto\rsave\r");
    arcade.run(ms(5000));
    assert_has(&arcade.type_in(0, "number\r"), "number auto (now ");
    assert_has(&arcade.type_in(0, "link\r"), "  ok, ");
}

#[test]
fn what_an_operator_has_begun_to_change_is_not_lost_to_a_restart() {
    let mut arcade = Arcade::blank(1);
    arcade.power(0, true);
    arcade.type_in(0, "group 5\r");
    arcade.run(ms(5000));
    assert_eq!(arcade.board(0).boots, 1);
    arcade.type_in(0, "save\r");
    arcade.run(ms(3000));
    assert_has(&arcade.board(0).printed, "brawl: cabinet 0, group 5");
}

#[test]
fn without_a_link_a_blank_board_plays_alone_and_does_not_upset_the_others_when_it_gets_one() {
    let arcade = Arcade::blank(2);
    arcade.board(1).fault = Some(Connection::Down);
    let mut arcade = arcade.open();
    arcade.tap(1, Switch::First(Button::Coin));
    arcade.run(ms(8000));
    assert_has(&arcade.type_in(1, "link\r"), "playing");
    arcade.board(1).fault = None;
    assert!(!arcade.type_in(0, "link\r".repeat(5)).contains("REFUSED"));
    assert!(!arcade.type_in(0, "link\r").contains("REFUSED"));
    arcade.run(ms(35_000));
    assert_eq!(numbers(&arcade, 2), [0, 1]);
    assert_all_play(&mut arcade, 2);
}

#[test]
fn a_fifth_board_spectates_and_a_ninth_says_that_there_is_no_number() {
    let mut arcade = Arcade::blank(9).open();
    arcade.run(ms(6000));
    let pages: Vec<_> = (0..9).map(|index| arcade.type_in(index, "link\r")).collect();
    let count = |words| pages.iter().filter(|page| page.contains(words)).count();
    assert_eq!(
        ["playing", "spectating", "numbers of this group are taken"].map(count),
        [4, 4, 1],
        "{pages:#?}"
    );
}
