//! Who else is out there: hellos, nonces and refusals. It knows nothing of frames.
//!
//! Two cabinets are *linked* once each has heard its own nonce echoed by the other. Links are
//! independent of matches, and no hello ever changes one.

mod channel;
mod failures;
mod handshake;
mod matchmaking;
mod refusals;
#[cfg(test)]
mod tests;

pub(crate) use channel::Channel;
pub(crate) use handshake::{Company, Greeting};
pub(crate) use matchmaking::{Countdown, size_rank};
pub(crate) use refusals::Refusals;

use crate::pace::{MILLISECOND, Moment};
use crate::salt::Salt;
use crate::wire::hello::Presence;
use crate::{Cabinet, CabinetSet, JoinFailure};

const ROUND_TIME: i32 = 100 * MILLISECOND;
const ROUNDS_PER_SECOND: u8 = 10;
const LINK_TIMEOUT: i32 = 1000 * MILLISECOND;

/// The high bits stand for one boot of a cabinet, and the low 16 count the generations of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(4))]
pub(crate) struct Nonce(u64);

impl Nonce {
    fn of_boot(random: u64, cabinet: Cabinet) -> Self {
        Self(Salt(random).with(cabinet.number().into()).0 >> u16::BITS << u16::BITS)
    }

    pub fn is_same_boot(self, other: u64) -> bool {
        (self.0 ^ other) >> u16::BITS == 0
    }
}

/// What the hellos of one other cabinet have told.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    nonce: Nonce,
    channel: Channel,
    /// Added to this cabinet's nonce, so that each new link to the same cabinet has its own.
    generation: u16,
    /// Its stamp less this cabinet's, at its last hello.
    stamp_offset: u16,
    presence: Presence,
    /// Why it was last known not to get into a match. This outlasts the link.
    failure: Option<JoinFailure>,
}

impl Link {
    pub const BLANK: Self = Self {
        nonce: Nonce(0),
        channel: Channel::BLANK,
        generation: 0,
        stamp_offset: 0,
        presence: Presence::UNKNOWN,
        failure: None,
    };
}

/// What one round of hellos has decided.
pub(crate) struct Round {
    pub begins_second: bool,
    /// Some cabinet is missing, so all should be called.
    pub beacon: bool,
    pub hellos: CabinetSet,
    /// Those whose links have timed out.
    pub expired: CabinetSet,
}

#[repr(C)]
pub(crate) struct Links<'a> {
    next_round: Moment,
    heard: CabinetSet,
    linked: CabinetSet,
    links: &'a mut [Link],
    nonce: Nonce,
    /// By their last hellos, however old: those of release 0.1.0, those without transfer memory, and
    /// those without a line.
    legacy: CabinetSet,
    bare: CabinetSet,
    plain: CabinetSet,
    own: Cabinet,
    round: u8,
}

impl<'a> Links<'a> {
    #[inline]
    pub fn new(links: &'a mut [Link], own: Cabinet, random: u64) -> Self {
        let (heard, linked) = (CabinetSet::EMPTY, CabinetSet::EMPTY);
        let nonce = Nonce::of_boot(random, own);
        let (legacy, bare, plain) = (CabinetSet::EMPTY, CabinetSet::of(own), CabinetSet::of(own));
        let next_round = Moment::ZERO;
        Self { next_round, heard, linked, links, nonce, legacy, bare, plain, own, round: 0 }
    }

    pub fn note_own_line(&mut self) {
        self.plain = self.plain.without(self.own);
    }

    /// Those who are known to have no line.
    pub fn plain(&self) -> CabinetSet {
        self.plain
    }

    pub fn note_own_transfer_memory(&mut self) {
        self.bare = self.bare.without(self.own);
    }

    /// Those who run release 0.1.0.
    pub fn legacy(&self) -> CabinetSet {
        self.legacy
    }

    /// Whether all of these put remarks in their hellos.
    pub fn all_remark(&self, cabinets: CabinetSet) -> bool {
        (cabinets & (self.legacy | self.bare)).is_empty()
    }

    /// Out of line, as the check of bounds takes more flash than a call.
    #[inline(never)]
    fn link(&self, cabinet: Cabinet) -> &Link {
        &self.links[cabinet.index()]
    }

    #[inline(never)]
    fn link_mut(&mut self, cabinet: Cabinet) -> &mut Link {
        &mut self.links[cabinet.index()]
    }

    /// There is room for cabinets numbered below this.
    pub fn capacity(&self) -> u8 {
        self.links.len() as u8
    }

    pub fn nonce(&self) -> Nonce {
        self.nonce
    }

    /// A salt that is new at every boot.
    pub fn boot_salt(&self) -> Salt {
        Salt(self.nonce.0)
    }

    /// Those with a link, or the beginnings of one.
    pub fn heard(&self) -> CabinetSet {
        self.heard
    }

    pub fn linked(&self) -> CabinetSet {
        self.linked
    }

    pub fn channel(&mut self, cabinet: Cabinet) -> &mut Channel {
        &mut self.link_mut(cabinet).channel
    }

    /// The members of the match that `cabinet` last said it plays in.
    pub fn match_of(&self, cabinet: Cabinet) -> CabinetSet {
        self.link(cabinet).presence.members
    }

    /// Forgets what a new fellow member said before it became one.
    pub fn note_member(&mut self, cabinet: Cabinet) {
        let link = self.link_mut(cabinet);
        (link.presence, link.failure) = (Presence::UNKNOWN, None);
    }

    /// Corrects what a cabinet that asks for a state said before, as its next hello may be lost.
    pub fn note_follower(&mut self, cabinet: Cabinet) {
        self.link_mut(cabinet).presence = Presence::UNKNOWN;
    }

    /// What the clock of `cabinet` read a trip ago, by its hellos.
    pub fn stamp_echo(&self, cabinet: Cabinet, now: Moment) -> u16 {
        now.stamp().wrapping_add(self.link(cabinet).stamp_offset)
    }

    /// Ends these links, so that nothing sent on them so far is ever taken again.
    #[inline(never)]
    pub fn unlink(&mut self, cabinets: CabinetSet) {
        (self.heard, self.linked) = (self.heard - cabinets, self.linked - cabinets);
        for cabinet in cabinets.iter() {
            let link = self.link_mut(cabinet);
            (link.generation, link.presence) = (link.generation.wrapping_add(1), Presence::UNKNOWN);
        }
    }

    #[inline]
    pub fn is_round_due(&self, now: Moment) -> bool {
        now.since(self.next_round) >= 0
    }

    /// `members` are those of this cabinet's match, if it plays.
    pub fn round(&mut self, now: Moment, seated: CabinetSet, members: CabinetSet) -> Round {
        self.next_round = now.plus(ROUND_TIME);
        self.round = if self.round + 1 == ROUNDS_PER_SECOND { 0 } else { self.round + 1 };
        let playing = !members.is_empty();
        let missing = (seated - members - self.linked).without(self.own);
        // A running match calls only twice a second.
        let calls = !playing || self.round == 0 || self.round == ROUNDS_PER_SECOND / 2;
        let (mut hellos, mut expired) = (CabinetSet::EMPTY, CabinetSet::EMPTY);
        for cabinet in self.heard.iter() {
            let link = self.link(cabinet);
            // A playing cabinet only answers, except to keep in touch with another match.
            let elsewhere = !link.presence.members.is_empty() && !members.contains(cabinet);
            if now.since(link.channel.heard_at()) >= LINK_TIMEOUT {
                expired = expired.with(cabinet);
            } else if elsewhere || !playing {
                hellos = hellos.with(cabinet);
            }
        }
        if !expired.is_empty() {
            self.unlink(expired);
        }
        let (begins_second, beacon) = (self.round == 0, calls && !missing.is_empty());
        Round { begins_second, beacon, hellos: hellos & self.linked, expired }
    }
}
