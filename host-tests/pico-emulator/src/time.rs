//! Time, as cycles of the 125 MHz system clock since the board was made.

use std::time::Duration;

pub(crate) type Cycles = u64;

pub(crate) const MICROSECOND: Cycles = 125;
pub(crate) const MILLISECOND: Cycles = 1000 * MICROSECOND;
pub(crate) const NEVER: Cycles = Cycles::MAX;

const NANOSECONDS: u64 = 1000 / MICROSECOND;

pub(crate) fn cycles(time: Duration) -> Cycles {
    time.as_nanos() as u64 / NANOSECONDS
}

pub(crate) fn duration(cycles: Cycles) -> Duration {
    Duration::from_nanos(cycles * NANOSECONDS)
}
