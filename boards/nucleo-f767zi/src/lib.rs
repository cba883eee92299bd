//! A tickstep cabinet on ST's Nucleo-F767ZI. It has been built, but never run on a board.
//!
//! Depending on this crate gives a firmware its vector table, defmt logger, panic handler and
//! linker scripts, so it must pass no `-T` flags of its own. Its `main` is marked [`entry`] and
//! calls [`main`]; `src/main.rs` is a whole one. `docs/boards.md` has the wiring.

#![no_std]

mod analog;
mod clocks;
mod devices;
mod display;
mod flash;
mod network;
mod priorities;
mod sound;
mod switches;
mod time;

pub use analog::{A0, A1, A2, A3, A4, A5};
pub use cortex_m_rt::entry;
pub use tickstep_cabinet::memory;
pub use tickstep_parts::{AnalogPin, Options, Panel};

use cortex_m::peripheral::SCB;
use devices::Devices;
use embassy_stm32::Peri;
use embassy_stm32::eth::Sma;
use embassy_stm32::flash::{BANK1_REGION1, BANK1_REGION3, Flash};
use embassy_stm32::gpio::{AnyPin, Level, Output, Speed};
use flash::WatchfulErase;
use network::{Controller, Port};
use switches::Wiring;
use tickstep_cabinet::Memory;
use tickstep_hal::Playable;
use tickstep_parts::display::Pins;
use tickstep_parts::runtime::{self, Readings, SharedFlash};

/// The whole firmware for the game `G`, whose `memory` comes from [`memory!`].
#[inline(always)] // For `has_axes`.
pub fn main<G: Playable, const SNAPSHOTS: usize>(
    memory: Memory<'static, G, SNAPSHOTS>,
    options: Options,
) -> ! {
    // Before any call, so that the compiler knows it and can leave their code out.
    let has_axes = options.has_axes();
    let p = clocks::start();
    time::start(p.TIM2);
    #[rustfmt::skip]
    let wiring = Wiring::new([
        p.PF15.into(), p.PE13.into(), p.PF14.into(), p.PE11.into(),
        p.PE9.into(), p.PF13.into(), p.PE15.into(), p.PE14.into(),
        p.PD7.into(), p.PD6.into(), p.PD5.into(), p.PD4.into(),
        p.PD3.into(), p.PE4.into(), p.PE5.into(), p.PE6.into(),
        p.PE12.into(), p.PE10.into(), p.PE7.into(), p.PF9.into(),
        p.PE3.into(), p.PF8.into(), p.PF7.into(), p.PG1.into(),
    ]);
    let data = (p.PA7, p.PC4, p.PC5, p.PG13, p.PB13, p.PG11);
    let controller = Controller { mac: p.ETH, clock: p.PA1, data };
    let mut devices = Devices {
        port: Some(Port::new(controller, Sma::new(p.ETH_SMA, p.PA2, p.PC1))),
        lease: None,
        switches: Readings::default(),
        analog: if has_axes {
            Some(analog::start(p.ADC3, (p.PA3, p.PC0, p.PC3, p.PF3, p.PF5, p.PF10), options.axes))
        } else {
            None
        },
        meter: output(p.PG0.into(), Level::Low),
        console: devices::console(p.USART3, p.PD8, p.PD9),
        watchdog: devices::watchdog(p.IWDG),
        watching: false,
        rng: devices::rng(p.RNG),
        assets: options.assets,
    };
    let pins = Pins {
        select: output(p.PD14.into(), Level::High),
        data: output(p.PD15.into(), Level::Low),
        reset: output(p.PF12.into(), Level::High),
    };
    // Not the Arduino header's MOSI: that pin, PA7, belongs to the Ethernet port.
    let display = display::start(p.SPI1, p.PA5, p.PB5, p.DMA2_CH3, pins, options);
    let regions = Flash::new_blocking(p.FLASH).into_blocking_regions();
    let small = SharedFlash::new(
        WatchfulErase::new(regions.bank1_region1, &BANK1_REGION1, wiring),
        BANK1_REGION1.base() as usize,
    );
    let large = SharedFlash::new(
        WatchfulErase::new(regions.bank1_region3, &BANK1_REGION3, wiring),
        BANK1_REGION3.base() as usize,
    );
    let flash = tickstep_cabinet::Flash { settings: small.settings(), files: large.files() };
    let switches = || wiring.closed(wiring.levels());
    let core = priorities::start();
    if const { G::SOUNDS.is_some() } {
        let parts = sound::Parts { _dac: p.DAC1, _timer: p.TIM6, _dma: p.DMA1_CH5 };
        sound::start(core.devices, parts, p.PA4);
    }
    runtime::run(core, &mut devices, switches, display, flash, memory)
}

fn output(pin: Peri<'static, AnyPin>, level: Level) -> Output<'static> {
    Output::new(pin, level, Speed::Medium)
}

#[cortex_m_rt::exception(trampoline = false)]
unsafe fn HardFault() -> ! {
    SCB::sys_reset()
}
