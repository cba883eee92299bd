//! What a board that numbers itself hears on its service port.

use siphasher::sip::SipHasher24;
use std::net::SocketAddr;
use std::time::Duration;
use tickstep::{CabinetSet, Instant};
use tickstep_cabinet::numbering::{Numbering, Situation};
use tickstep_cabinet::{SERVICE_PORT, Settings};

/// The bits of a step's first byte. A mended datagram gets the last call's number and the right MAC.
const MENDED: u8 = 1;
const PLAYING: u8 = 2;
const UNPLUGGED: u8 = 4;
const ID: std::ops::Range<usize> = 3..7;

/// Each step is a byte of flags, one for the sender's host, one for a length, and a datagram.
/// A board restarts with whatever settings it names.
pub fn run(mut input: &[u8]) {
    let mut numbering = Numbering::new(Settings::self_numbering(), 1);
    let (mut now, mut id) = (Instant::default(), Vec::new());
    while let Some((&[flags, host, length], rest)) = input.split_first_chunk() {
        let mut datagram = rest[..rest.len().min(length.into())].to_vec();
        input = &rest[datagram.len()..];
        if flags & MENDED != 0 {
            datagram.iter_mut().skip(ID.start).zip(&id).for_each(|(byte, id)| *byte = *id);
            datagram.extend(SipHasher24::new().hash(&datagram).to_le_bytes());
        }
        let (from, mut sent) = (SocketAddr::from(([10, 84, 0, host], SERVICE_PORT)), 0);
        numbering.hear(&datagram, from, now, &mut |_, answer| sent += answer.len());
        assert!(sent <= datagram.len(), "a stranger gets no more than it sent");

        now = now + Duration::from_millis(100) * u32::from(flags >> 3);
        let situation = Situation {
            linked: flags & UNPLUGGED == 0,
            playing: flags & PLAYING != 0,
            attended: false,
            refusing: CabinetSet::from_bits(host.into()),
        };
        if let Some(settings) = numbering.poll(situation, now, &mut |_, call| id = call[ID].into())
        {
            assert_eq!(settings.check(), Ok(()), "what is saved must boot");
            numbering = Numbering::new(settings, now.as_micros());
        }
        assert!((1..=8).contains(&numbering.expected_cabinets()));
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let datagrams: [&[u8]; 5] = [
        b"T?\x01....rollcall\0\0\0\0\0\0",
        b"T#\x01....a ticket\0\x04\0\x08\x01\x01",
        b"T!\x01....a token.\0",
        b"T!\x01....a token.\x01",
        b"T!\x01....a token.\x04\x05brawl\x01\x01\0\x02",
    ];
    let step = |datagram: &[u8]| [&[2 << 3 | MENDED, 1, datagram.len() as u8], datagram].concat();
    datagrams.map(|datagram| step(datagram).repeat(24)).into()
}
