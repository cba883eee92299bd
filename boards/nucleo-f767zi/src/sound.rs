//! Sound: the first channel of the DAC, which TIM6 paces and DMA feeds.

use embassy_executor::SendSpawner;
use embassy_stm32::gpio::Flex;
use embassy_stm32::pac::dma::vals::{Dir, Size};
use embassy_stm32::pac::timer::vals::Mms;
use embassy_stm32::peripherals::{DAC1, DMA1_CH5, PA4, TIM6};
use embassy_stm32::{Peri, pac, rcc};
use tickstep_cabinet::Mixer;
use tickstep_parts::runtime::speaker::{self, SAMPLES, SoundPin};

const TIMER_HZ: u32 = 108_000_000;
/// The DAC's request reaches this stream of DMA1, on this channel.
const STREAM: usize = 5;
const CHANNEL: u8 = 7;

pub(crate) struct Parts {
    pub(crate) _dac: Peri<'static, DAC1>,
    pub(crate) _timer: Peri<'static, TIM6>,
    pub(crate) _dma: Peri<'static, DMA1_CH5>,
}

struct Dac {
    _parts: Parts,
    _pin: Flex<'static>,
}

pub(crate) fn start(spawner: SendSpawner, parts: Parts, pin: Peri<'static, PA4>) {
    let mut pin = Flex::new(pin);
    pin.set_as_analog();
    rcc::enable_and_reset::<DAC1>();
    rcc::enable_and_reset::<TIM6>();
    spawner.spawn(feed(Dac { _parts: parts, _pin: pin }).expect("the board has one speaker"));
}

#[embassy_executor::task]
async fn feed(dac: Dac) -> ! {
    speaker::feed(dac).await
}

/// embassy-stm32's ring would bind an interrupt, also in the image of a game without sound.
impl SoundPin for Dac {
    const BITS: u32 = 12;

    fn circle(&mut self, ring: *const [u16; SAMPLES]) -> usize {
        let stream = pac::DMA1.st(STREAM);
        if !stream.cr().read().en() {
            let input = pac::DAC1.dhr12r(0);
            input.write(|level| level.set_dhr(1 << (Self::BITS - 1)));
            stream.par().write_value(input.as_ptr() as u32);
            stream.m0ar().write_value(ring as u32);
            stream.ndtr().write(|count| count.set_ndt(SAMPLES as u16));
            stream.cr().write(|control| {
                control.set_chsel(CHANNEL);
                control.set_dir(Dir::MEMORY_TO_PERIPHERAL);
                control.set_msize(Size::BITS16);
                control.set_psize(Size::BITS16);
                control.set_minc(true);
                control.set_circ(true);
            });
            stream.cr().modify(|control| control.set_en(true));
            // The trigger that is chosen after a reset is TIM6's.
            pac::DAC1.cr().write(|control| {
                control.set_ten(0, true);
                control.set_dmaen(0, true);
                control.set_en(0, true);
            });
            pac::TIM6.arr().write(|top| top.set_arr((TIMER_HZ / Mixer::SAMPLE_RATE - 1) as u16));
            pac::TIM6.cr2().write(|control| control.set_mms(Mms::UPDATE));
            pac::TIM6.cr1().write(|control| control.set_cen(true));
        }
        SAMPLES - usize::from(stream.ndtr().read().ndt())
    }
}
