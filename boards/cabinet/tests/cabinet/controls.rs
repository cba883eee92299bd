//! What the other cabinets get of a player's hands.

use crate::arcade::{Arcade, ms};
use crate::service::Tool;
use brawl::Brawl;
use tickstep::Seat;
use tickstep::recording::{Advance, Replay};
use tickstep_cabinet::Switch::{self, First};
use tickstep_hal::Button::{self, Attack, Coin, Left, Right};
use tickstep_hal::Controls;

/// The first seat's buttons in the second cabinet's recording, each change once.
fn changes(arcade: &mut Arcade) -> Vec<u16> {
    arcade.run(ms(3000));
    let mut seen = Vec::new();
    for (_, file) in Tool::new(1).pull(arcade) {
        let mut replay = Replay::<Brawl, _>::open(&file[..], &[]).unwrap();
        while let Some(advance) = replay.advance().unwrap() {
            if let Advance::Stepped(inputs) = advance {
                seen.extend(inputs.packed(Seat::new(0)).map(|bits| bits as u16 & 0x7ff));
            }
        }
    }
    seen.dedup();
    seen
}

fn hold(arcade: &mut Arcade, switches: &[Switch], millis: u64) {
    arcade.board(0).switches = switches.iter().copied().collect();
    arcade.run(ms(millis));
}

fn bit(button: Button) -> u16 {
    Controls::NONE.with(button).bits()
}

#[test]
fn static_gives_no_credit_and_does_not_open_the_test_page() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    for switch in [First(Coin), Switch::Service, Switch::Test] {
        for gap in 20..40 {
            hold(&mut arcade, &[switch], 2);
            hold(&mut arcade, &[], gap);
        }
    }
    arcade.tap(0, First(Attack));
    assert_eq!(changes(&mut arcade), [0, bit(Attack), 0]);
    assert!(arcade.board(0).meter.is_empty());
}

#[test]
fn three_taps_within_a_stall_arrive_as_three() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    arcade.board(1).unplugged = true;
    arcade.run(ms(300));
    (0..3).for_each(|_| arcade.tap(0, First(Attack)));
    arcade.board(1).unplugged = false;
    assert_eq!(changes(&mut arcade), [0, bit(Attack), 0, bit(Attack), 0, bit(Attack), 0]);
}

#[test]
fn left_and_right_in_turn_gain_no_neutral_frame() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    let turns = [Left, Right].repeat(30);
    (40..).zip(&turns).for_each(|(millis, &way)| hold(&mut arcade, &[First(way)], millis));
    assert_eq!(changes(&mut arcade)[1..], Vec::from_iter(turns.into_iter().map(bit)));
}

#[test]
fn opposites_cancel_until_the_operator_saves_another_rule() {
    for (line, both) in [("opposites maybe\r", 0), ("opposites LAST\rsave\r", bit(Right))] {
        let mut arcade = Arcade::new(&[0, 1]).open();
        let reply = arcade.type_in(0, line);
        assert_eq!(reply.contains("give the rule cancel, last, first or up"), both == 0);
        arcade.run(ms(4000));
        hold(&mut arcade, &[First(Left)], 100);
        hold(&mut arcade, &[First(Left), First(Right)], 100);
        assert_eq!(changes(&mut arcade), [0, bit(Left), both]);
    }
}
