//! The rarer messages: a first byte, a sequence number, a topic, a body, raw bytes, a tag.
//!
//! Readers skip unknown topics, and bytes that follow a body which has no raw part. No public type
//! that may grow travels here.

use super::Kind;
use super::body::{Field, Later, Reader, Writer, field_as, fields};
use super::line::Address;
use super::tag::Tagger;
use crate::audit::Verdict;
use crate::membership::{Applicant, Cause, Complaints, Join, Pause, Proposal};
use crate::salt::Salt;
use crate::{Cabinet, CabinetSet, Frame, GameSettings, MAX_DATAGRAM, Seat};

/// The bytes before the body.
pub(crate) const HEADER_LEN: usize = 6;

/// The byte that says which message follows.
pub(crate) mod topic {
    pub const FOUNDING: u8 = 0;
    pub const FAREWELL: u8 = 1;
    pub const DECIDED: u8 = 2;
    pub const REPORT: u8 = 3;
    pub const RELAY: u8 = 4;
    pub const CHECKSUMS: u8 = 5;
    pub const WANT_STATE: u8 = 6;
    pub const STATE: u8 = 7;
    pub const WANT_FRAMES: u8 = 8;
    pub const FRAMES: u8 = 9;
    pub const ADMISSION: u8 = 10;
    pub const WANT_DUMP: u8 = 11;
    pub const DUMP: u8 = 12;
    /// The donor's state does not fit its buffer. It has no body.
    pub const NO_STATE: u8 = 13;
    /// As `STATE`, of a compressed image.
    pub const COMPRESSED_STATE: u8 = 14;
    /// As `FRAMES`, with only the inputs that change.
    pub const CHANGES: u8 = 15;
}

/// Who a control message is from or for, and what it is.
#[derive(Clone, Copy)]
pub(crate) struct Envelope {
    pub peer: Cabinet,
    pub kind: Kind,
    pub topic: u8,
}

/// A control message that has arrived with a sound tag.
#[derive(Clone, Copy)]
pub(crate) struct Message<'d> {
    pub envelope: Envelope,
    /// No later one has come from its sender.
    pub newest: bool,
    pub body: &'d [u8],
}

/// Writes a body into its place in a datagram.
pub(crate) fn body_writer(datagram: &mut [u8; MAX_DATAGRAM]) -> Writer<'_> {
    Writer::new(&mut datagram[..MAX_DATAGRAM - Tagger::MAX_LEN - Address::LEN], HEADER_LEN)
}

field_as!(Salt as u64, |salt: Salt| salt.0, Salt);
fields!(Verdict: frame, exact, odd);
fields!(Applicant: cabinet, ticket);
fields!(Join: applicant, frame);
fields!(Proposal: excluded, ends, join);
fields!(Complaints: silent, deaf, awaited);
fields!(Pause: serial, by, on);
field_as!(Cause as u8, |cause| cause as u8, |byte| match byte {
    1 => Cause::Lagging,
    2 => Cause::Kicked,
    _ => Cause::Other,
});

/// Starts a match.
pub(crate) struct Founding {
    /// Made from every member's nonce. It is the seed and the name of the first epoch.
    pub id: Salt,
    pub members: CabinetSet,
    pub settings: GameSettings,
    pub first_frame: Frame,
    /// The receiver's clock, as its hellos gave it. After a reboot that lies in its future.
    pub stamp_echo: Later<u16>,
}
fields!(Founding: id, members, settings, first_frame, stamp_echo);

/// The sender no longer plays with the receiver. If it has left the match, this may be followed by
/// a [`Relay`] of its own inputs.
pub(crate) struct Farewell {
    /// Those who go on with the sender.
    pub side: CabinetSet,
    pub verdict: Option<Verdict>,
    pub cause: Later<Cause>,
}
fields!(Farewell: side, verdict, cause);

/// Sent every tick by a member that is stalled, paused or in an agreement. Under the topic `DECIDED`, its
/// `proposal` is the one that ended `epoch`.
pub(crate) struct Report<P> {
    pub epoch: u32,
    pub proposal: P,
    pub complaints: Complaints,
    /// The desync that is the reason for `proposal`.
    pub verdict: Option<Verdict>,
    pub pause: Later<Pause>,
}

impl<P: Field> Field for Report<P> {
    fn put(&self, to: &mut Writer<'_>) {
        to.put(&self.epoch);
        to.put(&self.proposal);
        to.put(&self.complaints);
        to.put(&self.verdict);
        to.put(&self.pause);
    }

    fn take(from: &mut Reader<'_>) -> Self {
        Self {
            epoch: from.take(),
            proposal: from.take(),
            complaints: from.take(),
            verdict: from.take(),
            pause: from.take(),
        }
    }
}

/// The bytes of a [`Proposal`] that proposes nothing. Any other is malformed as one of these.
pub(crate) struct NoProposal;

impl NoProposal {
    const LEN: usize = 1 + Seat::COUNT + 1;
}

impl Field for NoProposal {
    fn put(&self, to: &mut Writer<'_>) {
        to.raw(&[0; Self::LEN]);
    }

    fn take(from: &mut Reader<'_>) -> Self {
        (0..Self::LEN).for_each(|_| _ = from.byte(0));
        Self
    }
}

/// Followed by a count, and so many frames of a cabinet's inputs coded as changes.
#[derive(Clone, Copy)]
#[repr(C, packed)] // One is held for each peer.
pub(crate) struct Relay {
    pub cabinet: Cabinet,
    /// The frame before the first one carried.
    pub base: Frame,
}
fields!(Relay: cabinet, base);

/// Followed by the sender's checksums of the frames after `agreed`, four bytes each.
pub(crate) struct Checksums {
    pub agreed: Frame,
}
fields!(Checksums: agreed);
