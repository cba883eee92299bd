//! Why cabinets do not get into matches, this one included.

use super::{Links, size_rank};
use crate::{Cabinet, CabinetSet, JoinFailure};

impl Links<'_> {
    pub fn failure(&self, cabinet: Cabinet) -> Option<JoinFailure> {
        self.links.get(cabinet.index())?.failure
    }

    #[inline]
    pub fn own_failure(&self) -> Option<JoinFailure> {
        self.failure(self.own)
    }

    /// Returns the failure if it is news.
    #[inline(never)]
    pub fn note_failure(
        &mut self,
        cabinet: Cabinet,
        failure: Option<JoinFailure>,
    ) -> Option<JoinFailure> {
        let before = core::mem::replace(&mut self.link_mut(cabinet).failure, failure);
        failure.filter(|_| failure != before)
    }

    /// Those without transfer memory.
    pub fn bare(&self) -> CabinetSet {
        self.bare
    }

    /// Of the linked cabinets and this one, those who should change sides and lack the memory for
    /// it. `ours` is empty if this cabinet does not play.
    pub fn stranded(&self, ours: CabinetSet) -> CabinetSet {
        let mut stranded = CabinetSet::EMPTY;
        for other in (self.linked - ours).iter() {
            let theirs = self.match_of(other);
            let (joiner, members) = if size_rank(theirs) > size_rank(ours) {
                (self.own, theirs)
            } else {
                (other, ours)
            };
            let apart = (theirs & ours.with(self.own)).is_empty();
            let lacking = self.bare.contains(joiner) || (members - self.bare).is_empty();
            if apart && lacking && !members.is_empty() {
                stranded = stranded.with(joiner);
            }
        }
        stranded
    }
}
