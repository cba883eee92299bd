//! Recordings and captures. The input is the file, and every record passes its check.

use crate::game::Churn;
use std::hint::black_box;
use std::time::Duration;
use tickstep::capture::{Capture, Summary, Writer};
use tickstep::file::{Error, Meta};
use tickstep::recording::{Entry, Reader, Recorder, Replay, Timekeeper, View};
use tickstep::*;

/// A block of a few bytes can stand for many unchanged frames, but only for so many.
const MOST_ENTRIES_PER_BYTE: usize = 64;

pub fn recording(file: &[u8]) {
    let Ok(mut reader) = Reader::open(file) else { return };
    black_box(reader.header().game());
    let (mut entries, mut last) = (0, Frame::ZERO);
    while let Ok(Some(entry)) = reader.next_entry() {
        entries += 1;
        assert!(entries <= MOST_ENTRIES_PER_BYTE * file.len());
        match entry {
            Entry::Start { frame, .. } | Entry::State { frame, .. } => last = frame,
            Entry::Frame { frame, .. } => {
                assert_eq!(std::mem::replace(&mut last, frame) + 1, frame)
            }
            other => drop(black_box(other)),
        }
    }
    let Ok(mut replay) = Replay::<Churn, _>::open(file, &[]) else { return };
    while let Ok(Some(_)) | Err(Error::Diverged { .. }) = replay.advance() {}
    for frame in [last, last - 70] {
        assert!(replay.seek(frame).is_err() || replay.frame() == frame);
    }
}

pub fn capture(file: &[u8]) {
    let Ok(capture) = Capture::open(file) else { return };
    black_box((capture.header.game(), capture.header.check::<Churn>(&[]).is_ok()));
    let sides = [Some(capture.own), capture.other].into_iter().flatten();
    let frames: usize = sides.map(|side| side.frames().count()).sum();
    assert!(frames + capture.metadata().count() < file.len());
}

const METADATA: [Meta<'static>; 3] =
    [Meta::Cabinet(Cabinet::new(1)), Meta::Build("v1"), Meta::BootCount(7)];

fn inputs(frame: Frame, seats: SeatSet) -> FrameInputs {
    let mut inputs = FrameInputs::EMPTY;
    for seat in seats.iter() {
        inputs.set_packed(seat, (frame.number() / 7 % 64) << seat.number());
    }
    inputs
}

fn sample_recording(first: Frame, frames: u32, seats: SeatSet) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let start = Start::new(1, [0; 8], seats, &[]);
    let mut state = <Churn>::start(&start);
    let mut checksum = Checksum::start(Digest::of(&state));
    let mut recorder = Recorder::new(sink, &[], &METADATA)?;
    recorder.loaded(sink, first, checksum, &state, Some(start))?;
    for frame in (1..=frames).map(|ahead| first + ahead) {
        let inputs = inputs(frame, seats);
        state.step(&mut Step::new(frame, &inputs, &[]));
        checksum = checksum.then(Digest::of(&state));
        recorder.confirmed(sink, frame, &inputs, checksum, Some(&state))?;
        let view = View::new(frame, 0, Duration::from_millis(40));
        recorder.view(sink, view.with_seat(Seat::new(0), (frame.number() / 9 % 4) as u8))?;
        if frame == first + frames / 2 {
            recorder.loaded(sink, frame, checksum, &state, None)?;
            let mut keeper = Timekeeper::new(Cabinet::new(1), <Churn>::TICK_RATE);
            recorder.mark(sink, keeper.loaded(Instant::from_micros(5000), frame))?;
        }
    }
    recorder.finish(sink)?;
    Ok(file)
}

pub fn recording_seeds() -> Vec<Vec<u8>> {
    let shapes = [(0, 4, 1), (u32::MAX - 20, 130, 0b101), (9, 40, 0xff)];
    let sample = |(first, frames, seats)| {
        sample_recording(Frame::new(first), frames, SeatSet::from_bits(seats)).unwrap()
    };
    shapes.map(sample).into()
}

fn sample_capture(first: Frame, sides: u8) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let summary = Summary::new(Cabinet::new(0), first + 1, true, CabinetSet::from_bits(2));
    let mut writer = Writer::new::<Churn>(sink, &[], &METADATA, summary)?;
    writer.checkpoint(first - 1, Checksum::default(), &[1, 0])?;
    for cabinet in (0..sides).map(Cabinet::new) {
        let frames =
            (0..4).map(|n| (inputs(first + n, SeatSet::from_bits(3)), Checksum::default()));
        writer.side(cabinet, first, frames, Some((first + 1, &[2, 0])))?;
    }
    writer.finish()?;
    Ok(file)
}

pub fn capture_seeds() -> Vec<Vec<u8>> {
    let sample = |(first, sides)| sample_capture(Frame::new(first), sides).unwrap();
    [(60, 1), (u32::MAX, 2)].map(sample).into()
}
