use crate::tape::{ASSETS, File, Mix, Tape, frames, hex_lines, players, seeded};
use core::time::Duration;
use proptest::collection::vec;
use proptest::prelude::*;
use tickstep::file::{Error, Meta, Source};
use tickstep::recording::{Advance, Entry, Reader, Recorder, Replay, Timekeeper, View};
use tickstep::{Cabinet, Checksum, Event, Frame, FrameInputs, Game, Instant, Seat, SeatSet};

/// Every kind of record but a keyframe, which has the layout of a reload.
pub fn sample() -> Vec<u8> {
    let mut tape = Tape::<Mix>::start(Frame::ZERO);
    tape.play(players(0b11, 1).take(70));
    for (frame, predicted) in [(1, 0), (2, 0), (3, 2), (3, 1)] {
        let view = View::new(Frame::new(frame), predicted, Duration::from_millis(100));
        tape.view(view.with_seat(Seat::new(0), 0));
    }
    tape.reload(Frame::new(300), Mix(5));
    let mut noise = FrameInputs::EMPTY;
    noise.set_packed(Seat::new(7), 0x555);
    tape.play([noise, noise]);
    tape.recorder.note(&mut tape.file, Meta::Field { name: "score", value: "2-1" }).unwrap();
    tape.finish().bytes
}

fn replay(file: &[u8]) -> Replay<'_, Mix, &[u8]> {
    Replay::open(file, ASSETS).unwrap()
}

fn round_trip<const BITS: u8>(first: u32, holds: &[(u8, [u32; 8], u32, usize)]) {
    let (mut expected, mut held) = (Vec::new(), [0; 8]);
    for &(seats, toggles, mask, length) in holds {
        let mut inputs = FrameInputs::EMPTY;
        for seat in SeatSet::from_bits(seats).iter() {
            held[seat.index()] ^= toggles[seat.index()] & mask & u32::MAX >> (32 - BITS);
            inputs.set_packed(seat, held[seat.index()]);
        }
        expected.extend(std::iter::repeat_n(inputs, length));
    }
    let mut tape = Tape::<Mix<BITS>>::start(Frame::new(first));
    tape.play(expected.iter().copied());
    let last = (tape.frame, tape.checksum);
    let file = tape.finish().bytes;
    let mut replay = Replay::<Mix<BITS>, _>::open(&file[..], ASSETS).unwrap();
    for inputs in expected {
        assert_eq!(replay.advance(), Ok(Some(Advance::Stepped(inputs))));
    }
    assert_eq!((replay.advance(), replay.truncated()), (Ok(None), false));
    assert_eq!((replay.frame(), replay.checksum()), last);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_inputs_of_any_width_come_back(
        first in prop_oneof![Just(0), u32::MAX - 500..],
        holds in vec((
            prop_oneof![30 => Just(0xff), 1 => any::<u8>()],
            any::<[u32; 8]>(),
            prop_oneof![Just(u32::MAX), Just(0x8000_0005), any::<u32>()],
            prop_oneof![30 => 1..3_usize, 1 => 500..700_usize],
        ), 0..100),
    ) {
        round_trip::<1>(first, &holds);
        round_trip::<3>(first, &holds);
        round_trip::<11>(first, &holds);
        round_trip::<32>(first, &holds);
    }

    #[test]
    fn any_views_come_back(ticks in vec((
        prop_oneof![9 => 0..3_u32, 1 => any::<u32>(), 1 => 32_760..32_780_u32],
        any::<(u8, u8, u16)>(),
        prop_oneof![30 => Just(1), 1 => 500..700],
    ), 0..100)) {
        let (mut frame, mut expected) = (Frame::ZERO, Vec::new());
        for (jump, (all, one, millis), length) in ticks {
            frame = frame + jump - 1;
            for _ in 0..length {
                frame = frame + 1;
                let view = View::new(frame, all, Duration::from_millis(millis.into()));
                expected.push(view.with_seat(Seat::new(one % 8), one));
            }
        }
        let mut tape = Tape::<Mix>::start(Frame::ZERO);
        expected.iter().for_each(|&view| tape.view(view));
        let (file, mut found) = (tape.finish().bytes, Vec::new());
        let mut reader = Reader::open(&file[..]).unwrap();
        while let Some(entry) = reader.next_entry().unwrap() {
            if let Entry::View(view) = entry {
                found.push(view);
            }
        }
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn two_busy_seats_take_under_two_and_a_half_kib_a_minute() {
    let mut tape = Tape::<Mix>::start(Frame::ZERO);
    tape.play(players(0b11, 2).take(10 * 3600));
    let per_minute = tape.finish().bytes.len() / 10;
    assert!(per_minute <= 2560, "{per_minute} bytes a minute");
}

#[test]
fn writer_and_reader_need_a_few_hundred_bytes() {
    let sizes = [size_of::<Recorder<Mix>>(), size_of::<Reader<&[u8]>>()];
    let most = if cfg!(feature = "wide-inputs") { 900 } else { 600 };
    assert!(sizes.iter().all(|&size| size <= most), "{sizes:?}");
}

#[test]
fn seeking_reaches_any_frame_across_keyframes_a_reload_and_the_wrap() {
    let mut tape = Tape::<Mix>::start(Frame::ZERO - 3000);
    let mut expected = vec![(tape.frame, tape.checksum, tape.state.clone())];
    for (index, inputs) in players(0xff, 3).take(4000).enumerate() {
        if index == 3500 {
            tape.reload(Frame::new(9000), Mix(1));
        } else {
            tape.play([inputs]);
        }
        expected.push((tape.frame, tape.checksum, tape.state.clone()));
    }
    let file = tape.finish();
    assert!(file.entry_points.len() > 5);
    let mut replay = replay(&file.bytes);
    let scattered = (0..300).map(|n| n * 2749 % 4001);
    for index in scattered.chain([4000, 3501, 3500, 3000, 0]) {
        replay.seek(expected[index].0).unwrap();
        assert_eq!((replay.frame(), replay.checksum(), replay.state().clone()), expected[index]);
    }
    assert_eq!(replay.seek(Frame::new(8000)), Err(Error::NoSuchFrame(Frame::new(8000))));
    assert_eq!(replay.frame(), expected[0].0);
}

#[test]
fn a_recording_plays_from_any_entry_point() {
    let mut tape = Tape::<Mix>::start(Frame::ZERO);
    tape.play(players(0xff, 4).take(3000));
    let last = tape.checksum;
    let file = tape.finish();
    assert!(file.entry_points.len() > 3);
    for offset in file.entry_points {
        let mut replay = replay(&file.bytes[offset..]);
        while replay.advance().unwrap().is_some() {}
        assert_eq!(replay.checksum(), last);
    }
}

#[test]
fn recording_begins_in_mid_match_at_the_first_state() {
    let mut tape = Tape::<Mix>::start(Frame::ZERO);
    let mut inputs = players(0b11, 5);
    tape.play(inputs.by_ref().take(100));
    tape.file = File::default();
    tape.recorder = Recorder::new(&mut tape.file, ASSETS, &[]).unwrap();
    let (frame, empty) = (tape.frame, FrameInputs::EMPTY);
    tape.recorder.confirmed(&mut tape.file, frame, &empty, Checksum::default(), None).unwrap();
    tape.play(inputs.take(100));
    let (last, file) = (tape.checksum, tape.finish().bytes);
    let mut replay = replay(&file);
    assert_eq!(replay.frame(), Frame::new(101));
    replay.seek(Frame::new(200)).unwrap();
    assert_eq!(replay.checksum(), last);
}

#[test]
fn other_rules_open_but_are_not_simulated() {
    let file = sample();
    assert_eq!(Replay::<Mix<11, 2>, _>::open(&file[..], ASSETS).err(), Some(Error::OtherRules));
    assert_eq!(Replay::<Mix, _>::open(&file[..], b"other").err(), Some(Error::OtherAssets));
    let header = Reader::open(&file[..]).unwrap().header().clone();
    assert_eq!((header.game(), header.rules, header.input_bits), ("mix", 1, 11));
    assert_eq!(frames(&file).unwrap().0.len(), 72);
}

#[test]
fn metadata_comes_back_unless_it_is_too_long() {
    let (long, mut file) = ("x".repeat(256), File::default());
    let all = [
        Meta::Cabinet(Cabinet::new(15)),
        Meta::Build(&long[..249]),
        Meta::BootCount(3),
        Meta::Uptime(4),
        Meta::Date(1 << 40),
        Meta::Field { name: "p1", value: "Zoë" },
        Meta::Link { round_trip_ms: 300, delay: 1, seats: [2, 1, 0, 0, 0, 0, 0, 0] },
    ];
    let mut recorder = Recorder::<Mix>::new(&mut file, ASSETS, &all).unwrap();
    assert_eq!(recorder.note(&mut file, Meta::Build(&long)), Err(Error::TooLong));
    let mut reader = Reader::open(&file.bytes[..]).unwrap();
    all.iter().for_each(|&meta| assert_eq!(reader.next_entry(), Ok(Some(Entry::Meta(meta)))));
    assert_eq!(reader.next_entry(), Ok(None));
}

#[test]
fn a_source_needs_no_more_than_the_window() {
    struct Narrow(Vec<u8>, [u8; Reader::WINDOW]);
    impl Source for Narrow {
        fn read(&mut self, offset: usize, length: usize) -> Result<&[u8], Error> {
            let bytes = self.0.iter().skip(offset).take(length);
            let length = bytes.zip(&mut self.1[..length]).map(|(from, to)| *to = *from).count();
            Ok(&self.1[..length])
        }
    }
    let mut tape = Tape::<Mix>::start(Frame::new(1 << 31));
    tape.play(players(0b1, 6).take(3000));
    tape.file.bytes.extend(crate::tape::record(0xf0, &[1; 5000]));
    let (frame, source) = (tape.frame, Narrow(tape.finish().bytes, [0; Reader::WINDOW]));
    assert_eq!(Replay::<Mix, _>::open(source, ASSETS).unwrap().seek(frame), Ok(()));
}

#[test]
fn golden_bytes() {
    let records = [
        "5453521a01",
        "010d000056036d6978018ec0d0c30d0b3c01285c7a3e",
        "80020000d8000274f54b21",
        "80040000de01027631db591e29",
        "101000005a00fc99a2df0a0901020304050607080372a9bf88",
        "133200007b0146030896a316e3108f39a292518b8c66ec491963444aec32044ad349922e6e8c603e\
         7ca9d7341f4610f3c41ac744596830f94aa9fa",
        "81090000d201040326ff3dfb6bfd074838c8",
        "5453521a01",
        "010d000056036d6978018ec0d0c30d0b3c01285c7a3e",
        "110400004fac024d05da12ea4e",
        "130c000045ad020280044eb0ee81c1aa0e2a6c2e7b",
        "800b0000d1050573636f726503322d31850af468",
        "02000000583c3615bf",
    ];
    assert_eq!(hex_lines(&sample()), records);
}

#[test]
fn marks_have_these_bytes_and_later_kinds_are_skipped() {
    let (mut tape, at) = (Tape::<Mix>::start(Frame::ZERO), Instant::from_micros);
    let (mut keeper, start) =
        (Timekeeper::new(Cabinet::new(2), <Mix>::TICK_RATE), tape.file.bytes.len());
    let drop = Event::Dropped { cabinet: Cabinet::new(9), frame: Frame::new(300) };
    let marks = [
        keeper.loaded(at(1_000), Frame::new(5)),
        keeper.event(at(200_000), drop).unwrap(),
        keeper.stop(at(201_000)).unwrap(),
    ];
    marks.iter().for_each(|&mark| tape.recorder.mark(&mut tape.file, mark).unwrap());
    let payloads: [&[u8]; 3] =
        [&[8, 1, 5, 4], &[9, 0xc8, 1, 0xac, 2, 0x80, 4], &[7, 0xc9, 1, 5, 4]];
    assert_eq!(tape.file.bytes[start..], payloads.map(|it| crate::tape::record(0x82, it)).concat());

    tape.file.bytes.extend(crate::tape::record(0x82, &[13, 0, 0, 0]));
    let (mut reader, mut read) = (Reader::open(&tape.file.bytes[..]).unwrap(), Vec::new());
    while let Some(entry) = reader.next_entry().unwrap() {
        if let Entry::Mark(mark) = entry {
            read.push(mark);
        }
    }
    assert_eq!(read, marks);
}
