//! Bots with set reaction times, over real sessions.

use crate::game::{Score, duels, head_start};
use crate::pair::link;

const ROUNDS: u32 = 10;

#[test]
fn with_a_contest_the_faster_bot_wins_every_round() {
    for rtt in [0, 60, 120] {
        let score = |lead| duels(link(rtt, 0, 0), true, lead, ROUNDS);
        assert_eq!(score(2), Score { defender: ROUNDS, ..Score::default() }, "at {rtt} ms");
        assert_eq!(score(-2), Score { attacker: ROUNDS, ..Score::default() }, "at {rtt} ms");
    }
}

#[test]
fn without_one_the_attacker_is_ahead_by_the_one_way_trip() {
    for (rtt, frames) in [(60, 2.0), (120, 4.0)] {
        assert!((head_start(link(rtt, 0, 0), false, ROUNDS) - frames).abs() < 0.5, "at {rtt} ms");
    }
}

#[test]
fn a_contest_leaves_no_head_start_on_a_rough_link() {
    assert!(head_start(link(120, 10, 5), true, ROUNDS).abs() < 0.5);
}
