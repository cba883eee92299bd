//! Compares checksums with each member, finds the first frame that differs, and says who is odd.

mod record;
#[cfg(test)]
mod tests;

pub(crate) use record::Record;

use crate::engine::Chain;
use crate::{Cabinet, CabinetSet, Checksum, Desync, Frame};

/// A member's checksum of a frame.
pub(crate) type Claim = (Frame, Checksum);

/// The outcome of a dispute, as cabinets tell each other. See [`Desync`], its public form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub frame: Frame,
    pub exact: bool,
    pub odd: CabinetSet,
}

impl From<Verdict> for Desync {
    fn from(Verdict { frame, exact, odd }: Verdict) -> Self {
        Self { frame, exact, odd }
    }
}

/// How far one member's checksums have been compared.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    /// The last frame whose checksums are known to be equal.
    verified: Frame,
    /// Of a frame not yet confirmed here or, in a dispute, of the first that differs. There is none
    /// unless its frame is after `verified`.
    kept: Claim,
}

impl Check {
    pub const fn new(verified: Frame) -> Self {
        Self { verified, kept: (verified, Checksum::from_bits(0)) }
    }

    #[inline]
    pub fn verified(&self) -> Frame {
        self.verified
    }

    /// The last frame that may be confirmed. A checksum is kept until it has been compared, so that
    /// a desync can be located.
    #[inline]
    pub fn limit(&self, chain: &Chain<'_>) -> Frame {
        self.verified + chain.reach_back()
    }

    #[inline]
    fn kept(&self) -> Option<Claim> {
        self.verified.is_before(self.kept.0).then_some(self.kept)
    }

    /// Takes a claim about a confirmed frame. False if the checksums differ.
    #[inline]
    fn verify(&mut self, chain: &Chain<'_>, (frame, theirs): Claim) -> bool {
        if self.verified.is_before(frame) {
            if theirs != chain.checksum(frame) {
                return false;
            }
            (self.verified, self.kept.0) = (frame, self.kept.0.later(frame));
        }
        true
    }
}

/// The disputes of one match.
pub(crate) struct Audit {
    /// Members whose checksums differ from this cabinet's.
    disputed: CabinetSet,
    /// Those of them whose kept claim is for the first frame that differs.
    located: CabinetSet,
}

impl Audit {
    pub const NEW: Self = Self { disputed: CabinetSet::EMPTY, located: CabinetSet::EMPTY };

    #[inline]
    pub fn disputed(&self) -> CabinetSet {
        self.disputed
    }

    /// Takes a member's checksum. One that is ahead is kept until that frame is confirmed here;
    /// later ones do not replace it, or a cabinet that trails would never compare.
    #[inline]
    pub fn compare(&mut self, from: Cabinet, check: &mut Check, chain: &Chain<'_>, claim: Claim) {
        if self.disputed.contains(from) {
            return;
        }
        if check.kept().is_some() {
            self.compare_kept(from, check, chain);
        }
        if chain.confirmed().is_before(claim.0) {
            check.kept = check.kept().unwrap_or(claim);
        } else if !check.verify(chain, claim) {
            self.disputed = self.disputed.with(from);
        }
    }

    /// Compares the checksum that was kept, if its frame has been confirmed since.
    #[inline(never)]
    pub fn compare_kept(&mut self, from: Cabinet, check: &mut Check, chain: &Chain<'_>) {
        if !self.disputed.contains(from)
            && let Some(claim) = check.kept().filter(|claim| !chain.confirmed().is_before(claim.0))
            && !check.verify(chain, claim)
        {
            self.disputed = self.disputed.with(from);
        }
    }

    /// Takes a member's checksums of the frames after `agreed`, up to which it knows the two to be
    /// equal. Returns whether they have shown the first frame that differs.
    pub fn locate(
        &mut self,
        from: Cabinet,
        check: &mut Check,
        chain: &Chain<'_>,
        agreed: Frame,
        checksums: impl Iterator<Item = Checksum>,
    ) -> bool {
        if self.located.contains(from) || chain.confirmed().is_before(agreed) {
            return false;
        }
        check.verified = check.verified.later(agreed);
        let mut frame = agreed;
        for checksum in checksums {
            if frame == chain.confirmed() {
                break;
            }
            frame = frame + 1;
            if !check.verify(chain, (frame, checksum)) {
                check.kept = (frame, checksum);
                (self.disputed, self.located) = (self.disputed.with(from), self.located.with(from));
                return true;
            }
        }
        false
    }

    /// The first frame that may differ on anybody in dispute.
    fn first_doubtful(&self, check: impl Fn(Cabinet) -> Check) -> Option<Frame> {
        self.disputed.iter().map(|cabinet| check(cabinet).verified + 1).reduce(Frame::earlier)
    }

    /// The verdict between two cabinets, once the frame is known: a tie, so the higher number is odd.
    pub fn verdict_of_pair(
        &self,
        own: Cabinet,
        check: impl Fn(Cabinet) -> Check,
    ) -> Option<Verdict> {
        let other = self.located.first()?;
        let odd = CabinetSet::of(own.max(other));
        Some(Verdict { frame: check(other).verified + 1, exact: true, odd })
    }

    /// The verdict, once the checksum of each of the `others` is known at the first frame where any
    /// differ. The largest group with equal checksums wins, and in a tie that with the lowest number.
    pub fn verdict_of_group(
        &self,
        own: Cabinet,
        others: CabinetSet,
        chain: &Chain<'_>,
        check: impl Fn(Cabinet) -> Check,
    ) -> Option<Verdict> {
        let frame = self.first_doubtful(&check)?;
        if (others - self.located).iter().any(|cabinet| frame.is_after(check(cabinet).verified)) {
            return None;
        }
        let checksum = |cabinet| match check(cabinet).kept() {
            Some((at, theirs)) if at == frame && self.located.contains(cabinet) => theirs,
            _ => chain.checksum(frame),
        };
        let (all, mut majority) = (others.with(own), CabinetSet::EMPTY);
        for cabinet in all.iter() {
            let side: CabinetSet =
                all.iter().filter(|&c| checksum(c) == checksum(cabinet)).collect();
            if side.len() > majority.len() {
                majority = side;
            }
        }
        Some(Verdict { frame, exact: true, odd: all - majority })
    }

    /// What is known of a dispute, if its whole other side is among those `leaving`.
    pub fn verdict_on_leavers(
        &self,
        leaving: CabinetSet,
        check: impl Fn(Cabinet) -> Check,
    ) -> Option<Verdict> {
        let Self { disputed, located } = *self;
        let frame = self.first_doubtful(check).filter(|_| (disputed - leaving).is_empty())?;
        Some(Verdict { frame, exact: disputed == located, odd: disputed })
    }

    /// Ends the disputes with these cabinets.
    pub fn dismiss(&mut self, cabinets: CabinetSet) {
        (self.disputed, self.located) = (self.disputed - cabinets, self.located - cabinets);
    }
}
