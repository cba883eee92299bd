//! The display's bus: SPI1, fed by DMA.

use crate::clocks;
use embassy_stm32::dma::InterruptHandler;
use embassy_stm32::gpio::Output;
use embassy_stm32::mode::Async;
use embassy_stm32::peripherals::{DMA2_CH3, PA5, PB5, SPI1};
use embassy_stm32::spi::Spi;
use embassy_stm32::spi::mode::Master;
use embassy_stm32::{Peri, bind_interrupts};
use tickstep_parts::Options;
use tickstep_parts::display::{self, Display, Pins, WordBus};

bind_interrupts!(struct Interrupts {
    DMA2_STREAM3 => InterruptHandler<DMA2_CH3>;
});

pub(crate) struct Words(Spi<'static, Async, Master>);

pub(crate) fn start(
    port: Peri<'static, SPI1>,
    clock: Peri<'static, PA5>,
    data: Peri<'static, PB5>,
    dma: Peri<'static, DMA2_CH3>,
    mut pins: Pins<Output<'static>>,
    options: Options,
) -> Display<Words, Output<'static>> {
    let config = clocks::spi1(options.display_hz);
    let mut port = Spi::new_txonly(port, clock, data, dma, Interrupts, config);
    display::wake(&mut port, &mut pins, options);
    Display::new(Words(port), pins)
}

/// An error spoils a patch, which later pictures mend.
impl WordBus for Words {
    fn write_now(&mut self, words: &[u16]) {
        self.0.blocking_write(words).ok();
        // The driver asks only whether the port is busy, which it may not be yet.
        let status = embassy_stm32::pac::SPI1.sr();
        while status.read().ftlvl().to_bits() != 0 {}
        while status.read().bsy() {}
    }

    async fn write(&mut self, words: &[u16]) {
        self.0.write(words).await.ok();
    }
}
