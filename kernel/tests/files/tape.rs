//! A small game, and a recorder that is driven by hand.

use core::hash::Hasher;
use serde::{Deserialize, Serialize};
use tickstep::file::{Error, Meta, Sink};
use tickstep::math::Rng;
use tickstep::recording::{Entry, Reader, Recorder, View};
use tickstep::{
    Cabinet, Checksum, Digest, Frame, FrameInputs, Game, GameId, Input, SeatSet, Start, Step,
};

pub const ASSETS: &[u8] = b"level";

#[derive(Clone, Copy)]
pub struct Bits<const N: u8>(u32);

impl<const N: u8> Input for Bits<N> {
    const BITS: u8 = N;

    fn pack(self) -> u32 {
        self.0
    }

    fn unpack(bits: u32) -> Self {
        Self(bits)
    }
}

/// Its state depends on every input, seat, frame number and asset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mix<const BITS: u8 = 11, const RULES: u16 = 1>(pub u32);

impl<const BITS: u8, const RULES: u16> Game for Mix<BITS, RULES> {
    type Input = Bits<BITS>;
    type Effect = ();
    const ID: GameId = GameId::new("mix", RULES);

    fn start(start: &Start<'_>) -> Self {
        Self(Digest::of(&(start.seed(), start.settings(), start.seats())).bits())
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.0 = Digest::of(&(self.0, step.frame(), step.assets())).bits();
        for (seat, input) in step.inputs() {
            self.0 = Digest::of(&(self.0, seat, input.0)).bits();
        }
    }
}

#[derive(Default)]
pub struct File {
    pub bytes: Vec<u8>,
    pub entry_points: Vec<usize>,
}

impl Sink for File {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn entry_point(&mut self) {
        self.entry_points.push(self.bytes.len());
    }
}

pub struct Tape<G> {
    pub file: File,
    pub recorder: Recorder<G>,
    pub state: G,
    pub frame: Frame,
    pub checksum: Checksum,
}

impl<G: Game> Tape<G> {
    pub fn start(frame: Frame) -> Self {
        let mut file = File::default();
        let metadata = [Meta::Cabinet(Cabinet::new(2)), Meta::Build("v1")];
        let mut recorder = Recorder::new(&mut file, ASSETS, &metadata).unwrap();
        let start = Start::new(9, [1, 2, 3, 4, 5, 6, 7, 8], SeatSet::from_bits(3), ASSETS);
        let state = G::start(&start);
        let checksum = Checksum::start(Digest::of(&state));
        recorder.loaded(&mut file, frame, checksum, &state, Some(start)).unwrap();
        Self { file, recorder, state, frame, checksum }
    }

    pub fn play(&mut self, frames: impl IntoIterator<Item = FrameInputs>) {
        for inputs in frames {
            self.frame = self.frame + 1;
            self.state.step(&mut Step::new(self.frame, &inputs, ASSETS));
            self.checksum = self.checksum.then(Digest::of(&self.state));
            let Self { file, recorder, state, frame, checksum } = self;
            recorder.confirmed(file, *frame, &inputs, *checksum, Some(state)).unwrap();
        }
    }

    pub fn reload(&mut self, frame: Frame, state: G) {
        (self.frame, self.state, self.checksum) = (frame, state, Checksum::from_bits(77));
        self.recorder.loaded(&mut self.file, frame, self.checksum, &self.state, None).unwrap();
    }

    pub fn view(&mut self, view: View) {
        self.recorder.view(&mut self.file, view).unwrap();
    }

    pub fn finish(mut self) -> File {
        self.recorder.finish(&mut self.file).unwrap();
        self.file
    }
}

/// Seats that each toggle a button, or sometimes two, 12 times a second.
pub fn players(seats: u8, seed: u64) -> impl Iterator<Item = FrameInputs> {
    let (mut rng, mut inputs) = (Rng::new(seed), FrameInputs::EMPTY);
    std::iter::repeat_with(move || {
        for seat in SeatSet::from_bits(seats).iter() {
            let changes = if rng.chance(1, 5) { 1 + u32::from(rng.chance(1, 5)) } else { 0 };
            let held = inputs.packed(seat).unwrap_or(0);
            inputs.set_packed(seat, (0..changes).fold(held, |bits, _| bits ^ 1 << rng.below(9)));
        }
        inputs
    })
}

/// All the frames of a recording, and whether it is truncated.
pub fn frames(file: &[u8]) -> Result<(Vec<(Frame, FrameInputs)>, bool), Error> {
    let (mut reader, mut frames) = (Reader::open(file)?, Vec::new());
    while let Some(entry) = reader.next_entry()? {
        if let Entry::Frame { frame, inputs, .. } = entry {
            frames.push((frame, inputs));
        }
    }
    Ok((frames, reader.truncated()))
}

/// A record as docs/formats.md describes it, made without the kernel's writer.
pub fn record(kind: u8, payload: &[u8]) -> Vec<u8> {
    let [a, b, c, _] = (payload.len() as u32).to_le_bytes();
    let mut record = [&[kind, a, b, c, 0x5a ^ kind ^ a ^ b ^ c], payload].concat();
    let mut hasher = siphasher::sip::SipHasher13::new();
    hasher.write(&record);
    record.extend((hasher.finish() as u32).to_le_bytes());
    record
}

/// A file cut into its preambles and records.
pub fn pieces(mut file: &[u8]) -> Vec<Vec<u8>> {
    let mut pieces = Vec::new();
    while let [kind, a, b, c, ..] = *file {
        let length = if kind == b'T' { 5 } else { 9 + u32::from_le_bytes([a, b, c, 0]) as usize };
        pieces.push(file.split_off(..length).unwrap().to_vec());
    }
    pieces
}

pub fn hex_lines(file: &[u8]) -> Vec<String> {
    let hex = |piece: &Vec<u8>| piece.iter().map(|byte| format!("{byte:02x}")).collect();
    pieces(file).iter().map(hex).collect()
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
