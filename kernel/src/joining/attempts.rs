//! Why this cabinet has not got into a match, and when it may try again.

use crate::JoinFailure;

/// The wait after a first failure, in microseconds. It doubles up to a minute.
const FIRST_WAIT: i32 = 2_000_000;
const MAX_DOUBLINGS: u8 = 5;
/// Having to begin again is normal as members come and go, but not this often.
const MAX_SETBACKS: u8 = 3;

pub(crate) struct Attempts {
    failure: Option<JoinFailure>,
    doublings: u8,
    setbacks: u8,
    wait: i32,
}

impl Attempts {
    pub const NONE: Self = Self { failure: None, doublings: 0, setbacks: 0, wait: 0 };

    pub fn failure(&self) -> Option<JoinFailure> {
        self.failure
    }

    pub fn is_backing_off(&self) -> bool {
        self.wait > 0
    }

    /// Notes a reason that needs no wait.
    pub fn explain(&mut self, failure: JoinFailure) {
        self.failure = Some(failure);
    }

    pub fn fail(&mut self, failure: JoinFailure) {
        (self.failure, self.setbacks) = (Some(failure), 0);
        self.wait = FIRST_WAIT << self.doublings;
        self.doublings = (self.doublings + 1).min(MAX_DOUBLINGS);
    }

    /// Notes having to begin again. Too many in a row are a `failure`.
    pub fn note_setback(&mut self, failure: JoinFailure) {
        self.setbacks += 1;
        if self.setbacks >= MAX_SETBACKS {
            self.fail(failure);
        }
    }

    /// It is in, though a newcomer may yet have a setback.
    pub fn succeed(&mut self) {
        *self = Self { setbacks: self.setbacks, ..Self::NONE };
    }

    #[inline]
    pub fn forget_setbacks(&mut self) {
        self.setbacks = 0;
    }

    /// A failure is forgotten once its wait is over and there is no match to join. A kick is not.
    #[inline]
    pub fn pass(&mut self, micros: i32, match_in_reach: bool) {
        if self.failure.is_some_and(|failure| failure != JoinFailure::Kicked) {
            self.wait = (self.wait - micros).max(0);
            self.failure.take_if(|_| self.wait == 0 && !match_in_reach);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_up_to_a_minute_and_the_reason_outlasts_it() {
        let mut attempts = Attempts::NONE;
        let waits = [(); 7].map(|()| {
            attempts.fail(JoinFailure::TooLarge);
            (1..).find(|_| {
                attempts.pass(1_000_000, true);
                !attempts.is_backing_off()
            })
        });
        assert_eq!(waits, [2, 4, 8, 16, 32, 64, 64].map(Some));
        assert_eq!(attempts.failure(), Some(JoinFailure::TooLarge));
        attempts.pass(0, false);
        assert_eq!(attempts.failure(), None);
    }
}
