//! Coins, credits and the meter.

use crate::arcade::{Arcade, ms};
use crate::service::Tool;
use brawl::Brawl;
use tickstep::recording::{Advance, Replay};
use tickstep::{FrameInputs, Seat};
use tickstep_cabinet::Switch;
use tickstep_hal::{Button, Controls, Playable};

const COIN: Switch = Switch::First(Button::Coin);

/// How many frames had a coin for each seat, in all that a cabinet has recorded.
fn coins(arcade: &mut Arcade, index: usize) -> [usize; 4] {
    let has_coin = |inputs: FrameInputs, seat: usize| {
        let bits = inputs.packed(Seat::new(seat as u8)).unwrap_or(0);
        Controls::from_bits(bits as u16).holds(Button::Coin)
    };
    let mut coins = [0; 4];
    for (_, file) in Tool::new(index).pull(arcade) {
        let mut replay = Replay::<Brawl, _>::open(&file[..], &[]).unwrap();
        while let Some(advance) = replay.advance().unwrap() {
            if let Advance::Stepped(inputs) = advance {
                (0..4).for_each(|seat| coins[seat] += usize::from(has_coin(inputs, seat)));
            }
        }
    }
    coins
}

#[test]
fn a_coin_is_metered_once_by_the_cabinet_that_took_it() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    arcade.tap(1, Switch::Second(Button::Coin));
    arcade.tap(0, Switch::Service);
    arcade.run(ms(500));
    assert_eq!(coins(&mut arcade, 0), [1, 0, 0, 1]);
    assert_eq!([0, 1].map(|index| arcade.board(index).meter.len()), [0, 2]);
}

#[test]
fn coins_in_a_stall_all_count_but_only_once_confirmed() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    arcade.board(1).unplugged = true;
    arcade.run(ms(50));
    (0..5).for_each(|_| arcade.tap(0, COIN));
    assert!(arcade.board(0).meter.is_empty());
    arcade.board(1).unplugged = false;
    arcade.run(ms(1500));
    assert_eq!(coins(&mut arcade, 1), [5, 0, 0, 0]);
    let meter = arcade.board(0).meter.clone();
    assert_eq!(meter.len(), 10);
    assert!(meter.windows(2).all(|pair| pair[1].since(pair[0]) >= ms(60)));
    assert!(meter.chunks(2).all(|pair| pair[1].since(pair[0]) <= ms(63)));
}

#[test]
fn coins_before_the_match_and_in_either_slot_of_one_seat_are_kept() {
    let mut arcade = Arcade::new(&[0]);
    arcade.board(0).factory.seats = 1;
    arcade.power(0, true);
    arcade.tap(0, COIN);
    arcade.tap(0, Switch::Second(Button::Coin));
    arcade.run(ms(4000));
    assert_eq!(coins(&mut arcade, 0), [2, 0, 0, 0]);
    assert_eq!(arcade.board(0).meter.len(), 4);
}

/// What brawl's own state has for cabinet 1's first seat, at the end of the last recording.
fn credits(arcade: &mut Arcade, index: usize) -> u8 {
    let (_, file) = Tool::new(index).pull(arcade).pop().unwrap();
    let mut replay = Replay::<Brawl, _>::open(&file[..], &[]).unwrap();
    while replay.advance().unwrap().is_some() {}
    replay.state().coins(Seat::new(2)).unwrap()
}

#[test]
fn coins_outlast_a_pulled_cable_and_a_power_cut_of_all() {
    let mut arcade = Arcade::new(&[0, 1]).open();
    arcade.tap(0, Switch::First(Button::Jump));
    arcade.board(1).unplugged = true;
    arcade.run(ms(4700));
    (0..3).for_each(|_| arcade.tap(1, COIN));
    arcade.board(1).unplugged = false;
    while Tool::new(0).page(&mut arcade).players.len() < 2 {
        arcade.tap(0, Switch::First(Button::Jump));
        arcade.run(ms(1000));
        assert!(arcade.now.as_micros() < 100_000_000, "the matches do not merge");
    }
    arcade.run(ms(1000));
    assert_eq!((credits(&mut arcade, 0), arcade.board(1).meter.len()), (3, 6));
    (0..2).for_each(|index| arcade.power(index, true));
    arcade.run(ms(2000));
    assert_eq!((credits(&mut arcade, 0), arcade.board(1).meter.len()), (3, 6));
}
