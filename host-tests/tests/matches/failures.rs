//! Whatever cannot work says so on both sides, and damages nothing.

use crate::hall::{Hall, Spoilable};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickstep::*;

/// A game with some `load` in its state.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Laden<L> {
    load: L,
    hash: u32,
}

trait Load: Clone + Serialize + DeserializeOwned + 'static {
    fn new() -> Self;
}

impl<L: Load> Game for Laden<L> {
    type Input = u8;
    type Effect = ();
    const ID: GameId = GameId::new("laden", 1);

    fn start(start: &Start<'_>) -> Self {
        Self { load: L::new(), hash: start.seed() as u32 }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let mix = |hash: u32, (_, input)| hash.wrapping_mul(31) ^ u32::from(input);
        self.hash = step.inputs().fold(self.hash, mix);
    }
}

impl<L: Load> Spoilable for Laden<L> {
    fn spoil(&mut self) {
        self.hash ^= 1;
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Piece {
    Bar,
    Square,
}

/// Twice its size in postcard.
type Well = [[Option<Piece>; 10]; 20];
/// Four times its size.
type Nest = Array<Option<Option<Option<bool>>>, 500>;
/// Owns more heap than its bound.
type Heap = Vec<u8>;

/// Postcard cannot tell that the field was left out.
#[derive(Clone, Serialize, Deserialize)]
struct Sparse {
    #[serde(skip_serializing_if = "Option::is_none")]
    bonus: Option<u8>,
}

impl Load for Well {
    fn new() -> Self {
        [[Some(Piece::Bar); 10]; 20]
    }
}

impl Load for Nest {
    fn new() -> Self {
        Array([Some(Some(Some(true))); 500])
    }
}

impl Load for Heap {
    fn new() -> Self {
        vec![1; 1000]
    }
}

impl Load for Sparse {
    fn new() -> Self {
        Self { bonus: None }
    }
}

type Of<L> = Hall<Laden<L>>;

fn failures<L: Load>(hall: &mut Of<L>, number: u8) -> Vec<(u8, JoinFailure)> {
    let failure = |event: &Event| match *event {
        Event::JoinFailed { cabinet, reason } => Some((cabinet.number(), reason)),
        _ => None,
    };
    hall.booth(number).frontend.events.iter().filter_map(failure).collect()
}

/// Both say once why `joiner` stays out, and still do.
#[track_caller]
fn assert_stays_out<L: Load>(hall: &mut Of<L>, joiner: u8, reason: JoinFailure) {
    for number in 0..2 {
        assert_eq!(failures(hall, number), [(joiner, reason)], "on cabinet {number}");
        assert_eq!(
            hall.booth(number).session.link(Cabinet::new(joiner)).join_failure,
            Some(reason)
        );
    }
}

fn late_joiner<L: Load>(longest: usize) -> Of<L> {
    let mut hall = Hall::new(2);
    hall.longest = longest;
    hall.boot::<8>(0);
    hall.run(6000);
    hall.boot::<8>(1);
    hall.run(25_000);
    hall
}

#[test]
fn the_default_bound_covers_enums_within_options() {
    fn joins_and_is_captured<L: Load>() {
        let mut hall = late_joiner::<L>(MAX_DATAGRAM);
        let booth = hall.booth(1);
        assert_eq!(booth.session.players().len(), 2);
        booth.frontend.flip_at = Some(booth.session.frame() + 5);
        hall.run(1000);
        let booth = hall.booth(0);
        assert!(booth.session.gathered().is_some_and(|gathered| gathered.is_complete()));
        assert!(!booth.frontend.events.contains(&Event::CaptureFailed));
    }
    joins_and_is_captured::<Well>();
    joins_and_is_captured::<Nest>();
}

#[test]
fn buffers_sized_by_the_default_of_the_release_are_still_taken() {
    let (mut storage, config) = (Storage::<Laden<Well>>::new(), crate::refusals::config(0));
    let (mut enough, mut short) =
        (Transfer::new([0; 56 + 322 + 256 * 7]), Transfer::new([0; 2169]));
    let mut session = Session::new(&mut storage, &config).unwrap();
    let needed = transfer_bytes::<Laden<Well>>(2);
    assert_eq!(session.lend_transfer(&mut short), Err(ConfigError::Buffer { needed }));
    assert_eq!(session.lend_transfer(&mut enough), Ok(()));
}

#[test]
fn a_state_that_cannot_travel_is_named_and_tried_ever_more_rarely() {
    fn check<L: Load>(longest: usize, reason: JoinFailure) -> Of<L> {
        let mut hall = late_joiner::<L>(longest);
        assert_stays_out(&mut hall, 1, reason);
        hall.run(120_000);
        assert_stays_out(&mut hall, 1, reason);
        let events = &hall.booth(1).frontend.events;
        let tries = events.iter().filter(|event| matches!(event, Event::MatchFound(_))).count();
        assert!((3..8).contains(&tries), "{events:?}");
        assert!(hall.booth(1).session.confirmed().0.number() > 4000, "it plays on its own match");
        hall
    }
    check::<Heap>(MAX_DATAGRAM, JoinFailure::TooLarge);
    check::<Nest>(250, JoinFailure::SlowLine);
    let sent = check::<Sparse>(MAX_DATAGRAM, JoinFailure::Unreadable).booth(0).session.stats();
    assert!(sent.bytes_sent < 150 * 2000, "{sent:?}");
}

#[test]
fn a_state_that_is_too_large_to_capture_says_so() {
    let mut hall = Of::<Heap>::new(2);
    (0..2).for_each(|number| _ = hall.boot::<8>(number));
    hall.booth(1).frontend.flip_at = Some(Frame::new(30));
    hall.run(2000);
    assert!(hall.booth(0).frontend.events.contains(&Event::CaptureFailed));
}

#[test]
fn an_unreadable_state_damages_neither_a_witness_nor_the_one_that_tries_to_recover() {
    fn check<const SNAPSHOTS: usize>() {
        let mut hall = Of::<Sparse>::new(3);
        (0..3).for_each(|number| _ = hall.boot::<SNAPSHOTS>(number));
        hall.booth(2).frontend.flip_at = Some(Frame::new(200));
        hall.run(10_000);
        for number in 0..3 {
            let booth = hall.booth(number);
            let desyncs = booth.frontend.events.iter().filter(|it| matches!(it, Event::Desync(_)));
            assert_eq!(
                (desyncs.count(), booth.session.players().len()),
                (1, [2, 2, 1][usize::from(number)])
            );
            assert!(booth.session.confirmed().0.number() > 500);
            assert!(booth.session.state().unwrap().load.bonus.is_none());
            assert_eq!(failures(&mut hall, number), [(2, JoinFailure::Unreadable)]);
        }
    }
    check::<0>();
    check::<1>();
    check::<8>();
}

#[test]
fn recovering_without_transfer_memory_says_what_is_missing() {
    for lent in [[false, false], [true, false], [false, true]] {
        let mut hall = Of::<Well>::new(2);
        for (number, lent) in (0..).zip(lent) {
            _ = if lent { hall.boot::<8>(number) } else { hall.boot_bare::<8>(number) };
        }
        hall.booth(1).frontend.flip_at = Some(Frame::new(300));
        hall.run(20_000);
        assert_stays_out(&mut hall, 1, JoinFailure::NoTransferMemory);
        let odd = &hall.booth(1).session;
        assert_eq!(odd.status(), if lent[1] { Status::Playing } else { Status::Halted });
        assert!(odd.confirmed().0.number() >= 300, "it has begun no fresh match");
    }
}

#[test]
fn two_matches_without_transfer_memory_say_why_and_each_start_is_announced() {
    let mut hall = Of::<Well>::new(2);
    hall.boot_bare::<8>(0);
    hall.run(5000);
    hall.boot_bare::<8>(1);
    hall.run(10_000);
    assert_stays_out(&mut hall, 1, JoinFailure::NoTransferMemory);
    (0..2).for_each(|number| hall.call(number, |session, frontend| session.restart(frontend)));
    hall.run(1000);
    for number in 0..2 {
        let booth = hall.booth(number);
        let starts = booth.frontend.events.iter().filter(|it| matches!(it, Event::Started { .. }));
        assert_eq!((starts.count(), booth.session.players().len()), (2, 2));
        assert_eq!(booth.session.link(Cabinet::new(1)).join_failure, None);
    }
}
