//! Grace, the staleness in a pad, the predictor and the hooks for smooth drawing.

use super::*;
use crate::Pad;
use tickstep::Input;
use tickstep::feel::Latch;

const GUARD: Controls = Controls::NONE.with(Guard);

/// `A` lands a lethal blow; `late` frames after it `B` guards, claiming `staleness`.
fn guard_late(grace: u8, attack: Button, late: u8, staleness: u8) -> (Ring, Vec<Effect>) {
    let mut ring = Ring::duel(30);
    (ring.game.round.grace, ring.game.fighters[1].health) = (grace, 3);
    while ring.hold(1, &[&[attack], IDLE]).is_empty() {}
    let mut effects = ring.hold((late - 1).into(), &[IDLE, IDLE]);
    for _ in 0..10 {
        effects.extend(ring.step([Pad::default(), Pad { controls: GUARD, staleness }]));
    }
    (ring, effects)
}

#[test]
fn a_guard_that_was_late_only_by_lag_stops_a_lethal_blow() {
    let (ring, effects) = guard_late(8, Attack, 4, 4);
    assert_eq!((ring.health(B), &effects[..]), (3, &[Effect::Guard(B)][..]));
}

#[test]
fn a_guard_that_was_later_than_its_lag_or_the_grace_does_not() {
    for (late, staleness) in [(5, 4), (1, 0), (9, 15)] {
        let (_, effects) = guard_late(8, Attack, late, staleness);
        assert_eq!(effects, [Effect::KnockOut(B), Effect::RoundOver(Some(A))]);
    }
}

#[test]
fn nothing_is_held_open_without_grace_or_for_a_grab() {
    for (grace, attack) in [(0, Attack), (8, Grab)] {
        let (ring, effects) = guard_late(grace, attack, 1, 4);
        assert_eq!((ring.game.round.phase, effects.len()), (Phase::Won(A), 0));
    }
}

#[test]
fn staleness_travels_only_with_grace_and_changes_only_with_the_guard() {
    let stamps = |grace| {
        let (mut game, mut latch) = (Ring::duel(30).game, Latch::new());
        game.round.grace = grace;
        [(Controls::NONE.with(Left), 3), (GUARD, 4), (GUARD.with(Left), 5), (Controls::NONE, 30)]
            .map(|(controls, staleness)| game.stamped_input(controls, staleness, &mut latch))
            .map(|pad| Pad::unpack(pad.pack()).staleness)
    };
    assert_eq!([stamps(0), stamps(8)], [[0; 4], [0, 4, 4, 8]]);
    assert_eq!(Pad::unpack(Brawl::input(Controls::from_bits(0xffff)).pack()).staleness, 0);
}

#[test]
fn the_predictor_ends_a_tap_after_six_frames_if_it_is_switched_on() {
    for (guesses, button) in [(true, Attack), (true, Jump), (false, Attack)] {
        let mut ring = Ring::duel(200);
        ring.game.round.guesses = guesses;
        let pad = Brawl::input(Controls::NONE.with(button).with(Left));
        let release = (1..20).find(|_| {
            ring.step([pad.controls, Controls::NONE]);
            ring.game.predict(A, pad) == Brawl::input(Controls::NONE.with(Left))
        });
        assert_eq!(release, guesses.then_some(6));
    }
}

#[test]
fn the_predictor_stops_a_walk_toward_a_rival_within_reach() {
    let walks_on = |distance, button| {
        let (mut game, pad) =
            (Ring::duel(distance).game, Brawl::input(Controls::NONE.with(button)));
        game.round.guesses = true;
        game.predict(A, pad) == pad
    };
    assert_eq!([walks_on(28, Right), walks_on(28, Left), walks_on(30, Right)], [false, true, true]);
}

#[test]
fn a_fighter_is_found_where_it_was_put() {
    let mut game = Ring::duel(40).game;
    assert_eq!([B, Seat::new(2)].map(|s| game.locate(s)), [Some(Vec2::from_ints(180, 182)), None]);
    game.relocate(B, Vec2::from_ints(100, 172));
    assert_eq!(game.fighters[1].position, Vec2::from_ints(-60, 10));
}
