//! Whose steady datagram is next.

use super::breather::Breather;
use crate::node::Node;
use crate::{Cabinet, CabinetSet, Frame};

/// Just under two ticks at 60 a second, in stamps.
const REPEAT_TIME: u16 = 30;
/// A quarter of the shortest automatic timeout, in stamps.
const LONGEST_SILENCE: u16 = 100;

/// The steady datagrams that were due together.
pub(super) struct SteadyRound {
    /// Those who are still to get theirs.
    left: CabinetSet,
    cost: u16,
    /// The last input that they carry, and when they were due.
    head: Frame,
    at: u16,
    count: u8,
    breather: Breather,
}

impl SteadyRound {
    pub const NONE: Self = Self {
        left: CabinetSet::EMPTY,
        cost: 0,
        head: Frame::ZERO,
        at: 0,
        count: 0,
        breather: Breather::NONE,
    };

    pub fn left(&self) -> CabinetSet {
        self.left
    }

    /// Whether the rounds have to come through here, even on a line that seems to keep up.
    pub fn is_watched(&self) -> bool {
        self.breather.is_alert()
    }

    /// Such a round waits for no allowance. What is passed on for others can use all of that up, and
    /// a member that is not heard gets dropped.
    pub fn is_overdue(&self, now: u16) -> bool {
        now.wrapping_sub(self.at) >= LONGEST_SILENCE
    }

    pub fn note_queue(&mut self) {
        self.breather.note_queue();
    }

    /// What the last round has taken of the line.
    pub fn cost(&self) -> i32 {
        self.cost.into()
    }

    /// A line that is `limited` has no room for sending the same again at once, nor for much to a
    /// newcomer that cannot read it yet.
    pub fn begin(&mut self, node: &mut Node<'_>, limited: bool) {
        let (mut to, head, now) = (node.take_all_steady(), node.head(), node.now().stamp());
        self.breather.note_round(head != self.head, now, node.ticks_per_second());
        if (limited || self.breather.is_taken())
            && head == self.head
            && now.wrapping_sub(self.at) < REPEAT_TIME
        {
            return;
        }
        if limited && !self.count.is_multiple_of(4) {
            to = to & node.regulars();
        }
        (self.left, self.cost, self.head, self.at) = (to, 0, head, now);
        self.count = self.count.wrapping_add(1);
    }

    /// Each round begins with another cabinet, since a full queue drops the end of a burst.
    pub fn next(&self) -> Option<Cabinet> {
        self.left.first_from(self.count % 8)
    }

    pub fn note_served(&mut self, receivers: CabinetSet, cost: u16) {
        (self.left, self.cost) = (self.left - receivers, self.cost + cost);
    }
}
