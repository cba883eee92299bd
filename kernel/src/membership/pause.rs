//! Whether the match is paused. Members pass this on in their reports, and the later word wins.
//! It needs no agreement: a paused cabinet only gives no input and blames nobody for waiting.

use crate::{Cabinet, Event};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(2))]
pub(crate) struct Pause {
    /// Counts the changes.
    pub serial: u32,
    /// Who made the last one.
    pub by: Cabinet,
    pub on: bool,
}

impl Pause {
    pub const NEVER: Self = Self { serial: 0, by: Cabinet::new(0), on: false };

    /// The word with which `by` would change it.
    pub fn next(self, by: Cabinet, on: bool) -> Self {
        Self { serial: self.serial.saturating_add(1), by, on }
    }

    /// `None` while there is nothing to tell.
    pub fn if_ever(self) -> Option<Self> {
        (self.serial > 0).then_some(self)
    }

    /// Takes `word` if it is the later, and returns any news.
    pub fn merge(&mut self, word: Self) -> Option<Event> {
        let was_on = self.on;
        *self = word.max(*self);
        let cabinet = self.by;
        let event = if self.on { Event::Paused { cabinet } } else { Event::Unpaused { cabinet } };
        (self.on != was_on).then_some(event)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_that_cross_or_come_late_leave_both_sides_alike() {
        let [zero, one] = [0, 1].map(Cabinet::new);
        let (mut first, mut second) = (Pause::NEVER.next(zero, true), Pause::NEVER.next(one, true));
        let (late, crossing) = (first, second);
        assert_eq!([first.merge(crossing), second.merge(late)], [None; 2]);
        assert_eq!(first, second);
        assert_eq!(second.merge(first.next(zero, false)), Some(Event::Unpaused { cabinet: zero }));
        assert_eq!((second.merge(crossing), second.on), (None, false));
    }
}
