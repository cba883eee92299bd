//! Finds out who is at fault when a member falls silent or the match stalls.

use super::{Roster, Timeouts};
use crate::pace::{MILLISECOND, Moment};
use crate::{Cabinet, CabinetSet, Event};

/// A shorter stall is normal, and is neither reported nor blamed on anyone.
const STALL: i32 = 100 * MILLISECOND;

/// What a member's report says about the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Complaints {
    /// Those whom it does not hear.
    pub silent: CabinetSet,
    /// Those who say that they do not hear it.
    pub deaf: CabinetSet,
    /// Those who hold it up.
    pub awaited: CabinetSet,
}

/// What is kept of one member's last report.
#[derive(Clone, Copy)]
#[repr(C, packed(2))] // One is held for each peer.
pub(crate) struct LastReport {
    at: Moment,
    /// Whom it has no two-way link with.
    cut_off_from: CabinetSet,
}

impl LastReport {
    pub const NONE: Self = Self { at: Moment::ZERO, cut_off_from: CabinetSet::EMPTY };
}

/// Who has been silent for long, as one tick finds it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Silences {
    /// For the timeout.
    overdue: CabinetSet,
    /// For three quarters of it.
    nearly_overdue: CabinetSet,
}

impl Silences {
    /// Whom one of a pair excludes, having no witness to ask.
    pub fn overdue(self) -> CabinetSet {
        self.overdue
    }
}

#[repr(C)]
pub(crate) struct Watch {
    /// When a frame was last confirmed, or an agreement last moved.
    progress_at: Moment,
    /// When this cabinet last had new input to send.
    sampled_at: Moment,
    /// Members not heard for the warning time.
    silent: CabinetSet,
    /// Members not yet heard at all under their present salt.
    unheard: CabinetSet,
    /// Members whose last report is recent. The next two sets count only for these.
    reporting: CabinetSet,
    /// Members who say that they do not hear this cabinet.
    deaf: CabinetSet,
    /// Members who say that another holds them up.
    excused: CabinetSet,
    /// When a silent member was last heard again, here or by a witness. Its wrap can only put a
    /// leave off a little.
    resumed_at: Moment,
}

impl Watch {
    pub const fn new(others: CabinetSet, now: Moment) -> Self {
        Self {
            progress_at: now,
            sampled_at: now,
            silent: CabinetSet::EMPTY,
            unheard: others,
            reporting: CabinetSet::EMPTY,
            deaf: CabinetSet::EMPTY,
            excused: CabinetSet::EMPTY,
            resumed_at: now,
        }
    }

    pub fn silent(&self) -> CabinetSet {
        self.silent
    }

    pub fn unheard(&self) -> CabinetSet {
        self.unheard
    }

    /// Members who say that another holds them up.
    pub fn excused(&self) -> CabinetSet {
        self.excused & self.reporting
    }

    pub fn complaints(&self, awaited: CabinetSet) -> Complaints {
        Complaints { silent: self.silent, deaf: self.deaf & self.reporting, awaited }
    }

    /// Whether the match, or else this cabinet's own input, has stood still for long.
    pub fn is_stalled(&self, lacks_input: bool, now: Moment) -> bool {
        now.since(if lacks_input { self.sampled_at } else { self.progress_at }) >= STALL
    }

    /// Whether a review is needless, unless somebody has just fallen silent.
    #[inline]
    pub fn is_calm(&self, now: Moment) -> bool {
        now.since(self.progress_at) < STALL
            && now.since(self.sampled_at) < STALL
            && (self.silent | self.unheard | self.reporting).is_empty()
    }

    #[inline]
    pub fn note_progress(&mut self, now: Moment) {
        self.progress_at = now;
    }

    #[inline]
    pub fn note_sample(&mut self, now: Moment) {
        self.sampled_at = now;
    }

    #[inline]
    pub fn note_heard(&mut self, member: Cabinet) {
        self.unheard = self.unheard.without(member);
    }

    pub fn note_newcomer(&mut self, member: Cabinet) {
        self.unheard = self.unheard.with(member);
        (self.silent, self.reporting) =
            (self.silent.without(member), self.reporting.without(member));
    }

    pub fn note_report(
        &mut self,
        from: Cabinet,
        (said, before): (Complaints, LastReport),
        own: Cabinet,
        now: Moment,
    ) -> LastReport {
        let cut_off_from = said.silent | said.deaf;
        if !((before.cut_off_from - cut_off_from) & self.silent).is_empty() {
            self.resumed_at = now;
        }
        self.reporting = self.reporting.with(from);
        self.deaf = self.deaf.with_if(from, said.silent.contains(own));
        self.excused = self.excused.with_if(from, !said.awaited.is_empty());
        LastReport { at: now, cut_off_from }
    }

    /// Forgets those who are not `active`. Each of the others is then [reviewed](Self::review).
    pub fn begin_review(&mut self, active: CabinetSet) -> Silences {
        (self.silent, self.unheard) = (self.silent & active, self.unheard & active);
        self.reporting = self.reporting & active;
        Silences::default()
    }

    /// Looks at one member's silence, adds it to `silences`, and returns any news of it.
    #[inline]
    pub fn review(
        &mut self,
        cabinet: Cabinet,
        (heard_at, report): (Moment, LastReport),
        silences: &mut Silences,
        now: Moment,
        timeouts: &mut Timeouts,
    ) -> Option<Event> {
        let silence = now.since(heard_at);
        if silence >= timeouts.silence() / 4 * 3 {
            silences.nearly_overdue = silences.nearly_overdue.with(cabinet);
        }
        if silence >= timeouts.silence() {
            silences.overdue = silences.overdue.with(cabinet);
        }
        if now.since(report.at) >= timeouts.warning() {
            self.reporting = self.reporting.without(cabinet);
        }
        match (self.silent.contains(cabinet), silence >= timeouts.warning()) {
            (false, true) => {
                self.silent = self.silent.with(cabinet);
                Some(Event::Interrupted { cabinet })
            }
            (true, false) => {
                (self.silent, self.resumed_at) = (self.silent.without(cabinet), now);
                timeouts.note_resumption();
                Some(Event::Resumed { cabinet })
            }
            _ => None,
        }
    }

    /// Whether the others need a report. Without new input a steady datagram could be a replay, so
    /// a report is then the sign of life.
    pub fn should_report(&mut self, now: Moment, timeouts: &Timeouts) -> bool {
        let idle = now.since(self.sampled_at) >= STALL.min(timeouts.warning() / 2);
        if idle {
            // Held here, so that any idle time stays within the clock's range.
            self.sampled_at = now.plus(-STALL);
        }
        idle || !self.silent.is_empty()
    }

    /// Whom one of a group excludes for silence. If a third member has a sound link to the silent
    /// one, only the link between the two is broken. The one with several broken links then leaves,
    /// or else the higher number.
    pub fn silent_culprits(
        &self,
        (own, roster): (Cabinet, &Roster),
        silences: Silences,
        report_of: impl Fn(Cabinet) -> LastReport,
        now: Moment,
        timeouts: &Timeouts,
    ) -> CabinetSet {
        let (active, mut witnessed) = (roster.active(), CabinetSet::EMPTY);
        let mut missed_by_another = CabinetSet::EMPTY;
        // A newcomer has not had the time to miss anyone.
        for witness in (active - self.silent - roster.arriving()).iter() {
            let reports = self.reporting.contains(witness);
            let cut_off = if reports { report_of(witness).cut_off_from } else { CabinetSet::EMPTY };
            witnessed = witnessed | (active - cut_off);
            missed_by_another = missed_by_another | cut_off;
        }
        let misses_several = (silences.nearly_overdue & witnessed).len() > 1;
        let goes_before =
            |other| (misses_several, own) > (missed_by_another.contains(other), other);
        if (silences.overdue & witnessed).iter().any(goes_before) {
            // A witness that was frozen, or has caught a stray datagram of the silent one, has only
            // begun to count the silence. So it gets time to.
            let early = (0..2 * timeouts.warning()).contains(&now.since(self.resumed_at));
            return if early { CabinetSet::EMPTY } else { active };
        }
        if silences.overdue.is_empty() {
            return CabinetSet::EMPTY;
        }
        // Those who fell silent together go together. Excluding them one by one would have a
        // cabinet that hears nobody talk the others into dropping each other.
        silences.overdue | (silences.nearly_overdue - witnessed)
    }

    /// Whom of the `awaited` to exclude for holding the match up although they are heard.
    pub fn stalling_culprits(
        &mut self,
        awaited: CabinetSet,
        now: Moment,
        timeout: i32,
    ) -> CabinetSet {
        let stalled = now.since(self.progress_at);
        if awaited.is_empty() {
            self.progress_at = now.plus(-stalled.min(STALL));
            awaited
        } else if stalled >= 2 * timeout + STALL {
            awaited
        } else if stalled >= timeout + STALL {
            (awaited & self.reporting) - self.excused
        } else {
            CabinetSet::EMPTY
        }
    }
}
