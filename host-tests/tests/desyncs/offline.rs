//! Matches played by a plain loop, with no session.

use tickstep::file::Meta;
use tickstep::recording::Recorder;
use tickstep::{Checksum, Digest, Frame, FrameInputs, Game, Input, SeatSet, Start, Step};
use tickstep_hal::Bot;

/// Two seats that mash buttons.
pub fn inputs<G: Game>(seed: u64) -> impl Iterator<Item = FrameInputs> {
    let mut bots = [Bot::new(seed), Bot::new(!seed)];
    std::iter::repeat_with(move || {
        let mut inputs = FrameInputs::EMPTY;
        for (seat, bot) in SEATS.iter().zip(&mut bots) {
            inputs.set(seat, G::Input::unpack(bot.mash().bits().into()));
        }
        inputs
    })
}

const SEATS: SeatSet = SeatSet::from_bits(0b11);

pub fn start(first_setting: u8) -> Start<'static> {
    Start::new(7, [first_setting, 0, 0, 0, 0, 0, 0, 0], SEATS, &[])
}

pub struct Player<G> {
    pub state: G,
    pub frame: Frame,
    pub checksum: Checksum,
}

impl<G: Game> Player<G> {
    pub fn new(start: &Start<'_>, frame: Frame) -> Self {
        let state = G::start(start);
        Self { checksum: Checksum::start(Digest::of(&state)), state, frame }
    }

    /// `fault` may change the state before it is hashed.
    pub fn step(&mut self, inputs: &FrameInputs, fault: impl FnOnce(Frame, &mut G)) {
        self.frame = self.frame + 1;
        self.state.step(&mut Step::new(self.frame, inputs, &[]));
        fault(self.frame, &mut self.state);
        self.checksum = self.checksum.then(Digest::of(&self.state));
    }
}

/// The recording of a match, and its last checksum.
pub fn record<G: Game>(
    first_setting: u8,
    frames: usize,
    fault: impl Fn(Frame, &mut G),
) -> (Vec<u8>, Checksum) {
    let mut file = Vec::new();
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let mut recorder = Recorder::new(sink, &[], &[Meta::Build("v1\x1b[2J")]).unwrap();
    let start = start(first_setting);
    let mut player = Player::<G>::new(&start, Frame::ZERO);
    recorder.loaded(sink, player.frame, player.checksum, &player.state, Some(start)).unwrap();
    for inputs in inputs::<G>(1).take(frames) {
        player.step(&inputs, &fault);
        let state = Some(&player.state);
        recorder.confirmed(sink, player.frame, &inputs, player.checksum, state).unwrap();
    }
    recorder.finish(sink).unwrap();
    (file, player.checksum)
}
