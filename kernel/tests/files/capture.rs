use crate::tape::{ASSETS, Mix, hex_lines, players};
use tickstep::capture::{Capture, Summary, Writer};
use tickstep::file::Meta;
use tickstep::{Cabinet, CabinetSet, Checksum, Frame, FrameInputs, Seat};

const SUMMARY: Summary =
    Summary::new(Cabinet::new(1), Frame::new(3), true, CabinetSet::from_bits(4));
const FIRST: Frame = Frame::new(u32::MAX);

fn write(own: &[(FrameInputs, Checksum)], other: &[(FrameInputs, Checksum)]) -> Vec<u8> {
    let mut file = Vec::new();
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let mut writer = Writer::new::<Mix>(sink, ASSETS, &[Meta::BootCount(7)], SUMMARY).unwrap();
    writer.checkpoint(FIRST - 1, Checksum::from_bits(6), &[1]).unwrap();
    writer.side(Cabinet::new(1), FIRST, own.iter().copied(), None).unwrap();
    let diverged = Some((Frame::new(4), &[2][..]));
    writer.side(Cabinet::new(2), Frame::new(3), other.iter().copied(), diverged).unwrap();
    writer.finish().unwrap();
    file
}

fn evidence(seats: u8, frames: u32) -> Vec<(FrameInputs, Checksum)> {
    players(seats, 1).skip(60).zip((0..frames).map(|n| Checksum::from_bits(!n))).collect()
}

pub fn sample() -> Vec<u8> {
    write(&evidence(0b11, 4), &evidence(0b101, 1))
}

#[test]
fn all_the_evidence_comes_back() {
    let mut widest = FrameInputs::EMPTY;
    (0..8).for_each(|seat| widest.set_packed(Seat::new(seat), u32::MAX));
    let (own, other) = (evidence(0b11, 500), [(widest, Checksum::default()); 20]);
    let file = write(&own, &other);
    let capture = Capture::open(&file).unwrap();
    assert_eq!((capture.summary, capture.truncated), (SUMMARY, false));
    assert_eq!(capture.header.check::<Mix>(ASSETS), Ok(()));
    assert!(capture.metadata().eq([Meta::BootCount(7)]));
    assert_eq!((capture.checkpoint.frame, capture.checkpoint.state), (FIRST - 1, &[1][..]));
    let sides = [(capture.own, FIRST, &own[..]), (capture.other.unwrap(), Frame::new(3), &other)];
    for (side, first, expected) in sides {
        let expected = (0..).zip(expected).map(|(n, &(inputs, sum))| (first + n, inputs, sum));
        assert!(side.frames().eq(expected));
    }
    assert_eq!(sides.map(|(side, ..)| side.diverged), [None, Some((Frame::new(4), &[2][..]))]);
}

#[test]
fn golden_bytes() {
    let records = [
        "5453431a01",
        "010d000056036d6978018ec0d0c30d0b3c01285c7a3e",
        "80020000d80207f24aa010",
        "200400007e010301048b7a90ca",
        "210700007cfeffffff0f0601d201ab8d",
        "220600007e01ffffffff0fec51f958",
        "232500005cffffffff0f03ffffffff7ccf0103feffffff5ccf0103fdffffff14cf0103fcffffff14\
         cf01c05ac541",
        "220200007a02033d4d9926",
        "23090000700305ffffffff7ccf01767d677d",
        "240200007c04029666fe2c",
        "02000000583c3615bf",
    ];
    assert_eq!(hex_lines(&sample()), records);
}
