//! Shows the stack, which knows only its fixed address, those who call the leased one.

use crate::LanAddress;
use core::net::Ipv4Addr;
use smoltcp::wire::{
    EthernetAddress, EthernetFrame, EthernetProtocol, IpProtocol, Ipv4Cidr, Ipv4Packet, UdpPacket,
};
use tickstep::Cabinet;

/// So many hosts can be served at the leased address at once.
const CALLERS: usize = 4;
/// The service port. Other broadcasts are a shared network's chatter.
const BROADCAST_PORT: u16 = LanAddress::PORT + 1;

/// A packet whose checksum is wrong.
pub(super) struct Damaged;

pub(super) struct Translator {
    fixed: LanAddress,
    lease: Option<Ipv4Cidr>,
    /// Oldest first, each with the next hop that its packet came from.
    callers: heapless::Vec<(Ipv4Addr, EthernetAddress), CALLERS>,
}

impl Translator {
    pub fn new(fixed: LanAddress) -> Self {
        Self { fixed, lease: None, callers: heapless::Vec::new() }
    }

    pub fn leased(&self) -> Option<Ipv4Addr> {
        self.lease.map(|lease| lease.address())
    }

    /// One for the fixed address of another cabinet is not used.
    pub fn set_lease(&mut self, lease: Option<Ipv4Cidr>) {
        let is_usable = |ip| ip == self.fixed.ip() || !self.is_cabinet(ip);
        let lease = lease.filter(|lease| is_usable(lease.address()));
        if core::mem::replace(&mut self.lease, lease) != lease {
            self.callers.clear();
        }
    }

    fn is_cabinet(&self, ip: Ipv4Addr) -> bool {
        let first = LanAddress::new(self.fixed.group(), Cabinet::new(0)).ip();
        ip.to_bits().wrapping_sub(first.to_bits()) < Cabinet::COUNT as u32
    }

    /// Readdresses a frame that has come for the leased address or its network.
    pub fn inward(&mut self, frame: &mut [u8]) -> Result<(), Damaged> {
        let Some(lease) = self.lease else { return Ok(()) };
        let Some((hop, mut packet)) = open(frame) else { return Ok(()) };
        let (from, to) = (packet.src_addr(), packet.dst_addr());
        if self.is_cabinet(from) {
            return Ok(());
        }
        let is_for_all = to.is_broadcast() || Some(to) == lease.broadcast();
        let is_search = is_for_all
            && lease.contains_addr(&from)
            && udp(&mut packet).is_some_and(|udp| udp.dst_port() == BROADCAST_PORT);
        let is_call = is_search || to == lease.address();
        if is_call || to == self.fixed.ip() {
            // A host is answered from the address that it has called last.
            self.callers.retain(|caller| caller.0 != from);
        }
        // No host sends from the group's broadcast address; to note it would divert the match's.
        if !is_call || from == self.fixed.broadcast() {
            return Ok(());
        }
        let is_sound = |udp: UdpPacket<_>| udp.verify_checksum(&from.into(), &to.into());
        if !(packet.verify_checksum() && udp(&mut packet).is_none_or(is_sound)) {
            return Err(Damaged);
        }
        if self.callers.is_full() {
            self.callers.remove(0);
        }
        self.callers.push((from, hop)).ok();
        readdress(&mut packet, from, self.fixed.ip());
        Ok(())
    }

    /// Readdresses a frame that goes to a caller.
    #[inline]
    pub fn outward(&self, frame: &mut [u8]) {
        if !self.callers.is_empty() {
            self.answer(frame);
        }
    }

    fn answer(&self, frame: &mut [u8]) -> Option<()> {
        let (_, mut packet) = open(frame)?;
        let &(caller, hop) = self.callers.iter().find(|caller| caller.0 == packet.dst_addr())?;
        readdress(&mut packet, self.leased()?, caller);
        EthernetFrame::new_unchecked(frame).set_dst_addr(hop);
        Some(())
    }
}

type Packet<'a> = Ipv4Packet<&'a mut [u8]>;

/// The frame's sender, and its IPv4 packet.
fn open(frame: &mut [u8]) -> Option<(EthernetAddress, Packet<'_>)> {
    let header = EthernetFrame::new_checked(&*frame).ok()?;
    let sender = (header.ethertype() == EthernetProtocol::Ipv4).then(|| header.src_addr())?;
    let packet = Ipv4Packet::new_checked(&mut frame[EthernetFrame::<&[u8]>::header_len()..]);
    Some((sender, packet.ok()?))
}

fn udp<'a>(packet: &'a mut Packet<'_>) -> Option<UdpPacket<&'a mut [u8]>> {
    let is_udp = packet.next_header() == IpProtocol::Udp;
    UdpPacket::new_checked(packet.payload_mut()).ok().filter(|_| is_udp)
}

fn readdress(packet: &mut Packet<'_>, from: Ipv4Addr, to: Ipv4Addr) {
    packet.set_src_addr(from);
    packet.set_dst_addr(to);
    packet.fill_checksum();
    if let Some(mut udp) = udp(packet) {
        udp.fill_checksum(&from.into(), &to.into());
    }
}
