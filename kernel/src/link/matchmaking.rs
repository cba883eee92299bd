//! What the links say about matches: whether to found one, and whether there is another.

use super::{LINK_TIMEOUT, Links};
use crate::pace::Moment;
use crate::salt::Salt;
use crate::settings::Settings;
use crate::wire::hello::Presence;
use crate::{Cabinet, CabinetSet, OtherMatch};

/// How long a searching cabinet still waits for those who are missing.
#[derive(Clone, Copy)]
pub(crate) struct Countdown {
    end: Moment,
}

impl Countdown {
    pub fn start(now: Moment, settings: &Settings) -> Self {
        Self { end: now.plus(settings.countdown) }
    }

    pub fn is_over(self, now: Moment) -> bool {
        now.since(self.end) >= 0
    }

    /// Whether a handshake that began in time has had its chance too.
    pub fn is_long_over(self, now: Moment) -> bool {
        now.since(self.end) >= LINK_TIMEOUT
    }

    /// Keeps a search of any length within the clock's range.
    pub fn hold(&mut self, now: Moment) {
        if self.is_long_over(now) {
            self.end = now.plus(-LINK_TIMEOUT);
        }
    }
}

/// Orders matches by size: more cabinets come first, then the lowest number.
#[inline(never)]
pub(crate) fn size_rank(members: CabinetSet) -> u32 {
    (members.len() as u32) << 8 | (u16::BITS - members.bits().trailing_zeros())
}

impl Links<'_> {
    /// The linked cabinets whose hellos have any of these flags.
    #[inline(never)]
    pub fn with_flag(&self, flag: u8) -> CabinetSet {
        self.linked.iter().filter(|&cabinet| self.link(cabinet).presence.has(flag)).collect()
    }

    /// The members of the match that this cabinet, which searches and has seats, should found now.
    pub fn founders(
        &self,
        countdown: Countdown,
        now: Moment,
        settings: &Settings,
    ) -> Option<CabinetSet> {
        let others = self.with_flag(Presence::SEARCHING) & settings.seated;
        let members = others.with(self.own);
        let out_of_time =
            countdown.is_over(now) || !(self.with_flag(Presence::IMPATIENT) & others).is_empty();
        // One that was switched on just in time gets a moment to finish its handshake.
        let half_linked = (self.heard - self.linked) & settings.seated;
        let patient = !half_linked.is_empty() && !countdown.is_long_over(now);
        let ready = (members == settings.seated || out_of_time && !patient)
            && self.with_flag(Presence::HOLDING).is_empty();
        (ready && members.first() == Some(self.own) && !settings.are_too_few(members))
            .then_some(members)
    }

    /// A salt made from the nonces of all `members`.
    pub fn joint_salt(&self, members: CabinetSet) -> Salt {
        let others = members.without(self.own).iter();
        others.fold(self.boot_salt(), |salt, other| salt.with(self.link(other).channel.salt().0))
    }

    /// The linked cabinets that play in matches without any of `ours`.
    #[inline(never)]
    pub fn playing_without(&self, ours: CabinetSet) -> CabinetSet {
        let plays = |&cabinet: &Cabinet| {
            let members = self.match_of(cabinet);
            members.contains(cabinet) && (members & ours).is_empty()
        };
        self.linked.iter().filter(plays).collect()
    }

    /// The linked cabinets that neither play nor look for a match.
    pub fn followers(&self) -> CabinetSet {
        let searchers = self.with_flag(Presence::SEARCHING | Presence::HOLDING);
        self.linked - searchers - self.playing_without(CabinetSet::EMPTY)
    }

    /// Of the matches of these cabinets, the largest to all of whose members there is a link.
    #[inline(never)]
    pub fn largest_whole_match(&self, among: CabinetSet) -> Option<CabinetSet> {
        let mut largest = CabinetSet::EMPTY;
        for members in among.iter().map(|cabinet| self.match_of(cabinet)) {
            if (members - self.linked).is_empty() && size_rank(members) > size_rank(largest) {
                largest = members;
            }
        }
        (!largest.is_empty()).then_some(largest)
    }

    /// The largest match apart from `ours`, for a cabinet that goes by size alone.
    pub fn other_match(&self, ours: CabinetSet) -> Option<OtherMatch> {
        let cabinets = self.largest_whole_match(self.playing_without(ours))?;
        Some(OtherMatch { cabinets, senior: size_rank(cabinets) > size_rank(ours) })
    }
}
