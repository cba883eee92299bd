//! Hellos and refusals. Neither draws a larger reply.
//!
//! The first [`PREFIX_LEN`] bytes, and the check in the last four, are the same in every version.

use super::Reject;
use super::tag::{Covered, Tagger, check};
use crate::{Cabinet, CabinetSet, Layout, MAX_DATAGRAM, Mismatch};

const MAGIC: [u8; 2] = *b"TS";
const OLDEST_VERSION: u8 = 1;
const NEWEST_VERSION: u8 = 1;
const PREFIX_LEN: usize = 22;
const TERMS_LEN: usize = 20;
const BODY_LEN: usize = PREFIX_LEN + TERMS_LEN + 15;
const SEAL_LEN: usize = 8 + 4;

/// The bytes of [`Remarks`](super::remarks::Remarks), which only a cabinet that can join reads.
pub(crate) type RemarkBytes = [u8; 6];

/// Everything that two cabinets must have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(align(4))]
pub(crate) struct Terms([u8; TERMS_LEN]);

impl Terms {
    /// Where each field ends.
    const FIELDS: [(u8, Mismatch); 7] = [
        (4, Mismatch::Game),
        (6, Mismatch::Rules),
        (10, Mismatch::Assets),
        (14, Mismatch::TickRate),
        (15, Mismatch::InputWidth),
        (19, Mismatch::Seats),
        (20, Mismatch::History),
    ];

    /// The terms that follow from a game's type. `period` is in 1/256 µs, so that equal rates agree
    /// however their ratios are written.
    pub const fn of_game(name: &str, rules: u16, period: u32, input_bits: u8) -> Self {
        let [n0, n1, n2, n3] = check(&Covered::NOTHING, name.as_bytes()).to_le_bytes();
        let ([r0, r1], [p0, p1, p2, p3]) = (rules.to_le_bytes(), period.to_le_bytes());
        Self([n0, n1, n2, n3, r0, r1, 0, 0, 0, 0, p0, p1, p2, p3, input_bits, 0, 0, 0, 0, 0])
    }

    /// Adds the terms that follow from the settings. `assets` is their [`check`].
    #[inline(never)]
    pub fn with(&self, assets: u32, layout: &Layout, history: u8) -> Self {
        let seat_counts = (0..8).fold(0, |counts, cabinet| {
            counts << 4 | layout.seats(Cabinet::new(cabinet)).len() as u32
        });
        let mut bytes = self.0;
        bytes[6..10].copy_from_slice(&assets.to_le_bytes());
        bytes[15..19].copy_from_slice(&seat_counts.to_be_bytes());
        bytes[19] = history;
        Self(bytes)
    }

    fn mismatch(&self, other: &[u8]) -> Option<Mismatch> {
        let at = self.0.iter().zip(other).position(|(ours, theirs)| ours != theirs)?;
        Self::FIELDS.iter().find(|&&(end, _)| at < usize::from(end)).map(|&(_, mismatch)| mismatch)
    }
}

/// What a hello says about what its sender is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Presence {
    flags: u8,
    /// The match that it plays in; empty if none.
    pub members: CabinetSet,
}

impl Presence {
    pub const UNKNOWN: Self = Self { flags: 0, members: CabinetSet::EMPTY };
    /// It would take part in the start of a match.
    pub const SEARCHING: u8 = 1;
    /// Its countdown has run out.
    pub const IMPATIENT: u8 = 2;
    /// It can send and take a state.
    pub const TRANSFERS: u8 = 4;
    /// It is of a release after 0.1, and so knows pauses, remarks and the full range of slack.
    pub const CURRENT: u8 = 8;
    /// It has a match that it will play on with, unless it finds a better one.
    pub const HOLDING: u8 = 16;
    /// Its match is paused.
    pub const PAUSED: u8 = 32;
    /// It has a line, and so knows fragments, addresses, probes and broadcasts.
    pub const LINE: u8 = 64;

    pub const fn new(flags: u8, members: CabinetSet) -> Self {
        Self { flags, members }
    }

    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

/// The fields that every version can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Prefix {
    pub wants_answer: bool,
    pub nonce: u64,
    /// The last nonce heard from the receiver.
    pub echo: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Details {
    pub sequence: u32,
    /// The sender's clock, in units of 1,024 µs.
    pub stamp: u16,
    /// The receiver's last stamp, plus the time for which the sender has held it.
    pub stamp_echo: u16,
    pub presence: Presence,
    /// Its window plus delay.
    pub reach: u8,
    /// It has room for cabinets numbered below this.
    pub capacity: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hello {
    pub prefix: Prefix,
    pub details: Details,
    pub remarks: Option<RemarkBytes>,
}

impl Hello {
    /// Returns the length.
    pub fn write(
        &self,
        first_byte: u8,
        terms: &Terms,
        tagger: &Tagger,
        out: &mut [u8; MAX_DATAGRAM],
    ) -> usize {
        let Self { prefix, details, remarks } = self;
        let wants_answer = u8::from(prefix.wants_answer);
        out[..6].copy_from_slice(&[
            first_byte,
            MAGIC[0],
            MAGIC[1],
            OLDEST_VERSION,
            NEWEST_VERSION,
            wants_answer,
        ]);
        out[6..14].copy_from_slice(&prefix.nonce.to_le_bytes());
        out[14..22].copy_from_slice(&prefix.echo.to_le_bytes());
        out[22..42].copy_from_slice(&terms.0);
        out[42..46].copy_from_slice(&details.sequence.to_le_bytes());
        out[46..48].copy_from_slice(&details.stamp.to_le_bytes());
        out[48..50].copy_from_slice(&details.stamp_echo.to_le_bytes());
        out[50..52].copy_from_slice(&details.presence.members.bits().to_le_bytes());
        out[52..55].copy_from_slice(&[details.presence.flags, details.reach, details.capacity]);
        out[55..57].copy_from_slice(&(MAX_DATAGRAM as u16).to_le_bytes());
        let mut len = BODY_LEN;
        if let Some(remarks) = remarks {
            len += remarks.len();
            out[BODY_LEN..len].copy_from_slice(remarks);
        }
        let mac = tagger.mac(&Covered::NOTHING, &out[..len]);
        out[len..len + 8].copy_from_slice(&mac.to_le_bytes());
        let sum = check(&Covered::NOTHING, &out[..len + 8]);
        out[len + 8..len + SEAL_LEN].copy_from_slice(&sum.to_le_bytes());
        len + SEAL_LEN
    }

    /// The hello, and any reason why its sender cannot be played with. Only the prefix counts then.
    pub fn read(
        whole: &[u8],
        terms: &Terms,
        tagger: &Tagger,
    ) -> Result<(Self, Option<Mismatch>), Reject> {
        let checked = Tagger(None).verify(&Covered::NOTHING, whole)?;
        let (body, mac) = checked.split_last_chunk::<8>().ok_or(Reject::Malformed)?;
        let (bytes, rest) = body.split_first_chunk::<BODY_LEN>().ok_or(Reject::Malformed)?;
        if bytes[1..3] != MAGIC {
            return Err(Reject::Malformed);
        }
        let short = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
        let word = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
        let long = |at: usize| u64::from(word(at)) | u64::from(word(at + 4)) << 32;
        let prefix = Prefix { wants_answer: bytes[5] & 1 != 0, nonce: long(6), echo: long(14) };
        let foreign = bytes[3] > NEWEST_VERSION || bytes[4] < OLDEST_VERSION;
        let mismatch = if foreign || usize::from(short(55)) < MAX_DATAGRAM {
            Some(Mismatch::Protocol)
        } else if u64::from_le_bytes(*mac) != tagger.mac(&Covered::NOTHING, body) {
            Some(Mismatch::Key)
        } else {
            terms.mismatch(&bytes[22..42])
        };
        let details = Details {
            sequence: word(42),
            stamp: short(46),
            stamp_echo: short(48),
            presence: Presence::new(bytes[52], CabinetSet::from_bits(short(50))),
            reach: bytes[53],
            capacity: bytes[54],
        };
        Ok((Self { prefix, details, remarks: rest.first_chunk().copied() }, mismatch))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Kind;

    const PONG: Terms = Terms::of_game("pong", 1, 4_266_666, 8);

    fn sample(remarks: Option<RemarkBytes>) -> (Hello, Terms, [u8; MAX_DATAGRAM], usize) {
        let presence = Presence::new(Presence::TRANSFERS, CabinetSet::from_bits(3));
        let details =
            Details { sequence: 5, stamp: 6, stamp_echo: 7, presence, reach: 8, capacity: 2 };
        let prefix = Prefix { wants_answer: true, nonce: 0x11, echo: 0x22 };
        let (hello, mut bytes) = (Hello { prefix, details, remarks }, [0; MAX_DATAGRAM]);
        let terms = PONG.with(7, &Layout::uniform(2, 1).unwrap(), 32);
        let first_byte = Kind::Hello.first_byte(Cabinet::new(1));
        let len = hello.write(first_byte, &terms, &Tagger(None), &mut bytes);
        (hello, terms, bytes, len)
    }

    #[test]
    fn a_hello_comes_back_whole() {
        for (remarks, expected_len) in [(None, 69), (Some([1, 2, 3, 4, 5, 6]), 75)] {
            let (hello, terms, bytes, len) = sample(remarks);
            assert_eq!(
                (&bytes[..8], len),
                (&[0x11, b'T', b'S', 1, 1, 1, 0x11, 0][..], expected_len)
            );
            assert_eq!(Hello::read(&bytes[..len], &terms, &Tagger(None)), Ok((hello, None)));
        }
    }

    #[test]
    fn a_longer_hello_of_a_later_version_is_read_or_refused_by_its_range() {
        for (oldest, expected) in [(1, None), (2, Some(Mismatch::Protocol))] {
            let (hello, terms, mut later, len) = sample(Some([9; 6]));
            later[3..5].copy_from_slice(&[oldest, 3]);
            later[len - SEAL_LEN..].fill(0);
            let len = Tagger(None).append(&Covered::NOTHING, &mut later, len + 6).unwrap();
            assert_eq!(Hello::read(&later[..len], &terms, &Tagger(None)), Ok((hello, expected)));
        }
    }
}
