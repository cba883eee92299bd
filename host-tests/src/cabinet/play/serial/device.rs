//! A serial device, kept open by threads of its own: a driver may block in any call, even to close.

use anyhow::{Context, Result, ensure};
use serial2::{KeepSettings, SerialPort};
use std::io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;
use std::{io, thread};

/// The longest that a thread waits for the driver, and the time between two tries to open it again.
const PATIENCE: Duration = Duration::from_millis(200);
/// How many pieces may be on their way between two threads.
const PIECES: usize = 16;

pub struct Device {
    baud: u32,
    incoming: Receiver<Vec<u8>>,
    outgoing: SyncSender<Vec<u8>>,
    present: Arc<AtomicBool>,
}

impl Device {
    /// The device has to be there now. If it goes later, it is opened again when it is back.
    pub fn open(path: &Path, baud: u32) -> Result<Self> {
        let port = open_port(path, baud)
            .with_context(|| format!("cannot use {} as a serial line", path.display()))?;
        let (arrivals, incoming) = mpsc::sync_channel(PIECES);
        let (outgoing, departures) = mpsc::sync_channel(PIECES);
        let present = Arc::new(AtomicBool::new(true));
        let keeper =
            Keeper { path: path.into(), baud, arrivals, departures, present: present.clone() };
        thread::Builder::new().spawn(move || keeper.run(port))?;
        Ok(Self { baud, incoming, outgoing, present })
    }

    pub fn baud(&self) -> u32 {
        self.baud
    }

    pub fn is_present(&self) -> bool {
        self.present.load(Ordering::Relaxed)
    }

    /// Returns whether the bytes were taken. Without a device they are taken and lost.
    pub fn send(&self, bytes: &[u8]) -> bool {
        !self.is_present() || self.outgoing.try_send(bytes.to_vec()).is_ok()
    }

    /// The next bytes to arrive within `longest`, or none.
    pub fn receive(&self, longest: Duration) -> Vec<u8> {
        if cfg!(windows) && !longest.is_zero() {
            // There a wait on a channel ends only every 15.6 ms, but a sleep has a finer timer.
            thread::sleep(longest.min(Duration::from_millis(1)));
            return self.incoming.try_recv().unwrap_or_default();
        }
        self.incoming.recv_timeout(longest).unwrap_or_default()
    }
}

/// Eight data bits, no parity, one stop bit and no flow control.
fn open_port(path: &Path, baud: u32) -> Result<SerialPort> {
    // The settings are changed only once it is sure that nobody else is playing on it.
    let mut port = SerialPort::open(path, KeepSettings).map_err(explain)?;
    ensure!(claim(&port)?, "another program is using it");
    let mut settings = port.get_configuration()?;
    settings.set_raw();
    settings
        .set_baud_rate(baud)
        .and_then(|()| port.set_configuration(&settings))
        .with_context(|| format!("it cannot be set to {baud} baud"))?;
    port.set_read_timeout(PATIENCE)?;
    port.set_write_timeout(PATIENCE)?;
    port.discard_buffers()?;
    Ok(port)
}

fn explain(error: io::Error) -> anyhow::Error {
    #[cfg(unix)]
    if error.raw_os_error() == Some(rustix::io::Errno::NOTTY.raw_os_error()) {
        return anyhow::anyhow!("it is not a terminal device");
    }
    error.into()
}

/// Takes the advisory lock, which lasts as long as `port`. Returns false if another has it.
#[cfg(unix)]
fn claim(port: &SerialPort) -> io::Result<bool> {
    let file = std::fs::File::from(std::os::fd::OwnedFd::from(port.try_clone()?));
    Ok(!matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)))
}

/// Windows opens a port for one program only.
#[cfg(not(unix))]
fn claim(_: &SerialPort) -> io::Result<bool> {
    Ok(true)
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), TimedOut | WouldBlock | Interrupted)
}

/// The threads' side of a [`Device`]. It ends when that is dropped.
struct Keeper {
    path: PathBuf,
    baud: u32,
    arrivals: SyncSender<Vec<u8>>,
    departures: Receiver<Vec<u8>>,
    present: Arc<AtomicBool>,
}

impl Keeper {
    fn run(self, first: SerialPort) {
        let mut opened = Some(first);
        while Arc::strong_count(&self.present) > 1 {
            // It is closed before the pause, or an adapter would come back under another name.
            if let Some(port) = opened.take() {
                self.carry(&port);
            }
            thread::sleep(PATIENCE);
            self.departures.try_iter().for_each(drop);
            opened = open_port(&self.path, self.baud).ok();
        }
    }

    /// Moves bytes both ways, until either way ends.
    fn carry(&self, port: &SerialPort) {
        let (present, arrivals) = (&*self.present, &self.arrivals);
        present.store(true, Ordering::Relaxed);
        let repeat = |step: &dyn Fn() -> bool| {
            while present.load(Ordering::Relaxed) && step() {}
            present.store(false, Ordering::Relaxed);
        };
        thread::scope(|scope| {
            scope.spawn(|| repeat(&|| read_piece(port, arrivals)));
            repeat(&|| write_piece(port, &self.departures));
        });
    }
}

/// Returns whether to go on.
fn read_piece(port: &SerialPort, arrivals: &SyncSender<Vec<u8>>) -> bool {
    let mut buffer = [0; 512];
    match port.read(&mut buffer) {
        Ok(count) => count > 0 && arrivals.send(buffer[..count].to_vec()).is_ok(),
        Err(error) => is_passing(&error),
    }
}

/// Returns whether to go on.
fn write_piece(port: &SerialPort, departures: &Receiver<Vec<u8>>) -> bool {
    let piece = match departures.recv_timeout(PATIENCE) {
        Ok(piece) => piece,
        Err(error) => return error == RecvTimeoutError::Timeout,
    };
    match port.write_all(&piece) {
        Ok(()) => true,
        // The line is stuck, and what the driver holds would be stale by the time that it moves.
        Err(error) => is_passing(&error) && port.discard_output_buffer().is_ok(),
    }
}
