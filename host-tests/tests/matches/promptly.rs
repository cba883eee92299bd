//! Cabinets that send a tick's input before they simulate the tick.

use crate::games::Mixer;
use std::cell::Cell;
use std::collections::VecDeque;
use tickstep::*;
use tickstep_hal::{Link, poll, poll_promptly};

const MILLISECOND: u64 = 1000;

fn pressed(seat: Seat, frame: Frame) -> u16 {
    (frame.number() / 5 * 37 + u32::from(seat.number())) as u16
}

/// Checks every confirmed frame against a plain loop over the game.
struct Player<'s> {
    steps: &'s Cell<u32>,
    reference: Option<(Mixer, Checksum)>,
    flip_at: Option<Frame>,
}

impl Frontend<Mixer> for Player<'_> {
    fn input(&mut self, prompt: &Prompt<'_, Mixer>) -> Option<u16> {
        Some(pressed(prompt.seat, prompt.frame))
    }

    fn loaded(&mut self, loaded: &Loaded<'_, Mixer>) {
        self.reference = Some((loaded.state.clone(), loaded.checksum));
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, Mixer>) {
        let (state, checksum) = self.reference.as_mut().unwrap();
        let mut inputs = FrameInputs::EMPTY;
        (0..2).map(Seat::new).for_each(|seat| inputs.set(seat, pressed(seat, confirmed.frame)));
        state.step(&mut Step::new(confirmed.frame, &inputs, &[]));
        *checksum = checksum.then(Digest::of(state));
        assert!(self.flip_at.is_some() || *checksum == confirmed.checksum);
    }

    fn after_step(&mut self, frame: Frame, state: &mut Mixer) {
        self.steps.set(self.steps.get() + 1);
        state.hash ^= u32::from(self.flip_at == Some(frame));
    }
}

struct Port<'p> {
    now: u64,
    inbox: &'p mut VecDeque<(u64, Vec<u8>)>,
    /// Each datagram, with the steps that this poll had run before it.
    sent: Vec<(u32, Vec<u8>)>,
    steps: &'p Cell<u32>,
}

impl Link for Port<'_> {
    fn send(&mut self, _: Destination, datagram: &[u8]) {
        self.sent.push((self.steps.get(), datagram.to_vec()));
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let (_, datagram) = self.inbox.pop_front_if(|(due, _)| *due <= self.now)?;
        buffer[..datagram.len()].copy_from_slice(&datagram);
        Some(datagram.len())
    }

    fn may_receive(&mut self) -> bool {
        self.inbox.front().is_some_and(|(due, _)| *due <= self.now)
    }
}

#[derive(Debug, Default)]
struct Seen {
    stats: Stats,
    confirmed: u32,
    desync: Option<Desync>,
    steady: u64,
    steady_after_steps: u64,
}

/// Ten seconds on a link that loses every 20th datagram or so.
fn duel(prompt: [bool; 2], one_way_ms: u64, flip_at: Option<Frame>) -> [Seen; 2] {
    let (steps, mut loss) = (Cell::new(0), math::Rng::new(1));
    let mut storage = [(); 2].map(|()| Storage::<Mixer>::new());
    let mut cabinets = Vec::from_iter((0..).zip(&mut storage).map(|(number, storage)| {
        let config = Config::new(Cabinet::new(number), Layout::uniform(2, 1).unwrap(), 1);
        let flip_at = flip_at.filter(|_| number == 1);
        let player = Player { steps: &steps, reference: None, flip_at };
        (Session::new(storage, &config).unwrap(), player)
    }));
    let (mut inboxes, mut seen) = <([VecDeque<_>; 2], [Seen; 2])>::default();
    for now in (0..10_000).map(|millis| millis * MILLISECOND) {
        for (number, (session, player)) in cabinets.iter_mut().enumerate() {
            steps.set(0);
            let mut port = Port { now, inbox: &mut inboxes[number], sent: vec![], steps: &steps };
            // A prompt cabinet simulates at the next poll, a millisecond later.
            let drive = if prompt[number] { poll_promptly } else { poll };
            drive(session, &mut port, Instant::from_micros(now), player);
            let seen = &mut seen[number];
            for (steps, datagram) in port.sent {
                seen.steady += u64::from(datagram[0] & 1 == 0);
                seen.steady_after_steps += u64::from(datagram[0] & 1 == 0 && steps > 0);
                if !loss.chance(1, 20) {
                    inboxes[1 - number].push_back((now + one_way_ms * MILLISECOND, datagram));
                }
            }
            (seen.stats, seen.desync) = (session.stats(), session.desync());
            seen.confirmed = session.confirmed().0.number();
        }
    }
    seen
}

#[test]
fn input_leaves_before_the_frame_runs_once_a_tick_and_without_a_stall() {
    for prompt in [[true, true], [true, false], [false, true]] {
        for (seen, prompt) in duel(prompt, 30, None).iter().zip(prompt) {
            assert!(seen.confirmed > 570 && seen.stats.rollbacks > 50, "{seen:?}");
            assert!(seen.steady.abs_diff(seen.stats.ticks) <= 1, "{seen:?}");
            assert_eq!(seen.steady_after_steps, if prompt { 0 } else { seen.steady });
            assert_eq!((seen.stats.stalled_ticks, seen.desync), (0, None));
        }
    }
}

#[test]
fn a_window_that_is_nearly_used_up_still_draws_second_datagrams() {
    let ([prompt, _], [plain, _]) = (duel([true; 2], 110, None), duel([false; 2], 110, None));
    assert!(plain.steady > plain.stats.ticks * 3 / 2, "{plain:?}");
    assert!(prompt.steady.abs_diff(plain.steady) < 30, "{prompt:?} {plain:?}");
    assert!(prompt.confirmed.abs_diff(plain.confirmed) < 5, "{prompt:?} {plain:?}");
}

#[test]
fn a_desync_is_found_at_its_frame() {
    let frame = Frame::new(200);
    for prompt in [[true, true], [true, false], [false, true]] {
        for seen in duel(prompt, 30, Some(frame)) {
            assert_eq!(seen.desync.map(|desync| (desync.frame, desync.exact)), Some((frame, true)));
        }
    }
}
