//! Single operations, each as the mean over many operands.

#![no_std]
#![no_main]

use core::hint::black_box;
use rig::{Files, count};
use tickstep::math::{Angle, Fx, Rng, Vec2};
use tickstep::recording::Recorder;
use tickstep::{Array, Checksum, Digest, Frame, FrameInputs, Game, Seat, SeatSet, Start};
use tickstep_hal::Bot;
use workload::script::Operation;
use workload::{Crowd, Unmetered};

const ROUNDS: u32 = 1800;
const START: Start<'_> = Start::new(0, [0; 8], SeatSet::from_bits(3), &[]);

rig::main!(run);

fn run(files: &mut Files) {
    let mut rng = Rng::new(1);
    for (operation, _) in Operation::ALL {
        files.put(match operation {
            Operation::Add => arithmetic(|a, b| a + b),
            Operation::Multiply => arithmetic(|a, b| a * b),
            Operation::Divide => arithmetic(|a, b| a / b),
            Operation::SquareRoot => arithmetic(|a, _| a.abs().sqrt()),
            Operation::Sine => arithmetic(|a, _| Angle::from_bits(a.bits() as u16).sin()),
            Operation::Atan2 => arithmetic(|a, b| Fx::from_bits(Angle::atan2(a, b).bits().into())),
            Operation::Length => arithmetic(|a, b| Vec2::new(a, b).length()),
            Operation::Random => count(|| _ = black_box(rng.next_u32())),
            Operation::ChecksumStruct => with_structs(|a, _| _ = black_box(Digest::of(a))),
            Operation::ChecksumBytes => with_arrays(|a, _| _ = black_box(Digest::of(a))),
            Operation::CopyStruct => with_structs(|a, b| a.copy_from(b)),
            Operation::CopyBytes => with_arrays(|a, b| a.clone_from(b)),
            Operation::Record => record(),
        });
    }
}

/// Operands lie within ±128. Fetching them and storing the result is not counted.
fn arithmetic(operation: fn(Fx, Fx) -> Fx) -> u32 {
    #[inline(never)]
    fn total(operation: fn(Fx, Fx) -> Fx) -> u32 {
        let (operation, mut rng) = (black_box(operation), Rng::new(1));
        let mut operand = || Fx::from_bits(rng.next_u32() as i32 >> 8 | 1);
        let operands = (0..ROUNDS).map(|_| (operand(), operand()));
        operands.map(|(a, b)| count(|| _ = black_box(operation(a, b)))).sum()
    }
    (total(operation) - total(|a, _| a)).div_ceil(ROUNDS)
}

fn with_structs(work: impl Fn(&mut Crowd<Unmetered>, &Crowd<Unmetered>)) -> u32 {
    with(&mut [Crowd::start(&START), Crowd::start(&START)], work)
}

#[inline(never)]
fn with_arrays(work: impl Fn(&mut Array<u8, 4096>, &Array<u8, 4096>)) -> u32 {
    with(&mut [const { Array([0; 4096]) }; 2], work)
}

fn with<T>(values: &mut [T; 2], work: impl Fn(&mut T, &T)) -> u32 {
    let [a, b] = black_box(values);
    count(|| work(a, b))
}

#[inline(never)]
fn record() -> u32 {
    let sink = &mut |bytes: &[u8]| _ = black_box(bytes);
    let state = Crowd::<Unmetered>::start(&START);
    let Ok(mut recorder) = Recorder::new(sink, &[], &[]) else { unreachable!() };
    assert!(recorder.loaded(sink, Frame::ZERO, Checksum::default(), &state, Some(START)).is_ok());
    let (mut bots, mut total) = ([Bot::new(0), Bot::new(1)], 0);
    for frame in (1..=ROUNDS).map(Frame::new) {
        let mut inputs = FrameInputs::EMPTY;
        (0..).zip(&mut bots).for_each(|(seat, bot)| inputs.set(Seat::new(seat), bot.mash().bits()));
        let sum = Checksum::from_bits(frame.number());
        total +=
            count(|| assert!(recorder.confirmed(sink, frame, &inputs, sum, Some(&state)).is_ok()));
    }
    total.div_ceil(ROUNDS)
}
