//! What is due to be sent. Only that is noted; a datagram is written when it is taken, so it is
//! never stale and nothing queues up.

use crate::{Cabinet, CabinetSet, Destination};

/// The kinds of datagram, in the order of sending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Due {
    Founding,
    Steady,
    Farewell,
    Decided,
    Report,
    Relay,
    Checksums,
    Hello,
    Beacon,
    Refusal,
}

impl Due {
    const ALL: [Self; 10] = [
        Self::Founding,
        Self::Steady,
        Self::Farewell,
        Self::Decided,
        Self::Report,
        Self::Relay,
        Self::Checksums,
        Self::Hello,
        Self::Beacon,
        Self::Refusal,
    ];

    #[inline]
    pub fn destination(self, to: Cabinet) -> Destination {
        match self {
            Self::Beacon | Self::Refusal => Destination::Everyone,
            _ => Destination::Cabinet(to),
        }
    }
}

/// No member has this number. Among those who are owed a steady datagram it stands for all other
/// datagrams, so that one look tells whether anything is due.
const RARE: CabinetSet = CabinetSet::of(Cabinet::new(15));

pub(crate) struct Outbox {
    waiting: [CabinetSet; Due::ALL.len()],
}

impl Outbox {
    pub const EMPTY: Self = Self { waiting: [CabinetSet::EMPTY; Due::ALL.len()] };

    #[inline(never)]
    pub fn owe(&mut self, due: Due, to: CabinetSet) {
        if !to.is_empty() {
            self.waiting[due as usize] = self.waiting[due as usize] | to;
            self.expect_rare();
        }
    }

    #[inline(never)]
    pub fn owe_one(&mut self, due: Due, to: Cabinet) {
        self.owe(due, CabinetSet::of(to));
    }

    #[inline]
    pub fn owe_steady(&mut self, to: CabinetSet) {
        self.waiting[Due::Steady as usize] = self.waiting[Due::Steady as usize] | to;
    }

    /// Keeps the outbox from counting as empty until [`take`](Self::take) has found nothing.
    #[inline]
    pub fn expect_rare(&mut self) {
        self.owe_steady(RARE);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.waiting[Due::Steady as usize].is_empty()
    }

    /// The next steady datagram, unless any other kind may be due.
    #[inline]
    pub fn take_steady(&mut self) -> Option<Cabinet> {
        let waiting = &mut self.waiting[Due::Steady as usize];
        let to = waiting.first().filter(|_| (*waiting & RARE).is_empty())?;
        *waiting = CabinetSet::from_bits(waiting.bits() & (waiting.bits() - 1));
        Some(to)
    }

    pub fn take(&mut self) -> Option<(Due, Cabinet)> {
        self.take_by(CabinetSet::first)
    }

    /// Takes the first kind that is due, for whom `choose` picks of those who wait for it.
    #[inline]
    pub fn take_by(
        &mut self,
        choose: impl FnOnce(CabinetSet) -> Option<Cabinet>,
    ) -> Option<(Due, Cabinet)> {
        self.waiting[Due::Steady as usize] = self.waiting[Due::Steady as usize] - RARE;
        let (due, waiting) =
            Due::ALL.into_iter().zip(&mut self.waiting).find(|it| !it.1.is_empty())?;
        let to = choose(*waiting)?;
        *waiting = waiting.without(to);
        self.expect_rare();
        Some((due, to))
    }
}

/// For a line, which sends at its own pace.
impl Outbox {
    pub fn take_all_steady(&mut self) -> CabinetSet {
        let waiting = &mut self.waiting[Due::Steady as usize];
        core::mem::replace(waiting, *waiting & RARE) - RARE
    }

    pub fn owes(&self, due: Due) -> bool {
        !(self.waiting[due as usize] - RARE).is_empty()
    }

    /// Returns whether any other kind than steady datagrams may be due, and forgets that.
    pub fn take_expectation(&mut self) -> bool {
        let waiting = &mut self.waiting[Due::Steady as usize];
        !(core::mem::replace(waiting, *waiting - RARE) & RARE).is_empty()
    }

    /// Takes over what `other` owes of these kinds.
    pub fn take_over(&mut self, other: &mut Self, kinds: &[Due]) {
        for &due in kinds {
            self.owe(due, core::mem::replace(&mut other.waiting[due as usize], CabinetSet::EMPTY));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_owed_twice_is_taken_once_and_in_order() {
        let (mut outbox, [one, two]) = (Outbox::EMPTY, [1, 2].map(Cabinet::new));
        outbox.owe_one(Due::Hello, one);
        outbox.owe_steady(CabinetSet::of(two));
        outbox.owe_steady(CabinetSet::of(two).with(one));
        outbox.owe_one(Due::Founding, two);
        let expected =
            [(Due::Founding, two), (Due::Steady, one), (Due::Steady, two), (Due::Hello, one)];
        assert!(core::iter::from_fn(|| outbox.take()).eq(expected));
        assert!(outbox.is_empty());
    }
}
