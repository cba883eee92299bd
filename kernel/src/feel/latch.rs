//! Staleness that changes only when the buttons do.

/// Holds one seat's [staleness](crate::Prompt::staleness) from one change of its buttons to the
/// next. Packed into the input raw, staleness would spoil guesses all the time; latched, it changes
/// only in frames whose guess is wrong anyway.
///
/// ```
/// let mut latch = tickstep::feel::Latch::new();
/// assert_eq!(latch.hold(0b01, 4), 4);
/// assert_eq!(latch.hold(0b01, 5), 4);
/// assert_eq!(latch.hold(0b11, 3), 3);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Latch {
    buttons: u32,
    staleness: u8,
}

impl Latch {
    /// A latch for a seat that has pressed nothing yet.
    pub const fn new() -> Self {
        Self { buttons: 0, staleness: 0 }
    }

    /// The staleness at the last change of `buttons`. Pass only those that can decide a
    /// [`Contest`](super::Contest): the fewer they are, the fewer bits travel.
    pub const fn hold(&mut self, buttons: u32, staleness: u8) -> u8 {
        if buttons != self.buttons {
            *self = Self { buttons, staleness };
        }
        self.staleness
    }
}
