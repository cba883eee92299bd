//! The link over a serial line.

mod inbox;
mod outbox;

use embedded_io::{Read, ReadReady, Write, WriteReady};
use tickstep::{Destination, MAX_DATAGRAM};

use crate::Link;
use inbox::Inbox;
use outbox::Outbox;

/// Ends each frame, and occurs nowhere else in one.
const DELIMITER: u8 = 0;
/// The longest frame, with its delimiter.
const MAX_FRAME: usize = frame_bytes(MAX_DATAGRAM);

const fn frame_bytes(datagram_bytes: usize) -> usize {
    cobs::max_encoding_length(datagram_bytes) + 1
}

/// Carries datagrams over an [`embedded_io`] port, to whoever is at the other end. It needs about
/// 1 KB of RAM.
///
/// Each datagram is a COBS frame that ends in a zero, which adds two bytes to one of up to 254.
/// Noise or a lost byte spoils only the frames that it touches. A spoilt frame may be delivered:
/// the session's own check rejects it, so the line does not pay for a second one.
///
/// What the port cannot take at once waits in a queue of about 512 bytes, and a datagram that does
/// not fit there is dropped whole. Every call of [`Link`] moves the queue on.
///
/// The port is only read or written when it says that it is ready. An error is never final: a failed
/// write is tried again at the next call.
#[derive(Debug)]
pub struct SerialLink<P> {
    port: P,
    inbox: Inbox,
    outbox: Outbox,
}

impl<P> SerialLink<P> {
    /// The port must pass all 256 values of a byte unchanged, and buffer what arrives between two
    /// polls. It should buffer little of what is sent, since all of that is delay.
    pub const fn new(port: P) -> Self {
        Self { port, inbox: Inbox::new(), outbox: Outbox::new() }
    }

    /// The port.
    pub const fn port(&self) -> &P {
        &self.port
    }

    /// The port, as for sleeping until it is ready.
    pub const fn port_mut(&mut self) -> &mut P {
        &mut self.port
    }

    /// Whether bytes wait for the port. If so, poll again before the port runs dry, even if the
    /// session's deadline is later.
    pub fn is_sending(&self) -> bool {
        !self.outbox.is_empty()
    }
}

impl<P: Read + ReadReady + Write + WriteReady> Link for SerialLink<P> {
    fn send(&mut self, _: Destination, datagram: &[u8]) {
        // This may make the room.
        self.outbox.write_to(&mut self.port);
        self.outbox.push(datagram);
        self.outbox.write_to(&mut self.port);
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        self.outbox.write_to(&mut self.port);
        self.inbox.receive(&mut self.port, buffer)
    }

    fn may_receive(&mut self) -> bool {
        self.outbox.write_to(&mut self.port);
        self.inbox.has_unsearched() || self.port.read_ready().unwrap_or(false)
    }
}
