//! The game's own settings, high scores and audits.

use crate::arcade::{Arcade, ms};
use crate::service::Tool;
use crate::stall::Stall;
use tickstep_cabinet::Switch;
use tickstep_cabinet::service::Statement;
use tickstep_hal::Button;

const SCORE: Switch = Switch::First(Button::Attack);

fn pair() -> Arcade {
    Arcade::new(&[0, 1]).playing::<Stall>().open()
}

fn statement(arcade: &mut Arcade, index: usize) -> Statement {
    Tool::new(index).page(arcade).statement.unwrap()
}

fn signers(arcade: &mut Arcade) -> [String; 2] {
    [0, 1].map(|index| {
        statement(arcade, index).scores.iter().map(|it| it.initials()[..1].to_owned()).collect()
    })
}

fn cut_power(arcade: &mut Arcade) {
    (0..2).for_each(|index| arcade.power(index, true));
    arcade.run(ms(3000));
}

#[test]
fn a_setting_saved_on_any_cabinet_reaches_the_running_match_and_says_whose_it_is() {
    let mut arcade = pair();
    assert!(arcade.type_in(1, "help\n").contains("price 1..9\r\n"));
    assert!(arcade.type_in(1, "price 10\n").contains("error: give price 1..9"));
    arcade.type_in(1, "Price = 3\nsave\n");
    arcade.run(ms(2000));
    let shown = arcade.type_in(0, "show\n");
    assert!(
        shown.contains("\nprice 1\r\nthe match has the settings of cabinet 1:\r\n  price 3"),
        "{shown}"
    );
    arcade.tap(0, Switch::Service);
    assert_eq!(statement(&mut arcade, 0).held, [3, 0]);
}

#[test]
fn scores_made_apart_end_up_on_both_and_outlast_a_power_cut() {
    let mut arcade = pair();
    arcade.tap(0, SCORE);
    arcade.board(1).unplugged = true;
    arcade.run(ms(3000));
    arcade.tap(1, SCORE);
    arcade.run(ms(1000));
    arcade.tap(0, Switch::Second(Button::Attack));
    arcade.run(ms(1500));
    assert_eq!(signers(&mut arcade), ["BA", "CA"]);
    arcade.board(1).unplugged = false;
    arcade.run(ms(5000));
    assert_eq!(signers(&mut arcade), ["BCA"; 2]);
    arcade.board(1).unplugged = true;
    cut_power(&mut arcade);
    assert_eq!(signers(&mut arcade), ["BCA"; 2]);
}

#[test]
fn cleared_scores_stay_cleared_on_a_cabinet_that_was_off() {
    let mut arcade = pair();
    arcade.tap(0, SCORE);
    arcade.run(ms(1500));
    arcade.power(1, false);
    arcade.type_in(0, "clear scores\n");
    cut_power(&mut arcade);
    assert_eq!(signers(&mut arcade), [""; 2]);
    arcade.tap(1, SCORE);
    arcade.run(ms(1500));
    assert_eq!(signers(&mut arcade), ["C"; 2]);
}

#[test]
fn audits_count_what_happened_until_they_are_cleared() {
    let mut arcade = pair();
    for switch in [Switch::First(Button::Coin), Switch::Service, Switch::First(Button::Start)] {
        arcade.tap(0, switch);
        arcade.run(ms(5000));
    }
    arcade.type_in(1, "flip\n");
    arcade.run(ms(30_000));
    cut_power(&mut arcade);
    let expected = "coins 1, service credits 1\r\nspent 1, voided 0, plays 1\r\n\
        played 0:00:10, drops 1, desyncs 1\r\ncoins held 1 and 0";
    let printed = arcade.type_in(0, "audits\n");
    assert!(printed.contains(expected), "{printed}");
    arcade.type_in(0, "clear audits\n");
    cut_power(&mut arcade);
    let books = statement(&mut arcade, 0);
    assert_eq!((books.audits, books.held), (Default::default(), [1, 0]));
}

#[test]
fn an_operator_may_have_credits_cleared_at_a_boot() {
    let mut arcade = pair();
    arcade.type_in(0, "credits clear\nsave\n");
    (0..2).for_each(|index| arcade.tap(index, Switch::First(Button::Coin)));
    cut_power(&mut arcade);
    let books = [0, 1].map(|index| statement(&mut arcade, index));
    assert_eq!(books.map(|it| (it.held[0], it.audits.voided)), [(0, 1), (1, 0)]);
}
