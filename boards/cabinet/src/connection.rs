//! The state of a board's network port, and what a cabinet does about it.

use crate::numbering::Holdup;
use core::fmt;
use core::net::Ipv4Addr;
use core::time::Duration;
use tickstep::{Destination, Instant};
use tickstep_hal::Link;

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

/// All that an operator is told about the network port.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PortState {
    pub connection: Connection,
    pub holdup: Option<Holdup>,
    pub lease: Lease,
}

/// How things stand with DHCP.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lease {
    Unwanted,
    Impossible,
    Awaited,
    Held(Ipv4Addr),
}

/// In at most 51 characters.
impl fmt::Display for Lease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unwanted => Ok(()),
            Self::Impossible => f.write_str("network: this board has no DHCP client of its own"),
            Self::Awaited => f.write_str("network: no DHCP lease; the match needs none"),
            Self::Held(address) => write!(f, "network: {address} by DHCP"),
        }
    }
}

impl PortState {
    /// In at most 51 characters.
    fn trouble(self) -> Option<&'static str> {
        match (self.connection, self.holdup) {
            (Connection::Down, _) => Some("network: no link; check the cable and the switch"),
            (Connection::Broken, _) => Some("network: the Ethernet chip does not answer"),
            (_, Some(Holdup::Asking)) => Some("network: asking which numbers are taken"),
            (_, Some(Holdup::NoFreeNumber)) => {
                Some("network: all 8 numbers of this group are taken")
            }
            (_, None) => None,
        }
    }
}

/// A line for under the link page, or nothing.
impl fmt::Display for PortState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.trouble() {
            Some(trouble) => writeln!(f, "{trouble}"),
            None if self.lease == Lease::Unwanted => Ok(()),
            None => writeln!(f, "{}", self.lease),
        }
    }
}

/// Keeps a cabinet from searching while it could find nobody. It would start a match of its own.
pub(crate) struct Watch {
    state: PortState,
    /// Until the search is let go: from when players may have a match by themselves.
    holding: Option<Instant>,
}

impl Watch {
    pub fn new(lease: Lease, now: Instant) -> Self {
        let state = PortState { connection: Connection::Up, holdup: None, lease };
        Self { state, holding: Some(now + PATIENCE) }
    }

    /// Gives `tell` what the operator should know of the change, if there is any.
    #[inline]
    pub fn update(&mut self, state: PortState, tell: &mut dyn FnMut(&dyn fmt::Display)) {
        if state != self.state {
            self.change(state, tell);
        }
    }

    #[cold]
    fn change(&mut self, state: PortState, tell: &mut dyn FnMut(&dyn fmt::Display)) {
        let old = core::mem::replace(&mut self.state, state);
        if state.connection != old.connection {
            let port = PortState { holdup: None, ..state };
            tell(&port.trouble().unwrap_or("network: the link is up"));
        } else if state.holdup != old.holdup && state.holdup == Some(Holdup::NoFreeNumber) {
            tell(&state.trouble().unwrap_or_default());
        }
        if state.lease != old.lease {
            tell(&state.lease);
        }
    }

    pub fn state(&self) -> PortState {
        self.state
    }

    /// `wanted` is whether somebody wants to play. Once it has said yes, it always does.
    pub fn may_search(&mut self, wanted: bool, now: Instant) -> bool {
        let is_ready = self.state.connection == Connection::Up && self.state.holdup.is_none();
        self.holding.take_if(|from| is_ready || wanted && now >= *from);
        self.holding.is_none()
    }

    /// The link as the session gets it.
    pub fn gate<'a, L: Link>(&self, link: &'a mut L) -> Gate<'a, L> {
        Gate { link, is_open: self.state.holdup.is_none() }
    }
}

/// Keeps a cabinet that plays alone, under a number that may be another's, from being heard.
pub(crate) struct Gate<'a, L> {
    link: &'a mut L,
    is_open: bool,
}

impl<L: Link> Link for Gate<'_, L> {
    #[inline]
    fn send(&mut self, to: Destination, datagram: &[u8]) {
        if self.is_open {
            self.link.send(to, datagram);
        }
    }

    #[inline]
    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        self.link.receive(buffer).filter(|_| self.is_open)
    }

    #[inline]
    fn may_receive(&mut self) -> bool {
        self.link.may_receive()
    }
}
