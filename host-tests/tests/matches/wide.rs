//! Inputs of over 32 bits.

use crate::evidence::{assert_explained, file, recorded};
use crate::hall::{Hall, Inspector};
use crate::*;
use serde::{Deserialize, Serialize};
use tickstep::message::{Inbox, Outbox};
use tickstep::recording::{Entry, Reader};
use tickstep::tracked::{Tracked, Tracking};
use tickstep::*;
use tickstep_hal::Controls;

type Paper = Tracked<(u32, Inbox<5>), 1, 8>;

/// Every bit of every input leaves a mark. It is tracked too, so that one copy of the simulator
/// serves for both.
#[derive(Clone, Serialize, Deserialize)]
struct Organ(Box<Paper>);

impl AsMut<Paper> for Organ {
    fn as_mut(&mut self) -> &mut Paper {
        &mut self.0
    }
}

impl Game for Organ {
    type Input = u128;
    type Effect = [u8; 5];
    const ID: GameId = GameId::new("organ", 1);
    const MESSAGES: bool = true;
    const TRACKING: Option<Tracking<Self>> = Some(Tracking::new());

    fn start(start: &Start<'_>) -> Self {
        Self(Box::new(Tracked::new((start.seed() as u32, Inbox::new()))))
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let Tracked { fields: (hash, inbox), memory, .. } = &mut *self.0;
        for (seat, keys) in step.inputs() {
            let at = *hash as usize % 1000;
            *hash = Digest::of(&(*hash, seat, keys, memory[at])).bits();
            memory[at..at + 16].copy_from_slice(&keys.to_le_bytes());
        }
        for (_, message) in inbox.receive(step) {
            step.emit(message.try_into().unwrap_or_default());
        }
    }
}

/// Some buttons are single keys, in each of the words, and one changes all of them.
fn keys(buttons: u16) -> u128 {
    let single =
        (0..10).fold(0, |keys, bit| keys | u128::from(buttons >> bit & 1) << (127 - 14 * bit));
    single ^ (u128::from(buttons >> 4 & 1) * 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835)
}

impl Playable for Organ {
    fn input(controls: Controls) -> u128 {
        keys(controls.bits())
    }
}

#[test]
fn eight_seats_of_128_bits_play_join_watch_and_replay() {
    let line = format!(
        "--cabinets 4 --seats 2 --spectators 1 --seconds 20 {LINK_C}; 5 on 3; 9 off 1; 13 on 1"
    );
    let (outcome, directory) = recorded::<Organ>(&line);
    assert!(outcome.ok, "{outcome}");
    assert_together(&outcome.cabinets, &[0, 1, 2, 3]);
    let recording = file(&directory, "cabinet-3.tsr".into());
    assert!(tickstep_host::verify::recording::<Organ>(&recording, &[]).unwrap().ok);
    let (mut reader, mut pressed) = (Reader::open(&recording[..]).unwrap(), 0);
    while let Some(entry) = reader.next_entry().unwrap() {
        if let Entry::Frame { inputs, .. } = entry {
            pressed |= inputs.packed_wide(Seat::new(7)).unwrap_or(0);
        }
    }
    assert!(pressed.count_ones() > 64 && pressed >> 127 == 1);
}

#[test]
fn a_capture_has_all_their_bits() {
    assert_explained::<Organ>(&format!("--seats 4 {LINK_C} --seconds 8; 4 flip 1"), &[0, 1]);
}

#[test]
fn they_survive_a_swarm() {
    let report = tickstep_host::swarm::explore::<Organ>(0..10);
    assert!(report.ok, "{report}");
}

/// Changes every key in every frame.
#[derive(Default)]
struct Organist {
    outbox: Outbox,
    heard: Vec<[u8; 5]>,
}

fn noise(seat: Seat, frame: Frame) -> u128 {
    u128::from(Digest::of(&(seat, frame)).bits()).wrapping_mul(keys(u16::MAX) | 1)
}

impl Frontend<Organ> for Organist {
    fn input(&mut self, prompt: &Prompt<'_, Organ>) -> Option<u128> {
        Some(noise(prompt.seat, prompt.frame))
    }

    fn confirmed(&mut self, &Confirmed { frame, inputs, .. }: &Confirmed<'_, Organ>) {
        for seat in inputs.seats().iter() {
            assert_eq!(inputs.input::<Organ>(seat), Some(noise(seat, frame)));
        }
    }

    fn outbox(&mut self) -> Option<&mut Outbox> {
        Some(&mut self.outbox)
    }

    fn effect(&mut self, _: Frame, message: [u8; 5], stage: Stage) {
        self.heard.extend((stage == Stage::Confirmed).then_some(message));
    }
}

impl Inspector<Organ> for Organist {}

#[test]
fn a_message_travels_beside_noise_in_all_128_bits() {
    let mut hall = Hall::<Organ, Organist>::new(3);
    (hall.one_way_ms, hall.loss_percent) = (50, 10);
    hall.boot::<1>(0);
    hall.boot::<1>(1);
    hall.run(4000);
    hall.boot::<1>(2);
    hall.run(3000);
    hall.booth(2).frontend.outbox.send(b"hello").unwrap();
    hall.run(1000);
    for number in 0..3 {
        let booth = hall.booth(number);
        assert_eq!((&booth.frontend.heard[..], booth.session.desync()), (&[*b"hello"][..], None));
    }
}

#[test]
fn narrow_frames_serialise_as_ever_and_wide_ones_lose_nothing() {
    let mut inputs = FrameInputs::EMPTY;
    inputs.set(Seat::new(1), 300_u64);
    let json = |inputs: &FrameInputs| serde_json::to_string(inputs).unwrap();
    assert_eq!(json(&inputs), r#"{"seats":2,"packed":[0,300,0,0,0,0,0,0]}"#);
    let bytes = postcard::to_allocvec(&inputs).unwrap();
    assert_eq!(bytes, [2, 0, 0xac, 2, 0, 0, 0, 0, 0, 0]);
    assert_eq!(postcard::from_bytes(&bytes), Ok(inputs));
    assert_eq!(serde_json::from_str(&json(&inputs)).ok(), Some(inputs));
    inputs.set(Seat::new(1), u128::MAX - 1);
    assert_eq!(serde_json::from_str(&json(&inputs)).ok(), Some(inputs));
    assert!(postcard::to_allocvec(&inputs).is_err());
}
