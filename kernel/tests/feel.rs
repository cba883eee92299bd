//! Easing and contests, without a session.

use tickstep::feel::{Award, Contest, Ease};
use tickstep::math::{Fx, Vec2};
use tickstep::{Seat, SeatSet};

const A: Seat = Seat::new(0);
const B: Seat = Seat::new(1);
const C: Seat = Seat::new(7);
const BY_A: Contest = Contest::new(SeatSet::EMPTY.with(A), 8);

/// Claims are a seat, a frame since the cue and a staleness. Returns the award and its frame.
fn decide(mut contest: Contest, claims: &[(Seat, u32, u8)]) -> Option<(Award, u32)> {
    (0..100_000).find_map(|frame| {
        for &(seat, _, staleness) in claims.iter().filter(|claim| claim.1 == frame) {
            contest.claim(seat, staleness);
        }
        Some((contest.end_frame()?, frame))
    })
}

#[test]
fn the_faster_reaction_wins_at_any_staleness_within_the_window() {
    for staleness in 0..=8 {
        let both = SeatSet::from_bits(0b11);
        for (reaction, award) in
            [(9, Award::Winner(B)), (10, Award::Trade(both)), (11, Award::Winner(A))]
        {
            let claims = [(A, 10, staleness), (B, reaction + u32::from(staleness), staleness)];
            assert_eq!(decide(BY_A, &claims), Some((award, reaction.min(10) + 8)));
        }
    }
}

#[test]
fn a_claim_counts_for_no_more_than_the_window() {
    assert_eq!(decide(BY_A, &[(A, 10, 0), (B, 17, 255)]), Some((Award::Winner(B), 17)));
    let trade = Award::Trade(SeatSet::from_bits(0b11));
    assert_eq!(decide(BY_A, &[(A, 10, 0), (B, 18, 255)]), Some((trade, 18)));
}

#[test]
fn a_margin_trades_close_reactions_and_waits_for_them() {
    let claims = [(A, 10, 0), (B, 13, 0), (C, 20, 8)];
    let trade = Award::Trade(SeatSet::EMPTY.with(A).with(C));
    assert_eq!(decide(BY_A.with_margin(2), &claims), Some((trade, 20)));
}

#[test]
fn a_second_claim_changes_nothing() {
    assert_eq!(decide(BY_A, &[(A, 10, 0), (B, 11, 0), (B, 12, 8)]), Some((Award::Winner(A), 18)));
}

#[test]
fn a_contest_waits_for_its_first_claim_however_long() {
    assert_eq!(decide(BY_A, &[]), None);
    assert_eq!(decide(BY_A, &[(A, 70_000, 0)]), Some((Award::Winner(A), 70_000)));
}

fn at(x: i16) -> Vec2 {
    Vec2::from_ints(x, -x)
}

fn ease() -> Ease {
    Ease::new(Fx::from_ratio(3, 4), Fx::from_int(40))
}

#[test]
fn true_motion_is_not_delayed() {
    let mut ease = ease();
    for x in 5..20 {
        ease.follow(at(2 * x), at(2 * x + 2));
        assert_eq!(ease.at(Fx::from_ratio(1, 2)), at(2 * x + 1));
    }
}

#[test]
fn a_correction_makes_no_jump_and_dies_out_completely() {
    let mut ease = ease();
    ease.follow(at(0), at(0));
    for _ in 0..60 {
        let before = ease.at(Fx::ONE);
        ease.follow(at(32), at(32));
        assert_eq!(ease.at(Fx::ZERO), before);
        assert!((Fx::ZERO..=Fx::from_int(8)).contains(&(ease.at(Fx::ONE) - before).x));
    }
    assert_eq!(ease.at(Fx::ZERO), at(32));
}

#[test]
fn teleports_and_large_errors_show_at_once() {
    let mut ease = ease();
    ease.follow(at(0), at(41));
    assert_eq!(ease.at(Fx::ZERO), at(41));
    ease.follow(at(0), at(1));
    assert_eq!([ease.at(Fx::ZERO), ease.at(Fx::ONE)], [at(0), at(1)]);
}
