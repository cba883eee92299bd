//! Files that are cut, damaged, foreign, newer or made up.

use crate::tape::{ASSETS, Mix, frames, pieces, record, seeded};
use crate::{capture, recording};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use tickstep::Frame;
use tickstep::capture::Capture;
use tickstep::file::Error;
use tickstep::recording::Replay;

const INPUTS: u8 = 0x13;

fn with_record(file: &[u8], extra: Vec<u8>) -> Vec<u8> {
    let mut pieces = pieces(file);
    pieces.insert(4, extra);
    pieces.concat()
}

#[test]
fn a_cut_recording_has_every_whole_block_and_says_so() {
    let file = recording::sample();
    let (pieces, all) = (pieces(&file), frames(&file).unwrap().0);
    let end_of = |index: usize| pieces[..=index].concat().len();
    let blocks: Vec<_> = (0..pieces.len()).filter(|&n| pieces[n][0] == INPUTS).collect();
    for length in 0..file.len() {
        let whole = [0, 70, 72][blocks.iter().filter(|&&n| end_of(n) <= length).count()];
        let expected =
            if length < end_of(1) { Err(Error::Cut) } else { Ok((all[..whole].to_vec(), true)) };
        assert_eq!(frames(&file[..length]), expected, "{length} bytes");
    }
}

#[test]
fn every_flipped_bit_is_refused() {
    let (recording, capture) = (recording::sample(), capture::sample());
    let flipped = |file: &[u8], bit: usize| {
        let mut file = file.to_vec();
        file[bit / 8] ^= 1 << (bit % 8);
        file
    };
    let refused = |error| matches!(error, Error::Damaged { .. } | Error::Foreign | Error::Newer);
    for bit in 0..recording.len() * 8 {
        assert!(frames(&flipped(&recording, bit)).is_err_and(refused), "bit {bit}");
    }
    for bit in 0..capture.len() * 8 {
        assert!(Capture::open(&flipped(&capture, bit)).is_err_and(refused), "bit {bit}");
    }
}

#[test]
fn a_repeated_block_is_damage() {
    let repeat = |file: &[u8], kind| {
        let mut pieces = pieces(file);
        let index = pieces.iter().position(|piece| piece[0] == kind).unwrap();
        pieces.insert(index, pieces[index].clone());
        (pieces.concat(), Error::Damaged { offset: pieces[..=index].concat().len() })
    };
    let (file, error) = repeat(&recording::sample(), INPUTS);
    assert_eq!(frames(&file), Err(error));
    let (file, error) = repeat(&capture::sample(), 0x23);
    assert_eq!(Capture::open(&file).err(), Some(error));
}

#[test]
fn the_wrong_kind_of_file_and_a_newer_version_are_named() {
    assert_eq!(frames(&capture::sample()), Err(Error::Foreign));
    assert_eq!(Capture::open(&recording::sample()).err(), Some(Error::Foreign));
    assert_eq!(frames(b"TSR\x1a\x02"), Err(Error::Newer));
}

#[test]
fn unknown_records_are_skipped_only_if_optional() {
    let (recording, capture) = (recording::sample(), capture::sample());
    for optional in [record(0xc0, &[7; 1000]), record(0x80, &[99, 1, 2])] {
        assert_eq!(frames(&with_record(&recording, optional.clone())), frames(&recording));
        assert_eq!(Capture::open(&with_record(&capture, optional)).unwrap().metadata().count(), 1);
    }
    assert_eq!(frames(&with_record(&recording, record(0x40, &[]))), Err(Error::Newer));
    assert_eq!(Capture::open(&with_record(&capture, record(0x40, &[]))).err(), Some(Error::Newer));
}

type Edit = (Index, Index, u8, Option<Index>);

/// Changes bytes of payloads or shortens them, and mends the checks so that the parsers see it.
fn forged(file: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut pieces = pieces(file);
    for (which, position, byte, cut) in edits {
        let piece = which.get_mut(&mut pieces);
        if let Some(payload) = piece.get(5..piece.len() - 4).filter(|it| !it.is_empty()) {
            let mut payload = payload.to_vec();
            *position.get_mut(&mut payload) = *byte;
            payload.truncate(cut.map_or(usize::MAX, |cut| cut.index(payload.len())));
            *piece = record(piece[0], &payload);
        }
    }
    pieces.concat()
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn forged_files_cause_no_panic_and_no_flood(edits in vec((
        any::<Index>(),
        any::<Index>(),
        prop_oneof![Just(0), Just(0xff), any::<u8>()],
        proptest::option::weighted(0.1, any::<Index>()),
    ), 1..6)) {
        let file = forged(&recording::sample(), &edits);
        prop_assert!(frames(&file).map_or(0, |(frames, _)| frames.len()) <= 2 * 600);
        if let Ok(mut replay) = Replay::<Mix, _>::open(&file[..], ASSETS) {
            let reached = replay.seek(Frame::new(301)).is_ok();
            prop_assert!(!reached || replay.frame() == Frame::new(301));
        }
        let file = forged(&capture::sample(), &edits);
        if let Ok(capture) = Capture::open(&file) {
            prop_assert!(capture.own.frames().count() + capture.metadata().count() < file.len());
        }
    }
}
