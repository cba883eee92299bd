//! Where to draw something whose past has just been corrected.

use crate::math::{Fx, Vec2};

/// Follows one point from frame to frame. True motion shows at once; the jump of a correction is
/// spread over the frames after it. It is local to a cabinet, and no part of the game's state.
///
/// ```
/// use tickstep::feel::Ease;
/// use tickstep::math::{Fx, Vec2};
///
/// let at = |x| Vec2::from_ints(x, 0);
/// let mut ease = Ease::new(Fx::from_ratio(1, 2), Fx::from_int(50));
/// ease.follow(at(0), at(2));
/// assert_eq!(ease.at(Fx::from_ratio(1, 2)), at(1));
///
/// // A rollback shows that it had been at 10, not at 2.
/// ease.follow(at(10), at(12));
/// assert_eq!([ease.at(Fx::ZERO), ease.at(Fx::ONE)], [at(2), at(8)]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ease {
    keep: Fx,
    limit: Fx,
    /// Where the point is drawn as this frame's time begins and ends.
    span: Option<(Vec2, Vec2)>,
}

impl Ease {
    /// Each frame keeps the share `keep`, from 0 to below 1, of the error. An error or a move of
    /// more than `limit` along either axis is a teleport, and shows at once.
    pub const fn new(keep: Fx, limit: Fx) -> Self {
        Self { keep, limit, span: None }
    }

    /// Call it whenever the session's frame changes, with the point in
    /// [`previous_state`](crate::Session::previous_state) and in [`state`](crate::Session::state).
    pub fn follow(&mut self, previous: Vec2, present: Vec2) {
        let drawn = self.span.map_or(previous, |(_, end)| end);
        let error = drawn - previous;
        let near = |way: Vec2| way.x.abs() <= self.limit && way.y.abs() <= self.limit;
        // Shrinking the magnitude rounds toward zero, so that the error dies out on both sides.
        let shrink = |x: Fx| if x < Fx::ZERO { -(-x * self.keep) } else { x * self.keep };
        self.span = Some(match (near(present - previous), near(error)) {
            (false, _) => (present, present),
            (true, false) => (previous, present),
            (true, true) => (drawn, present + Vec2::new(shrink(error.x), shrink(error.y))),
        });
    }

    /// Where to draw the point at [`Session::fraction`](crate::Session::fraction).
    /// Zero before the first [`follow`](Self::follow).
    pub fn at(&self, fraction: Fx) -> Vec2 {
        self.span.map_or(Vec2::ZERO, |(begin, end)| begin + (end - begin) * fraction)
    }
}
