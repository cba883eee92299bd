//! Where a cabinet is found on a bare switch, with no DHCP server.

use core::net::Ipv4Addr;

use tickstep::Cabinet;

/// A cabinet's place on the LAN. Each group is the network `10.84.group.0/24`, in which cabinet
/// `n` is host `n + 1`. Hosts from 17 up are free for service PCs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LanAddress {
    group: u8,
    cabinet: Cabinet,
}

impl LanAddress {
    /// The UDP port on which cabinets play.
    pub const PORT: u16 = 7484;

    /// The place of `cabinet` in `group`. Groups that share a switch do not hear each other.
    pub const fn new(group: u8, cabinet: Cabinet) -> Self {
        Self { group, cabinet }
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
        let [a, b, c, d] = self.ip().octets();
        [0x02, 0x00, a, b, c, d]
    }
}
