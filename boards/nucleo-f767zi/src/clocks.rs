//! The clock tree and the caches.

use embassy_stm32::rcc::{
    AHBPrescaler, APBPrescaler, Hse, HseMode, Pll, PllMul, PllPDiv, PllPreDiv, PllQDiv, PllSource,
    Sysclk,
};
use embassy_stm32::time::Hertz;
use embassy_stm32::{Config, Peripherals, spi};

const APB2_HZ: u32 = 108_000_000;

/// Runs the core at 216 MHz, APB1 at 54, APB2 at 108 and the random number generator at 48.
pub(crate) fn start() -> Peripherals {
    let mut config = Config::default();
    // The board has no crystal for this chip: the ST-LINK supplies the clock.
    config.rcc.hse = Some(Hse { freq: Hertz::mhz(8), mode: HseMode::Bypass });
    config.rcc.pll_src = PllSource::HSE;
    config.rcc.pll = Some(Pll {
        prediv: PllPreDiv::DIV4,
        mul: PllMul::MUL216,
        divp: Some(PllPDiv::DIV2),
        divq: Some(PllQDiv::DIV9),
        divr: None,
    });
    config.rcc.sys = Sysclk::PLL1_P;
    config.rcc.ahb_pre = AHBPrescaler::DIV1;
    config.rcc.apb1_pre = APBPrescaler::DIV4;
    config.rcc.apb2_pre = APBPrescaler::DIV2;
    let peripherals = embassy_stm32::init(config);
    // The data cache stays off: neither the Ethernet driver nor the flash driver maintains it.
    cortex_m::Peripherals::take().expect("the board starts once").SCB.enable_icache();
    peripherals
}

/// SPI mode 0, as fast as SPI1 can go without exceeding `hz`.
pub(crate) fn spi1(hz: u32) -> spi::Config {
    // The driver picks the nearest divider, which may be too fast.
    let divider = APB2_HZ.div_ceil(hz.max(1)).next_power_of_two().clamp(2, 256);
    let mut config = spi::Config::default();
    config.frequency = Hertz(APB2_HZ / divider);
    config
}
