//! The engine against a game whose state is a hash of all inputs so far.

use super::*;
use crate::{Digest, Event, GameSettings, Seat, Start};

const BOTH: SeatSet = SeatSet::from_bits(0b11);

#[derive(Default)]
struct Hasher {
    live: u32,
    slots: [u32; 8],
    runs: u32,
    cancelled: u32,
}

impl App for Hasher {
    fn run(&mut self, run: &Run, inputs: &mut [Packed]) -> Digest {
        run.guessed
            .iter()
            .for_each(|seat| inputs[run.row + seat.index()] = inputs[run.before + seat.index()]);
        let inputs = run.seats.iter().map(|seat| inputs[run.row + seat.index()]);
        self.live = inputs.fold(self.live, |hash, input| hash.wrapping_mul(31) ^ input.low);
        self.runs += 1;
        Digest::from_bits(self.live)
    }

    fn save(&mut self, slot: u8) {
        self.slots[usize::from(slot)] = self.live;
    }

    fn load(&mut self, slot: u8) {
        self.live = self.slots[usize::from(slot)];
    }

    fn confirm(&mut self, confirmed: &Final<'_>) {
        assert_eq!(confirmed.row, inputs_at(confirmed.frame));
    }

    fn cancel(&mut self, confirmed: Frame, last: Frame) {
        self.cancelled += last.since(confirmed) as u32;
    }

    fn start(&mut self, _: u64, _: GameSettings, _: SeatSet, _: Frame) -> Checksum {
        unreachable!()
    }

    fn loaded(&mut self, _: Frame, _: Checksum, _: Option<Start<'_>>) {
        unreachable!()
    }

    fn input(&mut self, _: Seat, _: Frame, _: u8, _: u8) -> Option<Packed> {
        unreachable!()
    }

    fn event(&mut self, _: Event) {
        unreachable!()
    }

    fn digest(&mut self, _: Place) -> Digest {
        unreachable!()
    }

    fn encode(&mut self, _: Place, _: &mut [u8]) -> Option<usize> {
        unreachable!()
    }

    fn decode(&mut self, _: &[u8]) -> bool {
        unreachable!()
    }

    fn attempt(&mut self, _: &mut dyn FnMut(&mut dyn App) -> bool) -> Option<bool> {
        unreachable!()
    }
}

/// Seat 0 is local, and the input of seat 1 has come up to this frame.
struct Remote(Frame);

impl Seating for Remote {
    fn present(&self, _: Frame) -> SeatSet {
        BOTH
    }

    fn missing(&self, frame: Frame) -> SeatSet {
        SeatSet::from_bits(u8::from(frame.is_after(self.0)) << 1)
    }

    fn confirmed(&mut self, _: &mut dyn App, _: Frame) {}
}

fn inputs_at(frame: Frame) -> [Packed; 2] {
    [frame.number() % 7, frame.number() / 10 % 3].map(Packed::new)
}

/// Calls `test` with an engine of two seats and 16 frames that has loaded `origin`.
pub(crate) fn with_engine<R>(
    snapshots: u8,
    origin: Frame,
    test: impl FnOnce(&mut Engine<'_>) -> R,
) -> R {
    let rings = Rings {
        width: 2,
        inputs: &mut [Packed::ZERO; 32],
        checksums: &mut [Checksum::default(); 16],
        digests: &mut [[0; 4]; 8],
        seats: &mut [SeatSet::EMPTY; 16],
        snapshot_gaps: &mut [0; 8],
    };
    let mut engine = Engine::new(rings, 16, snapshots);
    engine.load(origin, Checksum::default());
    test(&mut engine)
}

/// Plays 100 frames across the wrap with the remote input `lag` frames late, and gives the rest up.
fn play(snapshots: u8, lag: u32) -> (Frame, Checksum, Hasher) {
    let (origin, mut app) = (Frame::ZERO - 50, Hasher::default());
    with_engine(snapshots, origin, |engine| {
        let mut remote = Remote(origin);
        for frame in (1..=100).map(|ahead| origin + ahead) {
            engine.set_input(frame, 0, inputs_at(frame)[0]);
            if (frame - lag).is_after(remote.0) {
                remote.0 = frame - lag;
                assert!(engine.make_room(remote.0));
                engine.correct(
                    remote.0,
                    1,
                    inputs_at(remote.0)[1] ^ engine.inputs().get(remote.0 - 1, 1),
                );
            }
            let limit = remote.0;
            engine.confirm_right_guesses(&mut app, &mut remote, limit, 6);
            engine.roll_back(&mut app, &mut remote, limit);
            engine.run_next(&mut app, &mut remote, limit, Pass::First);
        }
        engine.rewind(&mut app, &mut remote);
        (engine.current(), engine.chain().checksum(engine.confirmed()), app)
    })
}

fn follow(frames: u32) -> (Frame, Checksum, Hasher) {
    let (origin, mut app) = (Frame::ZERO - 50, Hasher::default());
    with_engine(0, origin, |engine| {
        for frame in (1..=frames).map(|ahead| origin + ahead) {
            let mut inputs = FrameInputs::EMPTY;
            BOTH.iter().for_each(|seat| inputs.set_whole(seat, inputs_at(frame)[seat.index()]));
            engine.follow(&mut app, &inputs);
        }
        (engine.current(), engine.chain().checksum(engine.confirmed()), app)
    })
}

#[test]
fn a_player_with_any_number_of_snapshots_confirms_what_a_follower_does() {
    for (snapshots, lag) in [(0, 0), (1, 5), (2, 3), (8, 5)] {
        let ((frame, checksum, player), followed) = (play(snapshots, lag), follow(100 - lag));
        assert_eq!((frame, checksum, player.live), (followed.0, followed.1, followed.2.live));
        assert_eq!(player.cancelled, lag);
    }
}

#[test]
fn fewer_snapshots_mean_longer_reruns_and_no_lag_means_none() {
    let runs = |snapshots, lag| play(snapshots, lag).2.runs;
    assert_eq!(runs(8, 0), 100);
    assert!(100 < runs(8, 5) && runs(8, 5) < runs(1, 5));
}
