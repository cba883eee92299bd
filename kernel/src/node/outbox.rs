//! What is due to be sent. Only that is noted; a datagram is written when it is taken, so it is
//! never stale and nothing queues up.

use crate::{Cabinet, CabinetSet};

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
}

#[repr(C)]
pub(super) struct Outbox {
    /// Anything but steady datagrams may be waiting.
    rare: bool,
    waiting: [CabinetSet; Due::ALL.len()],
}

impl Outbox {
    pub const EMPTY: Self = Self { rare: false, waiting: [CabinetSet::EMPTY; Due::ALL.len()] };

    #[inline(never)]
    pub fn owe(&mut self, due: Due, to: CabinetSet) {
        self.waiting[due as usize] = self.waiting[due as usize] | to;
        self.rare |= !to.is_empty();
    }

    #[inline(never)]
    pub fn owe_one(&mut self, due: Due, to: Cabinet) {
        self.owe(due, CabinetSet::of(to));
    }

    #[inline]
    pub fn owe_steady(&mut self, to: CabinetSet) {
        self.waiting[Due::Steady as usize] = self.waiting[Due::Steady as usize] | to;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.rare && self.waiting[Due::Steady as usize].is_empty()
    }

    #[inline]
    pub fn take(&mut self) -> Option<(Due, Cabinet)> {
        if self.rare { self.take_first() } else { self.take_of(Due::Steady) }
    }

    #[cold]
    #[inline(never)]
    fn take_first(&mut self) -> Option<(Due, Cabinet)> {
        let first = Due::ALL.iter().find_map(|&due| self.take_of(due));
        self.rare = first.is_some();
        first
    }

    #[inline]
    fn take_of(&mut self, due: Due) -> Option<(Due, Cabinet)> {
        let waiting = &mut self.waiting[due as usize];
        let to = waiting.first()?;
        *waiting = waiting.without(to);
        Some((due, to))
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
