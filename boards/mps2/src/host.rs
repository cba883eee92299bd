//! What semihosting carries: arguments, the log and the exit status.

use core::panic::PanicInfo;
use core::str::FromStr;
use core::sync::atomic::{AtomicBool, Ordering};

use defmt_semihosting as _;

const COMMAND_LINE_BYTES: usize = 2048;
const PANIC_STATUS: u8 = 101;

/// The value of the emulator's semihosting argument `name=value`, if there is one.
///
/// # Panics
/// If the value does not parse, or the arguments exceed 2 KiB in all.
pub fn argument<T: FromStr>(name: &str) -> Option<T> {
    let Ok(arguments) = semihosting::experimental::env::args::<COMMAND_LINE_BYTES>() else {
        panic!("the arguments exceed {COMMAND_LINE_BYTES} bytes");
    };
    let value =
        (&arguments).flatten().find_map(|text| text.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.parse().unwrap_or_else(|_| panic!("bad argument {name}={value}")))
}

/// Ends the emulator with `status`.
pub fn exit(status: u8) -> ! {
    semihosting::process::exit(status.into())
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    static PANICKING: AtomicBool = AtomicBool::new(false);
    cortex_m::interrupt::disable();
    // A panic in the middle of a log line makes the logger panic in turn.
    if !PANICKING.swap(true, Ordering::Relaxed) {
        defmt::error!("{}", defmt::Display2Format(info));
    }
    exit(PANIC_STATUS)
}

defmt::timestamp!("{=u64:us}", embassy_time::Instant::now().as_micros());
