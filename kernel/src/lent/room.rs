//! What a service has to know of the line.

use crate::node::Node;
use crate::pace::Moment;
use crate::{Cabinet, MAX_DATAGRAM};

#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// How long to make a datagram that could be any length.
    pub len: usize,
    /// The line is too slow to send anything twice on the off chance.
    pub scarce: bool,
}

impl Room {
    pub const AMPLE: Self = Self { len: MAX_DATAGRAM, scarce: false };

    /// For chunks from `sender`. Release 0.1.0 knows one length only.
    pub fn for_chunks_from(self, sender: Cabinet, node: &Node<'_>) -> Self {
        if node.is_legacy(sender) { Self::AMPLE } else { self }
    }
}

/// Spaces out, where room is scarce, a message that is otherwise sent at every tick.
#[derive(Clone, Copy)]
pub(super) struct Repeats(Option<Moment>);

impl Repeats {
    pub const NONE: Self = Self(None);

    /// Whether to send it now. `interval` is in microseconds.
    pub fn allow(&mut self, room: Room, now: Moment, interval: i32) -> bool {
        let too_soon = |last| room.scarce && (0..interval).contains(&now.since(last));
        let allowed = !self.0.is_some_and(too_soon);
        if allowed {
            self.0 = Some(now);
        }
        allowed
    }
}
