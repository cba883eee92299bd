//! Sound, as PWM of 122 kHz whose duty DMA sets at the pace of one of its timers.

use embassy_executor::SendSpawner;
use embassy_rp::pac::dma::vals::{DataSize, TreqSel};
use embassy_rp::peripherals::{DMA_CH1, PIN_6, PWM_SLICE3};
use embassy_rp::pwm::{Config, Pwm};
use embassy_rp::{Peri, pac};
use tickstep_cabinet::Mixer;
use tickstep_parts::runtime::speaker::{self, SAMPLES, SoundPin};

const SLICE: usize = 3;
const CHANNEL: u8 = 1;
/// Two samples take this many cycles, and one would take no whole number.
const TWO_SAMPLES: u16 = (2 * 125_000_000 / Mixer::SAMPLE_RATE) as u16;

struct Pin {
    _pwm: Pwm<'static>,
    _dma: Peri<'static, DMA_CH1>,
}

pub(crate) fn start(
    spawner: SendSpawner,
    slice: Peri<'static, PWM_SLICE3>,
    pin: Peri<'static, PIN_6>,
    dma: Peri<'static, DMA_CH1>,
) {
    let mut config = Config::default();
    (config.top, config.compare_a) = ((1 << Pin::BITS) - 1, 1 << (Pin::BITS - 1));
    let pin = Pin { _pwm: Pwm::new_output_a(slice, pin, config), _dma: dma };
    pac::DMA.timer(0).write(|pace| {
        pace.set_x(2);
        pace.set_y(TWO_SAMPLES);
    });
    spawner.spawn(feed(pin).expect("the board has one speaker"));
}

#[embassy_executor::task]
async fn feed(pin: Pin) -> ! {
    speaker::feed(pin).await
}

/// embassy-rp's DMA has no rings.
impl SoundPin for Pin {
    const BITS: u32 = 10;

    fn circle(&mut self, ring: *const [u16; SAMPLES]) -> usize {
        let (channel, first) = (pac::DMA.ch(CHANNEL.into()), ring as u32);
        // The count runs out after three days.
        if !channel.ctrl_trig().read().busy() {
            channel.read_addr().write_value(first);
            channel.write_addr().write_value(pac::PWM.ch(SLICE).cc().as_ptr() as u32);
            channel.trans_count().write_value(u32::MAX);
            channel.ctrl_trig().write(|control| {
                control.set_data_size(DataSize::SIZE_HALFWORD);
                control.set_incr_read(true);
                control.set_ring_size(size_of::<[u16; SAMPLES]>().ilog2() as u8);
                control.set_treq_sel(TreqSel::TIMER0);
                // To itself means to none.
                control.set_chain_to(CHANNEL);
                control.set_irq_quiet(true);
                control.set_en(true);
            });
        }
        (channel.read_addr().read() - first) as usize / size_of::<u16>()
    }
}
