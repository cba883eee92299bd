//! A second address for a board, from a DHCP server.
//!
//! The match stays on the fixed addresses, so nothing that the server does or fails to do can touch
//! it. embassy-net has room for one address, and its DHCP client needs the ARP that
//! [`Ethernet`](crate::Ethernet) avoids. So the lease is kept underneath the stack, by a small
//! interface of smoltcp's, and what comes for the leased address is passed on to the fixed one.

mod client;
mod translator;

use crate::LanAddress;
use client::{Client, ClientStorage};
use core::cell::RefCell;
use core::net::Ipv4Addr;
use core::task::Context;
use embassy_net::driver::{Capabilities, Driver, HardwareAddress, LinkState, RxToken, TxToken};
use translator::Translator;

/// The memory of a [`Dhcp`], about 1.5 KiB. It can be a `static`.
pub struct DhcpStorage {
    client: ClientStorage,
    shared: Option<RefCell<Shared>>,
}

impl DhcpStorage {
    /// Empty storage.
    pub const fn new() -> Self {
        Self { client: ClientStorage::EMPTY, shared: None }
    }
}

impl Default for DhcpStorage {
    fn default() -> Self {
        Self::new()
    }
}

struct Shared {
    is_wanted: bool,
    client: Client,
    translator: Translator,
}

/// An Ethernet driver for [`EmbassyLink`](crate::EmbassyLink), with which the board's sockets and
/// ping also answer at a leased address. It does nothing until its [`Lease`] is requested.
pub struct Dhcp<D> {
    driver: D,
    shared: &'static RefCell<Shared>,
}

/// The application's end of a [`Dhcp`].
#[derive(Clone, Copy)]
pub struct Lease(&'static RefCell<Shared>);

impl Lease {
    /// From the stack's next run on, the board asks for a lease whenever it has none.
    pub fn request(self) {
        self.0.borrow_mut().is_wanted = true;
    }

    /// The leased address, while there is one.
    pub fn address(self) -> Option<Ipv4Addr> {
        self.0.borrow().translator.leased()
    }
}

impl<D: Driver> Dhcp<D> {
    /// Wraps the `driver` of the board at `address`. It tells the server the name
    /// `tickstep-GROUP-NUMBER`.
    ///
    /// # Panics
    /// If `driver` is not an Ethernet driver.
    #[inline(never)]
    pub fn new(driver: D, address: LanAddress, storage: &'static mut DhcpStorage) -> (Self, Lease) {
        let HardwareAddress::Ethernet(mac) = driver.hardware_address() else {
            panic!("DHCP needs an Ethernet driver");
        };
        let shared = &*storage.shared.insert(RefCell::new(Shared {
            is_wanted: false,
            client: Client::new(mac, address, &mut storage.client),
            translator: Translator::new(address),
        }));
        (Self { driver, shared }, Lease(shared))
    }

    #[cold]
    fn run_client(&mut self, link: Option<LinkState>, cx: &mut Context<'_>) {
        let Shared { client, translator, .. } = &mut *self.shared.borrow_mut();
        if let Some(link) = link {
            client.set_link(link == LinkState::Up);
        }
        if client.is_due() {
            client.run(&mut self.driver, cx);
            translator.set_lease(client.lease());
        }
        client.wake_when_due(cx);
    }
}

impl<D: Driver> Driver for Dhcp<D> {
    type RxToken<'a>
        = Token<D::RxToken<'a>>
    where
        Self: 'a;
    type TxToken<'a>
        = Token<D::TxToken<'a>>
    where
        Self: 'a;

    fn receive(&mut self, cx: &mut Context<'_>) -> Option<(Self::RxToken<'_>, Self::TxToken<'_>)> {
        // The stack calls this until no frame is left, so the client gets each before the next.
        if self.shared.borrow().client.has_mail() {
            self.run_client(None, cx);
        }
        let (shared, (rx, tx)) = (self.shared, self.driver.receive(cx)?);
        Some((Token { inner: rx, shared }, Token { inner: tx, shared }))
    }

    fn transmit(&mut self, cx: &mut Context<'_>) -> Option<Self::TxToken<'_>> {
        Some(Token { inner: self.driver.transmit(cx)?, shared: self.shared })
    }

    /// The stack calls this at the end of each run.
    fn link_state(&mut self, cx: &mut Context<'_>) -> LinkState {
        let link = self.driver.link_state(cx);
        if self.shared.borrow().is_wanted {
            self.run_client(Some(link), cx);
        }
        link
    }

    fn capabilities(&self) -> Capabilities {
        self.driver.capabilities()
    }

    fn hardware_address(&self) -> HardwareAddress {
        self.driver.hardware_address()
    }
}

/// A driver's token that changes the leased address to the fixed one, or back.
pub struct Token<T> {
    inner: T,
    shared: &'static RefCell<Shared>,
}

impl<T: RxToken> RxToken for Token<T> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, read: F) -> R {
        self.inner.consume(|frame| {
            let is_taken = match &mut *self.shared.borrow_mut() {
                Shared { is_wanted: false, .. } => false,
                Shared { client, translator, .. } => {
                    client.take(frame) || translator.inward(frame).is_err()
                }
            };
            // The stack has to be given something, and ignores an empty frame.
            read(if is_taken { &mut [] } else { frame })
        })
    }
}

impl<T: TxToken> TxToken for Token<T> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        self.inner.consume(length, |frame| {
            let result = write(frame);
            self.shared.borrow().translator.outward(frame);
            result
        })
    }
}
