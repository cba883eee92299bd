//! Sequence numbers under one salt.

use crate::pace::Moment;
use crate::salt::Salt;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Channel {
    salt: Salt,
    /// When something new last came. A replayed datagram is nothing new.
    heard_at: Moment,
    sent: u32,
    received: u32,
}

impl Channel {
    pub const BLANK: Self = Self::new(Salt::NONE, Moment::ZERO);

    pub const fn new(salt: Salt, heard_at: Moment) -> Self {
        Self { salt, heard_at, sent: 0, received: 0 }
    }

    #[inline]
    pub fn salt(&self) -> Salt {
        self.salt
    }

    #[inline]
    pub fn heard_at(&self) -> Moment {
        self.heard_at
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

    /// Notes news that has no sequence number.
    #[inline]
    pub fn hear_news(&mut self, now: Moment) {
        self.heard_at = now;
    }

    /// Goes on under a new salt, at the sender's `sequence`.
    pub(super) fn renew(&mut self, salt: Salt, sequence: u32, now: Moment) {
        (self.salt, self.received, self.heard_at) = (salt, sequence, now);
    }
}
