//! The other boards of the group, as they last answered.

use super::wire::{NUMBERS, Row, Standing};
use core::time::Duration;
use tickstep::{Cabinet, CabinetSet, Instant};

/// A board stays listed for this long, which outlasts a restart and the return of its link.
const MEMORY: Duration = Duration::from_secs(10);
const BOARDS: usize = 12;

/// What is known of a board's row.
#[derive(Clone, Copy)]
pub(super) enum KnownRow {
    Set(Row),
    Followed(Row),
    /// Release 0.1.0 does not tell its seats.
    Cabinets(u8),
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub ticket: u64,
    pub standing: Standing,
    pub number: u8,
    pub row: KnownRow,
    pub heard_at: Instant,
}

impl Entry {
    /// For a cabinet of release 0.1.0, which has no ticket. What is known of it stands in for that.
    pub fn old(number: u8, cabinets: Option<u8>, heard_at: Instant) -> Self {
        let ticket = u64::from(number) << 8 | u64::from(cabinets.unwrap_or(0));
        let row = cabinets.map_or(KnownRow::Unknown, KnownRow::Cabinets);
        Self { ticket, standing: Standing::Set, number, row, heard_at }
    }

    /// Of two boards, the higher keeps a number, or chooses first.
    pub fn rank(&self) -> (Standing, u64) {
        (self.standing, self.ticket)
    }
}

#[derive(Default)]
pub(super) struct Roster(heapless::Vec<Entry, BOARDS>);

impl Roster {
    /// A full roster gives up a board whose number it knows from another, or else the lowest.
    pub fn note(&mut self, entry: Entry) {
        self.0.retain(|known| known.ticket != entry.ticket);
        if self.0.is_full() {
            let worth = |it: &Entry| (!self.is_outranked(it), it.rank());
            let least = (0..BOARDS).min_by_key(|&index| worth(&self.0[index]));
            if let Some(index) = least.filter(|&index| worth(&self.0[index]) < worth(&entry)) {
                self.0.swap_remove(index);
            }
        }
        self.0.push(entry).ok();
    }

    fn is_outranked(&self, entry: &Entry) -> bool {
        entry.standing != Standing::Seeking
            && self.0.iter().any(|it| it.number == entry.number && it.rank() > entry.rank())
    }

    pub fn forget_silent(&mut self, now: Instant) {
        self.0.retain(|entry| now < entry.heard_at + MEMORY);
    }

    /// From the lowest up.
    pub fn free_numbers(&self) -> impl Iterator<Item = u8> {
        let holders = || self.0.iter().filter(|it| it.standing != Standing::Seeking);
        (0..NUMBERS).filter(move |&number| holders().all(|it| it.number != number))
    }

    /// How many boards choose before the one with this ticket.
    pub fn seekers_before(&self, ticket: u64) -> usize {
        self.0.iter().filter(|it| it.standing == Standing::Seeking && it.ticket > ticket).count()
    }

    /// The row for a board that follows the others and now has `own`. The cabinets in `refusing`
    /// are known to have other seats than that.
    pub fn row_to_follow(&self, own: Row, refusing: CabinetSet) -> Row {
        let (mut set, mut old, mut followed) = (None, None, own);
        for entry in &self.0 {
            match entry.row {
                KnownRow::Set(row) => set = set.max(Some((row == own, row))),
                KnownRow::Cabinets(cabinets) => {
                    let seats = match cabinets {
                        5.. => 1,
                        _ if cabinets != own.cabinets => 2,
                        _ if refusing.contains(Cabinet::new(entry.number)) => 3 - own.seats,
                        _ => own.seats,
                    };
                    let row = Row { cabinets, seats };
                    old = old.max(Some((row == own, row)));
                }
                KnownRow::Followed(row) => followed = followed.max(row),
                KnownRow::Unknown => {}
            }
        }
        // Where operators disagree it stays with any of them, and so never goes to and fro.
        set.or(old).map_or(followed, |(_, row)| row)
    }
}
