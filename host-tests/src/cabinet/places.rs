//! Where cabinets listen.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, ToSocketAddrs};
use tickstep::Cabinet;
use tickstep_cabinet::Key;
use tickstep_hal::LanAddress;

/// Cabinets are numbered below this.
pub(crate) const NUMBERS: u8 = 8;

/// Where to find each cabinet, and the key to it. By default all are on this machine.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Places {
    /// On this machine cabinet N plays on PORT + 2N, and is serviced on the next port
    #[arg(long, default_value_t = LanAddress::PORT, value_parser = clap::value_parser!(u16).range(1..=65520))]
    pub port: u16,
    /// The cabinets are on a switch, at 10.84.GROUP.1 and up; give this machine an address there
    #[arg(long, value_name = "GROUP", conflicts_with = "port")]
    pub lan: Option<u8>,
    /// Cabinet N plays at this address instead, and is serviced on the next port (repeatable)
    #[arg(long, value_name = "N=HOST:PORT", value_parser = placed)]
    pub address: Vec<(Cabinet, SocketAddrV4)>,
    /// The cabinets' key, 32 hexadecimal digits
    #[arg(long, value_name = "HEX", env = "TICKSTEP_KEY", hide_env_values = true)]
    pub key: Option<Key>,
}

impl Places {
    /// All on this machine, from `port` up, without a key.
    pub const fn local(port: u16) -> Self {
        Self { port, lan: None, address: Vec::new(), key: None }
    }

    /// Where `cabinet` plays.
    pub fn game(&self, cabinet: Cabinet) -> SocketAddr {
        let given = self.address.iter().rfind(|(number, _)| *number == cabinet);
        let local_port = self.port.saturating_add(2 * u16::from(cabinet.number()));
        match (given, self.lan) {
            (Some(&(_, address)), _) => address.into(),
            (None, Some(group)) => (LanAddress::new(group, cabinet).ip(), LanAddress::PORT).into(),
            (None, None) => (Ipv4Addr::LOCALHOST, local_port).into(),
        }
    }

    /// Where `cabinet` answers `status` and `pull`.
    pub fn service(&self, cabinet: Cabinet) -> SocketAddr {
        let game = self.game(cabinet);
        SocketAddr::new(game.ip(), game.port().saturating_add(1))
    }
}

pub(crate) fn everyone() -> impl Iterator<Item = Cabinet> {
    (0..NUMBERS).map(Cabinet::new)
}

pub(crate) fn number(text: &str) -> Result<Cabinet, String> {
    let number = text.trim().parse().ok().filter(|&number| number < NUMBERS);
    number.map(Cabinet::new).ok_or_else(|| "a cabinet's number is 0 to 7".into())
}

fn placed(text: &str) -> Result<(Cabinet, SocketAddrV4), String> {
    let (cabinet, address) = text.split_once('=').ok_or("write it as N=HOST:PORT")?;
    let cabinet = number(cabinet)?;
    let mut found = address.to_socket_addrs().map_err(|error| error.to_string())?;
    let usable = found.find_map(|address| match address {
        SocketAddr::V4(address) if (1..u16::MAX).contains(&address.port()) => Some(address),
        _ => None,
    });
    Ok((cabinet, usable.ok_or("give an IPv4 host and a port from 1 to 65534")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_given_address_comes_before_the_lan_and_that_before_this_machine() {
        let mut places = Places::local(9000);
        let service = |places: &Places| places.service(Cabinet::new(2)).to_string();
        assert_eq!(service(&places), "127.0.0.1:9005");
        places.lan = Some(3);
        assert_eq!(service(&places), format!("10.84.3.3:{}", tickstep_cabinet::SERVICE_PORT));
        places.address.push(placed("2=127.0.0.9:80").unwrap());
        assert_eq!(service(&places), "127.0.0.9:81");
    }

    #[test]
    fn a_wrong_address_is_refused() {
        for text in ["127.0.0.1:80", "8=127.0.0.1:80", "1=127.0.0.1", "1=127.0.0.1:65535"] {
            assert!(placed(text).is_err(), "{text}");
        }
    }
}
