//! The desyncs that a cabinet has been through, over all its matches.

use super::Verdict;
use crate::pace::Period;
use crate::{Cabinet, CabinetSet};

const MAX_TRIES: u8 = 3;
/// A cabinet that holds out this long after a reload gets all its tries back.
const PROBATION_MICROS: u32 = 60_000_000;

pub(crate) struct Record {
    last: Option<Verdict>,
    /// Those who were on the other side of the last desync.
    opponents: CabinetSet,
    count: u8,
    /// How often in a row this cabinet was odd.
    tries: u8,
}

impl Record {
    pub const CLEAN: Self = Self { last: None, opponents: CabinetSet::EMPTY, count: 0, tries: 0 };

    /// Notes a verdict among this cabinet and the `others`.
    pub fn note(&mut self, verdict: Verdict, own: Cabinet, others: CabinetSet, period: Period) {
        let held_out = self.last.map_or(0, |last| verdict.frame.since(last.frame)) as u32;
        if held_out > PROBATION_MICROS / period.micros as u32 {
            self.tries = 0;
        }
        let lost = verdict.odd.contains(own);
        self.tries = self.tries.saturating_add(lost.into());
        self.opponents = if lost { others - verdict.odd } else { others & verdict.odd };
        (self.last, self.count) = (Some(verdict), self.count.wrapping_add(1));
    }

    /// Whether reloading has failed too often to try again.
    pub fn is_hopeless(&self) -> bool {
        self.tries > MAX_TRIES
    }

    pub fn last(&self) -> Option<Verdict> {
        self.last
    }

    /// A cabinet on the other side of the last desync.
    pub fn opponent(&self) -> Option<Cabinet> {
        self.opponents.first()
    }

    /// Changes with every verdict.
    #[inline]
    pub fn count(&self) -> u8 {
        self.count
    }
}
