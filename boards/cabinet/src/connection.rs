//! The state of a board's network port, and what a cabinet does about it.

use core::time::Duration;
use tickstep::Instant;

/// For this long after a boot a link may still be on its way, whatever the players press.
const PATIENCE: Duration = Duration::from_secs(10);

/// Whether a board's network port can carry anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Connection {
    /// It has a link.
    Up,
    /// It has no cable, or is still negotiating with the switch.
    Down,
    /// Its chip does not answer.
    Broken,
}

impl Connection {
    /// What to tell the operator, in at most 51 characters.
    pub(crate) fn fault(self) -> Option<&'static str> {
        match self {
            Self::Up => None,
            Self::Down => Some("network: no link; check the cable and the switch"),
            Self::Broken => Some("network: the Ethernet chip does not answer"),
        }
    }
}

/// Keeps a cabinet from searching while it could find nobody. It would start a match of its own.
pub(crate) struct Watch {
    connection: Connection,
    /// Until the search is let go: from when players may have a match without a link.
    holding: Option<Instant>,
}

impl Watch {
    pub fn new(now: Instant) -> Self {
        Self { connection: Connection::Up, holding: Some(now + PATIENCE) }
    }

    /// Returns what to tell the operator, if anything has changed.
    pub fn update(&mut self, connection: Connection) -> Option<&'static str> {
        let changed = core::mem::replace(&mut self.connection, connection) != connection;
        changed.then(|| connection.fault().unwrap_or("network: the link is up"))
    }

    pub fn connection(&self) -> Connection {
        self.connection
    }

    /// `wanted` is whether somebody wants to play. Once it has said yes, it always does.
    pub fn may_search(&mut self, wanted: bool, now: Instant) -> bool {
        self.holding.take_if(|from| self.connection == Connection::Up || wanted && now >= *from);
        self.holding.is_none()
    }
}
