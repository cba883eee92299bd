//! What an operator sees of pauses, kicks and cabinets in separate matches.

use crate::arcade::{Arcade, ms};
use crate::console::assert_has;
use crate::service::Tool;
use tickstep::JoinFailure;

fn playing() -> Arcade {
    let mut arcade = Arcade::new(&[0, 1]).open();
    arcade.type_in(0, "bot on\r");
    arcade
}

#[test]
fn a_pause_of_minutes_is_told_on_both_and_either_ends_it() {
    let mut arcade = playing();
    assert_has(&arcade.type_in(0, "pause\r"), "cabinet 0 paused the match");
    assert_has(&arcade.board(1).printed, "cabinet 0 paused the match");
    let (before, erases) = (Tool::new(1).page(&mut arcade), arcade.board(1).erases);
    arcade.run(ms(120_000));
    let after = Tool::new(1).page(&mut arcade);
    assert_eq!((after.doing(), after.frame, after.players.len()), ("paused", before.frame, 2));
    assert_eq!(arcade.board(1).erases, erases, "the match stays live");
    assert_has(&arcade.type_in(1, "unpause\r"), "cabinet 1 unpaused the match");
    assert_has(&arcade.type_in(0, "link\r"), "playing");
}

#[test]
fn a_kicked_cabinet_stays_out_until_it_is_restarted() {
    let mut arcade = playing();
    assert_has(&arcade.type_in(0, "kick 1\r"), "cabinet 1 cannot join: kicked");
    arcade.run(ms(60_000));
    for index in 0..2 {
        assert_has(&arcade.type_in(index, "link\r"), "1  CANNOT JOIN: kicked; restart it");
        let page = Tool::new(index).page(&mut arcade);
        assert_eq!(
            (page.troubles.failures[1], page.is_sound()),
            (Some(JoinFailure::Kicked), false)
        );
    }
    arcade.type_in(1, "restart\r");
    arcade.run(ms(2000));
    assert!(Tool::new(0).page(&mut arcade).is_sound());
}

#[test]
fn two_matches_that_hear_each_other_say_which_will_join_which() {
    let mut arcade = playing();
    arcade.type_in(1, "bot on\r");
    for switch in [tickstep_hal::Button::Coin, tickstep_hal::Button::Start] {
        (0..2).for_each(|index| arcade.tap(index, tickstep_cabinet::Switch::First(switch)));
    }
    arcade.run(ms(3000));
    for unplugged in [true, false] {
        arcade.board(1).unplugged = unplugged;
        arcade.run(ms(3000));
    }
    assert_has(&arcade.board(1).printed, "cabinets {0} play another match; this one will join it");
    assert_has(&arcade.type_in(0, "link\r"), "1  OTHER MATCH: it joins this one at a break");
    assert_has(&arcade.type_in(1, "link\r"), "0  OTHER MATCH: this one joins it at a break");
    assert!(!Tool::new(0).page(&mut arcade).is_sound());
}

#[test]
fn with_an_automatic_timeout_a_dead_cabinet_is_dropped_within_half_a_second() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    arcade.type_in(0, "timeout auto\rsave\r");
    arcade.run(ms(5000));
    assert_eq!(Tool::new(0).page(&mut arcade).players.len(), 2);
    arcade.power(1, false);
    arcade.run(ms(480));
    assert_eq!(Tool::new(0).page(&mut arcade).players.len(), 1);
}
