//! The network and the clock, as the loop needs them.

use tickstep::{Destination, Instant};

/// Carries datagrams between cabinets. It may lose, repeat, reorder or damage them.
pub trait Link {
    /// Sends `datagram`, or drops it. Never waits, and trouble with one destination never holds
    /// up another.
    fn send(&mut self, to: Destination, datagram: &[u8]);

    /// Moves the next datagram that has arrived into `buffer` and returns its length. Never waits.
    /// A datagram that does not fit is cut short or skipped.
    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize>;

    /// False if [`receive`](Self::receive) is sure to give nothing. A link that can tell cheaply
    /// saves the loop from clearing a buffer.
    fn may_receive(&mut self) -> bool {
        true
    }
}

/// A link on which an async loop can sleep.
pub trait AsyncLink: Link + Clock {
    /// Resolves when a datagram may have arrived, or at `deadline` at the latest.
    fn wait(&mut self, deadline: Instant) -> impl Future<Output = ()>;
}

/// The cabinet's own clock.
pub trait Clock {
    /// The time now. It never goes back.
    fn now(&self) -> Instant;
}
