//! Which of two matches goes on: one that is being played, else the older, else the larger.

/// The unit of [`Seniority::idle`] is 2¹⁸ µs, about a quarter of a second.
pub(super) const IDLE_SHIFT: u32 = 18;
/// A match in which nobody has moved for 30 s is idle.
const LULL: u8 = (30_000_000 >> IDLE_SHIFT) as u8;
/// Members of one match differ by less than this in their count of its idle time.
const IDLE_DOUBT: u8 = (2_000_000 >> IDLE_SHIFT) as u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Seniority {
    /// The ticks for which the match has run. Not negative.
    pub age: i32,
    /// Since any seat's input last changed; the maximum if none ever has.
    pub idle: u8,
}

impl Seniority {
    /// A strict order, for values that no longer change.
    pub(super) fn rank(self) -> (bool, i32) {
        (self.idle < LULL, self.age)
    }

    /// Ages within a `second` of ticks count as equal, as those of the two halves of a split match
    /// do, and then the `larger` match wins. The answer from `before` is kept for half a second more.
    pub(super) fn outranks(
        self,
        other: Self,
        larger: bool,
        before: Option<bool>,
        second: i32,
    ) -> bool {
        let (played, other_played) = (self.rank().0, other.rank().0);
        let lean = |towards, ticks: i32| if towards { -ticks } else { ticks };
        let threshold = lean(larger, second) + before.map_or(0, |before| lean(before, second / 2));
        if played == other_played { self.age - other.age > threshold } else { played }
    }

    /// Whether this is junior by more than two members of one match could drift apart.
    pub(super) fn is_far_below(self, other: Self, second: i32) -> bool {
        match (self.idle < LULL, other.idle < LULL) {
            (true, false) => false,
            (false, true) if other.idle < LULL - IDLE_DOUBT => true,
            _ => other.age - self.age > 2 * second + other.age / 64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(tenths: i32, idle: u8) -> Seniority {
        Seniority { age: tenths * 6, idle }
    }

    #[test]
    fn a_played_match_wins_then_the_older_then_the_larger() {
        let wins = |one: Seniority, other, larger| one.outranks(other, larger, None, 60);
        assert!(wins(of(50, 0), of(9000, LULL), false) && !wins(of(9000, LULL), of(50, 0), true));
        assert!(wins(of(70, 9), of(50, 0), false) && !wins(of(50, 0), of(70, 9), true));
        assert!(wins(of(50, 0), of(55, 0), true) && !wins(of(55, 0), of(50, 0), false));
    }

    #[test]
    fn an_answer_near_the_edge_stays_as_it_was() {
        for before in [false, true] {
            assert_eq!(of(60, 0).outranks(of(50, 0), false, Some(before), 60), before);
        }
    }

    #[test]
    fn a_match_that_was_yielded_to_is_not_far_below() {
        assert!(!of(50, 0).is_far_below(of(65, 0), 60));
        assert!(!of(600, LULL).is_far_below(of(600, LULL - 1), 60));
        assert!(of(50, 0).is_far_below(of(600, 0), 60));
        assert!(of(600, u8::MAX).is_far_below(of(50, 0), 60));
    }
}
