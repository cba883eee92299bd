//! The bodies of the control messages that need lent memory: state transfer and evidence.

use super::Reject;
use super::body::{self, Later, Writer, field_as, fields};
use crate::membership::Pause;
use crate::packed::{Packed, word_count};
use crate::salt::Salt;
use crate::{CabinetSet, Checksum, Digest, Frame, FrameInputs, Seat, SeatSet};

field_as!(Checksum as u32, Checksum::bits, Checksum::from_bits);
field_as!(Digest as u32, Digest::bits, Digest::from_bits);
field_as!(SeatSet as u8, SeatSet::bits, SeatSet::from_bits);
// Only the low word. Any others follow the header of an image.
field_as!(Packed as u32, |packed: Packed| packed.low, Packed::new);
fields!(FrameInputs: seats, packed);

/// Asks for chunks of a blob.
#[derive(Clone, Copy)]
pub(crate) struct Want {
    /// The blob that `first` and `mask` are about, if the receiver knows one.
    pub id: Option<u32>,
    pub first: u32,
    /// Bit `n` asks for chunk `first + n`.
    pub mask: u32,
}
fields!(Want: id, first, mask);

/// Follows a [`Want`], and takes the place of its mask for a sender that knows of it.
#[derive(Clone, Copy)]
pub(crate) struct Appetite {
    /// Bit `n` is set if chunk `first + n` has come.
    pub held: u64,
    /// How many of the others to send now.
    pub chunks: u8,
    pub chunk_len: u16,
}
fields!(Appetite: held, chunks, chunk_len);

/// Followed by the chunk.
pub(crate) struct Chunk {
    pub id: u32,
    /// Of the whole blob.
    pub len: u32,
    pub index: u32,
}
fields!(Chunk: id, len, index);

pub(crate) struct WantState {
    pub chunks: Want,
    /// The follower's last desync. Running on from an older image, it might only meet that again.
    pub desync: Option<Frame>,
    pub appetite: Later<Appetite>,
    pub decompresses: Later<bool>,
}
fields!(WantState: chunks, desync, appetite, decompresses);

pub(crate) struct WantDump {
    pub chunks: Want,
    pub appetite: Later<Appetite>,
}
fields!(WantDump: chunks, appetite);

/// Comes before the state in an image, the blob that a follower starts from.
#[derive(Clone, Copy)]
pub(crate) struct ImageHeader {
    pub frame: Frame,
    pub checksum: Checksum,
    pub digest: Digest,
    /// Later inputs are sent as changes from these.
    pub inputs: FrameInputs,
}
fields!(ImageHeader: frame, checksum, digest, inputs);

impl ImageHeader {
    /// In a game with so many bits a seat.
    pub const fn max_len(seat_bits: u8) -> usize {
        56 + 5 * Seat::COUNT * (word_count(seat_bits) - 1)
    }

    #[inline]
    pub fn write(&self, seat_bits: u8, to: &mut Writer<'_>) {
        to.put(self);
        (1..word_count(seat_bits))
            .for_each(|index| to.put(&self.inputs.packed.map(|it| it.word(index))));
    }

    /// Also returns the bytes after it.
    #[inline]
    pub fn read(seat_bits: u8, bytes: &[u8]) -> Result<(Self, &[u8]), Reject> {
        let (mut header, mut rest) = body::parse::<Self>(bytes)?;
        for index in 1..word_count(seat_bits) {
            let words: [u32; Seat::COUNT];
            (words, rest) = body::parse(rest)?;
            for (packed, word) in header.inputs.packed.iter_mut().zip(words) {
                *packed = packed.with_word(index, word).truncated(seat_bits);
            }
        }
        Ok((header, rest))
    }
}

pub(crate) struct WantFrames {
    pub after: Frame,
    pub checksum: Checksum,
    /// Set by a cabinet that is ready for its seats.
    pub ticket: Option<u32>,
    /// The frame of the state that it loaded. It can relay no input from before that.
    pub origin: Later<Frame>,
}
fields!(WantFrames: after, checksum, ticket, origin);

/// Followed by journal entries. `checksum` is that of `after`, and tells histories apart.
#[derive(Clone, Copy)]
pub(crate) struct Frames {
    pub after: Frame,
    pub checksum: Checksum,
    /// The donor's history does not go on from there, or no longer reaches back that far.
    pub gone: bool,
}
fields!(Frames: after, checksum, gone);

/// Tells an applicant that the members have agreed to let it in.
#[derive(Clone, Copy)]
pub(crate) struct Admission {
    pub ticket: u32,
    pub epoch: Salt,
    pub members: CabinetSet,
    /// Those whose seats first count at `arrival`.
    pub arriving: CabinetSet,
    pub arrival: Frame,
    /// The members send their inputs from no later than this frame, so the applicant has to
    /// follow its donor that far.
    pub floor: Frame,
    pub pause: Later<Pause>,
}
fields!(Admission: ticket, epoch, members, arriving, arrival, floor, pause);

/// Begins a dump, the blob with one side's evidence of a desync. It is followed by `count` journal
/// entries from the desync's frame on, then by a state.
pub(crate) struct DumpHeader {
    pub state_frame: Frame,
    pub count: u8,
}
fields!(DumpHeader: state_frame, count);

impl DumpHeader {
    pub const MAX_LEN: usize = 12;
}
