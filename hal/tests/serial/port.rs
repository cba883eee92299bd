//! A port in memory, which panics where a real one would block.

use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write, WriteReady};
use std::collections::VecDeque;

pub struct Port {
    pub incoming: VecDeque<u8>,
    pub written: Vec<u8>,
    /// How many more bytes it takes.
    pub room: usize,
    /// The most that one call moves. With 0, it is at the end of its file.
    pub chunk: usize,
    /// It says that it is ready, and then fails.
    pub failing: bool,
}

impl Port {
    pub fn new() -> Self {
        let (incoming, written) = Default::default();
        Self { incoming, written, room: usize::MAX, chunk: usize::MAX, failing: false }
    }

    fn limit(&self, wanted: usize, available: usize) -> Result<usize, ErrorKind> {
        if self.failing {
            return Err(ErrorKind::Other);
        }
        assert!(available > 0, "this call would block");
        Ok(wanted.min(available).min(self.chunk))
    }
}

impl ErrorType for Port {
    type Error = ErrorKind;
}

impl ReadReady for Port {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(self.failing || !self.incoming.is_empty())
    }
}

impl Read for Port {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let count = self.limit(buffer.len(), self.incoming.len())?;
        buffer[..count].fill_with(|| self.incoming.pop_front().unwrap());
        Ok(count)
    }
}

impl WriteReady for Port {
    fn write_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(self.failing || self.room > 0)
    }
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let count = self.limit(bytes.len(), self.room)?;
        self.written.extend(&bytes[..count]);
        self.room -= count;
        Ok(count)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        panic!("this call would block");
    }
}
