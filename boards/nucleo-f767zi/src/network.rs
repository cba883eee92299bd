//! The on-chip Ethernet port, as a link between cabinets.

use embassy_net::Stack;
use embassy_stm32::eth::{self, GenericPhy, PacketQueue, Sma};
use embassy_stm32::peripherals::{ETH, ETH_SMA, PA1, PA7, PB13, PC4, PC5, PG11, PG13};
use embassy_stm32::{Peri, bind_interrupts};
use static_cell::ConstStaticCell;
use tickstep_cabinet::{Connection, EmbassyService, ServiceStorage};
use tickstep_hal::{EmbassyLink, LanAddress, LinkStorage, PolledLink};

/// Where the board straps its LAN8742A.
const PHY_ADDRESS: u8 = 0;

bind_interrupts!(struct Interrupts {
    ETH => eth::InterruptHandler;
});

type Own<T> = Peri<'static, T>;
type Driver = eth::Ethernet<'static, ETH, GenericPhy<Sma<'static, ETH_SMA>>>;
pub(crate) type Link = PolledLink<'static, Driver>;
/// REF_CLK, CRS_DV, RXD0, RXD1, TXD0, TXD1 and TX_EN.
type Rmii = (Own<PA1>, Own<PA7>, Own<PC4>, Own<PC5>, Own<PG13>, Own<PB13>, Own<PG11>);

/// The Ethernet port, before it has an address.
pub(crate) struct Port {
    pub(crate) mac: Own<ETH>,
    pub(crate) management: Sma<'static, ETH_SMA>,
    pub(crate) rmii: Rmii,
}

pub(crate) struct Network {
    port: Option<Port>,
    stack: Option<Stack<'static>>,
}

impl Network {
    pub(crate) fn new(port: Port) -> Self {
        Self { port: Some(port), stack: None }
    }

    pub(crate) fn connection(&self) -> Connection {
        match self.stack {
            Some(stack) if stack.is_link_up() => Connection::Up,
            _ => Connection::Down,
        }
    }

    /// Brings the port up at `address`.
    pub(crate) fn start(&mut self, address: LanAddress) -> (Link, EmbassyService<'static>) {
        // Seven other cabinets may each send twice while this one is busy with a tick.
        static FRAMES: ConstStaticCell<PacketQueue<8, 16>> =
            ConstStaticCell::new(PacketQueue::new());
        static LINK: ConstStaticCell<LinkStorage> = ConstStaticCell::new(LinkStorage::new());
        static SERVICE: ConstStaticCell<ServiceStorage> =
            ConstStaticCell::new(ServiceStorage::new());

        let port = self.port.take().expect("a cabinet connects once");
        let (clock, carrier, rx0, rx1, tx0, tx1, tx_enable) = port.rmii;
        let phy = GenericPhy::new(port.management, PHY_ADDRESS);
        #[rustfmt::skip]
        let driver = Driver::new_with_phy(
            FRAMES.take(), port.mac, Interrupts,
            clock, carrier, rx0, rx1, tx0, tx1, tx_enable,
            address.mac(), phy,
        );
        let (link, runner) = EmbassyLink::new(driver, address, LINK.take());
        self.stack = Some(link.stack());
        let service = EmbassyService::new(&link, SERVICE.take());
        (PolledLink::new(link, runner), service)
    }
}
