//! The W5500, as a link between cabinets.

use embassy_executor::Spawner;
use embassy_net_wiznet::chip::W5500;
use embassy_net_wiznet::{Device, State};
use embassy_rp::gpio::{Input, Output};
use embassy_rp::peripherals::SPI0;
use embassy_rp::spi::{Blocking, Spi};
use embedded_hal_bus::spi::{ExclusiveDevice, NoDelay};
use static_cell::{ConstStaticCell, StaticCell};
use tickstep_cabinet::{EmbassyService, ServiceStorage};
use tickstep_hal::{EmbassyLink, Ethernet, LanAddress, LinkStorage};
use tickstep_parts::w5500::{Arrivals, Bus, Guard};

/// 125 MHz / 6. Damaged frame lengths have been reported at 40 MHz.
pub(crate) const HZ: u32 = 21_000_000;

type Chip = ExclusiveDevice<Spi<'static, SPI0, Blocking>, Output<'static>, NoDelay>;
type ChipRunner = embassy_net_wiznet::Runner<
    'static,
    W5500,
    Bus<'static, Chip>,
    Arrivals<'static, Chip, Input<'static>>,
    Output<'static>,
>;

/// The Ethernet port, before it has an address.
pub(crate) struct Port {
    pub(crate) bus: Spi<'static, SPI0, Blocking>,
    pub(crate) select: Output<'static>,
    pub(crate) reset: Output<'static>,
    pub(crate) interrupt: Input<'static>,
}

impl Port {
    /// Brings the port up at `address`, with the chip and the stack in tasks of their own.
    pub(crate) async fn start(
        self,
        address: LanAddress,
    ) -> (EmbassyLink<'static>, EmbassyService<'static>) {
        static GUARD: StaticCell<Guard<Chip>> = StaticCell::new();
        // The chip itself holds 16 KiB each way.
        static FRAMES: ConstStaticCell<State<4, 4>> = ConstStaticCell::new(State::new());
        static LINK: ConstStaticCell<LinkStorage> = ConstStaticCell::new(LinkStorage::new());
        static SERVICE: ConstStaticCell<ServiceStorage> =
            ConstStaticCell::new(ServiceStorage::new());

        let Ok(chip) = ExclusiveDevice::new_no_delay(self.bus, self.select);
        let (bus, arrivals) = GUARD.init(Guard::new(chip)).split(self.interrupt);
        let driver =
            embassy_net_wiznet::new(address.mac(), FRAMES.take(), bus, arrivals, self.reset);
        let (device, chip) = driver.await.expect("the W5500 answers");
        let (link, stack) = EmbassyLink::new(device, address, LINK.take());
        // SAFETY: this is polled by embassy's executor, with the context that it made.
        let spawner = unsafe { Spawner::for_current_executor() }.await;
        spawner.spawn(run_chip(chip).expect("the board has one port"));
        spawner.spawn(run_stack(stack).expect("the board has one port"));
        let service = EmbassyService::new(&link, SERVICE.take());
        (link, service)
    }
}

#[embassy_executor::task]
async fn run_chip(runner: ChipRunner) -> ! {
    runner.run().await
}

#[embassy_executor::task]
async fn run_stack(mut runner: embassy_net::Runner<'static, Ethernet<Device<'static>>>) -> ! {
    runner.run().await
}
