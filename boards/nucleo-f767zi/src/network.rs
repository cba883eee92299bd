//! The on-chip Ethernet port, as a link between cabinets.

use embassy_executor::Spawner;
use embassy_net::Runner;
use embassy_stm32::eth::{self, GenericPhy, PacketQueue, Sma};
use embassy_stm32::peripherals::{ETH, ETH_SMA, PA1, PA7, PB13, PC4, PC5, PG11, PG13};
use embassy_stm32::{Peri, bind_interrupts};
use static_cell::ConstStaticCell;
use tickstep_cabinet::{EmbassyService, ServiceStorage};
use tickstep_hal::{EmbassyLink, Ethernet, LanAddress, LinkStorage};

/// Where the board straps its LAN8742A.
const PHY_ADDRESS: u8 = 0;

bind_interrupts!(struct Interrupts {
    ETH => eth::InterruptHandler;
});

type Own<T> = Peri<'static, T>;
type Driver = eth::Ethernet<'static, ETH, GenericPhy<Sma<'static, ETH_SMA>>>;
/// REF_CLK, CRS_DV, RXD0, RXD1, TXD0, TXD1 and TX_EN.
type Rmii = (Own<PA1>, Own<PA7>, Own<PC4>, Own<PC5>, Own<PG13>, Own<PB13>, Own<PG11>);

/// The Ethernet port, before it has an address.
pub(crate) struct Port {
    pub(crate) mac: Own<ETH>,
    pub(crate) management: Sma<'static, ETH_SMA>,
    pub(crate) rmii: Rmii,
}

impl Port {
    /// Brings the port up at `address`, with the network stack in a task of its own.
    pub(crate) async fn start(
        self,
        address: LanAddress,
    ) -> (EmbassyLink<'static>, EmbassyService<'static>) {
        // Seven other cabinets may each send twice while this one is busy with a tick.
        static FRAMES: ConstStaticCell<PacketQueue<8, 16>> =
            ConstStaticCell::new(PacketQueue::new());
        static LINK: ConstStaticCell<LinkStorage> = ConstStaticCell::new(LinkStorage::new());
        static SERVICE: ConstStaticCell<ServiceStorage> =
            ConstStaticCell::new(ServiceStorage::new());

        let (clock, carrier, rx0, rx1, tx0, tx1, tx_enable) = self.rmii;
        let phy = GenericPhy::new(self.management, PHY_ADDRESS);
        #[rustfmt::skip]
        let driver = Driver::new_with_phy(
            FRAMES.take(), self.mac, Interrupts,
            clock, carrier, rx0, rx1, tx0, tx1, tx_enable,
            address.mac(), phy,
        );
        let (link, stack) = EmbassyLink::new(driver, address, LINK.take());
        // SAFETY: this is polled by embassy's executor, with the context that it made.
        let spawner = unsafe { Spawner::for_current_executor() }.await;
        spawner.spawn(run_stack(stack).expect("the board has one port"));
        let service = EmbassyService::new(&link, SERVICE.take());
        (link, service)
    }
}

#[embassy_executor::task]
async fn run_stack(mut runner: Runner<'static, Ethernet<Driver>>) -> ! {
    runner.run().await
}
