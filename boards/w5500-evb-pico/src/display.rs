//! The display's bus: SPI1, fed by DMA.

use embassy_rp::dma::{Channel, InterruptHandler};
use embassy_rp::gpio::Output;
use embassy_rp::pac::dma::vals::TreqSel;
use embassy_rp::peripherals::{DMA_CH0, PIN_10, PIN_11, SPI1};
use embassy_rp::spi::{Blocking, Phase, Polarity, Spi};
use embassy_rp::{Peri, bind_interrupts, pac};
use tickstep_parts::Options;
use tickstep_parts::display::{self, Display, Pins, WordBus};

bind_interrupts!(struct Interrupts {
    DMA_IRQ_0 => InterruptHandler<DMA_CH0>;
});

/// embassy-rp's driver only sends bytes, so it sets the port up and this does the rest.
pub(crate) struct Words {
    _port: Spi<'static, SPI1, Blocking>,
    dma: Channel<'static>,
}

pub(crate) fn start(
    port: Peri<'static, SPI1>,
    clock: Peri<'static, PIN_10>,
    data: Peri<'static, PIN_11>,
    dma: Peri<'static, DMA_CH0>,
    mut pins: Pins<Output<'static>>,
    options: Options,
) -> Display<Words, Output<'static>> {
    // Mode 3. In mode 0 this port pauses after every word.
    let mut config = crate::at(options.display_hz);
    (config.polarity, config.phase) = (Polarity::IdleHigh, Phase::CaptureOnSecondTransition);
    let mut port = Spi::new_blocking_txonly(port, clock, data, config);
    display::wake(&mut port, &mut pins, options);
    pac::SPI1.cr1().write(|control| control.set_sse(false));
    pac::SPI1.cr0().modify(|format| format.set_dss(u16::BITS as u8 - 1));
    pac::SPI1.cr1().write(|control| control.set_sse(true));
    Display::new(Words { _port: port, dma: Channel::new(dma, Interrupts) }, pins)
}

/// What the port receives is never read. It drops what it has no room for, and sends on.
impl WordBus for Words {
    fn write_now(&mut self, words: &[u16]) {
        for &word in words {
            while !pac::SPI1.sr().read().tnf() {}
            pac::SPI1.dr().write(|register| register.set_data(word));
        }
        while pac::SPI1.sr().read().bsy() {}
    }

    async fn write(&mut self, words: &[u16]) {
        let register = pac::SPI1.dr().as_ptr().cast::<u16>();
        // SAFETY: the transfer ends, or is aborted by being dropped, while `words` is borrowed.
        unsafe { self.dma.write(words, register, TreqSel::SPI1_TX, false) }.await;
        while pac::SPI1.sr().read().bsy() {}
    }
}
