//! Virtual time for libraries that read the system's clock themselves.
//!
//! The program defines its own `clock_gettime`, which the standard library then links to, so the
//! peers run unmodified.

use std::cell::Cell;
use std::time::Duration;
use tickstep::Instant;

/// The peers subtract from the clock, so it must not begin at zero.
const ORIGIN: Duration = Duration::from_secs(1_000_000);

thread_local! {
    static VIRTUAL: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// Does `work` while this thread's clocks stand at `now`.
pub fn at<R>(now: Instant, work: impl FnOnce() -> R) -> R {
    VIRTUAL.set(Some(ORIGIN + Duration::from_micros(now.as_micros())));
    let result = work();
    VIRTUAL.set(None);
    result
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(
    clock: libc::clockid_t,
    out: *mut libc::timespec,
) -> libc::c_int {
    // SAFETY: the caller passes room for a `timespec`, as it would to the C library.
    unsafe {
        let Some(time) = VIRTUAL.get() else {
            return libc::syscall(libc::SYS_clock_gettime, clock, out) as libc::c_int;
        };
        (*out).tv_sec = time.as_secs() as _;
        (*out).tv_nsec = time.subsec_nanos() as _;
    }
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_library_reads_the_virtual_clock() {
        let read = |micros| at(Instant::from_micros(micros), std::time::Instant::now);
        assert_eq!(read(3_600_000_007) - read(7), Duration::from_secs(3600));
    }
}
