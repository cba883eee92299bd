//! Helpers that make rollback look smooth and feel fair. They are plain values that a session
//! knows nothing of, so a game that uses none pays nothing.
//!
//! | helper | lives in | job |
//! |---|---|---|
//! | [`Ease`] | the drawing code | hides the jump after a correction |
//! | [`Latch`] | the input code | holds a player's staleness steady between presses |
//! | [`Contest`] | the game's state | awards an outcome by reaction time, not by latency |

mod contest;
mod ease;
mod latch;

pub use contest::{Award, Contest};
pub use ease::Ease;
pub use latch::Latch;
