//! The datagrams of a roll call, which travel in the service port's envelopes.

use crate::Key;
use crate::service::{Answer, Body, Envelope, Question, Unopened};
use core::net::IpAddr;
use serde::{Deserialize, Serialize};

/// In place of a token, this makes a question for the status a call. Release 0.1.0 takes it for a
/// wrong token, and so shows itself with a challenge.
const CALL: u64 = u64::from_le_bytes(*b"rollcall");
pub(super) const NUMBERS: u8 = 8;

/// Room for any datagram that is written here.
pub(super) type Buffer = [u8; 32];

/// How good a board's right to its number is, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Standing {
    /// It has none.
    Seeking,
    /// It has not yet asked whether another has the same.
    Checking,
    Holding,
    /// People are in the middle of a game on it.
    Playing,
    /// An operator has set it.
    Set,
}

/// How many cabinets play, and the seats of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Row {
    pub cabinets: u8,
    pub seats: u8,
}

/// What a board says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub group: u8,
    pub standing: Standing,
    pub number: u8,
    pub row: Row,
    /// An operator has set the row.
    pub row_is_set: bool,
}

impl Body for Claim {
    const MAGIC: [u8; 2] = *b"T#";
}

/// A question for the status, padded to the length of a claim, so that it amplifies nothing.
#[derive(Serialize)]
struct Call(Question, [u8; 5]);

impl Body for Call {
    const MAGIC: [u8; 2] = Question::MAGIC;
}

/// As much of an [`Answer`] as matters here.
#[derive(Deserialize)]
enum OldAnswer<'a> {
    Challenge,
    WrongKey,
    Busy,
    Unreadable,
    Status { _game: &'a [u8], _rules: u16, number: u8, group: u8, cabinets: u8 },
}

impl Body for OldAnswer<'_> {
    const MAGIC: [u8; 2] = Answer::MAGIC;
}

/// Each has the `id` of the call that led to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Message {
    Call {
        id: u32,
        has_key: bool,
    },
    Claim {
        id: u32,
        ticket: u64,
        claim: Claim,
    },
    /// A cabinet of release 0.1.0 wants to be asked again, in this envelope.
    Challenge(Envelope),
    /// One has told its status, which lacks its seats, or that it has another key.
    Old {
        id: u32,
        group: u8,
        number: u8,
        cabinets: Option<u8>,
    },
    /// It is for no other part of the cabinet either.
    Useless,
}

impl Message {
    /// `None` if the datagram is for the service desk.
    pub fn read(datagram: &[u8], from: IpAddr, key: Option<Key>) -> Option<Self> {
        let message = match *datagram.first_chunk()? {
            Claim::MAGIC => Self::read_claim(datagram, key),
            OldAnswer::MAGIC => Self::read_old(datagram, from, key),
            _ => return Self::read_call(datagram, key),
        };
        Some(message.unwrap_or(Self::Useless))
    }

    fn read_call(datagram: &[u8], key: Option<Key>) -> Option<Self> {
        // Looked at first, so that a tool's question is not checked twice.
        if datagram.get(7..15)? != CALL.to_le_bytes() {
            return None;
        }
        match Envelope::open::<Question>(datagram, key) {
            Ok((Envelope { id, .. }, _)) => Some(Self::Call { id, has_key: true }),
            Err(Unopened::Key(Envelope { id, .. })) => Some(Self::Call { id, has_key: false }),
            Err(_) => None,
        }
    }

    fn read_claim(datagram: &[u8], key: Option<Key>) -> Option<Self> {
        let (Envelope { id, token: ticket }, claim) =
            Envelope::open::<Claim>(datagram, key).ok()?;
        let Row { cabinets, seats } = claim.row;
        let possible = matches!((cabinets, seats), (1..=4, 2) | (1..=NUMBERS, 1));
        (possible && claim.number < NUMBERS).then_some(Self::Claim { id, ticket, claim })
    }

    fn read_old(datagram: &[u8], from: IpAddr, key: Option<Key>) -> Option<Self> {
        let (envelope @ Envelope { id, .. }, answer) = Envelope::open(datagram, key).ok()?;
        match answer {
            OldAnswer::Challenge => Some(Self::Challenge(envelope)),
            OldAnswer::Status { number: number @ ..NUMBERS, group, cabinets, .. } => {
                let cabinets = (1..=NUMBERS).contains(&cabinets).then_some(cabinets);
                Some(Self::Old { id, group, number, cabinets })
            }
            OldAnswer::WrongKey => {
                place(from).map(|(group, number)| Self::Old { id, group, number, cabinets: None })
            }
            _ => None,
        }
    }
}

/// The group and number of the cabinet at `address`.
pub(super) fn place(address: IpAddr) -> Option<(u8, u8)> {
    let IpAddr::V4(address) = address else { return None };
    let [10, 84, group, host @ 1..=NUMBERS] = address.octets() else { return None };
    Some((group, host - 1))
}

pub(super) fn call(id: u32, key: Option<Key>, buffer: &mut Buffer) -> &[u8] {
    seal(Envelope { id, token: CALL }, &Call(Question::Status, [0; _]), key, buffer)
}

pub(super) fn seal<'b>(
    envelope: Envelope,
    body: &(impl Body + Serialize),
    key: Option<Key>,
    buffer: &'b mut Buffer,
) -> &'b [u8] {
    envelope.seal(body, key, buffer).unwrap_or_default()
}
