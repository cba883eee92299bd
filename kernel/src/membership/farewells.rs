//! Telling former members that this cabinet no longer plays with them. It outlasts the match.

use crate::pace::{MILLISECOND, Moment};
use crate::{Cabinet, CabinetSet};

/// For this long a farewell is repeated unasked.
const REPEAT_TIME: i32 = 500 * MILLISECOND;

/// Why a member is dropped, where that should keep it from coming straight back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Other = 0,
    Lagging = 1,
    Kicked = 2,
}

#[repr(C)]
pub(crate) struct Farewells {
    /// Those whose farewell is still being repeated.
    recent: CabinetSet,
    /// Former members, whose salts are kept to tell them so should they speak again.
    former: CabinetSet,
    /// Those of them who were parted from because of the last desync.
    judged: CabinetSet,
    /// Those last dropped for a `cause`.
    faulty: CabinetSet,
    /// Those whom this cabinet has left, while it still has the inputs that it confirmed with them.
    deserted: CabinetSet,
    cause: Cause,
    since: Moment,
}

impl Farewells {
    pub const NONE: Self = Self {
        recent: CabinetSet::EMPTY,
        former: CabinetSet::EMPTY,
        judged: CabinetSet::EMPTY,
        faulty: CabinetSet::EMPTY,
        deserted: CabinetSet::EMPTY,
        cause: Cause::Other,
        since: Moment::ZERO,
    };

    pub fn bid(&mut self, to: CabinetSet, now: Moment) {
        (self.former, self.recent, self.since) = (self.former | to, self.recent | to, now);
    }

    /// Notes whose farewells give the last desync as their reason.
    pub fn blame_desync(&mut self, judged: CabinetSet) {
        self.judged = judged;
    }

    pub fn give_cause(&mut self, cause: Cause, faulty: CabinetSet) {
        (self.cause, self.faulty) = (cause, faulty);
    }

    pub fn cause(&self, cabinet: Cabinet) -> Cause {
        if self.faulty.contains(cabinet) { self.cause } else { Cause::Other }
    }

    pub fn set_deserted(&mut self, deserted: CabinetSet) {
        self.deserted = deserted;
    }

    pub fn deserted(&self) -> CabinetSet {
        self.deserted
    }

    /// Called for cabinets that are members again.
    pub fn forget(&mut self, members: CabinetSet) {
        (self.recent, self.faulty) = (self.recent - members, self.faulty - members);
        (self.former, self.judged) = (self.former - members, self.judged - members);
    }

    #[inline]
    pub fn are_repeating(&self) -> bool {
        !self.recent.is_empty()
    }

    /// Whom to tell again at this tick.
    pub fn repeat(&mut self, now: Moment) -> CabinetSet {
        if now.since(self.since) >= REPEAT_TIME {
            self.recent = CabinetSet::EMPTY;
        }
        self.recent
    }

    pub fn former(&self) -> CabinetSet {
        self.former
    }

    pub fn is_former(&self, cabinet: Cabinet) -> bool {
        self.former.contains(cabinet)
    }

    pub fn judged(&self) -> CabinetSet {
        self.judged
    }
}
