//! Cabinets that cannot play together, and sessions used without the rig.

use serde::{Deserialize, Serialize};
use std::time::Duration;
use tickstep::*;

#[derive(Clone, Serialize, Deserialize)]
struct Variant<const NAME: u8 = 0, const RULES: u16 = 1, const HZ: u32 = 60, const BITS: u8 = 8>;

#[derive(Clone, Copy)]
struct Narrow<const BITS: u8>;

impl<const BITS: u8> Input for Narrow<BITS> {
    const BITS: u8 = BITS;

    fn pack(self) -> u32 {
        0
    }

    fn unpack(_: u32) -> Self {
        Self
    }
}

impl<const NAME: u8, const RULES: u16, const HZ: u32, const BITS: u8> Game
    for Variant<NAME, RULES, HZ, BITS>
{
    type Input = Narrow<BITS>;
    type Effect = ();
    const ID: GameId = GameId::new(["pong", "ping"][NAME as usize], RULES);
    const TICK_RATE: TickRate = TickRate::hz(HZ);

    fn start(_: &Start<'_>) -> Self {
        Self
    }

    fn step(&mut self, _: &mut Step<'_, Self>) {}
}

/// Presses nothing, and keeps the events.
#[derive(Default)]
pub struct Diary(pub Vec<Event>);

impl<G: Game> Frontend<G> for Diary {
    fn input(&mut self, _: &Prompt<'_, G>) -> Option<G::Input> {
        Some(G::Input::unpack(0))
    }

    fn event(&mut self, event: Event) {
        self.0.push(event);
    }
}

/// One turn of `from`, whose datagrams reach `to` at once.
pub fn turn<A: Game, B: Game>(
    now: Instant,
    from: (&mut Session<'_, A>, &mut impl Frontend<A>),
    to: (&mut Session<'_, B>, &mut impl Frontend<B>),
) {
    from.0.advance(now, from.1);
    while let Some((_, datagram)) = from.0.poll_transmit(&mut [0; MAX_DATAGRAM]) {
        to.0.handle_datagram(now, datagram, to.1);
    }
}

pub fn config(cabinet: u8) -> Config<'static> {
    Config::new(Cabinet::new(cabinet), Layout::uniform(2, 1).unwrap(), cabinet.into())
}

/// Five seconds between a usual cabinet 0 and one that is changed. Returns the status of each.
#[track_caller]
fn assert_refused<B: Game>(
    expected: Mismatch,
    change: impl FnOnce(&mut Config<'_>),
) -> [Status; 2] {
    let mut changed = config(1);
    change(&mut changed);
    let (mut ours, mut theirs) = (Storage::<Variant>::new(), Storage::<B, 8>::new());
    let (mut a, mut b) = (
        Session::new(&mut ours, &config(0)).unwrap(),
        Session::new(&mut theirs, &changed).unwrap(),
    );
    let (mut heard_by_a, mut heard_by_b) = (Diary::default(), Diary::default());
    for millis in 0..5000 {
        let now = Instant::default() + Duration::from_millis(millis);
        turn(now, (&mut a, &mut heard_by_a), (&mut b, &mut heard_by_b));
        turn(now, (&mut b, &mut heard_by_b), (&mut a, &mut heard_by_a));
    }
    for (diary, cabinet) in [(heard_by_a, b.cabinet()), (heard_by_b, a.cabinet())] {
        let refusals: Vec<_> =
            diary.0.into_iter().filter(|e| matches!(e, Event::Refused { .. })).collect();
        assert_eq!(refusals, [Event::Refused { cabinet, mismatch: expected }]);
    }
    assert_eq!(a.link(b.cabinet()).mismatch, Some(expected));
    assert!(a.players().len() <= 1 && b.players().len() <= 1);
    [a.status(), b.status()]
}

#[test]
fn a_different_game_is_refused_and_both_name_the_cause() {
    assert_eq!(assert_refused::<Variant<1>>(Mismatch::Game, |_| {}), [Status::Playing; 2]);
    assert_refused::<Variant<0, 2>>(Mismatch::Rules, |_| {});
    assert_refused::<Variant<0, 1, 50>>(Mismatch::TickRate, |_| {});
    assert_refused::<Variant<0, 1, 60, 9>>(Mismatch::InputWidth, |_| {});
}

#[test]
fn different_settings_are_refused_and_both_name_the_cause() {
    assert_refused::<Variant>(Mismatch::Seats, |config| {
        config.layout = Layout::uniform(2, 2).unwrap()
    });
    assert_refused::<Variant>(Mismatch::Assets, |config| config.assets = b"another rom");
    assert_refused::<Variant>(Mismatch::Key, |config| config.key = Some(SharedKey::new([1; 16])));
    assert_refused::<Variant>(Mismatch::Capacity, |config| config.cabinet = Cabinet::new(5));
    assert_refused::<Variant>(Mismatch::History, |config| {
        (config.max_history, config.window) = (16, 4)
    });
}

#[test]
fn two_cabinets_with_one_number_are_refused_and_neither_starts() {
    let statuses =
        assert_refused::<Variant>(Mismatch::Number, |config| config.cabinet = Cabinet::new(0));
    assert_eq!(statuses, [Status::Searching; 2]);
}

#[test]
fn settings_that_the_storage_cannot_hold_are_refused() {
    let error = |change: fn(&mut Config<'_>)| {
        let mut config = config(0);
        change(&mut config);
        Session::new(&mut Storage::<Variant>::new(), &config).err()
    };
    assert_eq!(error(|config| config.delay = Delay::Frames(6)), None);
    assert_eq!(
        error(|config| config.delay = Delay::Frames(7)),
        Some(ConfigError::Lead { limit: 14 })
    );
    assert_eq!(error(|config| config.window = 255), Some(ConfigError::Lead { limit: 14 }));
    assert_eq!(
        error(|config| config.layout = Layout::new(&[2, 1]).unwrap()),
        Some(ConfigError::Seats)
    );
    assert_eq!(error(|config| config.cabinet = Cabinet::new(2)), Some(ConfigError::Cabinets));
    assert_eq!(error(|config| config.max_snapshots = 0), Some(ConfigError::Snapshots));
    assert_eq!(error(|config| config.max_history = 24), Some(ConfigError::History));
    assert_eq!(error(|config| config.timeout = Duration::MAX), Some(ConfigError::Time));

    let (mut storage, mut small) = (Storage::<Variant>::new(), Transfer::new([0; 10]));
    let refusal = Session::new(&mut storage, &config(0)).unwrap().lend_transfer(&mut small);
    assert_eq!(refusal, Err(ConfigError::Buffer { needed: transfer_bytes::<Variant>(2) }));
}
