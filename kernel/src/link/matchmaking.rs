//! What the links say about matches: which to found, which to follow, and whether there is another.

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
    fn is_long_over(self, now: Moment) -> bool {
        now.since(self.end) >= LINK_TIMEOUT
    }

    /// Keeps a search of any length within the clock's range.
    pub fn hold(&mut self, now: Moment) {
        if self.is_long_over(now) {
            self.end = now.plus(-LINK_TIMEOUT);
        }
    }
}

/// Orders matches: more cabinets come first, then the lowest number.
#[inline(never)]
fn seniority(members: CabinetSet) -> u32 {
    (members.len() as u32) << 8 | (u16::BITS - members.bits().trailing_zeros())
}

impl Links<'_> {
    /// The linked cabinets whose hellos have this flag.
    #[inline(never)]
    fn with_flag(&self, flag: u8) -> CabinetSet {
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
        let ready = members == settings.seated || out_of_time && !patient;
        (ready && members.first() == Some(self.own) && !settings.are_too_few(members))
            .then_some(members)
    }

    /// A salt made from the nonces of all `members`.
    pub fn joint_salt(&self, members: CabinetSet) -> Salt {
        let others = members.without(self.own).iter();
        others.fold(self.boot_salt(), |salt, other| salt.with(self.link(other).channel.salt().0))
    }

    /// Of the cabinets `among` whose match is `within` that set, the one in the most senior, and
    /// that match.
    #[inline(never)]
    fn most_senior(&self, among: CabinetSet, within: CabinetSet) -> Option<(Cabinet, CabinetSet)> {
        let (mut best, mut highest) = (None, 0);
        for cabinet in among.iter() {
            let members = self.match_of(cabinet);
            let rank = seniority(members);
            if members.contains(cabinet) && (members - within).is_empty() && rank >= highest {
                (best, highest) = (Some((cabinet, members)), rank);
            }
        }
        best
    }

    /// The cabinet to fetch the most senior match from. The `present` donor is kept if it will do.
    pub fn choose_donor(&self, present: Option<Cabinet>) -> Option<Cabinet> {
        let able = self.with_flag(Presence::TRANSFERS);
        let (best, members) = self.most_senior(able, CabinetSet::from_bits(u16::MAX))?;
        let will_do =
            |&kept: &Cabinet| (members & able).contains(kept) && self.match_of(kept).contains(kept);
        Some(present.filter(will_do).unwrap_or(best))
    }

    /// The most senior match, apart from `ours`, to all of whose members there is a link.
    pub fn other_match(&self, ours: CabinetSet) -> Option<OtherMatch> {
        let outsiders = self.linked - ours;
        let (_, cabinets) = self.most_senior(self.linked, outsiders)?;
        Some(OtherMatch { cabinets, senior: seniority(cabinets) > seniority(ours) })
    }
}
