//! The on-chip Ethernet port, as a link between cabinets. It may be unplugged or dead at any time.

mod controller;
mod management;

pub(crate) use controller::Controller;

use controller::Running;
use core::cell::Cell;
use core::pin::Pin;
use core::task::Context;
use critical_section::Mutex;
use embassy_net::driver::{Capabilities, Driver, HardwareAddress, LinkState};
use embassy_stm32::eth::Sma;
use embassy_stm32::peripherals::ETH_SMA;
use embassy_time::{Duration, Instant, Timer};
use management::Bus;
use static_cell::ConstStaticCell;
use tickstep_cabinet::{Connection, EmbassyService, ServiceStorage};
use tickstep_hal::{Dhcp, DhcpStorage, EmbassyLink, LanAddress, Lease, LinkStorage, PolledLink};
use tickstep_parts::lan8742::Lan8742;

/// With the header, as in embassy's driver.
const LONGEST_FRAME: usize = 1514;

/// The network stack owns the port, and knows only of up and down.
static CONNECTION: Mutex<Cell<Connection>> = Mutex::new(Cell::new(Connection::Down));

pub(crate) type Link = PolledLink<'static, Dhcp<Port>>;

pub(crate) fn connection() -> Connection {
    critical_section::with(|section| CONNECTION.borrow(section).get())
}

pub(crate) struct Port {
    phy: Lan8742<Bus>,
    /// Exactly one of these two is there.
    waiting: Option<Controller>,
    running: Option<Running>,
    address: [u8; 6],
    next_check: Instant,
}

impl Port {
    pub(crate) fn new(controller: Controller, management: Sma<'static, ETH_SMA>) -> Self {
        let (phy, waiting) = (Lan8742::new(Bus { _driver: management }), Some(controller));
        Self { phy, waiting, running: None, address: [0; 6], next_check: Instant::MIN }
    }

    /// Brings the port up at `address`.
    pub(crate) fn start(mut self, address: LanAddress) -> (Link, EmbassyService<'static>, Lease) {
        static DHCP: ConstStaticCell<DhcpStorage> = ConstStaticCell::new(DhcpStorage::new());
        static LINK: ConstStaticCell<LinkStorage> = ConstStaticCell::new(LinkStorage::new());
        static SERVICE: ConstStaticCell<ServiceStorage> =
            ConstStaticCell::new(ServiceStorage::new());

        self.address = address.mac();
        let (port, lease) = Dhcp::new(self, address, DHCP.take());
        let (link, runner) = EmbassyLink::new(port, address, LINK.take());
        let service = EmbassyService::new(&link, SERVICE.take());
        (PolledLink::new(link, runner), service, lease)
    }

    fn check(&mut self) -> Connection {
        if let Some(controller) = self.waiting.take_if(Controller::has_clock) {
            self.running = Some(controller.start(self.address));
        }
        // Also without a clock, which a PHY in a wrong mode may be holding back.
        let connection = self.phy.poll();
        if self.running.is_some() { connection } else { Connection::Broken }
    }
}

impl Driver for Port {
    type RxToken<'a> = <Running as Driver>::RxToken<'a>;
    type TxToken<'a> = <Running as Driver>::TxToken<'a>;

    fn receive(&mut self, cx: &mut Context) -> Option<(Self::RxToken<'_>, Self::TxToken<'_>)> {
        self.running.as_mut()?.receive(cx)
    }

    fn transmit(&mut self, cx: &mut Context) -> Option<Self::TxToken<'_>> {
        self.running.as_mut()?.transmit(cx)
    }

    fn link_state(&mut self, cx: &mut Context) -> LinkState {
        if Instant::now() >= self.next_check {
            let connection = self.check();
            critical_section::with(|section| CONNECTION.borrow(section).set(connection));
            self.next_check = Instant::now() + Lan8742::<Bus>::INTERVAL;
        }
        // The stack is woken then, though the timer is dropped.
        let _ = Pin::new(&mut Timer::at(self.next_check)).poll(cx);
        if connection() == Connection::Up { LinkState::Up } else { LinkState::Down }
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.max_transmission_unit = LONGEST_FRAME;
        capabilities
    }

    fn hardware_address(&self) -> HardwareAddress {
        HardwareAddress::Ethernet(self.address)
    }
}

/// Spins until `condition` holds, but no longer than `patience`.
fn happens_within(patience: Duration, condition: impl Fn() -> bool) -> bool {
    let end = Instant::now() + patience;
    while !condition() && Instant::now() < end {}
    condition()
}
