use super::*;
use crate::settings::Settings;
use crate::wire::hello::Hello;

const PAIR: CabinetSet = CabinetSet::from_bits(0b11);
const SEARCHING: Presence = Presence::new(Presence::SEARCHING, CabinetSet::EMPTY);

fn at(millis: i32) -> Moment {
    Moment::ZERO.plus(millis * MILLISECOND)
}

fn hello(from: &mut Links<'_>, to: Cabinet, presence: Presence, now: Moment) -> Hello {
    let mut hello = from.beacon(presence, 8, now);
    from.address(&mut hello, to);
    hello
}

/// A beacon from `a`, which searches, and the two hellos that follow. Each takes 20 ms.
fn shake_hands(a: &mut Links<'_>, b: &mut Links<'_>, of_b: Presence) -> [Greeting; 3] {
    let alone = Company::default();
    [
        b.greet(a.own, &a.beacon(SEARCHING, 8, at(0)), alone, at(20)),
        a.greet(b.own, &hello(b, a.own, of_b, at(20)), alone, at(40)),
        b.greet(a.own, &hello(a, b.own, SEARCHING, at(40)), alone, at(60)),
    ]
}

fn cabinets(memory: &mut [[Link; 4]; 4]) -> [Links<'_>; 4] {
    let mut numbers = (0..).map(Cabinet::new);
    memory.each_mut().map(|links| Links::new(links, numbers.next().unwrap(), 7))
}

#[test]
fn three_hellos_link_two_cabinets_under_one_salt() {
    let memory = &mut [[Link::BLANK; 4]; 4];
    let [a, b, ..] = &mut cabinets(memory);
    let greetings = shake_hands(a, b, SEARCHING);
    assert_eq!(greetings.map(|greeting| greeting.answer), [true, true, false]);
    assert_eq!(
        greetings.map(|greeting| Some(greeting.round_trip? / 1024)),
        [None, Some(39), Some(39)]
    );
    assert_eq!(a.linked() | b.linked(), PAIR);
    assert_eq!(a.channel(b.own).salt(), b.channel(a.own).salt());
}

#[test]
fn a_link_ends_in_silence_and_its_hellos_prove_nothing_afterwards() {
    let memory = &mut [[Link::BLANK; 4]; 4];
    let [a, b, ..] = &mut cabinets(memory);
    shake_hands(a, b, SEARCHING);
    let late = hello(b, a.own, SEARCHING, at(100));
    assert_eq!(a.round(at(1000), PAIR, CabinetSet::EMPTY).hellos, CabinetSet::of(b.own));
    assert_eq!(a.round(at(1100), PAIR, CabinetSet::EMPTY).expired, CabinetSet::of(b.own));
    a.greet(b.own, &late, Company::default(), at(1200));
    assert!(a.linked().is_empty());
}

#[test]
fn the_lowest_number_founds_when_all_are_there_or_its_countdown_ends() {
    let memory = &mut [[Link::BLANK; 4]; 4];
    let [a, b, ..] = &mut cabinets(memory);
    shake_hands(a, b, SEARCHING);
    let founders = |links: &Links<'_>, cabinets, millis| {
        let settings = Settings::sample(links.own.number(), cabinets, 1);
        links.founders(Countdown::start(at(0), &settings), at(millis), &settings)
    };
    assert_eq!([founders(a, 2, 60), founders(b, 2, 60)], [Some(PAIR), None]);
    assert_eq!([founders(a, 3, 2999), founders(a, 3, 3000)], [None, Some(PAIR)]);
}

#[test]
fn the_larger_match_is_senior_and_is_found_once_all_its_members_are_linked() {
    let memory = &mut [[Link::BLANK; 4]; 4];
    let [own, lone, first, second] = &mut cabinets(memory);
    let (ours, theirs) = (CabinetSet::of(own.own), CabinetSet::from_bits(0b1100));
    shake_hands(own, lone, Presence::new(Presence::TRANSFERS, CabinetSet::of(lone.own)));
    shake_hands(own, first, Presence::new(Presence::TRANSFERS, theirs));
    assert_eq!(own.other_match(ours).map(|other| other.senior), Some(false));
    shake_hands(own, second, Presence::new(Presence::TRANSFERS, theirs));
    assert_eq!(
        own.other_match(ours).map(|other| (other.cabinets, other.senior)),
        Some((theirs, true))
    );
}

#[test]
fn of_two_matches_without_transfer_memory_both_name_the_smaller_as_stranded() {
    let memory = &mut [[Link::BLANK; 4]; 4];
    let [a, b, ..] = &mut cabinets(memory);
    let [first, second] = [a.own, b.own].map(CabinetSet::of);
    shake_hands(a, b, Presence::new(0, second));
    assert_eq!([a.stranded(CabinetSet::EMPTY), b.stranded(second)], [first; 2]);
    assert_eq!((a.stranded(first), a.stranded(PAIR)), (second, CabinetSet::EMPTY));
}

#[test]
fn a_mismatch_is_news_once_and_is_forgotten_by_the_second_sweep() {
    let (mut refusals, other) = (Refusals::NONE, Cabinet::new(9));
    assert_eq!([(); 2].map(|()| refusals.note(other, crate::Mismatch::Game)), [true, false]);
    let after_sweeps = [(); 2].map(|()| {
        refusals.sweep();
        refusals.mismatch(other)
    });
    assert_eq!(after_sweeps, [Some(crate::Mismatch::Game), None]);
}
