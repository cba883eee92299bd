//! The tool's end of a cabinet's service port.

use super::places::{self, Places};
use super::search;
use anyhow::{Context, Result, bail, ensure};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};
use tickstep::Cabinet;
use tickstep_cabinet::service::{
    Answer, BURST, Envelope, File, LISTED, LinkPage, MAX_MESSAGE, PIECE, Question, Unopened,
    VERSION,
};
use tickstep_cabinet::{Key, SERVICE_PORT};

/// The wait before asking again. It doubles each time, since a cabinet may just be slow to read.
const FIRST_RETRY: Duration = Duration::from_millis(200);
const LAST_RETRY: Duration = Duration::from_secs(2);
/// Finding a place in a file can take a board seconds.
const FILE_PATIENCE: Duration = Duration::from_secs(30);

/// Which cabinets to ask.
#[derive(Clone, Debug, clap::Args)]
pub(super) struct Callees {
    /// Cabinet numbers, all of which must answer [default: whichever answer]
    #[arg(value_name = "NUMBER", value_parser = places::number)]
    cabinets: Vec<Cabinet>,
    #[command(flatten)]
    places: Places,
    /// The cabinets of this group have leases on this machine's network; a broadcast finds them
    #[arg(long, value_name = "GROUP", conflicts_with_all = ["port", "lan", "address"])]
    dhcp: Option<u8>,
    /// That network's broadcast address, for a machine that is on several
    #[arg(long, value_name = "ADDRESS", requires = "dhcp", default_value_t = Ipv4Addr::BROADCAST)]
    broadcast: Ipv4Addr,
    /// How long to wait for a cabinet to answer
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = super::seconds)]
    wait: Duration,
}

impl Callees {
    /// Asks all at once for their link pages.
    pub fn call(&self) -> Result<Vec<(Cabinet, Client, LinkPage)>> {
        if let Some(group) = self.dhcp {
            let everyone = (self.broadcast, SERVICE_PORT).into();
            return search::find(everyone, group, &self.cabinets, self.places.key, self.wait);
        }
        let named = !self.cabinets.is_empty();
        let call = |cabinet| {
            let address = self.places.service(cabinet);
            let mut client = Client::new(address, self.places.key)?;
            let page = client.page(self.wait)?;
            ensure!(page.is_some() || !named, "no answer; is it on, and is that its address?");
            Ok(page.map(|page| (cabinet, client, page)))
        };
        let found: Result<Vec<_>> = thread::scope(|scope| {
            let asked = places::everyone().filter(|it| !named || self.cabinets.contains(it));
            let calls: Vec<_> = asked.map(|it| (it, scope.spawn(move || call(it)))).collect();
            let answers = calls.into_iter().map(|(cabinet, thread)| {
                let answer = thread.join().expect("a call does not panic");
                answer.with_context(|| {
                    format!("cabinet {cabinet} at {}", self.places.service(cabinet))
                })
            });
            answers.filter_map(Result::transpose).collect()
        });
        let (found, first) = (found?, self.places.service(Cabinet::new(0)));
        ensure!(
            !found.is_empty(),
            "no cabinet answers from {first} up; for boards give --lan GROUP or --dhcp GROUP"
        );
        Ok(found)
    }
}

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

    /// The file as long as it was when listed. `progress` is told of every so many bytes.
    pub fn read(&mut self, file: File, interrupt: bool, progress: impl Fn(u64)) -> Result<Vec<u8>> {
        let (mut whole, length) = (Vec::new(), file.length as usize);
        while whole.len() < length {
            let from = whole.len();
            let question = Question::Read { number: file.number, offset: from as u32, interrupt };
            let ended = self.ask(question, FILE_PATIENCE, |answer| {
                let Answer::Piece { offset, bytes } = answer else { return None };
                if offset as usize != whole.len() {
                    // One was lost. What follows it is asked for again, at once.
                    return (offset as usize > whole.len() && whole.len() > from).then_some(false);
                }
                whole.extend_from_slice(bytes);
                let ended = bytes.len() < PIECE;
                (ended || whole.len() >= from + BURST * PIECE).then_some(ended)
            })?;
            let ended = ended.context("it stopped answering")?;
            ensure!(!ended || whole.len() >= length, "the file was overwritten; pull again");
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
                Some((_, Answer::Unreadable)) => bail!("it cannot read that from its flash"),
                Some((_, answer)) => {
                    if let Some(taken) = take(answer) {
                        return Ok(Some(taken));
                    }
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
