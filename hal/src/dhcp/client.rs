//! smoltcp's DHCP client, on an interface that gets only DHCP and the leased address's ARP.

use crate::LanAddress;
use core::fmt::Write;
use core::net::Ipv4Addr;
use core::pin::Pin;
use core::task::Context;
use embassy_net::driver::{self, Driver};
use embassy_time::{Instant, Timer};
use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet, SocketStorage};
use smoltcp::phy::{self, Device, DeviceCapabilities, Medium};
use smoltcp::socket::dhcpv4::{Event, Socket};
use smoltcp::time::Duration;
use smoltcp::wire::{
    ArpPacket, DHCP_CLIENT_PORT, DhcpOption, EthernetAddress, EthernetFrame, EthernetProtocol,
    IpProtocol, Ipv4Cidr, Ipv4Packet, UdpPacket,
};

/// From this smoltcp works out that it takes messages of 576 bytes, the least that DHCP allows.
const LONGEST_FRAME: usize = 14 + 60 + 8 + 576;
/// Sooner than smoltcp's 10 s, since a switch may drop the first frames after a link comes up.
const DISCOVER_INTERVAL: Duration = Duration::from_secs(3);
const HOST_NAME: u8 = 12;

type Inbox = heapless::Vec<u8, LONGEST_FRAME>;

pub(super) struct ClientStorage {
    sockets: [SocketStorage<'static>; 1],
    name: heapless::String<{ "tickstep-255-15".len() }>,
    options: [DhcpOption<'static>; 1],
    inbox: Inbox,
}

impl ClientStorage {
    pub const EMPTY: Self = Self {
        sockets: [SocketStorage::EMPTY],
        name: heapless::String::new(),
        options: [DhcpOption { kind: 0, data: &[] }],
        inbox: Inbox::new(),
    };
}

pub(super) struct Client {
    interface: Interface,
    sockets: SocketSet<'static>,
    socket: SocketHandle,
    /// A frame for the interface, or nothing.
    inbox: &'static mut Inbox,
    lease: Option<Ipv4Cidr>,
    is_linked: bool,
    due_at: Instant,
}

impl Client {
    pub fn new(mac: [u8; 6], address: LanAddress, storage: &'static mut ClientStorage) -> Self {
        let ClientStorage { sockets, name, options, inbox } = storage;
        write!(name, "tickstep-{}-{}", address.group(), address.cabinet()).ok();
        *options = [DhcpOption { kind: HOST_NAME, data: name.as_bytes() }];
        let mut socket = Socket::new();
        let mut retries = socket.get_retry_config();
        retries.discover_timeout = DISCOVER_INTERVAL;
        socket.set_retry_config(retries);
        socket.set_outgoing_options(options);
        let mut sockets = SocketSet::new(&mut sockets[..]);
        let socket = sockets.add(socket);
        let mut config = Config::new(EthernetAddress(mac).into());
        // It only has to keep the transactions of two boards apart.
        config.random_seed = mac.iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte));
        let interface = Interface::new(config, &mut Wire { mail: &[], send: None }, now());
        Self {
            interface,
            sockets,
            socket,
            inbox,
            lease: None,
            is_linked: false,
            due_at: Instant::MAX,
        }
    }

    pub fn lease(&self) -> Option<Ipv4Cidr> {
        self.lease
    }

    /// A cable that is plugged in again may lead to another network, so the lease goes with it.
    pub fn set_link(&mut self, is_linked: bool) {
        if core::mem::replace(&mut self.is_linked, is_linked) != is_linked {
            self.sockets.get_mut::<Socket>(self.socket).reset();
            self.due_at = Instant::MIN;
        }
    }

    /// Returns whether `frame` is the client's business. It is then kept for the next run.
    pub fn take(&mut self, frame: &[u8]) -> bool {
        let is_own = self.is_own(frame) == Some(true);
        if is_own {
            self.inbox.clear();
            self.inbox.extend_from_slice(frame).ok();
        }
        is_own
    }

    fn is_own(&self, frame: &[u8]) -> Option<bool> {
        let frame = EthernetFrame::new_checked(frame).ok()?;
        match frame.ethertype() {
            EthernetProtocol::Arp => {
                let arp = ArpPacket::new_checked(frame.payload()).ok()?;
                Some(arp.target_protocol_addr() == self.lease?.address().octets())
            }
            EthernetProtocol::Ipv4 => {
                let ip = Ipv4Packet::new_checked(frame.payload()).ok()?;
                let port = UdpPacket::new_checked(ip.payload()).ok()?.dst_port();
                // smoltcp would take a lease from a server without an address, and panic at renewal.
                let has_sender = !ip.src_addr().is_unspecified();
                Some(ip.next_header() == IpProtocol::Udp && port == DHCP_CLIENT_PORT && has_sender)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn has_mail(&self) -> bool {
        !self.inbox.is_empty()
    }

    pub fn is_due(&self) -> bool {
        self.has_mail() || Instant::now() >= self.due_at
    }

    pub fn wake_when_due(&self, cx: &mut Context<'_>) {
        // The task is woken then, though the timer is dropped.
        let _ = Pin::new(&mut Timer::at(self.due_at)).poll(cx);
    }

    /// A frame for which the driver has no room is lost.
    pub fn run(&mut self, driver: &mut impl Driver, cx: &mut Context<'_>) {
        self.poll(&mut |frame| {
            if let Some(token) = driver.transmit(cx) {
                driver::TxToken::consume(token, frame.len(), |room| room.copy_from_slice(frame));
            }
        });
    }

    fn poll(&mut self, send: Send<'_>) {
        let now = now();
        if self.is_linked {
            let wire = &mut Wire { mail: self.inbox, send: Some(send) };
            self.interface.poll(now, wire, &mut self.sockets);
        }
        self.inbox.clear();
        match self.sockets.get_mut::<Socket>(self.socket).poll() {
            Some(Event::Configured(config)) => {
                let (address, router) = (config.address, config.router);
                self.configure(Some(address), router);
            }
            Some(Event::Deconfigured) => self.configure(None, None),
            None => {}
        }
        let due_at = self.interface.poll_at(now, &self.sockets).filter(|_| self.is_linked);
        self.due_at =
            due_at.map_or(Instant::MAX, |at| Instant::from_micros(at.total_micros() as u64));
    }

    /// The router leads to a server on another network.
    fn configure(&mut self, lease: Option<Ipv4Cidr>, router: Option<Ipv4Addr>) {
        self.lease = lease;
        self.interface.update_ip_addrs(|all| *all = lease.into_iter().map(Into::into).collect());
        let routes = self.interface.routes_mut();
        routes.remove_default_ipv4_route();
        // smoltcp panics at a next hop that is not one host.
        let is_host =
            |it: &Ipv4Addr| !(it.is_broadcast() || it.is_multicast() || it.is_unspecified());
        if let Some(router) = router.filter(is_host) {
            routes.add_default_ipv4_route(router).ok();
        }
    }
}

fn now() -> smoltcp::time::Instant {
    smoltcp::time::Instant::from_micros(Instant::now().as_micros() as i64)
}

/// Sends a frame.
type Send<'a> = &'a mut dyn FnMut(&[u8]);

/// What the interface is connected to during one run.
struct Wire<'m, 's> {
    mail: &'m [u8],
    send: Option<Send<'s>>,
}

struct Mail<'a>(&'a [u8]);

struct Outlet<'a>(Send<'a>);

impl Device for Wire<'_, '_> {
    type RxToken<'a>
        = Mail<'a>
    where
        Self: 'a;
    type TxToken<'a>
        = Outlet<'a>
    where
        Self: 'a;

    fn receive(&mut self, now: smoltcp::time::Instant) -> Option<(Mail<'_>, Outlet<'_>)> {
        let mail = Some(core::mem::take(&mut self.mail)).filter(|mail| !mail.is_empty())?;
        Some((Mail(mail), self.transmit(now)?))
    }

    fn transmit(&mut self, _: smoltcp::time::Instant) -> Option<Outlet<'_>> {
        Some(Outlet(&mut **self.send.as_mut()?))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        (capabilities.medium, capabilities.max_transmission_unit) =
            (Medium::Ethernet, LONGEST_FRAME);
        capabilities
    }
}

impl phy::RxToken for Mail<'_> {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(self.0)
    }
}

impl phy::TxToken for Outlet<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        let frame = &mut [0; LONGEST_FRAME][..length];
        let result = write(frame);
        (self.0)(frame);
        result
    }
}
