extern crate std;

use super::*;
use crate::Switch;
use Button::{Attack, Coin, Down, Jump, Left, Right, Up};
use std::vec::Vec;
use tickstep::math::Rng;

const PULSED: [Switch; 4] =
    [Switch::First(Coin), Switch::Second(Coin), Switch::Service, Switch::Test];

fn at(millis: u64) -> Instant {
    Instant::from_micros(millis * 1000)
}

fn of(buttons: &[Button]) -> Controls {
    buttons.iter().copied().fold(Controls::NONE, Controls::with)
}

fn first_seat(controls: Controls) -> Switches {
    Switches { seats: [controls, Controls::NONE], ..Switches::default() }
}

/// How a board reads its switches.
#[derive(Clone, Copy, Debug)]
enum Reading {
    /// Every so many milliseconds, from the given one on.
    Polled(usize, usize),
    /// Only changes reach the panel, and then a sample long after the last.
    Changes,
}

const READINGS: [Reading; 4] =
    [Reading::Polled(1, 0), Reading::Polled(2, 0), Reading::Polled(2, 1), Reading::Changes];

/// How many presses `switch` makes. It is closed in each millisecond that has a `#`.
fn presses(switch: Switch, levels: &str, reading: Reading) -> usize {
    let levels = [b".", levels.as_bytes(), b".."].concat();
    let is_sampled = |&millis: &usize| match reading {
        Reading::Polled(interval, phase) => millis % interval == phase,
        Reading::Changes => millis > 0 && levels[millis] != levels[millis - 1],
    };
    let mut panel = Panel::new(Opposites::default(), false);
    panel.sample(Switches::default(), at(0));
    let samples = (0..levels.len()).filter(is_sampled).chain([levels.len() + 100]).map(|millis| {
        let closed = (levels.get(millis) == Some(&b'#')).then_some(switch);
        panel.sample(closed.into_iter().collect(), at(millis as u64))
    });
    samples.filter(|presses| presses.any_seat() || presses.service || presses.test).count()
}

fn train(count: usize, closed: usize, open: usize) -> std::string::String {
    ("#".repeat(closed) + &".".repeat(open)).repeat(count)
}

#[test]
fn static_is_no_coin_and_works_neither_operator_s_switch() {
    for (switch, reading) in PULSED.into_iter().flat_map(|it| READINGS.map(|way| (it, way))) {
        for open in 1..60 {
            assert_eq!(presses(switch, &train(20, 2, open), reading), 0, "{open} {reading:?}");
        }
        assert_eq!(presses(switch, &train(20, 7, 30), reading), 0);
    }
}

#[test]
fn each_closure_of_fifteen_milliseconds_or_more_is_one_coin() {
    for (switch, reading) in PULSED.into_iter().flat_map(|it| READINGS.map(|way| (it, way))) {
        for (closed, open) in [(15, 15), (15, 16), (16, 109), (50, 50), (3000, 20)] {
            assert_eq!(presses(switch, &train(6, closed, open), reading), 6, "{reading:?}");
        }
    }
}

#[test]
fn a_coin_that_bounces_and_rattles_is_one() {
    let coins = [
        "#.#.############.#..#",
        "#######.########",
        "##..#.###############.........##.....###",
        "###############........###############",
        "###############....................##",
    ];
    for (coin, reading) in coins.into_iter().flat_map(|it| READINGS.map(|way| (it, way))) {
        assert_eq!(presses(Switch::First(Coin), coin, reading), 1, "{coin} {reading:?}");
    }
}

#[test]
fn a_switch_that_is_closed_at_the_boot_gives_money_only_if_it_opens_like_a_coin_s() {
    for switch in [Switch::First(Coin), Switch::Second(Coin), Switch::Service] {
        for (opens_at, coins) in [(5, 1), (15, 2), (150, 2), (900, 1)] {
            let mut panel = Panel::new(Opposites::default(), false);
            let counted = (0..1100).filter(|&millis| {
                let closed = (millis < opens_at || millis > 1000).then_some(switch);
                let presses = panel.sample(closed.into_iter().collect(), at(millis));
                presses.any_seat() || presses.service
            });
            assert_eq!(counted.count(), coins, "{opens_at}");
        }
    }
}

#[test]
fn bounce_makes_one_press() {
    for reading in [Reading::Polled(1, 0), Reading::Changes] {
        assert_eq!(presses(Switch::First(Jump), "#.#..####.#...#......", reading), 1);
        assert_eq!(presses(Switch::First(Jump), "##.......##", reading), 2);
    }
}

/// Holds each state for 20 ms, and returns what the frames then get up to the last change.
fn after_a_stall(panel: &mut Panel, states: &[&[Button]]) -> Vec<Controls> {
    let start = panel.sampled_at.as_micros() / 1000;
    for (millis, state) in (start..).step_by(20).zip(states.iter().chain(states.last())) {
        panel.sample(first_seat(of(state)), at(millis));
    }
    frames(panel)
}

fn frames(panel: &mut Panel) -> Vec<Controls> {
    let mut frames: Vec<_> = (0..100).map(|_| panel.take_controls(0)).collect();
    while frames.len() > 1 && frames[frames.len() - 1] == frames[frames.len() - 2] {
        frames.pop();
    }
    frames
}

const TAP: [&[Button]; 2] = [&[Attack], &[]];

#[test]
fn taps_in_a_stall_get_a_frame_each_up_to_sixteen() {
    for (taps, arrive) in [(1, 1), (3, 3), (16, 16), (100, 16)] {
        let frames = after_a_stall(&mut Panel::default(), &TAP.repeat(taps));
        assert_eq!(frames, TAP.map(of).repeat(arrive));
    }
}

#[test]
fn taps_that_waited_for_seconds_are_dropped_and_what_is_held_stays() {
    for (wait, frames_left) in [(2500, 3), (3500, 1)] {
        let mut panel = Panel::default();
        for (millis, state) in
            [(0, &[Attack][..]), (20, &[]), (40, &[Attack, Up]), (wait, &[Attack, Up])]
        {
            panel.sample(first_seat(of(state)), at(millis));
        }
        let frames = frames(&mut panel);
        assert_eq!((frames.len(), frames.last()), (frames_left, Some(&of(&[Attack, Up]))));
    }
}

#[test]
fn left_and_right_in_turn_gain_no_neutral_frame() {
    for (rule, held) in Opposites::ALL.into_iter().flat_map(|it| (6..40).map(move |ms| (it, ms))) {
        let mut panel = Panel::new(rule, false);
        for millis in 0..1000 {
            panel.sample(first_seat(of(&[[Left, Right][millis / held % 2]])), at(millis as u64));
            if millis % 17 == 0 {
                assert!([of(&[Left]), of(&[Right])].contains(&panel.take_controls(0)));
            }
        }
    }
}

#[test]
fn opposite_directions_follow_the_rule() {
    let hands: [&[Button]; 7] = [
        &[Left],
        &[Left, Right],
        &[Left, Right, Down],
        &[Right, Down, Up],
        &[Up],
        &[],
        &[Left, Right],
    ];
    let rules: [(_, [&[Button]; 7]); 4] = [
        (Opposites::Cancel, [&[Left], &[], &[Down], &[Right], &[Up], &[], &[]]),
        (Opposites::Last, [&[Left], &[Right], &[Right, Down], &[Right, Up], &[Up], &[], &[]]),
        (Opposites::First, [&[Left], &[Left], &[Left, Down], &[Right, Down], &[Up], &[], &[]]),
        (Opposites::Up, [&[Left], &[], &[Down], &[Right, Up], &[Up], &[], &[]]),
    ];
    for (rule, wanted) in rules {
        let mut panel = Panel::new(rule, false);
        assert_eq!(
            hands.map(|held| after_a_stall(&mut panel, &[held])[0]),
            wanted.map(of),
            "{rule}"
        );
    }
}

#[test]
fn a_keyboard_s_stick_follows_the_rule_and_gives_way_to_a_real_one() {
    let mut panel = Panel::new(Opposites::Last, true);
    let axes = after_a_stall(&mut panel, &[&[Left, Down], &[Left, Right, Down]])[0].axes;
    assert_eq!(axes, [-127, -127, 0, 0].map(Axis::new));
    assert_eq!(panel.take_controls(0).axes, [127, -127, 0, 0].map(Axis::new));
    let mut tilted = of(&[Left, Right, Down]);
    tilted.axes[0] = Axis::new(70);
    panel.sample(first_seat(tilted), panel.sampled_at);
    assert_eq!(panel.take_controls(0).axes, [70, -127, 0, 0].map(Axis::new));
}

/// The first seat's switches in each millisecond. Each stays as it is for at least 40.
fn hands(rng: &mut Rng, opposites: bool) -> Vec<u16> {
    let (mut held, mut free_at) = (0_u16, [0; 10]);
    let play = (0..3000).map(|millis| {
        for (bit, free_at) in free_at.iter_mut().enumerate() {
            let clashes = !opposites && bit < 4 && held >> (bit ^ 1) & 1 != 0;
            if millis >= *free_at && !clashes && rng.below(100) == 0 {
                (held, *free_at) = (held ^ 1 << bit, millis + 40);
            }
        }
        held
    });
    let play: Vec<_> = play.collect();
    [&[0; 10][..], &play, &[held; 50], &[0; 1000]].concat()
}

/// Each change chatters for up to 4 ms.
fn with_bounce(rng: &mut Rng, clean: &[u16]) -> Vec<u16> {
    let chatter = |millis: usize| clean[millis] ^ clean[millis.saturating_sub(3)];
    (0..clean.len())
        .map(|millis| clean[millis] ^ chatter(millis) & rng.below(1 << 10) as u16)
        .collect()
}

/// Frames come every 17 ms, but for stalls of up to half a second.
fn play(rng: &mut Rng, rule: Opposites, switches: &[u16], interval: usize) -> Vec<u16> {
    let (mut panel, mut frames, mut due) = (Panel::new(rule, false), Vec::new(), 0);
    for (millis, &bits) in switches.iter().enumerate().step_by(interval) {
        panel.sample(first_seat(Controls::from_bits(bits)), at(millis as u64));
        if millis >= due {
            frames.push(panel.take_controls(0).bits());
            let stalls = millis < 2500 && rng.below(60) == 0;
            due = millis + if stalls { rng.below(500) as usize } else { 17 };
        }
    }
    frames
}

fn count_presses(states: &[u16]) -> [usize; 10] {
    let before = [0].iter().chain(states);
    let pressed: Vec<_> = before.zip(states).map(|(before, after)| after & !before).collect();
    core::array::from_fn(|bit| pressed.iter().filter(|&bits| bits >> bit & 1 != 0).count())
}

#[test]
fn frames_are_states_that_the_hands_made_in_their_order_with_every_press() {
    for seed in 0..200 {
        let (rng, interval) = (&mut Rng::new(seed), 1 + seed as usize % 2);
        let rule = Opposites::ALL[seed as usize / 2 % 4];
        let hands = hands(rng, false);
        let mut frames = play(rng, rule, &hands, interval);
        assert_eq!(count_presses(&frames), count_presses(&hands), "seed {seed}");
        frames.dedup();
        let mut made = hands.iter();
        assert!(frames.iter().all(|frame| made.any(|state| state == frame)), "seed {seed}");
    }
}

#[test]
fn bounce_and_opposites_neither_lose_nor_invent_a_press_of_a_button() {
    for seed in 0..200 {
        let (rng, rule) = (&mut Rng::new(seed), Opposites::ALL[seed as usize % 4]);
        let hands = hands(rng, true);
        let switches = with_bounce(rng, &hands);
        let frames = play(rng, rule, &switches, 1);
        assert_eq!(count_presses(&frames)[4..], count_presses(&hands)[4..], "seed {seed}");
        assert!(frames.iter().all(|frame| frame & 3 != 3 && frame & 12 != 12), "seed {seed}");
    }
}
