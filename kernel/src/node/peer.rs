//! What a cabinet keeps about each other one.

use super::clock::Moment;
use super::timing::Timing;
use crate::wire::hello::Standing;
use crate::wire::tag::Salt;
use crate::{Cabinet, CabinetSet, Checksum, Frame};

/// One life of a link.
#[derive(Clone, Copy)]
#[repr(C, packed(4))] // Aligning the salt would add a fifth.
pub(crate) struct Channel {
    pub salt: Salt,
    sent: u32,
    received: u32,
    /// When something new last came. A replayed datagram is nothing new.
    pub heard_at: Moment,
}

impl Channel {
    pub const fn new(salt: Salt, now: Moment) -> Self {
        Self { salt, sent: 0, received: 0, heard_at: now }
    }

    pub fn next_sequence(&mut self) -> u32 {
        self.sent = self.sent.wrapping_add(1);
        self.sent
    }

    /// Whether `sequence` is the newest so far.
    pub fn hear(&mut self, sequence: u32, now: Moment) -> bool {
        let newest = sequence.wrapping_sub(self.received) as i32 > 0;
        if newest {
            (self.received, self.heard_at) = (sequence, now);
        }
        newest
    }

    /// Starts over under a new salt, at the sender's `sequence`.
    pub fn renew(&mut self, salt: Salt, sequence: u32, now: Moment) {
        (self.salt, self.received, self.heard_at) = (salt, sequence, now);
    }
}

/// The entry for this cabinet itself uses `have` alone.
#[derive(Clone, Copy)]
pub(crate) struct Peer {
    pub nonce: u64,
    /// Its last input that is here, with none missing before.
    pub have: Frame,
    /// This cabinet's last input that it is known to have.
    pub acked: Frame,
    /// The last frame whose checksums are known to be equal.
    pub verified: Frame,
    /// Its checksum of a frame not yet confirmed here or, in a dispute, of the first that differs.
    pub claim: Option<(Frame, Checksum)>,
    pub timing: Timing,
    pub member: Channel,

    /// The closed cabinet whose inputs it lacks, and its last one.
    pub relay_of: Cabinet,
    pub relay_after: Frame,
    pub reported_at: Moment,
    /// From its last report: whom it has no two-way link with.
    pub cut_off_from: CabinetSet,

    pub guest: Channel,
    /// Added to this cabinet's nonce, so that each life of the link has its own.
    pub epoch: u16,
    /// Its stamp less this cabinet's, at its last hello.
    pub stamp_offset: u16,
    pub standing: Standing,
}

impl Peer {
    pub const UNKNOWN: Self = Self {
        have: Frame::ZERO,
        acked: Frame::ZERO,
        verified: Frame::ZERO,
        claim: None,
        timing: Timing::UNKNOWN,
        member: Channel::new(Salt::NONE, Moment::ZERO),
        cut_off_from: CabinetSet::EMPTY,
        reported_at: Moment::ZERO,
        relay_of: Cabinet::new(0),
        relay_after: Frame::ZERO,
        guest: Channel::new(Salt::NONE, Moment::ZERO),
        nonce: 0,
        epoch: 0,
        stamp_offset: 0,
        standing: Standing::UNKNOWN,
    };
}
