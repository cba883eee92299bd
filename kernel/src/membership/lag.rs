//! Finds the member that slows a match which still moves. Ticks without a frame are blamed on
//! members, and about once a second the blame is weighed.

use crate::pace::{FRAME, Moment, Period};
use crate::{Cabinet, CabinetSet, Frame};

/// A member is named after slowing the match for so many seconds in a row.
const SECONDS_TO_NAME: u8 = 3;
/// It has to go after holding it to under half speed for so many.
const SECONDS_TO_DROP: u8 = 5;

/// What is kept against one member.
#[derive(Clone, Copy)]
pub(crate) struct Blame {
    /// Of this second's lost ticks.
    ticks: u16,
    seconds_slow: u8,
    seconds_crawling: u8,
}

impl Blame {
    pub const NONE: Self = Self { ticks: 0, seconds_slow: 0, seconds_crawling: 0 };

    pub fn add_tick(&mut self) {
        self.ticks += 1;
    }

    pub fn is_named(self) -> bool {
        self.seconds_slow >= SECONDS_TO_NAME
    }
}

/// How many frames a second should have had and had, and how many ticks had none.
#[derive(Clone, Copy)]
pub(crate) struct Second {
    nominal: i32,
    gained: i32,
    lost: i32,
}

/// What a second has led to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Findings {
    /// Named just now.
    pub named: CabinetSet,
    pub culprits: CabinetSet,
}

pub(crate) struct Lag {
    began: Moment,
    /// The low bits of the frame at that time.
    first: u16,
    lost: u16,
}

impl Lag {
    pub fn new(now: Moment, frame: Frame) -> Self {
        Self { began: now, first: frame.number() as u16, lost: 0 }
    }

    /// Returns true for every fourth.
    pub fn note_lost_tick(&mut self) -> bool {
        self.lost += 1;
        self.lost.is_multiple_of(4)
    }

    pub fn end_second(&mut self, now: Moment, frame: Frame, period: Period) -> Second {
        let Self { began, first, lost } = core::mem::replace(self, Self::new(now, frame));
        let nominal = period.frames(now.since(began)) / FRAME;
        Second { nominal, gained: self.first.wrapping_sub(first).into(), lost: lost.into() }
    }
}

impl Second {
    /// A standstill is for the timeout to judge, and counts neither way.
    pub fn weigh(self, member: Cabinet, blame: &mut Blame, findings: &mut Findings) {
        let (Self { nominal, gained, lost }, was_named) = (self, blame.is_named());
        let ticks = i32::from(core::mem::take(&mut blame.ticks));
        if gained == 0 {
            return;
        }
        let slow = 2 * ticks > lost && 12 * ticks > nominal;
        let crawling = slow && 2 * gained < nominal && 4 * ticks > nominal;
        let count = |seconds: u8, goes_on| if goes_on { seconds.saturating_add(1) } else { 0 };
        blame.seconds_slow = count(blame.seconds_slow, slow);
        blame.seconds_crawling = count(blame.seconds_crawling, crawling);
        findings.named = findings.named.with_if(member, blame.is_named() && !was_named);
        findings.culprits =
            findings.culprits.with_if(member, blame.seconds_crawling >= SECONDS_TO_DROP);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds after which a member is named and dropped, if each is like this.
    fn fate(gained: i32, blamed: u16) -> [Option<u32>; 2] {
        let (mut blame, mut fate) = (Blame::NONE, [None; 2]);
        for second in 1..20 {
            let mut findings = Findings::default();
            blame.ticks = blamed;
            Second { nominal: 60, gained, lost: 60 - gained }.weigh(
                Cabinet::new(1),
                &mut blame,
                &mut findings,
            );
            for (when, found) in fate.iter_mut().zip([findings.named, findings.culprits]) {
                *when = when.or((!found.is_empty()).then_some(second));
            }
        }
        fate
    }

    #[test]
    fn a_slow_member_is_named_and_a_crawling_one_dropped() {
        assert_eq!([fate(40, 20), fate(25, 35)], [[Some(3), None], [Some(3), Some(5)]]);
    }

    #[test]
    fn a_long_link_a_hiccup_and_a_standstill_are_nobodys_lag() {
        assert_eq!([fate(10, 20), fate(57, 3), fate(0, 60)], [[None; 2]; 3]);
    }
}
