//! Reads the switches at a steady pace, whatever the match and the painter are doing.

use crate::switches::Closed;
use core::cell::Cell;
use embassy_sync::blocking_mutex::Mutex;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex as Interrupts;
use embassy_sync::channel::Channel;
use embassy_time::{Duration, Instant, Timer};
use tickstep_cabinet::Switches;

/// The microseconds between two readings.
pub const SWITCH_INTERVAL: u32 = 1000;

/// Enough for switches that bounce through all of an erase. Times are the low word of the clock's
/// microseconds.
static CHANGES: Channel<Interrupts, (u32, Closed), 128> = Channel::new();
static REPORTED: Mutex<Interrupts, Cell<Closed>> = Mutex::new(Cell::new(Closed::NONE));

pub(super) async fn sample(mut read: impl FnMut() -> Closed) {
    loop {
        let now = Instant::now();
        report(now.as_micros() as u32, read());
        Timer::at(now + Duration::from_micros(SWITCH_INTERVAL.into())).await;
    }
}

/// Hands in what the switches did while interrupts were off. Call it before they are on again.
/// The board had `room` for so many changes.
pub fn report_missed(changes: impl Iterator<Item = (u32, Closed)>, room: usize) {
    for (count, (at, closed)) in (1..).zip(changes) {
        report(at, if count < room { closed } else { Closed::NONE });
    }
}

/// A list of changes that fills up ends with all switches open. Otherwise a moment of static at
/// its end would last until there is room again, and pass for a coin.
#[inline(always)]
fn report(at: u32, closed: Closed) {
    REPORTED.lock(|reported| {
        if closed != reported.get() {
            let closed = if CHANGES.free_capacity() > 1 { closed } else { Closed::NONE };
            if closed != reported.get() && CHANGES.try_send((at, closed)).is_ok() {
                reported.set(closed);
            }
        }
    });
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
        let now = Instant::now().as_micros();
        let age = (now as u32).wrapping_sub(at);
        Some((tickstep::Instant::from_micros(now - u64::from(age)), self.0))
    }

    /// The switches after the last change that was taken.
    pub fn latest(&self) -> Switches {
        self.0
    }
}
