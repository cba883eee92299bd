//! Ethernet framing that never waits for an address to resolve.

use core::cell::{Cell, RefCell};
use core::net::Ipv4Addr;
use core::task::Context;

use embassy_net::driver::{Capabilities, Driver, HardwareAddress, LinkState, RxToken, TxToken};

use super::neighbours::{Mac, Neighbours};
use crate::LanAddress;

const HEADER: usize = 14;
const IPV4: [u8; 2] = [0x08, 0x00];
const IPV4_SOURCE: usize = 12;
const IPV4_DESTINATION: usize = 16;
const ARP: [u8; 2] = [0x08, 0x06];
/// Ethernet, IPv4, the lengths of their addresses, and the operation.
const ARP_REQUEST: [u8; 8] = [0, 1, 0x08, 0x00, 6, 4, 0, 1];
const ARP_REPLY: [u8; 8] = [0, 1, 0x08, 0x00, 6, 4, 0, 2];
const ARP_SENDER_MAC: usize = 8;
const ARP_SENDER_IP: usize = 14;
const ARP_TARGET_IP: usize = 24;
const ARP_LENGTH: usize = 28;

/// An Ethernet driver, shown to the stack as a bare IP link.
///
/// Under smoltcp's own ARP, one host that does not answer blocks a whole socket, requests are
/// limited to one a second, and the cache is smaller than a group. Here the stack does no ARP:
/// MAC addresses are learnt from what arrives, so a replaced board is reachable from its first
/// datagram. ARP requests from other hosts are answered.
pub struct Ethernet<D> {
    driver: D,
    framing: Framing,
}

/// The state that the two tokens of a received frame share.
struct Framing {
    mac: Mac,
    ip: Ipv4Addr,
    neighbours: RefCell<Neighbours>,
    /// The host that is owed an ARP reply.
    asker: Cell<Option<(Mac, Ipv4Addr)>>,
}

impl<D: Driver> Ethernet<D> {
    pub(super) fn new(driver: D, address: LanAddress) -> Self {
        let HardwareAddress::Ethernet(mac) = driver.hardware_address() else {
            panic!("the link needs an Ethernet driver");
        };
        let neighbours = RefCell::new(Neighbours::new(address.group()));
        let framing = Framing { mac, ip: address.ip(), neighbours, asker: Cell::new(None) };
        Self { driver, framing }
    }

    /// If the driver is busy the reply is lost, and the host asks again.
    fn answer_arp(&mut self, cx: &mut Context<'_>) {
        let Some((mac, ip)) = self.framing.asker.take() else { return };
        let Some(token) = self.driver.transmit(cx) else { return };
        let (own_mac, own_ip) = (self.framing.mac, self.framing.ip.octets());
        token.consume(HEADER + ARP_LENGTH, |frame| {
            fill(frame, &[&mac, &own_mac, &ARP, &ARP_REPLY, &own_mac, &own_ip, &mac, &ip.octets()]);
        });
    }
}

impl Framing {
    /// Takes note of `frame`, and returns the IPv4 packet in it, if that is what it holds.
    fn open<'f>(&self, frame: &'f mut [u8]) -> Option<&'f mut [u8]> {
        let (header, packet) = frame.split_at_mut_checked(HEADER)?;
        match field(header, 12)? {
            IPV4 => {
                let source = field::<4>(packet, IPV4_SOURCE)?.into();
                self.neighbours.borrow_mut().learn(source, field(header, 6)?);
                Some(packet)
            }
            ARP if field(packet, 0)? == ARP_REQUEST
                && field(packet, ARP_TARGET_IP)? == self.ip.octets() =>
            {
                let ip = field::<4>(packet, ARP_SENDER_IP)?.into();
                self.asker.set(Some((field(packet, ARP_SENDER_MAC)?, ip)));
                None
            }
            _ => None,
        }
    }
}

impl<D: Driver> Driver for Ethernet<D> {
    type RxToken<'a>
        = Token<'a, D::RxToken<'a>>
    where
        Self: 'a;
    type TxToken<'a>
        = Token<'a, D::TxToken<'a>>
    where
        Self: 'a;

    fn receive(&mut self, cx: &mut Context<'_>) -> Option<(Self::RxToken<'_>, Self::TxToken<'_>)> {
        // The stack calls this until no frame is left, so a reply follows its request at once.
        self.answer_arp(cx);
        let framing = &self.framing;
        let (rx, tx) = self.driver.receive(cx)?;
        Some((Token { inner: rx, framing }, Token { inner: tx, framing }))
    }

    fn transmit(&mut self, cx: &mut Context<'_>) -> Option<Self::TxToken<'_>> {
        Some(Token { inner: self.driver.transmit(cx)?, framing: &self.framing })
    }

    fn link_state(&mut self, cx: &mut Context<'_>) -> LinkState {
        self.driver.link_state(cx)
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = self.driver.capabilities();
        capabilities.max_transmission_unit -= HEADER;
        capabilities
    }

    fn hardware_address(&self) -> HardwareAddress {
        HardwareAddress::Ip
    }
}

/// A driver's token that strips or adds the Ethernet header.
pub struct Token<'a, T> {
    inner: T,
    framing: &'a Framing,
}

impl<T: RxToken> RxToken for Token<'_, T> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, read: F) -> R {
        // The stack has to be given something, and ignores an empty packet.
        self.inner.consume(|frame| read(self.framing.open(frame).unwrap_or_default()))
    }
}

impl<T: TxToken> TxToken for Token<'_, T> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        self.inner.consume(HEADER + length, |frame| {
            let (header, packet) = frame.split_at_mut(HEADER);
            let result = write(packet);
            let ip =
                field(packet, IPV4_DESTINATION).map_or(Ipv4Addr::BROADCAST, Ipv4Addr::from_octets);
            fill(header, &[&self.framing.neighbours.borrow().mac(ip), &self.framing.mac, &IPV4]);
            result
        })
    }
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

fn fill(bytes: &mut [u8], fields: &[&[u8]]) {
    for (byte, value) in bytes.iter_mut().zip(fields.iter().copied().flatten()) {
        *byte = *value;
    }
}
