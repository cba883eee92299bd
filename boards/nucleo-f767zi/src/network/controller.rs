//! The Ethernet controller. Its reset needs the PHY's clock, for which embassy's driver waits without
//! end. So that driver is started only once a trial reset has ended.

use embassy_stm32::eth::{self, PacketQueue, Phy};
use embassy_stm32::gpio::{AfType, Flex, Pull};
use embassy_stm32::peripherals::{ETH, PA1, PA7, PB13, PC4, PC5, PG11, PG13};
use embassy_stm32::{Peri, bind_interrupts, pac};
use embassy_time::Duration;
use static_cell::ConstStaticCell;

const ETHERNET_FUNCTION: u8 = 11;
/// With a clock, a reset takes microseconds.
const PATIENCE: Duration = Duration::from_millis(1);

bind_interrupts!(struct Interrupts {
    ETH => eth::InterruptHandler;
});

type Own<T> = Peri<'static, T>;
/// CRS_DV, RXD0, RXD1, TXD0, TXD1 and TX_EN.
type DataPins = (Own<PA7>, Own<PC4>, Own<PC5>, Own<PG13>, Own<PB13>, Own<PG11>);
pub(super) type Running = eth::Ethernet<'static, ETH, Elsewhere>;

/// The controller and its pins, before it runs.
pub(crate) struct Controller {
    pub(crate) mac: Own<ETH>,
    /// REF_CLK.
    pub(crate) clock: Own<PA1>,
    pub(crate) data: DataPins,
}

impl Controller {
    pub(super) fn has_clock(&mut self) -> bool {
        let mut pin = Flex::new(self.clock.reborrow());
        pin.set_as_af_unchecked(ETHERNET_FUNCTION, AfType::input(Pull::None));
        critical_section::with(|_| {
            pac::SYSCFG.pmc().modify(|modes| modes.set_mii_rmii_sel(true));
            pac::RCC.ahb1enr().modify(|clocks| {
                clocks.set_ethtxen(true);
                clocks.set_ethrxen(true);
            });
        });
        let mode = pac::ETH.ethernet_dma().dmabmr();
        mode.modify(|mode| mode.set_sr(true));
        super::happens_within(PATIENCE, || !mode.read().sr())
    }

    pub(super) fn start(self, address: [u8; 6]) -> Running {
        // Seven other cabinets may each send twice while this one is busy with a tick.
        static FRAMES: ConstStaticCell<PacketQueue<8, 16>> =
            ConstStaticCell::new(PacketQueue::new());

        let (carrier, rx0, rx1, tx0, tx1, tx_enable) = self.data;
        #[rustfmt::skip]
        return Running::new_with_phy(
            FRAMES.take(), self.mac, Interrupts,
            self.clock, carrier, rx0, rx1, tx0, tx1, tx_enable,
            address, Elsewhere,
        );
    }
}

/// In place of the PHY, which is looked after outside embassy's driver.
pub(crate) struct Elsewhere;

impl Phy for Elsewhere {
    fn phy_reset(&mut self) {}

    fn phy_init(&mut self) {}

    fn poll_link(&mut self, _: &mut core::task::Context) -> bool {
        true
    }
}
