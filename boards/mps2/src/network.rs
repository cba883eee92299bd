//! The Ethernet port, as a link between cabinets.

use embassy_executor::Spawner;
use embassy_net::Runner;
use static_cell::StaticCell;
use tickstep_hal::{Dhcp, DhcpStorage, EmbassyLink, Ethernet, LanAddress, Lease, LinkStorage};

use crate::lan9118::Lan9118;

/// The Ethernet port, before it has an address.
pub struct NetworkPort {
    spawner: Spawner,
}

impl NetworkPort {
    pub(crate) fn new(spawner: Spawner) -> Self {
        Self { spawner }
    }

    /// Brings the port up at `address`, with the network stack in a task of its own.
    pub fn start(self, address: LanAddress) -> EmbassyLink<'static> {
        static STORAGE: StaticCell<LinkStorage> = StaticCell::new();
        let driver = Lan9118::new(address.mac());
        let (link, runner) = EmbassyLink::new(driver, address, STORAGE.init_with(LinkStorage::new));
        self.spawner.spawn(run_stack(runner).expect("the board has one port"));
        link
    }

    /// As [`start`](Self::start), for a cabinet, which may ask for a lease.
    pub(crate) fn start_with_dhcp(self, address: LanAddress) -> (EmbassyLink<'static>, Lease) {
        static STORAGE: StaticCell<LinkStorage> = StaticCell::new();
        static DHCP: StaticCell<DhcpStorage> = StaticCell::new();
        let (driver, lease) =
            Dhcp::new(Lan9118::new(address.mac()), address, DHCP.init_with(DhcpStorage::new));
        let (link, runner) = EmbassyLink::new(driver, address, STORAGE.init_with(LinkStorage::new));
        self.spawner.spawn(run_stack_with_dhcp(runner).expect("the board has one port"));
        (link, lease)
    }
}

#[embassy_executor::task]
async fn run_stack(mut runner: Runner<'static, Ethernet<Lan9118>>) -> ! {
    runner.run().await
}

#[embassy_executor::task]
async fn run_stack_with_dhcp(mut runner: Runner<'static, Ethernet<Dhcp<Lan9118>>>) -> ! {
    runner.run().await
}
