//! The W5500, as a link between cabinets.

use embassy_executor::Spawner;
use embassy_rp::gpio::{Input, Output};
use embassy_rp::peripherals::SPI0;
use embassy_rp::spi::{Blocking, Spi};
use embedded_hal_bus::spi::{ExclusiveDevice, NoDelay};
use static_cell::{ConstStaticCell, StaticCell};
use tickstep_cabinet::{Connection, EmbassyService, ServiceStorage};
use tickstep_hal::{Dhcp, DhcpStorage, EmbassyLink, LanAddress, Lease, LinkStorage, PolledLink};
use tickstep_parts::w5500::{Frames, Port, W5500};

/// 125 MHz / 6. Damaged frame lengths have been reported at 40 MHz.
pub(crate) const HZ: u32 = 21_000_000;
/// For each direction: a whole tick's datagrams, with two state transfers under way.
const QUEUE_BYTES: usize = 6 * 1024;

type Bus = ExclusiveDevice<Spi<'static, SPI0, Blocking>, Output<'static>, NoDelay>;
pub(crate) type Link = PolledLink<'static, Dhcp<Port<'static, Bus>>>;

pub(crate) struct Wiring {
    pub(crate) bus: Spi<'static, SPI0, Blocking>,
    pub(crate) select: Output<'static>,
    pub(crate) reset: Output<'static>,
    pub(crate) interrupt: Input<'static>,
}

pub(crate) struct Network {
    wiring: Option<Wiring>,
    chip: Option<&'static W5500<Bus>>,
    lease: Option<Lease>,
}

impl Network {
    pub(crate) fn new(wiring: Wiring) -> Self {
        Self { wiring: Some(wiring), chip: None, lease: None }
    }

    pub(crate) fn connection(&self) -> Connection {
        self.chip.map_or(Connection::Down, W5500::connection)
    }

    pub(crate) fn lease(&self) -> Option<Lease> {
        self.lease
    }

    /// Gives the port its `address`. A task brings the chip up, whenever that answers.
    pub(crate) async fn start(&mut self, address: LanAddress) -> (Link, EmbassyService<'static>) {
        static CHIP: StaticCell<W5500<Bus>> = StaticCell::new();
        static FRAMES: ConstStaticCell<Frames> = ConstStaticCell::new([[0; _]; _]);
        static DHCP: ConstStaticCell<DhcpStorage> = ConstStaticCell::new(DhcpStorage::new());
        static LINK: ConstStaticCell<LinkStorage<QUEUE_BYTES>> =
            ConstStaticCell::new(LinkStorage::new());
        static SERVICE: ConstStaticCell<ServiceStorage> =
            ConstStaticCell::new(ServiceStorage::new());

        // SAFETY: this is polled by embassy's executor, with the context that it made.
        let spawner = unsafe { Spawner::for_current_executor() }.await;
        let Wiring { bus, select, reset, interrupt } =
            self.wiring.take().expect("a cabinet connects once");
        let Ok(bus) = ExclusiveDevice::new_no_delay(bus, select);
        let chip = *self.chip.insert(CHIP.init(W5500::new(bus, address.mac())));
        spawner.spawn(tend(chip, interrupt, reset).expect("the board has one port"));
        let (port, lease) = Dhcp::new(chip.port(FRAMES.take()), address, DHCP.take());
        self.lease = Some(lease);
        let (link, runner) = EmbassyLink::new(port, address, LINK.take());
        let service = EmbassyService::new(&link, SERVICE.take());
        (PolledLink::new(link, runner), service)
    }
}

#[embassy_executor::task]
async fn tend(chip: &'static W5500<Bus>, interrupt: Input<'static>, reset: Output<'static>) -> ! {
    chip.tend(interrupt, reset).await
}
