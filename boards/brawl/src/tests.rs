//! The rules, one by one.

extern crate std;

mod feel;

use crate::fighter::{Action, Facing};
use crate::moves::Move;
use crate::round::{OVER_FRAMES, Phase, READY_FRAMES};
use crate::{Brawl, Effect};
use std::vec::Vec;
use tickstep::math::{Fx, Vec2};
use tickstep::{Frame, FrameInputs, Game, Seat, SeatSet, Start, Step};
use tickstep_hal::Button::{self, *};
use tickstep_hal::{Bot, Controls, Playable};

const A: Seat = Seat::new(0);
const B: Seat = Seat::new(1);
const IDLE: &[Button] = &[];

struct Ring {
    game: Brawl,
    frame: Frame,
}

impl Ring {
    /// So many seats at the first frame of fighting, with rounds of 10 seconds.
    fn of(seats: u8) -> Self {
        let start =
            Start::new(1, [10, 0, 0, 0, 0, 0, 0, 0], (0..seats).map(Seat::new).collect(), &[]);
        let mut ring = Self { game: Brawl::start(&start), frame: Frame::ZERO };
        let effects = ring.hold(READY_FRAMES, &[IDLE; 8][..seats.into()]);
        assert_eq!(effects, [Effect::RoundStart]);
        ring
    }

    /// Two seats, so many pixels apart.
    fn duel(distance: i16) -> Self {
        let mut ring = Self::of(2);
        ring.game.fighters[0].position = Vec2::from_ints(-distance / 2, 0);
        ring.game.fighters[1].position = Vec2::from_ints(distance / 2, 0);
        ring
    }

    fn step(&mut self, controls: impl IntoIterator<Item: tickstep::Input>) -> Vec<Effect> {
        let mut inputs = FrameInputs::EMPTY;
        (0..).zip(controls).for_each(|(seat, controls)| inputs.set(Seat::new(seat), controls));
        self.frame = self.frame + 1;
        let mut step = Step::new(self.frame, &inputs, &[]);
        self.game.step(&mut step);
        step.effects().to_vec()
    }

    /// Runs `frames` frames with one seat for each list of buttons.
    fn hold(&mut self, frames: u16, seats: &[&[Button]]) -> Vec<Effect> {
        let hold = |list: &&[Button]| list.iter().copied().fold(Controls::NONE, Controls::with);
        (0..frames).flat_map(|_| self.step(seats.iter().map(hold))).collect()
    }

    fn health(&self, seat: Seat) -> u8 {
        self.game.fighters[seat.index()].health
    }
}

#[test]
fn a_jab_lands_once_after_its_start_up_and_then_recovers() {
    let mut ring = Ring::duel(30);
    assert_eq!(ring.hold(4, &[&[Attack], IDLE]), []);
    assert_eq!(ring.hold(1, &[&[Attack], IDLE]), [Effect::Hit(B)]);
    assert_eq!(ring.hold(10, &[&[Attack, Guard], IDLE]), []);
    assert_eq!(ring.game.fighters[0].action, Action::Attack(Move::Jab));
    ring.hold(1, &[&[Attack, Guard], IDLE]);
    assert_eq!(ring.game.fighters[0].action, Action::Guard);
    assert!((92..=94).contains(&ring.health(B)));
}

#[test]
fn each_attack_has_its_answer() {
    let cases: [(&[Button], &[Button], &[Effect]); 9] = [
        (&[Attack], &[Guard], &[Effect::Guard(B)]),
        (&[Attack], &[Down], &[]),
        (&[Attack], &[Attack], &[Effect::Hit(B), Effect::Hit(A)]),
        (&[Attack, Down], &[Down], &[Effect::Hit(B)]),
        (&[Attack, Down], &[Jump], &[]),
        (&[Attack, Up], &[Jump], &[Effect::Hit(B)]),
        (&[Grab], &[Guard], &[Effect::Throw(B)]),
        (&[Grab], &[Jump], &[]),
        (&[Grab], &[Attack], &[Effect::Hit(A)]),
    ];
    for (attack, answer, expected) in cases {
        let mut ring = Ring::duel(30);
        assert_eq!(ring.hold(40, &[attack, answer]), expected, "{attack:?} against {answer:?}");
        let hurt = expected.iter().any(|e| matches!(e, Effect::Hit(B) | Effect::Throw(B)));
        assert_eq!(ring.health(B) < 100, hurt);
    }
    assert_eq!(Ring::duel(50).hold(40, &[&[Attack], IDLE]), []);
}

#[test]
fn a_guard_does_not_cover_the_back() {
    let mut ring = Ring::of(3);
    for (fighter, x) in ring.game.fighters.iter_mut().zip([-30, 0, 22]) {
        fighter.position = Vec2::from_ints(x, 0);
    }
    assert_eq!(ring.hold(8, &[&[Attack], &[Guard], IDLE]), [Effect::Hit(B)]);
}

#[test]
fn a_jump_arcs_over_the_rival_and_both_turn_round() {
    let mut ring = Ring::duel(50);
    ring.hold(19, &[&[Right, Jump], IDLE]);
    assert_eq!(ring.game.fighters[0].position.y.round(), 74);
    ring.hold(22, &[IDLE, IDLE]);
    let [a, b, ..] = &ring.game.fighters;
    assert_eq!((a.position.y, a.facing, b.facing), (Fx::ZERO, Facing::Left, Facing::Right));
}

#[test]
fn walking_shoves_the_rival_to_the_wall_but_not_through() {
    let mut ring = Ring::duel(40);
    ring.hold(400, &[&[Right], IDLE]);
    let [a, b, ..] = &ring.game.fighters;
    assert_eq!(b.position.x, Fx::from_int(146));
    assert!(b.position.x - a.position.x > Fx::from_int(14));
}

#[test]
fn the_fences_close_in_on_fighters_who_keep_away() {
    let mut ring = Ring::duel(200);
    (ring.game.round.seconds, ring.game.round.clock) = (60, 3600);
    for (frames, fence) in [(601, 146), (200, 96), (1000, 36)] {
        ring.hold(frames, &[&[Left], &[Right]]);
        assert_eq!(ring.game.fighters[0].position.x, Fx::from_int(-fence));
    }
}

#[test]
fn a_fireball_hits_or_is_guarded_ducked_or_met_by_another() {
    let cases: [(&[Button], &[Effect]); 4] = [
        (IDLE, &[Effect::Hit(B)]),
        (&[Guard], &[Effect::Guard(B)]),
        (&[Down], &[]),
        (&[Special], &[Effect::Fireball(B)]),
    ];
    for (answer, expected) in cases {
        let mut ring = Ring::duel(200);
        let effects = ring.hold(120, &[&[Special], answer]);
        assert_eq!((effects[0], &effects[1..]), (Effect::Fireball(A), expected));
        assert_eq!(ring.game.fireballs, [None; 8]);
    }
}

#[test]
fn a_fireball_is_aimed_at_a_rival_in_the_air() {
    let mut ring = Ring::duel(200);
    ring.hold(20, &[&[Special], &[Jump]]);
    assert!(ring.game.fireballs[0].unwrap().heading().y > Fx::from_ratio(1, 4));
}

#[test]
fn two_knock_outs_win_the_match_and_another_begins() {
    let mut ring = Ring::duel(30);
    let won = [Effect::KnockOut(B), Effect::RoundOver(Some(A))];
    for (victory, next_round) in [(&[][..], 2), (&[Effect::Victory(A)], 1)] {
        ring.game.fighters[1].health = 1;
        ring.game.fighters[1].position = ring.game.fighters[0].position + Vec2::from_ints(30, 0);
        assert!(!ring.game.at_break());
        assert_eq!(ring.hold(5, &[&[Attack], IDLE]), [&won, victory, &[Effect::Hit(B)]].concat());
        assert!(ring.game.at_break());
        assert_eq!(ring.hold(OVER_FRAMES + READY_FRAMES, &[IDLE, IDLE]), [Effect::RoundStart]);
        assert_eq!((ring.game.round.number, ring.health(B)), (next_round, 100));
    }
    assert_eq!(ring.game.fighters[0].wins, 0);
}

#[test]
fn at_time_up_the_healthiest_wins_and_equals_draw() {
    for (health, winner) in [(99, Some(B)), (100, None)] {
        let mut ring = Ring::duel(100);
        ring.game.fighters[0].health = health;
        assert_eq!(ring.hold(599, &[IDLE, IDLE]), []);
        assert_eq!(ring.hold(1, &[IDLE, IDLE]), [Effect::RoundOver(winner)]);
    }
}

#[test]
fn a_coin_counts_once_on_its_rising_edge_even_if_its_seat_is_away_meanwhile() {
    let mut ring = Ring::duel(200);
    assert_eq!(ring.hold(9, &[IDLE, &[Coin]]), [Effect::Coin(B)]);
    ring.hold(40, &[IDLE]);
    let mut effects = ring.hold(9, &[IDLE, &[Coin]]);
    effects.extend(ring.hold(1, &[IDLE, IDLE]));
    assert!(!effects.into_iter().any(Brawl::is_coin));
    assert!(ring.hold(1, &[IDLE, &[Coin]]).into_iter().any(Brawl::is_coin));
    assert_eq!(ring.game.fighters[1].credits, 2);
}

#[test]
fn no_coin_is_crowded_out_of_a_frame() {
    let mut ring = Ring::of(8);
    ring.game.fighters.iter_mut().for_each(|fighter| fighter.health = 0);
    let effects = ring.hold(1, &[&[Coin][..]; 8]);
    assert_eq!(effects.into_iter().filter(|&effect| Brawl::is_coin(effect)).count(), 8);
    assert_eq!(ring.game.round.phase, Phase::Drawn);
}

#[test]
fn a_credit_buys_health_once_a_round() {
    let mut ring = Ring::of(3);
    let mut press = |health, button| {
        ring.game.fighters[0].health = health;
        ring.hold(1, &[IDLE; 3]);
        ring.hold(1, &[&[button], IDLE, IDLE]);
        let fighter = &ring.game.fighters[0];
        (fighter.health, fighter.credits, fighter.is_standing())
    };
    assert_eq!(press(5, Button::Start), (5, 0, true));
    press(5, Coin);
    press(5, Coin);
    assert_eq!(press(100, Button::Start), (100, 2, true));
    assert_eq!(press(0, Button::Start), (100, 1, true));
    assert_eq!(press(0, Button::Start), (0, 1, false));
}

#[test]
fn seats_come_and_go_in_mid_round() {
    let mut ring = Ring::duel(100);
    ring.hold(1, &[IDLE; 3]);
    assert!(ring.game.fighters[2].is_airborne() && ring.health(Seat::new(2)) == 100);
    ring.hold(20, &[IDLE, IDLE, IDLE]);
    assert_eq!(ring.hold(1, &[IDLE; 2]), []);
    assert_eq!(ring.game.standing(), SeatSet::from_bits(0b11));
    assert_eq!(ring.hold(1000, &[]), [Effect::RoundOver(None)]);
    assert_eq!(ring.hold(1, &[IDLE; 2]), [Effect::RoundStart]);
}

#[test]
fn a_lone_seat_has_a_sparring_partner_until_another_comes() {
    let mut ring = Ring::of(1);
    assert!(ring.hold(500, &[IDLE]).contains(&Effect::Hit(A)));
    ring.hold(1, &[IDLE; 2]);
    assert!(!ring.game.fighters[1].sparring);
}

#[test]
fn a_mirrored_match_stays_mirrored() {
    let mirror = |controls: Controls| {
        let bits = controls.bits();
        Controls::from_bits(bits & !0b1100 | (bits & 0b100) << 1 | (bits & 0b1000) >> 1)
    };
    for seed in 0..20 {
        let (mut ring, mut image) = (Ring::duel(80), Ring::duel(-80));
        let mut bots = [Bot::new(seed), Bot::new(!seed)];
        for _ in 0..600 {
            let controls = [ring.game.bot(A, &mut bots[0]), ring.game.bot(B, &mut bots[1])];
            assert_eq!(ring.step(controls), image.step(controls.map(mirror)));
            for (fighter, reflection) in ring.game.fighters.iter().zip(&image.game.fighters) {
                assert_eq!(Facing::Left.turn(fighter.position), reflection.position);
            }
        }
    }
}
