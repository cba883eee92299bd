//! What two cabinets that can both join and be joined add to their hellos.

use super::hello::RemarkBytes;
use crate::JoinFailure::{self, *};
use crate::joining::Seniority;

/// Each travels as its place here, counted from one.
const FAILURES: [JoinFailure; 8] =
    [TooLarge, Unreadable, NoTransferMemory, SlowLine, Unreachable, NotAdmitted, Lagging, Kicked];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Remarks {
    /// Of the match that the sender plays in or holds.
    pub seniority: Seniority,
    /// Whether the sender's match is senior to the receiver's, if that is the sender's to judge.
    pub senior: Option<bool>,
    /// Why the sender does not get into a match.
    pub failure: Option<JoinFailure>,
}

impl Remarks {
    pub fn to_bytes(self) -> RemarkBytes {
        let [a, b, c, d] = self.seniority.age.to_le_bytes();
        let place = FAILURES.iter().position(|&failure| Some(failure) == self.failure);
        let senior = self.senior.map_or(0, |senior| 2 | u8::from(senior));
        [a, b, c, d, self.seniority.idle, senior << 4 | place.map_or(0, |place| place as u8 + 1)]
    }

    pub fn from_bytes([age @ .., idle, marks]: RemarkBytes) -> Self {
        // A failure that only a later release knows is still a failure.
        let failure = |place| FAILURES.get(usize::from(place)).copied().unwrap_or(NotAdmitted);
        Self {
            seniority: Seniority { age: i32::from_le_bytes(age).max(0), idle },
            senior: (marks & 0x20 != 0).then_some(marks & 0x10 != 0),
            failure: (marks & 0xf).checked_sub(1).map(failure),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remarks_have_fixed_bytes_and_come_back() {
        let seniority = Seniority { age: 0x0403_0201, idle: 5 };
        for (senior, failure, marks) in
            [(None, None, 0), (Some(false), Some(TooLarge), 0x21), (Some(true), Some(Kicked), 0x38)]
        {
            let remarks = Remarks { seniority, senior, failure };
            assert_eq!(remarks.to_bytes(), [1, 2, 3, 4, 5, marks]);
            assert_eq!(Remarks::from_bytes(remarks.to_bytes()), remarks);
        }
    }
}
