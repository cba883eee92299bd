//! A tickstep cabinet on WIZnet's W5500-EVB-Pico. It runs in an emulator, and has not been
//! tried on a board.
//!
//! Depending on this crate gives a firmware its vector table, defmt logger, panic handler and
//! linker scripts, so it must pass no `-T` flags of its own. Its `main` is marked [`entry`] and
//! calls [`main`]; `src/main.rs` is a whole one. `docs/boards.md` has the wiring.

#![no_std]

mod analog;
mod devices;
mod display;
mod flash;
mod network;
mod priorities;
mod sound;

pub use analog::{GPIO26, GPIO27, GPIO28};
pub use cortex_m_rt::entry;
pub use tickstep_cabinet::memory;
pub use tickstep_parts::{AnalogPin, Options, Panel};

use devices::Devices;
use embassy_rp::flash::{Blocking, FLASH_BASE, Flash};
use embassy_rp::gpio::{Input, Level, Output, Pull};
use embassy_rp::peripherals::WATCHDOG;
use embassy_rp::spi::{self, Spi};
use embassy_rp::watchdog::Watchdog;
use flash::WatchfulErase;
use network::{Network, Wiring};
use tickstep_cabinet::Memory;
use tickstep_hal::Playable;
use tickstep_parts::display::Pins;
use tickstep_parts::runtime::{self, Readings, SharedFlash};
use tickstep_parts::switches::ShiftRegisters;

const FLASH_BYTES: usize = 2 * 1024 * 1024;
/// With the loop around it, over 100 ns for each level of the shift registers' inputs.
const SETTLE_CYCLES: u32 = 8;

/// The whole firmware for the game `G`, whose `memory` comes from [`memory!`].
#[inline(always)] // For `has_axes`.
pub fn main<G: Playable, const SNAPSHOTS: usize>(
    memory: Memory<'static, G, SNAPSHOTS>,
    options: Options,
) -> ! {
    // Before any call, so that the compiler knows it and can leave their code out.
    let has_axes = options.has_axes();
    // 125 MHz for the core and both SPI ports, from the 12 MHz crystal.
    let p = embassy_rp::init(Default::default());
    let mut devices = Devices {
        network: Network::new(Wiring {
            bus: Spi::new_blocking(p.SPI0, p.PIN_18, p.PIN_19, p.PIN_16, at(network::HZ)),
            select: Output::new(p.PIN_17, Level::High),
            reset: Output::new(p.PIN_20, Level::High),
            interrupt: Input::new(p.PIN_21, Pull::Up),
        }),
        switches: Readings::default(),
        analog: if has_axes {
            Some(analog::start(p.ADC, (p.PIN_26, p.PIN_27, p.PIN_28), options.axes))
        } else {
            None
        },
        meter: Output::new(p.PIN_5, Level::Low),
        console: devices::console(p.UART0, p.PIN_0, p.PIN_1),
        watchdog: Watchdog::new(p.WATCHDOG),
        watching: false,
        assets: options.assets,
    };
    // `flash` reads these pins too.
    let mut registers = ShiftRegisters {
        load: Output::new(p.PIN_2, Level::High),
        clock: Output::new(p.PIN_3, Level::Low),
        // With no registers wired, every switch is then open.
        data: Input::new(p.PIN_4, Pull::Up),
    };
    let switches = || registers.read(|| cortex_m::asm::delay(SETTLE_CYCLES));
    let pins = Pins {
        select: Output::new(p.PIN_9, Level::High),
        data: Output::new(p.PIN_8, Level::Low),
        reset: Output::new(p.PIN_12, Level::High),
    };
    let display = display::start(p.SPI1, p.PIN_10, p.PIN_11, p.DMA_CH0, pins, options);
    let flash = Flash::<_, Blocking, FLASH_BYTES>::new_blocking(p.FLASH);
    let flash = SharedFlash::new(WatchfulErase(flash), FLASH_BASE.addr());
    let flash = tickstep_cabinet::Flash { settings: flash.settings(), files: flash.files() };
    let core = priorities::start(reset);
    if const { G::SOUNDS.is_some() } {
        sound::start(core.devices, p.PWM_SLICE3, p.PIN_6, p.DMA_CH1);
    }
    runtime::run(core, &mut devices, switches, display, flash, memory)
}

/// SPI mode 0. The driver rounds the frequency down.
fn at(hz: u32) -> spi::Config {
    let mut config = spi::Config::default();
    config.frequency = hz;
    config
}

/// Resets the whole chip. The core's own reset would leave the watchdog counting.
fn reset() -> ! {
    // SAFETY: its owner never runs again.
    Watchdog::new(unsafe { WATCHDOG::steal() }).trigger_reset();
    loop {
        cortex_m::asm::wfi();
    }
}

#[cortex_m_rt::exception(trampoline = false)]
unsafe fn HardFault() -> ! {
    reset()
}
