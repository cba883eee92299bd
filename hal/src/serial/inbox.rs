//! Finds frames in what the port has received.

use embedded_io::{Read, ReadReady};

use super::{DELIMITER, MAX_FRAME};

/// A call reads no further once it has read this much, so endless noise cannot hold up a tick.
const READ_BUDGET: usize = 2 * MAX_FRAME;

#[derive(Debug)]
pub(super) struct Inbox {
    bytes: [u8; MAX_FRAME],
    /// Where the present frame begins.
    start: usize,
    /// It has no delimiter before here.
    searched: usize,
    end: usize,
    /// The present frame is too long to be one, and its beginning has been thrown away.
    overlong: bool,
}

impl Inbox {
    pub const fn new() -> Self {
        Self { bytes: [0; MAX_FRAME], start: 0, searched: 0, end: 0, overlong: false }
    }

    /// Whether a frame may be found without reading the port.
    pub fn has_unsearched(&self) -> bool {
        self.searched < self.end
    }

    pub fn receive(
        &mut self,
        port: &mut (impl Read + ReadReady),
        datagram: &mut [u8],
    ) -> Option<usize> {
        let mut read = 0;
        loop {
            let found = self.decode_next(datagram);
            if found.is_some() || read >= READ_BUDGET {
                return found;
            }
            read += self.read_from(port)?;
        }
    }

    /// Skips frames that are empty, malformed or longer than `datagram`.
    fn decode_next(&mut self, datagram: &mut [u8]) -> Option<usize> {
        while self.has_unsearched() {
            self.searched += 1;
            if self.bytes[self.searched - 1] != DELIMITER {
                continue;
            }
            let frame = &self.bytes[self.start..self.searched];
            self.start = self.searched;
            if !core::mem::take(&mut self.overlong)
                && let Ok(length @ 1..) = cobs::decode(frame, datagram)
            {
                return Some(length);
            }
        }
        None
    }

    /// Reads once, and returns how many bytes if there were any. All before must be searched.
    fn read_from(&mut self, port: &mut (impl Read + ReadReady)) -> Option<usize> {
        if !port.read_ready().ok()? {
            return None;
        }
        self.make_room();
        let count = port.read(&mut self.bytes[self.end..]).ok().filter(|&count| count > 0)?;
        self.end += count;
        Some(count)
    }

    fn make_room(&mut self) {
        if self.end - self.start == MAX_FRAME {
            (self.start, self.overlong) = (self.end, true);
        }
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            (self.start, self.searched) = (0, self.end);
        }
    }
}
