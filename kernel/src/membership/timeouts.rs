//! How long a member may be silent. All times are in microseconds.

use crate::pace::MILLISECOND;

/// Longer than a Wi-Fi link's scan, which comes without warning.
const SHORTEST_AUTOMATIC: i32 = 400 * MILLISECOND;
/// Each interruption that ends well adds this to an automatic timeout, for half a minute or so.
const CREDIT: i32 = 200 * MILLISECOND;

#[derive(Clone, Copy)]
pub(crate) struct Timeouts {
    warning: i32,
    silence: i32,
    credit: i32,
}

impl Timeouts {
    pub fn of(silence: i32) -> Self {
        Self { warning: (silence / 4).min(500 * MILLISECOND), silence, credit: 0 }
    }

    /// After this a member counts as interrupted.
    #[inline]
    pub fn warning(&self) -> i32 {
        self.warning
    }

    /// After this it is excluded.
    pub fn silence(&self) -> i32 {
        self.silence
    }

    pub fn note_resumption(&mut self) {
        self.credit = (self.credit + CREDIT).min(50 * CREDIT);
    }

    /// Suits an automatic timeout to the worst link, about once a second.
    pub fn adapt(&mut self, round_trip: i32, loss_percent: i32, longest: i32) {
        let needed = SHORTEST_AUTOMATIC + 3 * round_trip + loss_percent * 25 * MILLISECOND;
        let credit = self.credit - self.credit / 32;
        *self = Self { credit, ..Self::of((needed + credit).min(longest)) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_automatic_timeout_grows_with_what_the_link_has_shown_up_to_its_limit() {
        let mut timeouts = Timeouts::of(2_000_000);
        let mut after = |resumptions, round_trip, loss| {
            (0..resumptions).for_each(|_| timeouts.note_resumption());
            timeouts.adapt(round_trip * MILLISECOND, loss, 2_000_000);
            timeouts.silence() / MILLISECOND
        };
        let seen = [after(0, 2, 0), after(0, 100, 5), after(1, 2, 0), after(20, 2, 0)];
        assert_eq!(seen, [406, 825, 599, 2000]);
    }
}
