//! Finds cabinets whose addresses a DHCP server has chosen.

use super::callees::{Answers, Failure};
use super::client::Client;
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, HashSet};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};
use tickstep::Cabinet;
use tickstep_cabinet::Key;
use tickstep_cabinet::service::{Answer, Body, Envelope, LinkPage, MAX_MESSAGE, Question};

const REPEAT: Duration = Duration::from_millis(250);
/// No more hosts than this are asked, whatever answers a broadcast.
const MOST_HOSTS: usize = 256;

/// The cabinets of `group` that answer at `everyone`: all those `named`, or else any.
pub(super) fn find(
    everyone: SocketAddr,
    group: u8,
    named: &[Cabinet],
    key: Option<Key>,
    wait: Duration,
) -> Result<Answers> {
    let mut survey = Survey::begin(everyone, key, wait)?;
    let (mut found, mut failures) = (BTreeMap::new(), Vec::new());
    while (named.is_empty() || named.iter().any(|it| !found.contains_key(it)))
        && let Some(address) = survey.next_host()?
    {
        match ask(address, key, wait) {
            Ok((client, page))
                if page.group == group && (named.is_empty() || named.contains(&page.cabinet)) =>
            {
                eprintln!("cabinet {} is at {}", page.cabinet, address.ip());
                let number = page.cabinet;
                if found.insert(number, (client, page)).is_some() {
                    let error = format!("two cabinets of group {group} have the number {number}");
                    failures.push(Failure::new(number, error));
                }
            }
            Ok(_) => {}
            // It may well be of another group, so this is no failure.
            Err(error) => eprintln!("a cabinet at {} is left out: {error:#}", address.ip()),
        }
    }
    let place = everyone.ip();
    let hint = "does `link` at its console show a lease on this machine's network?";
    ensure!(
        !(named.is_empty() && found.is_empty()),
        "no cabinet of group {group} answers at {place}: {hint}"
    );
    for &cabinet in named.iter().filter(|it| !found.contains_key(it)) {
        let error =
            format!("cabinet {cabinet} of group {group} does not answer at {place}: {hint}");
        failures.push(Failure::new(cabinet, error));
    }
    let pages = found.into_iter().map(|(it, (client, page))| (it, client, page)).collect();
    Ok(Answers { pages, failures })
}

fn ask(address: SocketAddr, key: Option<Key>, wait: Duration) -> Result<(Client, LinkPage)> {
    let mut client = Client::new(address, key)?;
    let page = client.page(wait)?.context("it stopped answering")?;
    Ok((client, page))
}

/// A question without a token, again and again. Every cabinet has some answer to that.
struct Survey {
    socket: UdpSocket,
    everyone: SocketAddr,
    question: Vec<u8>,
    heard: HashSet<SocketAddr>,
    ask_at: Instant,
    /// Time spent with a host that it has found does not count.
    left: Duration,
}

impl Survey {
    fn begin(everyone: SocketAddr, key: Option<Key>, left: Duration) -> Result<Self> {
        let own =
            if everyone.ip().is_loopback() { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
        let socket = UdpSocket::bind((own, 0)).context("cannot open a UDP socket")?;
        socket.set_broadcast(true)?;
        let mut buffer = [0; MAX_MESSAGE];
        let question = Envelope { id: 0, token: 0 }.seal(&Question::Status, key, &mut buffer);
        let question = question.expect("a question fits").to_vec();
        Ok(Self { socket, everyone, question, heard: HashSet::new(), ask_at: Instant::now(), left })
    }

    fn next_host(&mut self) -> Result<Option<SocketAddr>> {
        let mut buffer = [0; MAX_MESSAGE];
        while !self.left.is_zero() && self.heard.len() < MOST_HOSTS {
            let now = Instant::now();
            if now >= self.ask_at {
                self.socket.send_to(&self.question, self.everyone).with_context(|| {
                    format!("cannot send to {}; name the network with --broadcast", self.everyone)
                })?;
                self.ask_at = now + REPEAT;
            }
            self.socket.set_read_timeout(Some(self.left.min(self.ask_at - now)))?;
            let received = self.socket.recv_from(&mut buffer);
            self.left = self.left.saturating_sub(now.elapsed());
            if let Ok((length, from)) = received
                && buffer[..length].starts_with(&Answer::MAGIC)
                && self.heard.insert(from)
            {
                return Ok(Some(from));
            }
        }
        Ok(None)
    }
}
