//! Datagrams that the release sent. Every later release must still read and write them.

use super::body::{Field, Writer, parse};
use super::control::{Checksums, Farewell, Founding, HEADER_LEN, Relay, Report, topic};
use super::transfer::{Admission, Chunk, Frames, Want, WantFrames, WantState};
use crate::membership::Proposal;

fn body(topic: u8) -> heapless::Vec<u8, 512> {
    let mut samples = include_str!("version-1.txt")
        .lines()
        .filter_map(|line| line.strip_prefix("plain topic-")?.split_once(' '));
    let (_, hex) = samples.find(|(number, _)| number.parse() == Ok(topic)).unwrap();
    let byte = |at: usize| u8::from_str_radix(&hex[2 * at..][..2], 16).unwrap();
    (HEADER_LEN..hex.len() / 2 - 4).map(byte).collect()
}

/// Fields that have been added since may follow those of the release.
#[track_caller]
fn assert_comes_back<T: Field>(topic: u8, has_raw_part: bool) {
    let (sample, mut buffer) = (body(topic), [0; 512]);
    let (value, rest) = parse::<T>(&sample).unwrap();
    Writer::new(&mut buffer, 0).put(&value);
    assert!(buffer.starts_with(&sample[..sample.len() - rest.len()]));
    assert_eq!(!rest.is_empty(), has_raw_part);
}

#[test]
fn every_control_message_of_the_release_is_read_and_written_alike() {
    assert_comes_back::<Founding>(topic::FOUNDING, false);
    assert_comes_back::<Farewell>(topic::FAREWELL, false);
    assert_comes_back::<Report<Proposal>>(topic::DECIDED, false);
    assert_comes_back::<Report<Proposal>>(topic::REPORT, false);
    assert_comes_back::<Relay>(topic::RELAY, true);
    assert_comes_back::<Checksums>(topic::CHECKSUMS, true);
    assert_comes_back::<WantState>(topic::WANT_STATE, false);
    assert_comes_back::<Chunk>(topic::STATE, true);
    assert_comes_back::<WantFrames>(topic::WANT_FRAMES, false);
    assert_comes_back::<Frames>(topic::FRAMES, true);
    assert_comes_back::<Admission>(topic::ADMISSION, false);
    assert_comes_back::<Want>(topic::WANT_DUMP, false);
    assert_comes_back::<Chunk>(topic::DUMP, true);
}
