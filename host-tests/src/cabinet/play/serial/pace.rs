//! Keeps the operating system's output buffer nearly empty.
//!
//! That buffer takes kilobytes, which are seconds of a slow line, and it never drops what is stale.
//! Not every driver tells how full it is, so this reckons that from the baud rate.

use std::time::{Duration, Instant};

/// How far writing may run ahead of the line: enough to keep it busy when a thread wakes late.
const LEAD: Duration = Duration::from_millis(20);
/// With its start bit and stop bit.
const BITS_PER_BYTE: u32 = 10;

pub(super) struct Pace {
    byte_time: Duration,
    /// When the line will have sent all that was written.
    idle_at: Instant,
}

impl Pace {
    pub fn new(baud: u32, now: Instant) -> Self {
        Self { byte_time: Duration::from_secs(BITS_PER_BYTE.into()) / baud, idle_at: now }
    }

    /// How many bytes may be written.
    pub fn room(&self, now: Instant) -> usize {
        let free = LEAD.saturating_sub(self.idle_at.saturating_duration_since(now));
        (free.as_nanos() / self.byte_time.as_nanos()) as usize
    }

    pub fn note_written(&mut self, bytes: usize, now: Instant) {
        self.idle_at = self.idle_at.max(now) + self.byte_time * bytes as u32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_eager_writer_fills_the_line_and_idle_time_earns_nothing() {
        let opened = Instant::now();
        let (mut pace, mut written) = (Pace::new(9600, opened), 0);
        for millisecond in (60_000..=70_000).step_by(5) {
            let now = opened + Duration::from_millis(millisecond);
            let room = pace.room(now);
            pace.note_written(room, now);
            written += room;
        }
        assert_eq!(written, 10 * 960 + 19);
    }
}
