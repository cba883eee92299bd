//! One running board, and the host's ends of its connections.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::os::unix::process::ExitStatusExt;

use anyhow::{Result, bail};
use rustix::event::{PollFd, PollFlags};
use rustix::process::Signal;
use tickstep::Instant;

use super::qemu::{Qemu, Wiring};
use super::{Event, Firmware, LogLine, Uart, log};

const UARTS: [Uart; 2] = [Uart::Control, Uart::Console];
/// The most frames taken at a time, so that a board that floods cannot hold up the others.
const FRAMES_PER_TURN: usize = 64;

pub(super) struct Board {
    qemu: Qemu,
    ethernet: UnixDatagram,
    uarts: [Stream; 2],
    stdout: Stream,
    stderr: Stream,
    last_line: Option<LogLine>,
    frozen_until: Option<Instant>,
}

impl Board {
    pub(super) fn start(firmware: &Firmware, arguments: &[String]) -> Result<Self> {
        let (ethernet, far_ethernet) = UnixDatagram::pair()?;
        ethernet.set_nonblocking(true)?;
        let (control, far_control) = Stream::pair()?;
        let (console, far_console) = Stream::pair()?;
        let (stdout, far_stdout) = Stream::pair()?;
        let (stderr, far_stderr) = Stream::pair()?;
        let wiring = Wiring {
            ethernet: far_ethernet.into(),
            uarts: [far_control, far_console],
            stdout: far_stdout,
            stderr: far_stderr,
        };
        let qemu = Qemu::start(firmware.path(), arguments, wiring)?;
        let uarts = [control, console];
        Ok(Self { qemu, ethernet, uarts, stdout, stderr, last_line: None, frozen_until: None })
    }

    /// What to wait for on behalf of this board.
    pub(super) fn interests(&self) -> impl Iterator<Item = PollFd<'_>> {
        let streams = self.uarts.iter().chain([&self.stdout, &self.stderr]);
        streams.filter_map(Stream::interest).chain([PollFd::new(&self.ethernet, PollFlags::IN)])
    }

    pub(super) fn take_frames(&self, mut forward: impl FnMut(&[u8])) {
        let mut frame = [0; 2048];
        for _ in 0..FRAMES_PER_TURN {
            let Ok(length) = self.ethernet.recv(&mut frame) else { break };
            forward(&frame[..length]);
        }
    }

    pub(super) fn give_frame(&self, frame: &[u8]) {
        // A board that is not reading loses frames, as when a real one's FIFO is full.
        let _ = self.ethernet.send(frame);
    }

    pub(super) fn write(&mut self, uart: Uart, bytes: &[u8]) {
        self.uarts[uart as usize].unsent.extend(bytes);
    }

    /// Moves the bytes that can move now, and reports those from the board.
    pub(super) fn exchange(&mut self, firmware: &Firmware, mut report: impl FnMut(Event)) {
        for (stream, uart) in self.uarts.iter_mut().zip(UARTS) {
            stream.exchange();
            if !stream.received.is_empty() {
                report(Event::Serial(uart, std::mem::take(&mut stream.received)));
            }
        }
        self.stderr.exchange();
        self.stdout.exchange();
        for line in log::decode(&firmware.log_strings, &mut self.stdout.received) {
            self.last_line = Some(line.clone());
            report(Event::Log(line));
        }
    }

    pub(super) fn freeze(&mut self, until: Instant) -> Result<()> {
        self.frozen_until = self.frozen_until.max(Some(until));
        self.qemu.signal(Signal::STOP)
    }

    pub(super) fn frozen_until(&self) -> Option<Instant> {
        self.frozen_until
    }

    pub(super) fn thaw_if_due(&mut self, now: Instant) -> Result<()> {
        match self.frozen_until.take_if(|until| *until <= now) {
            Some(_) => self.qemu.signal(Signal::CONT),
            None => Ok(()),
        }
    }

    /// Whether QEMU has gone without being told to.
    pub(super) fn has_ended(&self) -> bool {
        self.stderr.closed
    }

    /// Ends QEMU and reports the board's last output. Fails if the board had crashed.
    pub(super) fn stop(mut self, firmware: &Firmware, report: impl FnMut(Event)) -> Result<()> {
        let by_itself = self.has_ended();
        let status = self.qemu.kill()?;
        self.exchange(firmware, report);
        if status.success() || (!by_itself && status.signal() == Some(Signal::KILL.as_raw())) {
            return Ok(());
        }
        let mut message = format!("QEMU ended with {status}");
        if let Some(line) = &self.last_line {
            message += &format!("\nlast log line: {line}");
        }
        for line in String::from_utf8_lossy(&self.stderr.received).lines() {
            message += &format!("\n{line}");
        }
        bail!(message)
    }
}

/// A connection that never blocks, with a buffer in each direction.
struct Stream {
    socket: UnixStream,
    received: Vec<u8>,
    unsent: VecDeque<u8>,
    closed: bool,
}

impl Stream {
    /// A stream and its far end.
    fn pair() -> io::Result<(Self, OwnedFd)> {
        let (socket, far) = UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        Ok((
            Self { socket, received: Vec::new(), unsent: VecDeque::new(), closed: false },
            far.into(),
        ))
    }

    fn interest(&self) -> Option<PollFd<'_>> {
        let writing = if self.unsent.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        (!self.closed).then(|| PollFd::new(&self.socket, PollFlags::IN | writing))
    }

    fn exchange(&mut self) {
        // A failure means that the socket is full, or that QEMU has gone, which the read shows.
        if !self.unsent.is_empty()
            && let Ok(count) = self.socket.write(self.unsent.as_slices().0)
        {
            self.unsent.drain(..count);
        }
        let outcome = self.socket.read_to_end(&mut self.received);
        self.closed = !outcome.is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
    }
}
