//! Which MAC address each IPv4 address was last heard from.

use core::net::Ipv4Addr;

use tickstep::Cabinet;

use crate::LanAddress;

pub(super) type Mac = [u8; 6];

const BROADCAST: Mac = [0xff; 6];
/// How many hosts other than the group's cabinets are remembered.
const GUESTS: usize = 4;

/// Entries never expire, and every cabinet has its own, which no other host can take.
pub(super) struct Neighbours {
    first_cabinet: Ipv4Addr,
    cabinets: [Mac; Cabinet::COUNT],
    /// Newest first.
    guests: [(Ipv4Addr, Mac); GUESTS],
}

impl Neighbours {
    pub(super) fn new(group: u8) -> Self {
        Self {
            first_cabinet: LanAddress::new(group, Cabinet::new(0)).ip(),
            cabinets: [BROADCAST; Cabinet::COUNT],
            guests: [(Ipv4Addr::UNSPECIFIED, BROADCAST); GUESTS],
        }
    }

    pub(super) fn learn(&mut self, ip: Ipv4Addr, mac: Mac) {
        if let Some(cabinet) = self.cabinet(ip) {
            self.cabinets[cabinet.index()] = mac;
        } else if !is_for_many(ip) {
            let replaced = self.guests.iter().position(|guest| guest.0 == ip).unwrap_or(GUESTS - 1);
            self.guests.copy_within(..replaced, 1);
            self.guests[0] = (ip, mac);
        }
    }

    /// Where to send a packet for `ip`. A host not heard yet is reached by sending to all, as a
    /// switch does; the others discard the packet by its IP address.
    pub(super) fn mac(&self, ip: Ipv4Addr) -> Mac {
        match self.cabinet(ip) {
            Some(cabinet) => self.cabinets[cabinet.index()],
            None => {
                self.guests.iter().find(|guest| guest.0 == ip).map_or(BROADCAST, |guest| guest.1)
            }
        }
    }

    fn cabinet(&self, ip: Ipv4Addr) -> Option<Cabinet> {
        let number = ip.to_bits().wrapping_sub(self.first_cabinet.to_bits());
        Cabinet::checked(number.try_into().ok()?)
    }
}

/// No host sends from such an address; to learn one would divert broadcasts.
fn is_for_many(ip: Ipv4Addr) -> bool {
    ip.octets()[3] == 255 || ip.is_multicast()
}
