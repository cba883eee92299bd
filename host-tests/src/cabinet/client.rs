//! The tool's end of a cabinet's service port.

use crate::interrupt;
use anyhow::{Context, Result, bail, ensure};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};
use tickstep_cabinet::Key;
use tickstep_cabinet::service::{
    Answer, BURST, Envelope, File, Gap, LISTED, LinkPage, MAX_MESSAGE, PIECE, Question, Unopened,
    VERSION,
};

/// The wait before asking again. It doubles each time, since a cabinet may just be slow to read.
const FIRST_RETRY: Duration = Duration::from_millis(200);
const LAST_RETRY: Duration = Duration::from_secs(2);
/// Finding a place in a file can take a board seconds.
const FILE_PATIENCE: Duration = Duration::from_secs(30);
/// No cabinet's flash is larger.
const MAX_FILE: usize = 64 << 20;

pub(super) struct Client {
    socket: UdpSocket,
    key: Option<Key>,
    envelope: Envelope,
}

impl Client {
    pub fn new(address: SocketAddr, key: Option<Key>) -> Result<Self> {
        let own =
            if address.ip().is_loopback() { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
        let socket = UdpSocket::bind((own, 0)).context("cannot open a UDP socket")?;
        socket.connect(address).context("this machine has no address on that network")?;
        Ok(Self { socket, key, envelope: Envelope { id: 0, token: 0 } })
    }

    /// `None` if nobody answers.
    pub fn page(&mut self, patience: Duration) -> Result<Option<LinkPage>> {
        self.ask(Question::Status, patience, |answer| match answer {
            Answer::Status(page) => Some(page),
            _ => None,
        })
    }

    pub fn list(&mut self, interrupt: bool) -> Result<Vec<File>> {
        let (mut all, mut from) = (Vec::new(), 0);
        loop {
            let part = self.ask(Question::List { from, interrupt }, FILE_PATIENCE, |answer| {
                if let Answer::Files(files) = answer { Some(files) } else { None }
            })?;
            let part = part.context("it stopped answering")?;
            all.extend_from_slice(&part);
            match part.get(LISTED - 1).and_then(|last| last.number.checked_add(1)) {
                Some(next) if next > from => from = next,
                _ => return Ok(all),
            }
        }
    }

    /// What damage has taken from its files. A cabinet of release 0.1.0 cannot be asked.
    pub fn gaps(&mut self, interrupt: bool) -> Result<Vec<Gap>> {
        let gaps = self.ask(Question::Gaps { interrupt }, FILE_PATIENCE, |answer| {
            if let Answer::Gaps(gaps) = answer { Some(gaps.to_vec()) } else { None }
        })?;
        gaps.context("it stopped answering")
    }

    /// The file as long as it was when listed. `progress` is told of every so many bytes.
    pub fn read(&mut self, file: File, interrupt: bool, progress: &dyn Fn(u64)) -> Result<Vec<u8>> {
        let (number, length) = (file.number, file.length as usize);
        let question = |offset| Question::Read { number, offset, interrupt };
        let bytes = self.read_pieces(&question, length.min(MAX_FILE), progress)?;
        ensure!(bytes.len() == length, "it was overwritten; pull again");
        Ok(bytes)
    }

    /// What can be played of a recording after a gap, which may be nothing.
    pub fn read_after(&mut self, gap: Gap, interrupt: bool) -> Result<Vec<u8>> {
        let (number, start) = (gap.number, gap.offset.saturating_add(gap.length));
        let question = |offset| Question::ReadAfter { number, start, offset, interrupt };
        self.read_pieces(&question, MAX_FILE, &drop)
    }

    /// Reads up to `length` bytes. What the cabinet cannot find has ended.
    fn read_pieces(
        &mut self,
        question: &dyn Fn(u32) -> Question,
        length: usize,
        progress: &dyn Fn(u64),
    ) -> Result<Vec<u8>> {
        let (mut whole, mut ended) = (Vec::new(), false);
        while whole.len() < length && !ended {
            ensure!(!interrupt::is_requested(), "interrupted");
            let from = whole.len();
            let burst = self.ask(question(from as u32), FILE_PATIENCE, |answer| {
                let Answer::Piece { offset, bytes } = answer else {
                    return (answer == Answer::Unreadable).then_some(true);
                };
                if offset as usize != whole.len() {
                    // One was lost. What follows it is asked for again, at once.
                    return (offset as usize > whole.len() && whole.len() > from).then_some(false);
                }
                whole.extend_from_slice(bytes);
                let ended = bytes.len() < PIECE;
                (ended || whole.len() >= from + BURST * PIECE).then_some(ended)
            })?;
            ended = burst.context("it stopped answering")?;
            progress((whole.len().min(length) - from) as u64);
        }
        whole.truncate(length);
        Ok(whole)
    }

    /// Repeats `question` until `take` makes something of an answer, or `patience` runs out.
    fn ask<T>(
        &mut self,
        question: Question,
        patience: Duration,
        mut take: impl FnMut(Answer<'_>) -> Option<T>,
    ) -> Result<Option<T>> {
        self.envelope.id += 1;
        let (began, mut buffer) = (Instant::now(), [0; MAX_MESSAGE]);
        let (mut ask_at, mut retry) = (Duration::ZERO, FIRST_RETRY);
        while let Some(left) = patience.checked_sub(began.elapsed()) {
            if began.elapsed() >= ask_at {
                let datagram = self.envelope.seal(&question, self.key, &mut buffer);
                // A closed port or a missing host shows as an error here or below, and is silence.
                self.socket.send(datagram.expect("a question fits")).ok();
                (ask_at, retry) = (began.elapsed() + retry, LAST_RETRY.min(2 * retry));
            }
            let nap = left.min(ask_at.saturating_sub(began.elapsed()));
            self.socket.set_read_timeout(Some(nap.max(Duration::from_millis(1))))?;
            let Ok(length) = self.socket.recv(&mut buffer) else { continue };
            match self.open(&buffer[..length])? {
                Some((envelope, Answer::Challenge)) if envelope != self.envelope => {
                    (self.envelope, ask_at, retry) = (envelope, Duration::ZERO, FIRST_RETRY);
                }
                Some((_, Answer::Busy)) => bail!(
                    "people are playing, and reading the flash would make the match stutter; \
                     wait until half a minute after they stop, or give --interrupt"
                ),
                Some((_, answer)) => {
                    let is_unreadable = answer == Answer::Unreadable;
                    if let Some(taken) = take(answer) {
                        return Ok(Some(taken));
                    }
                    ensure!(!is_unreadable, "it cannot read that from its flash");
                }
                None => {}
            }
        }
        Ok(None)
    }

    /// An answer to the present question, if the datagram is one.
    fn open<'d>(&self, datagram: &'d [u8]) -> Result<Option<(Envelope, Answer<'d>)>> {
        if let Ok((envelope, Answer::WrongKey)) = Envelope::open(datagram, None)
            && envelope.id == self.envelope.id
        {
            match self.key {
                Some(_) => bail!("it has another key, or none"),
                None => bail!("it has a key; give that with --key or in TICKSTEP_KEY"),
            }
        }
        match Envelope::open(datagram, self.key) {
            Err(Unopened::Version(theirs)) => bail!(
                "it speaks version {theirs} of the service protocol and this tool {VERSION}; \
                 use the tool that was built with its firmware"
            ),
            opened => Ok(opened.ok().filter(|(envelope, _)| envelope.id == self.envelope.id)),
        }
    }
}
