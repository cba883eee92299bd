//! An interrupt-driven UART as a service console that never waits.

use core::task::Poll;
use embassy_futures::poll_once;
use embedded_io_async::{Read, Write};

/// The console's speed, with 8 data bits, no parity and one stop bit.
pub const BAUD: u32 = 115_200;
/// The bytes buffered in each direction.
pub const BUFFER: usize = 256;

/// Moves what has arrived into `buffer`, and returns how much. A line error counts as nothing.
pub fn read(uart: &mut impl Read, buffer: &mut [u8]) -> usize {
    match poll_once(uart.read(buffer)) {
        Poll::Ready(Ok(count)) => count,
        _ => 0,
    }
}

/// Queues as many of `bytes` as fit, and returns how many.
pub fn write(uart: &mut impl Write, bytes: &[u8]) -> usize {
    // One by one, because embassy-stm32 takes all of a slice or none of it.
    let queued = |byte: &&[u8]| matches!(poll_once(uart.write(byte)), Poll::Ready(Ok(1)));
    bytes.chunks(1).take_while(queued).count()
}
