//! The device as `SerialLink` wants it: an `embedded-io` port that never waits.

use super::Device;
use super::pace::Pace;
use embedded_io::{ErrorKind, ErrorType, Read, ReadReady, Write, WriteReady};
use std::collections::VecDeque;
use std::time::{Duration, Instant};
use tickstep_hal::Clock;

pub struct Port<'a> {
    device: &'a Device,
    arrived: VecDeque<u8>,
    pace: Pace,
    origin: Instant,
}

impl<'a> Port<'a> {
    pub fn new(device: &'a Device) -> Self {
        let origin = Instant::now();
        Self { device, arrived: VecDeque::new(), pace: Pace::new(device.baud(), origin), origin }
    }

    /// Returns when there is something to read, or after `longest` at the latest.
    pub fn await_bytes(&mut self, longest: Duration) {
        if self.arrived.is_empty() {
            self.arrived = self.device.receive(longest).into();
        }
    }
}

impl Clock for Port<'_> {
    fn now(&self) -> tickstep::Instant {
        tickstep::Instant::default() + self.origin.elapsed()
    }
}

impl ErrorType for Port<'_> {
    type Error = ErrorKind;
}

impl ReadReady for Port<'_> {
    fn read_ready(&mut self) -> Result<bool, ErrorKind> {
        self.await_bytes(Duration::ZERO);
        Ok(!self.arrived.is_empty())
    }
}

impl Read for Port<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        std::io::Read::read(&mut self.arrived, buffer).map_err(|_| ErrorKind::Other)
    }
}

impl WriteReady for Port<'_> {
    fn write_ready(&mut self) -> Result<bool, ErrorKind> {
        Ok(self.pace.room(Instant::now()) > 0)
    }
}

impl Write for Port<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let now = Instant::now();
        let count = bytes.len().min(self.pace.room(now));
        if !self.device.send(&bytes[..count]) {
            return Err(ErrorKind::WriteZero);
        }
        self.pace.note_written(count, now);
        Ok(count)
    }

    fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use serial2::SerialPort;
    use std::os::fd::AsRawFd;
    use tickstep::Destination;
    use tickstep_hal::{Link, SerialLink};

    /// Sends all that it can for so long, to a pseudo-terminal that nobody reads meanwhile.
    /// Returns how many bytes that holds in the end, and whether the device is still in use.
    fn flood(baud: u32, duration: Duration) -> (usize, bool) {
        let (mut line, terminal) = SerialPort::pair().unwrap();
        let path = format!("/proc/self/fd/{}", terminal.as_raw_fd());
        let device = Device::open(path.as_ref(), baud).unwrap();
        let (mut link, began) = (SerialLink::new(Port::new(&device)), Instant::now());
        while began.elapsed() < duration {
            link.send(Destination::Everyone, &[1; 500]);
            std::thread::sleep(Duration::from_millis(1));
        }
        let present = device.is_present();
        line.set_read_timeout(Duration::from_millis(300)).unwrap();
        (std::iter::from_fn(|| line.read(&mut [0; 4096]).ok()).sum(), present)
    }

    #[test]
    fn the_system_is_given_no_more_than_the_line_carries() {
        let (held, _) = flood(9600, Duration::from_millis(250));
        // A quarter of a second and the lead are 259 bytes.
        assert!((1..400).contains(&held), "{held}");
    }

    #[test]
    fn a_stuck_line_is_not_taken_for_a_missing_device() {
        assert!(flood(4_000_000, Duration::from_millis(700)).1);
    }
}
