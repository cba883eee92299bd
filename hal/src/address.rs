//! Where a cabinet is found on a bare switch, with no DHCP server.

use core::net::Ipv4Addr;

use tickstep::Cabinet;

/// A cabinet's place on the LAN. Each group is the network `10.84.group.0/24`, in which cabinet
/// `n` is host `n + 1`. Hosts from 17 up are free for service PCs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LanAddress {
    group: u8,
    cabinet: Cabinet,
    /// Bytes 1 to 3 of its MAC address.
    mark: [u8; 3],
}

impl LanAddress {
    /// The UDP port on which cabinets play.
    pub const PORT: u16 = 7484;

    /// The place of `cabinet` in `group`. Groups that share a switch do not hear each other.
    pub const fn new(group: u8, cabinet: Cabinet) -> Self {
        Self { group, cabinet, mark: [0, 10, 84] }
    }

    /// Where a board waits until it has chosen a number: at one of the hosts 9 to 16, which no
    /// cabinet has, with a MAC address of its own. `random` picks both.
    #[doc(hidden)]
    pub const fn unnumbered(group: u8, random: u32) -> Self {
        let [host, a, b, c] = random.to_le_bytes();
        Self { group, cabinet: Cabinet::new(8 + host % 8), mark: [a | 0x80, b, c] }
    }

    /// The same place for a board that has chosen its number itself. Its MAC address differs, so
    /// that it can hear from a cabinet which an operator has given that number.
    #[must_use]
    #[doc(hidden)]
    pub const fn self_chosen(self) -> Self {
        Self { mark: [1, 10, 84], ..self }
    }

    /// Its group.
    pub const fn group(self) -> u8 {
        self.group
    }

    /// Its cabinet.
    pub const fn cabinet(self) -> Cabinet {
        self.cabinet
    }

    /// Its IPv4 address.
    pub const fn ip(self) -> Ipv4Addr {
        Ipv4Addr::new(10, 84, self.group, self.cabinet.number() + 1)
    }

    /// The broadcast address of its group.
    pub const fn broadcast(self) -> Ipv4Addr {
        Ipv4Addr::new(10, 84, self.group, 255)
    }

    /// A locally administered MAC address, for a board that has none of its own.
    pub const fn mac(self) -> [u8; 6] {
        let ([a, b, c], [.., group, host]) = (self.mark, self.ip().octets());
        [0x02, a, b, c, group, host]
    }
}
