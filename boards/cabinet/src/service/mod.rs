//! The datagrams of the service port, as docs/cabinet.md describes them. The format is stable;
//! these types, which the host's tools share, are not.

mod desk;

pub(crate) use desk::Desk;

pub use crate::books::Audits;
pub use crate::link_page::{Finding, LinkPage, Troubles};
pub use crate::office::Statement;

use crate::Key;
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher24;

/// The version of the format.
pub const VERSION: u8 = 1;
/// The most bytes of a file in one answer.
pub const PIECE: usize = 1024;
/// The most answers to one [`Question::Read`].
pub const BURST: usize = 4;
/// The most files in one answer.
pub const LISTED: usize = 32;
/// No datagram is longer.
pub const MAX_MESSAGE: usize = 1100;

const HEADER: usize = 15;
const MAC: usize = 8;

/// What a tool asks. With `interrupt`, files are served even while people play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Question {
    /// The link page.
    Status,
    /// The files numbered `from` or higher.
    List { from: u32, interrupt: bool },
    /// A file's bytes from `offset` on.
    Read { number: u32, offset: u32, interrupt: bool },
    /// What damage has taken from the files. Release 0.1.0 does not answer this or the next.
    Gaps { interrupt: bool },
    /// As `Read`, of what can be played after the first `start` bytes that were written.
    ReadAfter { number: u32, start: u32, offset: u32, interrupt: bool },
}

/// What a cabinet answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, clippy::large_enum_variant, reason = "there is no heap to box it on")]
pub enum Answer<'a> {
    /// Ask again with this answer's token.
    Challenge,
    /// The question's MAC was wrong. This answer is sealed as if there were no key.
    WrongKey,
    /// People are playing.
    Busy,
    /// The file is not there, or the flash failed.
    Unreadable,
    /// The link page.
    Status(LinkPage),
    /// The lowest-numbered files that were asked for. Fewer than [`LISTED`] are the last.
    Files(heapless::Vec<File, LISTED>),
    /// Part of a file. Fewer bytes than a [`PIECE`] are the last.
    Piece { offset: u32, bytes: &'a [u8] },
    /// The oldest gaps.
    Gaps(heapless::Vec<Gap, LISTED>),
}

/// Bytes of a file that a damaged flash has lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    /// The file's number.
    pub number: u32,
    /// It is a capture, or else a recording.
    pub capture: bool,
    /// The first lost byte, in the file as it was written.
    pub offset: u32,
    /// How many are lost.
    pub length: u32,
}

/// A file in a cabinet's flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    /// Later files have higher numbers.
    pub number: u32,
    /// A capture, or else a recording.
    pub capture: bool,
    /// How many bytes can be read.
    pub length: u32,
    /// How many bytes of its beginning are gone.
    pub overwritten: u32,
}

/// What a datagram carries.
pub trait Body {
    /// The first two bytes. They differ by direction, so an answer is never answered.
    const MAGIC: [u8; 2];
}

impl Body for Question {
    const MAGIC: [u8; 2] = *b"T?";
}

impl Body for Answer<'_> {
    const MAGIC: [u8; 2] = *b"T!";
}

/// What goes with every question and answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope {
    /// The tool's choice, repeated in the answers.
    pub id: u32,
    /// The cabinet's choice. To repeat it proves that the tool is at the address that it gives.
    pub token: u64,
}

/// Why a datagram cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unopened {
    /// It is not of this protocol, or not whole.
    Malformed,
    /// It is of this other version.
    Version(u8),
    /// Its MAC is wrong.
    Key(Envelope),
}

fn mac(key: Option<Key>, bytes: &[u8]) -> [u8; MAC] {
    SipHasher24::new_with_key(&key.map_or([0; 16], |key| key.0)).hash(bytes).to_le_bytes()
}

impl Envelope {
    /// Writes a datagram. `None` if it does not fit.
    pub fn seal<'b, B: Body + Serialize>(
        self,
        body: &B,
        key: Option<Key>,
        buffer: &'b mut [u8],
    ) -> Option<&'b [u8]> {
        let fields = (B::MAGIC, VERSION, self.id.to_le_bytes(), self.token.to_le_bytes(), body);
        let length = postcard::to_slice(&fields, buffer).ok()?.len();
        let (sealed, rest) = buffer.split_at_mut(length);
        *rest.first_chunk_mut()? = mac(key, sealed);
        Some(&buffer[..length + MAC])
    }

    /// Reads a datagram. Bytes after the body are left to later releases.
    ///
    /// # Errors
    /// If it is not a `B` of this version under this key.
    pub fn open<'d, B: Body + Deserialize<'d>>(
        datagram: &'d [u8],
        key: Option<Key>,
    ) -> Result<(Self, B), Unopened> {
        match datagram.strip_prefix(&B::MAGIC) {
            Some([VERSION, ..]) if datagram.len() > HEADER + MAC => {}
            Some([VERSION, ..] | []) | None => return Err(Unopened::Malformed),
            Some([version, ..]) => return Err(Unopened::Version(*version)),
        }
        let (sealed, seal) = datagram.split_at(datagram.len() - MAC);
        let (_, id, token): ([u8; 3], _, _) =
            postcard::from_bytes(sealed).map_err(|_| Unopened::Malformed)?;
        let envelope = Self { id: u32::from_le_bytes(id), token: u64::from_le_bytes(token) };
        if seal != mac(key, sealed) {
            return Err(Unopened::Key(envelope));
        }
        Ok((envelope, postcard::from_bytes(&sealed[HEADER..]).map_err(|_| Unopened::Malformed)?))
    }
}
