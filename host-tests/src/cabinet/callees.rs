//! Which cabinets a command asks, and what it says of those that it cannot serve.

use super::client::Client;
use super::places::{self, Places};
use super::search;
use anyhow::{Result, bail, ensure};
use serde::Serialize;
use std::net::Ipv4Addr;
use std::time::Duration;
use std::{fmt, thread};
use tickstep::Cabinet;
use tickstep_cabinet::SERVICE_PORT;
use tickstep_cabinet::service::LinkPage;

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

/// What came of calling.
#[derive(Default)]
pub(super) struct Answers {
    pub pages: Vec<(Cabinet, Client, LinkPage)>,
    pub failures: Vec<Failure>,
}

/// A cabinet that could not be served, or not wholly.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Failure {
    cabinet: Cabinet,
    error: String,
}

impl Failure {
    pub fn new(cabinet: Cabinet, error: impl fmt::Display) -> Self {
        Self { cabinet, error: format!("{error:#}") }
    }

    /// The error of a command that these have defeated.
    pub fn join(failures: &[Self]) -> anyhow::Error {
        anyhow::Error::msg(Vec::from_iter(failures.iter().map(Self::to_string)).join("\n"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.error)
    }
}

impl Callees {
    /// Asks all at once for their link pages. It is an error if none gives one.
    pub fn call(&self) -> Result<Answers> {
        let answers = match self.dhcp {
            Some(group) => {
                let everyone = (self.broadcast, SERVICE_PORT).into();
                search::find(everyone, group, &self.cabinets, self.places.key, self.wait)?
            }
            None => self.call_places(),
        };
        match (&answers.pages[..], &answers.failures[..]) {
            ([], []) => bail!(
                "no cabinet answers from {} up; for boards give --lan GROUP or --dhcp GROUP",
                self.places.service(Cabinet::new(0))
            ),
            ([], failures) => Err(Failure::join(failures)),
            _ => Ok(answers),
        }
    }

    /// For after the others have been served: it is an error if one that was named has not.
    pub fn insist(&self, failures: &[Failure]) -> Result<()> {
        if self.cabinets.is_empty() || failures.is_empty() {
            Ok(())
        } else {
            Err(Failure::join(failures))
        }
    }

    fn call_places(&self) -> Answers {
        let (named, mut answers) = (!self.cabinets.is_empty(), Answers::default());
        let call = |cabinet| {
            let mut client = Client::new(self.places.service(cabinet), self.places.key)?;
            let page = client.page(self.wait)?;
            ensure!(page.is_some() || !named, "no answer; is it on, and is that its address?");
            Ok(page.map(|page| (cabinet, client, page)))
        };
        thread::scope(|scope| {
            let asked = places::everyone().filter(|it| !named || self.cabinets.contains(it));
            let calls: Vec<_> = asked.map(|it| (it, scope.spawn(move || call(it)))).collect();
            for (cabinet, thread) in calls {
                match thread.join().expect("a call does not panic") {
                    Ok(page) => answers.pages.extend(page),
                    Err(error) => {
                        let who = format!("cabinet {cabinet} at {}", self.places.service(cabinet));
                        answers.failures.push(Failure::new(cabinet, error.context(who)));
                    }
                }
            }
        });
        answers
    }
}
