//! The datagrams that only cabinets with a [`Line`](crate::Line) exchange, and that it takes off
//! again before the node sees them. Their first byte names the cabinet that put them on the line.

use super::tag::{Covered, Tagger};
use super::{Kind, Reject};
use crate::Cabinet;

/// The kinds that follow those of [`Kind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineKind {
    Fragment = 4,
    Addressed = 5,
    Probe = 6,
    Broadcast = 7,
}

impl LineKind {
    pub fn first_byte(self, from: Cabinet) -> u8 {
        1 | (self as u8) << 1 | from.number() << 4
    }

    /// The sender of any datagram, and its kind unless that is one of the node's.
    pub fn parse(first: u8) -> (Option<Self>, Cabinet) {
        match Kind::parse(first) {
            Some((_, from)) => (None, from),
            None => {
                let kinds = [Self::Fragment, Self::Addressed, Self::Probe, Self::Broadcast];
                (Some(kinds[usize::from(first >> 1 & 3)]), Cabinet::new(first >> 4))
            }
        }
    }
}

/// Comes before a part of a datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fragment {
    pub from: Cabinet,
    /// The same in all parts of one datagram, below [`SERIALS`](Self::SERIALS).
    pub serial: u16,
    pub index: u8,
    pub last: bool,
}

impl Fragment {
    pub const LEN: usize = 3;
    pub const SERIALS: u16 = 1 << 10;

    pub fn to_bytes(self) -> [u8; Self::LEN] {
        let word = self.serial | u16::from(self.index) << 10 | u16::from(self.last) << 15;
        let [low, high] = word.to_le_bytes();
        [LineKind::Fragment.first_byte(self.from), low, high]
    }

    pub fn read(whole: &[u8]) -> Option<(Self, &[u8])> {
        let (&[first, low, high], part) = whole.split_first_chunk()?;
        let (from, serial) = (Cabinet::new(first >> 4), u16::from_le_bytes([low, high & 3]));
        Some((Self { from, serial, index: high >> 2 & 31, last: high >> 7 == 1 }, part))
    }
}

/// Comes before a whole datagram, or before a lone first byte, which is a plea for a detour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub to: Cabinet,
    /// Who is to take it off the line: `to`, or a cabinet that passes it on.
    pub via: Cabinet,
}

impl Address {
    pub const LEN: usize = 2;

    pub fn to_bytes(self, from: Cabinet) -> [u8; Self::LEN] {
        [LineKind::Addressed.first_byte(from), self.to.number() | self.via.number() << 4]
    }

    pub fn read(whole: &[u8]) -> Option<(Self, &[u8])> {
        let (&[_, both], inner) = whole.split_first_chunk()?;
        Some((Self { to: Cabinet::new(both & 15), via: Cabinet::new(both >> 4) }, inner))
    }
}

/// What the receiver of a probe says in answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Receipt {
    /// Its clock when the probe came, in units of 1,024 µs.
    pub stamp: u16,
    /// The bytes that it has had from the prober, modulo 2²⁴.
    pub bytes: u32,
}

/// A probe or, with a receipt, its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Probe {
    pub token: u16,
    pub receipt: Option<Receipt>,
}

impl Probe {
    pub const MAX_LEN: usize = 8 + Tagger::MAX_LEN;

    pub fn write(self, from: Cabinet, tagger: &Tagger, out: &mut [u8]) -> Option<usize> {
        let Receipt { stamp, bytes } = self.receipt.unwrap_or(Receipt { stamp: 0, bytes: 0 });
        let word = u64::from(LineKind::Probe.first_byte(from))
            | u64::from(self.token) << 8
            | u64::from(stamp) << 24
            | u64::from(bytes) << 40;
        *out.first_chunk_mut()? = word.to_le_bytes();
        tagger.append(&Covered::NOTHING, out, if self.receipt.is_some() { 8 } else { 3 })
    }

    pub fn read(whole: &[u8], tagger: &Tagger) -> Result<Self, Reject> {
        let (token, receipt) = match *tagger.verify(&Covered::NOTHING, whole)? {
            [_, t0, t1] => ([t0, t1], None),
            [_, t0, t1, s0, s1, b0, b1, b2, ..] => {
                let bytes = u32::from_le_bytes([b0, b1, b2, 0]);
                ([t0, t1], Some(Receipt { stamp: u16::from_le_bytes([s0, s1]), bytes }))
            }
            _ => return Err(Reject::Malformed),
        };
        Ok(Self { token: u16::from_le_bytes(token), receipt })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FROM: Cabinet = Cabinet::new(9);

    #[test]
    fn the_headers_have_fixed_bytes_and_come_back() {
        let fragment = Fragment { from: FROM, serial: 0x2a5, index: 17, last: true };
        assert_eq!(fragment.to_bytes(), [0x99, 0xa5, 0xc6]);
        assert_eq!(Fragment::read(&[0x99, 0xa5, 0xc6, 7]), Some((fragment, &[7][..])));
        let address = Address { to: Cabinet::new(2), via: Cabinet::new(12) };
        assert_eq!(address.to_bytes(FROM), [0x9b, 0xc2]);
        assert_eq!(Address::read(&[0x9b, 0xc2, 7]), Some((address, &[7][..])));
        assert_eq!(LineKind::parse(0x9b), (Some(LineKind::Addressed), FROM));
        assert_eq!(LineKind::parse(0x93), (None, FROM));
    }

    #[test]
    fn a_probe_and_its_answer_have_fixed_bytes_and_come_back() {
        let expected = [0x9d, 1, 2, 3, 4, 5, 6, 7];
        for (receipt, body) in [(None, 3), (Some(Receipt { stamp: 0x403, bytes: 0x7_0605 }), 8)] {
            let (probe, mut bytes) = (Probe { token: 0x201, receipt }, [0; Probe::MAX_LEN]);
            let len = probe.write(FROM, &Tagger(None), &mut bytes).unwrap();
            assert_eq!((&bytes[..body], len), (&expected[..body], body + 4));
            assert_eq!(Probe::read(&bytes[..len], &Tagger(None)), Ok(probe));
        }
    }
}
