//! The rarer messages: a first byte, a sequence number, a topic, a postcard body, raw bytes, a tag.
//!
//! Readers skip unknown topics, and bytes that follow a body which has no raw part.

use super::Reject;
use super::tag::Salt;
use crate::{Array, Cabinet, CabinetSet, Desync, Frame, GameSettings, Seat};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

/// The bytes before the body.
pub(crate) const HEADER_LEN: usize = 6;

/// The byte that says which message follows.
pub(crate) mod topic {
    pub const FOUNDING: u8 = 0;
    pub const FAREWELL: u8 = 1;
    pub const DECIDED: u8 = 2;
    pub const REPORT: u8 = 3;
    pub const RELAY: u8 = 4;
    pub const CHAIN: u8 = 5;
    pub const WANT_STATE: u8 = 6;
    pub const STATE: u8 = 7;
    pub const WANT_FRAMES: u8 = 8;
    pub const FRAMES: u8 = 9;
    pub const ADMISSION: u8 = 10;
    pub const WANT_TESTIMONY: u8 = 11;
    pub const TESTIMONY: u8 = 12;
}

/// Writes a body and returns the room that is left.
pub(crate) fn put<'b, T: Serialize>(body: &T, room: &'b mut [u8]) -> Option<&'b mut [u8]> {
    let len = postcard::to_slice(body, room).ok()?.len();
    room.get_mut(len..)
}

/// Reads a body and returns it with the raw bytes after it.
pub(crate) fn take<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), Reject> {
    postcard::take_from_bytes(bytes).map_err(|_| Reject::Malformed)
}

/// Starts a match.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Founding {
    /// Made from every member's nonce. It is the seed and the identity of the first view.
    pub id: Salt,
    pub members: CabinetSet,
    pub settings: GameSettings,
    pub first_frame: Frame,
}

/// The sender no longer plays with the receiver.
#[derive(Serialize, Deserialize)]
pub(crate) struct Farewell {
    /// Those who go on with the sender.
    pub side: CabinetSet,
    pub verdict: Option<Desync>,
}

/// A cabinet that wants its seats. Of two, the greater goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Applicant {
    pub cabinet: Cabinet,
    /// New for every attempt, so that an old admission admits nobody.
    pub ticket: u32,
}

/// A change of membership: some leave, or one joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Proposal {
    pub closed: CabinetSet,
    /// For each closed cabinet, its last input that the sender has; zero for the others.
    #[serde(deserialize_with = "read_ends")]
    pub ends: [Frame; Seat::COUNT],
    /// Who joins, and the first frame with its seats.
    pub joiner: Option<(Applicant, Frame)>,
}

/// In a loop, where serde's own reader of arrays is unrolled into a kilobyte.
fn read_ends<'de, D: Deserializer<'de>>(from: D) -> Result<[Frame; Seat::COUNT], D::Error> {
    Array::deserialize(from).map(|ends| ends.0)
}

impl Proposal {
    pub const NONE: Self =
        Self { closed: CabinetSet::EMPTY, ends: [Frame::ZERO; Seat::COUNT], joiner: None };

    pub fn end(&self, cabinet: Cabinet) -> Frame {
        self.ends[cabinet.index() % Seat::COUNT]
    }
}

/// Sent every tick by a member that is stalled or in an agreement. Under the topic `DECIDED`, its
/// `proposal` is the one that ended `view`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    pub view: u32,
    pub proposal: Proposal,
    /// Those whom the sender does not hear.
    pub silent: CabinetSet,
    /// Those who say that they do not hear the sender.
    pub deaf: CabinetSet,
    /// Those who hold the sender up.
    pub awaited: CabinetSet,
    /// The desync that is the reason for `proposal`.
    pub verdict: Option<Desync>,
}

/// Followed by a count, and so many frames of a closed cabinet's inputs coded as changes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Relay {
    pub cabinet: Cabinet,
    /// The frame before the first one carried.
    pub base: Frame,
}

/// Followed by the sender's checksums of the frames after `agreed`, four bytes each.
#[derive(Serialize, Deserialize)]
pub(crate) struct Chain {
    pub agreed: Frame,
}

/// Tells an applicant that the members have agreed to let it in.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Admission {
    pub ticket: u32,
    pub view: Salt,
    pub members: CabinetSet,
    /// Those whose seats first count at `arrival`.
    pub arriving: CabinetSet,
    pub arrival: Frame,
    /// The members send their inputs from no later than this frame, so the applicant has to
    /// follow its feeder that far.
    pub floor: Frame,
}
