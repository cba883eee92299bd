//! The match that this cabinet has. One that it leaves for another, or to be cured of a desync, is
//! *held*: if nothing better arrives, the cabinet plays on with it.

use super::seniority::{IDLE_SHIFT, Seniority};

const LONGEST_IDLE: i32 = (u8::MAX as i32) << IDLE_SHIFT;

/// What happened between two rounds of hellos.
#[derive(Clone, Copy)]
pub(crate) struct Spell {
    /// The ticks for which this cabinet played its part.
    pub ticks: i32,
    /// The time for which its players could have moved.
    pub micros: i32,
    pub moved: bool,
}

pub(crate) struct Custody {
    age: i32,
    /// How long until the idle time reaches its maximum, in microseconds.
    recency: i32,
    held: bool,
}

impl Custody {
    /// Of a match that has just been founded, or of none.
    pub const BLANK: Self = Self { age: 0, recency: 0, held: false };

    pub fn seniority(&self) -> Seniority {
        Seniority { age: self.age, idle: ((LONGEST_IDLE - self.recency) >> IDLE_SHIFT) as u8 }
    }

    /// The match's seniority, if it is held.
    pub fn held(&self) -> Option<Seniority> {
        self.held.then(|| self.seniority())
    }

    pub fn set_held(&mut self, held: bool) {
        self.held = held;
    }

    pub fn begin_anew(&mut self) {
        *self = Self::BLANK;
    }

    /// Takes over the match of a donor.
    pub fn adopt(&mut self, Seniority { age, idle }: Seniority) {
        (self.age, self.recency) = (age, LONGEST_IDLE - (i32::from(idle) << IDLE_SHIFT));
    }

    /// A stick that rests off zero seems to move in the first frame, so the first half `second` of
    /// ticks shows no play.
    #[inline]
    pub fn pass(&mut self, spell: Spell, second: i32) {
        let played = spell.moved && self.age > second / 2;
        self.recency = if played { LONGEST_IDLE } else { (self.recency - spell.micros).max(0) };
        self.age = self.age.saturating_add(spell.ticks);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_match_is_played_from_its_first_real_move_until_thirty_seconds_after_the_last() {
        let mut custody = Custody::BLANK;
        let played = [(1, true), (1, true), (29, false), (1, false)].map(|(seconds, moved)| {
            custody.pass(Spell { ticks: seconds * 60, micros: seconds * 1_000_000, moved }, 60);
            custody.seniority().rank().0
        });
        assert_eq!((played, custody.seniority().age), ([false, true, true, false], 32 * 60));
    }
}
