//! A null-modem cable between two pseudo-terminals, which are `tty0` and `tty1` in a directory.

use serial2::SerialPort;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, io};

/// A pseudo-terminal with a fixed name, as udev gives one to a USB adapter.
pub struct Adapter {
    name: PathBuf,
    line: SerialPort,
    /// Held open, so that the line stays up while no cabinet has it.
    _terminal: SerialPort,
}

impl Adapter {
    pub fn new(name: PathBuf) -> Self {
        let (mut line, terminal) = SerialPort::pair().unwrap();
        line.set_read_timeout(Duration::from_millis(20)).unwrap();
        line.set_write_timeout(Duration::from_millis(20)).unwrap();
        let path = fs::read_link(format!("/proc/self/fd/{}", terminal.as_raw_fd())).unwrap();
        std::os::unix::fs::symlink(path, &name).unwrap();
        Self { name, line, _terminal: terminal }
    }

    /// Reads what the cabinet has sent.
    pub fn read(&self, buffer: &mut [u8]) -> usize {
        match self.line.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => 0,
            outcome => outcome.unwrap(),
        }
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        // First, since the terminal's number may next be given to a stranger.
        fs::remove_file(&self.name).ok();
    }
}

#[derive(Clone, Copy, Default)]
pub enum Condition {
    #[default]
    Sound,
    /// One byte in a hundred is changed, lost or doubled.
    Noisy,
    Cut,
}

#[derive(Default)]
struct Shared {
    condition: Mutex<Condition>,
    spoilt_bytes: AtomicUsize,
    removed: AtomicBool,
}

/// Dropping it takes both adapters away.
pub struct Cable {
    shared: Arc<Shared>,
    relays: Vec<JoinHandle<()>>,
}

impl Cable {
    /// It carries so many bytes a second each way. The rest waits in the terminals' buffers.
    pub fn new(directory: impl AsRef<Path>, rate: u32) -> Self {
        let ends = ["tty0", "tty1"].map(|name| Adapter::new(directory.as_ref().join(name)));
        let (ends, shared) = (Arc::new(ends), Arc::<Shared>::default());
        let spawn = |from: usize| {
            let (ends, shared) = (ends.clone(), shared.clone());
            thread::spawn(move || relay(&ends[from], &ends[1 - from], rate, &shared))
        };
        Self { relays: vec![spawn(0), spawn(1)], shared }
    }

    pub fn set(&self, condition: Condition) {
        *self.shared.condition.lock().unwrap() = condition;
    }

    pub fn spoilt_bytes(&self) -> usize {
        self.shared.spoilt_bytes.load(Relaxed)
    }
}

impl Drop for Cable {
    fn drop(&mut self) {
        self.shared.removed.store(true, Relaxed);
        self.relays.drain(..).for_each(|relay| drop(relay.join()));
    }
}

fn relay(from: &Adapter, to: &Adapter, rate: u32, shared: &Shared) {
    /// So much of a late wake-up is made up for, or the line would be slower than its rate.
    const GRACE: Duration = Duration::from_millis(4);
    let (mut random, mut idle_at) = (fastrand::Rng::with_seed(1), Instant::now());
    let mut buffer = vec![0; (rate / 200) as usize];
    while !shared.removed.load(Relaxed) {
        let count = from.read(&mut buffer);
        idle_at = idle_at.max(Instant::now() - GRACE) + Duration::from_secs(count as u64) / rate;
        thread::sleep(idle_at.saturating_duration_since(Instant::now()));
        let (condition, mut passed) = (*shared.condition.lock().unwrap(), Vec::new());
        for &byte in &buffer[..count] {
            match (condition, random.u32(..300)) {
                (Condition::Cut, _) | (Condition::Noisy, 0) => {}
                (Condition::Noisy, 1) => passed.push(byte ^ random.u8(1..)),
                (Condition::Noisy, 2) => passed.extend([byte; 2]),
                _ => {
                    passed.push(byte);
                    continue;
                }
            }
            shared.spoilt_bytes.fetch_add(1, Relaxed);
        }
        // What nobody reads is lost, as on a wire.
        to.line.write_all(&passed).ok();
    }
}
