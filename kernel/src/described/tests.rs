extern crate std;

use super::*;
use crate::capture::Capture;
use crate::math::Rng;
use crate::message::Outbox;
use crate::recording::{Recorder, Replay};
use crate::*;
use std::boxed::Box;
use std::collections::{BTreeMap, VecDeque};
use std::vec::Vec;
use std::{iter, vec};

type State = Described<Console, Vec<u8>>;

/// Its saved state grows with the messages that it has heard.
#[derive(Default)]
struct Console {
    rom: u32,
    sum: u32,
    heard: Vec<u8>,
    faulty_frame: Option<Frame>,
}

impl Machine for Console {
    fn start(&mut self, start: &Start<'_>, memory: &mut [u8]) {
        memory.fill(7);
        (self.sum, self.heard) = (start.seed() as u32, Vec::new());
    }

    fn step(&mut self, step: &mut super::Step<'_>) {
        for (_, input) in step.inputs() {
            assert!(input < 1 << 5, "an input has only the described bits");
            self.sum = self.sum.wrapping_mul(self.rom).wrapping_add(input as u32);
        }
        self.sum ^= u32::from(self.faulty_frame == Some(step.frame()));
        step.messages().for_each(|(_, message)| self.heard.extend(message));
        if !step.memory().is_empty() {
            let at = self.sum as usize % step.memory().len();
            self.sum ^= u32::from(step.memory()[at / 2]) << 8;
            step.memory_mut(at..at + 1)[0] += 1;
        }
        step.emit(step.frame().number());
    }

    fn save(&mut self, to: &mut [u8]) -> Option<usize> {
        let bytes = [&self.sum.to_le_bytes(), &self.heard[..]].concat();
        to.get_mut(..bytes.len())?.copy_from_slice(&bytes);
        Some(bytes.len())
    }

    fn load(&mut self, from: &[u8]) -> bool {
        let Some((sum, heard)) = from.split_first_chunk() else { return false };
        (self.sum, self.heard) = (u32::from_le_bytes(*sum), heard.into());
        true
    }
}

/// The game named `tracked` has such a memory.
fn description(name: &str) -> Description {
    let plain =
        Description::new(name, 1, TickRate::hz(50), 5, 24).unwrap().with_messages(4).unwrap();
    if name == "tracked" { plain.with_memory(3000, 1, 8).unwrap() } else { plain }
}

fn console() -> Console {
    Console { rom: 31, ..Console::default() }
}

fn state(name: &str) -> State {
    let description = description(name);
    State::new(&description, Some(console()), vec![0; description.buffer_bytes()]).unwrap()
}

struct Player {
    recorder: Recorder<State>,
    file: Vec<u8>,
    outbox: Outbox,
    events: Vec<Event>,
    checksums: BTreeMap<u32, Checksum>,
    confirmed_effect: u32,
}

impl Frontend<State> for Player {
    fn input(&mut self, prompt: &Prompt<'_, State>) -> Option<u128> {
        let noise = prompt.frame.number() / (3 + u32::from(prompt.seat.number()));
        Some(noise.wrapping_mul(0x9e37_79b1).into())
    }

    fn effect(&mut self, _: Frame, effect: u32, stage: Stage) {
        if stage == Stage::Confirmed {
            self.confirmed_effect = effect;
        }
    }

    fn confirmed(&mut self, it: &Confirmed<'_, State>) {
        let sink = &mut |bytes: &[u8]| self.file.extend(bytes);
        self.recorder.confirmed(sink, it.frame, &it.inputs, it.checksum, it.state).unwrap();
        self.checksums.insert(it.frame.number(), it.checksum);
    }

    fn loaded(&mut self, it: &Loaded<'_, State>) {
        let sink = &mut |bytes: &[u8]| self.file.extend(bytes);
        self.recorder.loaded(sink, it.frame, it.checksum, it.state, it.start).unwrap();
    }

    fn event(&mut self, event: Event) {
        self.events.push(event);
    }

    fn outbox(&mut self) -> Option<&mut Outbox> {
        Some(&mut self.outbox)
    }
}

fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

/// Two cabinets, 100 ms apart, with one datagram in twenty lost.
struct Pair {
    cabinets: Vec<(Session<'static, State>, Player)>,
    in_flight: VecDeque<(u64, usize, Vec<u8>)>,
    millis: u64,
    rng: Rng,
}

impl Pair {
    fn new() -> Self {
        Self { cabinets: Vec::new(), in_flight: VecDeque::new(), millis: 0, rng: Rng::new(1) }
    }

    fn boot(&mut self, name: &str, console: Console) {
        let (number, description) = (self.cabinets.len() as u8, leak(description(name)));
        let layout = Layout::uniform(2, 1).unwrap();
        let mut config = Config::new(Cabinet::new(number), layout, self.rng.next_u32().into());
        config.on_desync = OnDesync::Recover;
        let buffers = iter::repeat_n(vec![0; description.buffer_bytes()], 4);
        let storage = leak(Storage::<State>::new());
        let mut session =
            Session::described(storage, &config, description, console, buffers).unwrap();
        session.lend_transfer(leak(Transfer::new(vec![0; description.transfer_bytes(2)]))).unwrap();
        let evidence = Evidence::new(vec![0; description.evidence_bytes(2, 32)]);
        session.lend_evidence(leak(evidence)).unwrap();
        let mut file = Vec::new();
        let sink = &mut |bytes: &[u8]| file.extend(bytes);
        let recorder = Recorder::described(sink, description, &[], &[]).unwrap();
        let (outbox, events, checksums, confirmed_effect) = Default::default();
        let player = Player { recorder, file, outbox, events, checksums, confirmed_effect };
        self.cabinets.push((session, player));
    }

    fn run(&mut self, seconds: u64) {
        for _ in 0..seconds * 200 {
            self.millis += 5;
            let now = Instant::from_micros(self.millis * 1000);
            while let Some((_, to, bytes)) = self.in_flight.pop_front_if(|it| it.0 <= self.millis) {
                if let Some((session, player)) = self.cabinets.get_mut(to) {
                    session.handle_datagram(now, &bytes, player);
                }
            }
            for (number, (session, player)) in self.cabinets.iter_mut().enumerate() {
                session.advance(now, player);
                while let Some((_, bytes)) = session.poll_transmit(&mut [0; MAX_DATAGRAM]) {
                    if !self.rng.chance(1, 20) {
                        self.in_flight.push_back((self.millis + 50, 1 - number, bytes.into()));
                    }
                }
            }
        }
    }

    fn assert_agreed(&self) {
        let [(first, one), (second, other)] = &self.cabinets[..] else { panic!("two are on") };
        assert_eq!((first.players().len(), second.players().len()), (2, 2));
        let frame = first.confirmed().0.earlier(second.confirmed().0).number();
        assert_eq!(one.checksums[&frame], other.checksums[&frame]);
    }
}

#[test]
fn a_late_joiner_gets_the_state_and_messages_and_its_recording_replays() {
    ["console", "tracked"].into_iter().for_each(join_late);
}

fn join_late(name: &str) {
    let mut pair = Pair::new();
    pair.boot(name, console());
    pair.cabinets[0].1.outbox.send(b"old").unwrap();
    pair.run(5);
    pair.boot(name, console());
    pair.run(3);
    pair.cabinets[1].1.outbox.send(b"too long").unwrap();
    pair.cabinets[1].1.outbox.send(b"new!").unwrap();
    pair.run(2);
    pair.assert_agreed();
    for (session, mut player) in pair.cabinets {
        assert!(session.stats().rollbacks > 10);
        assert_eq!(session.state().unwrap().machine().unwrap().heard, b"oldnew!");
        assert_eq!(player.confirmed_effect, session.confirmed().0.number());
        player.recorder.finish(&mut |bytes: &[u8]| player.file.extend(bytes)).unwrap();
        let mut replay = Replay::described(&player.file[..], &[], state(name)).unwrap();
        while replay.advance().unwrap().is_some() {}
        assert_eq!((replay.frame(), replay.checksum()), session.confirmed());
        let other = Replay::described(&player.file[..], &[], state("other"));
        assert_eq!(other.err(), Some(file::Error::OtherGame));
    }
}

#[test]
fn a_desync_is_captured_and_recovered_from() {
    ["console", "tracked"].into_iter().for_each(desync);
}

fn desync(name: &str) {
    let mut pair = Pair::new();
    pair.boot(name, console());
    pair.boot(name, Console { faulty_frame: Some(Frame::new(70)), ..console() });
    pair.run(8);
    pair.assert_agreed();
    assert!(pair.cabinets[1].1.events.iter().any(|it| matches!(it, Event::Recovered { .. })));
    let mut file = Vec::new();
    let mut gathered = pair.cabinets[0].0.gathered().unwrap();
    gathered.write(&mut |bytes: &[u8]| file.extend(bytes), &[]).unwrap();
    let capture = Capture::open(&file).unwrap();
    assert_eq!((capture.header.game(), capture.summary.frame), (name, Frame::new(70)));
    let sums = [capture.own, capture.other.unwrap()].map(|side| {
        let (mut state, (_, bytes)) = (state(name), side.diverged.unwrap());
        state.restore(&mut postcard::Deserializer::from_bytes(bytes)).unwrap();
        state.machine().unwrap().sum
    });
    assert_eq!((sums[0] ^ sums[1]) & 0xff, 1);
}

#[test]
fn cabinets_with_other_descriptions_refuse_each_other() {
    let mut pair = Pair::new();
    pair.boot("console", console());
    pair.boot("other", console());
    pair.run(1);
    let refusal = Event::Refused { cabinet: Cabinet::new(1), mismatch: Mismatch::Game };
    assert!(pair.cabinets[0].1.events.contains(&refusal));
}

#[test]
fn bytes_that_do_not_fit_or_that_the_machine_refuses_leave_no_state() {
    let (mut state, messages) = (state("console"), [&[56][..], &[0; 56]].concat());
    let mut restore = |saved: &[u8], rest: &[u8]| {
        let bytes = [&[saved.len() as u8], saved, rest].concat();
        let restored = state.restore(&mut postcard::Deserializer::from_bytes(&bytes)).is_ok();
        assert_eq!(state.saved().is_some(), restored);
        restored
    };
    assert!(restore(&[1; 24], &messages));
    assert!(!restore(&[1; 25], &messages));
    assert!(!restore(&[1; 3], &messages));
    assert!(!restore(&[1; 4], &[1, 0]));
}

#[test]
fn what_is_out_of_range_is_refused() {
    let new = |name: &str, bits, bytes| Description::new(name, 1, TickRate::hz(60), bits, bytes);
    let widest = Description::MAX_INPUT_BITS;
    assert_eq!(new(&"x".repeat(33), 8, 1).err(), Some(DescriptionError::Name));
    assert_eq!(new("x", 0, 1).err(), Some(DescriptionError::InputBits));
    assert_eq!(new("x", widest + 1, 1).err(), Some(DescriptionError::InputBits));
    assert_eq!(new("x", 8, usize::MAX).err(), Some(DescriptionError::StateBytes));
    assert_eq!(new("x", 8, 1).unwrap().with_messages(65).err(), Some(DescriptionError::Messages));

    let description = description("console");
    let (needed, mut storage) = (description.buffer_bytes(), Storage::<State>::new());
    let config = Config::new(Cabinet::new(0), Layout::uniform(2, 1).unwrap(), 1);
    let mut open = |len, count| {
        let buffers = iter::repeat_n(vec![0; len], count);
        Session::described(&mut storage, &config, &description, console(), buffers).err()
    };
    assert_eq!(open(needed - 1, 2), Some(ConfigError::Buffer { needed }));
    assert_eq!(open(needed, 1), Some(ConfigError::Snapshots));
    assert_eq!(open(needed, 100), None);
}
