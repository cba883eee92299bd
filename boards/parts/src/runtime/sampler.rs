//! Reads the switches at a steady pace, whatever the match and the painter are doing.

use crate::switches::Closed;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex as Interrupts;
use embassy_sync::channel::Channel;
use embassy_time::{Duration, Instant, Timer};
use tickstep_cabinet::Switches;

const INTERVAL: Duration = Duration::from_millis(1);

/// Enough for switches that bounce through all of a slow tick.
static CHANGES: Channel<Interrupts, (Instant, Closed), 64> = Channel::new();

pub(super) async fn sample(mut read: impl FnMut() -> Closed) {
    let mut reported = Closed::default();
    loop {
        let (now, closed) = (Instant::now(), read());
        if closed != reported && CHANGES.try_send((now, closed)).is_ok() {
            reported = closed;
        }
        Timer::at(now + INTERVAL).await;
    }
}

/// The cabinet's end of the readings.
#[derive(Default)]
pub struct Readings(Switches);

impl Readings {
    /// A cabinet with these need not wake for its switches. Its console's buffer lasts 22 ms.
    pub const LONGEST_SLEEP: core::time::Duration = core::time::Duration::from_millis(10);

    /// The oldest change that has not been taken yet, and its time.
    pub fn next_change(&mut self) -> Option<(tickstep::Instant, Switches)> {
        let (at, closed) = CHANGES.try_receive().ok()?;
        self.0 = closed.switches();
        Some((tickstep::Instant::from_micros(at.as_micros()), self.0))
    }

    /// The switches after the last change that was taken.
    pub fn latest(&self) -> Switches {
        self.0
    }
}
