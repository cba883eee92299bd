//! The other matches in reach: which are senior to this cabinet's, and which to follow.
//!
//! Two sides that each compared the ages would differ near a tie, so only the larger one judges,
//! and tells the other. With a cabinet that sends no remarks on either side, size alone decides.

use super::Seniority;
use crate::link::{Links, size_rank};
use crate::wire::hello::{Presence, RemarkBytes};
use crate::wire::remarks::Remarks;
use crate::{Cabinet, CabinetSet, OtherMatch};

pub(crate) struct Rivals {
    remarks: [RemarkBytes; Cabinet::COUNT],
    /// The ticks in a second.
    second: i32,
    /// Cabinets whose matches are known to be senior, or junior.
    seniors: CabinetSet,
    juniors: CabinetSet,
    /// Those of them for which this cabinet has judged that.
    judged: CabinetSet,
}

impl Rivals {
    pub const fn new(second: i32) -> Self {
        let none = CabinetSet::EMPTY;
        Self {
            remarks: [[0; 6]; Cabinet::COUNT],
            second,
            seniors: none,
            juniors: none,
            judged: none,
        }
    }

    pub fn second(&self) -> i32 {
        self.second
    }

    #[inline]
    pub fn hear(&mut self, from: Cabinet, remarks: Option<RemarkBytes>) {
        self.remarks[from.index()] = remarks.unwrap_or_default();
    }

    #[inline(never)]
    pub fn remarks(&self, of: Cabinet) -> Remarks {
        Remarks::from_bytes(self.remarks[of.index()])
    }

    /// Whether this cabinet's match is senior to that of `other`, if that is its to judge.
    pub fn verdict_for(&self, other: Cabinet) -> Option<bool> {
        self.judged.contains(other).then(|| self.juniors.contains(other))
    }

    /// Compares every match in reach with `ours`, which is empty if this cabinet does not play.
    /// Returns the one to report.
    pub fn compare(
        &mut self,
        links: &Links<'_>,
        ours: CabinetSet,
        seniority: Seniority,
    ) -> Option<OtherMatch> {
        let [mut seniors, mut juniors, mut judged, mut leaders] = [CabinetSet::EMPTY; 4];
        for other in links.playing_without(ours).iter().filter(|_| !ours.is_empty()) {
            let (theirs, said) = (links.match_of(other), self.remarks(other));
            let larger = size_rank(theirs) > size_rank(ours);
            let senior = if !links.all_remark(ours | theirs) {
                Some(larger)
            } else if larger {
                said.senior
            } else {
                judged = judged.with(other);
                let before = self.verdict_for(other).map(|ours_was| !ours_was);
                Some(said.seniority.outranks(seniority, false, before, self.second))
            };
            seniors = seniors.with_if(other, senior == Some(true));
            juniors = juniors.with_if(other, senior == Some(false));
            leaders = leaders.with_if(other, theirs.first() == Some(other));
        }
        (self.seniors, self.juniors, self.judged) = (seniors, juniors, judged);
        [(seniors, true), (juniors, false)].into_iter().find_map(|(among, senior)| {
            Some(OtherMatch { cabinets: links.largest_whole_match(among & leaders)?, senior })
        })
    }

    /// Whether the match of `one` is the better to join, by enough to leave `other` for it.
    fn is_better(&self, links: &Links<'_>, one: Cabinet, other: Cabinet) -> bool {
        let (first, second) = (links.match_of(one), links.match_of(other));
        let larger = size_rank(first) > size_rank(second);
        let [one, other] = [one, other].map(|cabinet| self.remarks(cabinet).seniority);
        if links.all_remark(first | second) {
            one.outranks(other, larger, Some(false), self.second)
        } else {
            larger
        }
    }

    /// The cabinet to fetch the most senior match from, unless the `held` one is far better. The
    /// `present` donor is kept if it will do.
    pub fn choose_donor(
        &self,
        links: &Links<'_>,
        present: Option<Cabinet>,
        held: Option<Seniority>,
    ) -> Option<Cabinet> {
        let worthy = |&donor: &Cabinet| {
            let below = |held| self.remarks(donor).seniority.is_far_below(held, self.second);
            !(links.all_remark(links.match_of(donor)) && held.is_some_and(below))
        };
        let able = links.playing_without(CabinetSet::EMPTY) & links.with_flag(Presence::TRANSFERS);
        let able: CabinetSet = able.iter().filter(worthy).collect();
        let first = present.filter(|&present| able.contains(present)).or(able.first())?;
        Some(able.iter().fold(first, |best, next| {
            let apart = !links.match_of(next).contains(best);
            if apart && self.is_better(links, next, best) { next } else { best }
        }))
    }

    /// Whether another cabinet holds a match that should go on in place of the `held` one.
    pub fn is_outheld(&self, links: &Links<'_>, own: Cabinet, held: Seniority) -> bool {
        let beats = |other| (self.remarks(other).seniority.rank(), own) > (held.rank(), other);
        links.with_flag(Presence::HOLDING).iter().any(beats)
    }
}
