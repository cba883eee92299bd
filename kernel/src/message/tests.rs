extern crate std;

use super::*;
use crate::math::Rng;
use crate::{Frame, FrameInputs, Game, GameId, Seat, Start, Step, WideInput};
use std::vec::Vec;

#[derive(Clone, Copy)]
struct Bits<const N: u8>(u128);

impl<const N: u8> WideInput for Bits<N> {
    const WIDTH: u8 = N;

    fn to_bits(self) -> u128 {
        self.0
    }

    fn from_bits(bits: u128) -> Self {
        Self(bits)
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Wide<const N: u8>;

impl<const N: u8> Game for Wide<N> {
    type Input = Bits<N>;
    type Effect = ();
    const ID: GameId = GameId::new("wide", 1);
    const MESSAGES: bool = true;

    fn start(_: &Start<'_>) -> Self {
        Self
    }

    fn step(&mut self, _: &mut Step<'_, Self>) {}
}

const SEAT: Seat = Seat::new(3);

/// What arrives in these frames, in which every button is down.
fn carry<const N: u8, const BYTES: usize>(
    outbox: &mut Outbox,
    inbox: &mut Inbox<BYTES>,
    frames: impl Iterator<Item = u32>,
) -> Vec<(u32, Vec<u8>)> {
    let mut arrived = Vec::new();
    for frame in frames.map(Frame::new) {
        let mut inputs = FrameInputs::EMPTY;
        inputs.set(SEAT, Bits::<N>(u128::MAX));
        outbox.feed::<Wide<N>>(frame, SEAT, &mut inputs);
        let step = Step::<Wide<N>>::new(frame, &inputs, &[]);
        assert_eq!(step.input(SEAT).unwrap().0, u128::MAX >> (128 - N));
        arrived.extend(inbox.receive(&step).map(|(_, bytes)| (frame.number(), bytes.to_vec())));
    }
    arrived
}

#[test]
fn every_length_arrives_beside_inputs_of_every_width() {
    fn check<const N: u8>(frames_a_byte: u32) {
        let mut rng = Rng::new(N.into());
        for length in 0..=MAX_BYTES as u32 {
            let message: Vec<u8> = (0..length).map(|_| rng.next_u32() as u8).collect();
            let mut outbox = Outbox::new();
            (0..2).for_each(|_| _ = outbox.send(&message).unwrap());
            let time = 1 + (1 + length) * frames_a_byte;
            let arrived = carry::<N, 64>(&mut outbox, &mut Inbox::new(), 1..1100);
            assert_eq!(arrived, [(time, message.clone()), (2 * time, message)]);
            assert!(outbox.is_empty());
        }
    }
    check::<1>(1);
    check::<23>(1);
    check::<27>(2);
    check::<29>(4);
    check::<30>(8);
    #[cfg(feature = "wide-inputs")]
    for check in [check::<31>, check::<32>, check::<60>, check::<128>] {
        check(1);
    }
}

#[test]
fn what_does_not_fit_is_refused_or_skipped() {
    let mut outbox = Outbox::new();
    assert_eq!(outbox.send(&[0; 65]), Err(SendError::TooLong));
    assert_eq!(outbox.send(&[1; 64]).map(Ticket::number), Ok(0));
    assert_eq!(outbox.send(b"four").map(Ticket::number), Ok(1));
    assert_eq!(outbox.send(&[2; 60]), Err(SendError::Full));
    assert_eq!(carry::<8, 4>(&mut outbox, &mut Inbox::new(), 1..200), [(72, b"four".to_vec())]);
}

#[test]
fn a_message_that_is_cut_short_begins_again_and_arrives_once() {
    for leaves_match in [false, true] {
        let (mut outbox, mut inbox) = (Outbox::new(), Inbox::<8>::new());
        outbox.send(b"initials").unwrap();
        assert_eq!(carry::<8, 8>(&mut outbox, &mut inbox, 1..=9), []);
        let next = if leaves_match { outbox.give_up().map_or(10, |_| 0) } else { 12 };
        let arrived = carry::<8, 8>(&mut outbox, &mut inbox, next..50);
        assert_eq!(arrived, [(next + 9, b"initials".to_vec())]);
    }
}
