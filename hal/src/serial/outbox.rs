//! Frames on their way to the port.

use embedded_io::{Write, WriteReady};

use super::{DELIMITER, MAX_FRAME, frame_bytes};

/// The longest frame fits behind the opening delimiter.
const CAPACITY: usize = 1 + MAX_FRAME;

#[derive(Debug)]
pub(super) struct Outbox {
    bytes: [u8; CAPACITY],
    /// What is unsent lies from here to `end`.
    start: usize,
    end: usize,
}

impl Outbox {
    /// Opens with a delimiter, to end whatever half a frame the last boot left at the other end.
    pub const fn new() -> Self {
        Self { bytes: [DELIMITER; CAPACITY], start: 0, end: 1 }
    }

    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// Queues all of `datagram`, or none of it.
    pub fn push(&mut self, datagram: &[u8]) {
        let (unsent, needed) = (self.end - self.start, frame_bytes(datagram.len()));
        if datagram.is_empty() || needed > MAX_FRAME || unsent + needed > CAPACITY {
            return;
        }
        if self.end + needed > CAPACITY {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, unsent);
        }
        if let Ok(length) = cobs::try_encode(datagram, &mut self.bytes[self.end..]) {
            self.bytes[self.end + length] = DELIMITER;
            self.end += length + 1;
        }
    }

    /// Gives the port as much as it takes without waiting.
    pub fn write_to(&mut self, port: &mut (impl Write + WriteReady)) {
        while !self.is_empty() && port.write_ready().unwrap_or(false) {
            let Ok(taken @ 1..) = port.write(&self.bytes[self.start..self.end]) else { return };
            self.start += taken;
        }
    }
}
