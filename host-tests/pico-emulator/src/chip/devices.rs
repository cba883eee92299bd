//! The chip's devices: where their registers are, and how they keep up with the processor.
//!
//! A device answers `None` for a register that it does not model.

use super::adc::Adc;
use super::dma::Dma;
use super::gpio::Gpio;
use super::nvic::Nvic;
use super::pwm::Pwm;
use super::sio::Sio;
use super::spi::Spi;
use super::system::{System, Watchdog};
use super::timer::Timer;
use super::uart::Uart;
use super::{Bus, Stop, Write};
use crate::time::Cycles;
use crate::wiring::SPEAKER_PIN;

const SSI: u32 = 0x1800_0000;
const IO_BANK0: u32 = 0x4001_4000;
const PADS_BANK0: u32 = 0x4001_c000;
const UART0: u32 = 0x4003_4000;
pub(super) const SPI0: u32 = 0x4003_c000;
pub(super) const SPI1: u32 = 0x4004_0000;
const ADC: u32 = 0x4004_c000;
pub(super) const PWM: u32 = 0x4005_0000;
const TIMER: u32 = 0x4005_4000;
const WATCHDOG: u32 = 0x4005_8000;
const ROSC: u32 = 0x4006_0000;
const DMA: u32 = 0x5000_0000;
const SIO: u32 = 0xd000_0000;
const PPB: u32 = 0xe000_c000;

const SSI_ENABLE: u32 = 0x08;
const ROSC_RANDOMBIT: u32 = 0x1c;
const AIRCR: u32 = 0xd0c;
const AIRCR_RESET: u32 = 0x05fa_0004;

// The first interrupt of each device.
const TIMER_IRQ: u32 = 0;
const DMA_IRQ: u32 = 11;
const IO_BANK0_IRQ: u32 = 13;
const UART0_IRQ: u32 = 20;

pub(super) struct Devices {
    pub nvic: Nvic,
    pub dma: Dma,
    pub spi: [Spi; 2],
    pub gpio: Gpio,
    adc: Adc,
    pwm: Pwm,
    sio: Sio,
    timer: Timer,
    uart: Uart,
    system: System,
    watchdog: Watchdog,
}

impl Devices {
    pub fn new(now: Cycles) -> Self {
        Self {
            nvic: Nvic::default(),
            dma: Dma::default(),
            spi: Default::default(),
            gpio: Gpio::default(),
            adc: Adc::default(),
            pwm: Pwm::default(),
            sio: Sio::default(),
            timer: Timer::new(now),
            uart: Uart::default(),
            system: System::default(),
            watchdog: Watchdog::default(),
        }
    }

    pub fn reset(&mut self, now: Cycles) {
        *self = Self { watchdog: self.watchdog.after_reset(), ..Self::new(now) };
    }
}

/// The block, and the offset in it without the alias.
fn split(address: u32) -> (u32, u32) {
    (address & !0x3fff, address & 0xfff)
}

impl Bus {
    pub fn type_bytes(&mut self, bytes: &[u8]) {
        self.devices.uart.type_bytes(self.now, bytes);
    }

    /// Brings every device up to now, and returns when one of them next needs that.
    pub(super) fn catch_up(&mut self) -> Cycles {
        self.advance_transfers();
        let (now, it, wiring) = (self.now, &mut self.devices, &mut self.wiring);
        wiring.ethernet.advance(now);
        it.timer.advance(now, &mut wiring.events);
        it.uart.advance(now, &mut wiring.events);
        it.gpio.sense(wiring.inputs());
        it.nvic.set_lines(
            it.timer.interrupts() << TIMER_IRQ
                | it.dma.interrupts() << DMA_IRQ
                | u32::from(it.gpio.interrupts()) << IO_BANK0_IRQ
                | u32::from(it.uart.interrupts()) << UART0_IRQ,
        );
        let bite = it.watchdog.bites_at();
        let next = bite.min(it.timer.next_event()).min(it.uart.next_event());
        if now >= bite {
            self.halt(Stop::Reset);
        }
        next.min(self.wiring.ethernet.next_event()).min(self.next_transfer_event())
    }

    pub(super) fn drive_pins(&mut self) {
        let (out, driven) = self.devices.gpio.outputs();
        self.wiring.drive(self.now, out, driven);
        self.drive_speaker(self.now);
    }

    fn drive_speaker(&mut self, time: Cycles) {
        let Devices { pwm, gpio, .. } = &self.devices;
        self.wiring
            .sound(time, gpio.gives_pwm(SPEAKER_PIN).then(|| pwm.duty(SPEAKER_PIN)).flatten());
    }

    pub(super) fn write_pwm(&mut self, offset: u32, write: Write, time: Cycles) -> Option<()> {
        self.devices.pwm.write(offset, write).map(|()| self.drive_speaker(time))
    }

    /// The processor counts two cycles for any access. SIO takes one, and the APB bridge more.
    fn charge(&mut self, address: u32, bridge: Cycles) {
        match address >> 28 {
            0x4 => self.now += bridge,
            0xd => self.now -= 1,
            _ => {}
        }
    }

    pub(super) fn read_register(&mut self, address: u32) -> Option<u32> {
        self.charge(address, 2);
        let ((block, offset), now) = (split(address), self.now);
        if matches!(block, SPI0 | SPI1 | DMA | PWM) {
            self.advance_transfers();
        }
        let it = &mut self.devices;
        match block {
            SIO if Gpio::is_in_sio(offset) => {
                it.gpio.sense(self.wiring.inputs());
                it.gpio.read_sio(offset)
            }
            SIO => it.sio.read(offset),
            ADC => it.adc.read(offset, now),
            TIMER => it.timer.read(offset, now),
            SPI0 | SPI1 => it.spi[usize::from(block == SPI1)].read(offset),
            DMA => it.dma.read(offset),
            PWM => it.pwm.read(offset),
            IO_BANK0 => it.gpio.read_bank(offset),
            PADS_BANK0 => it.gpio.pad(offset).map(|pad| *pad),
            UART0 => {
                self.deadline = 0;
                it.uart.read(offset)
            }
            WATCHDOG => it.watchdog.read(offset),
            ROSC if offset == ROSC_RANDOMBIT => Some(self.noise.bool().into()),
            PPB => it.nvic.read(address.checked_sub(0xe000_e000)?),
            _ => it.system.read(block + offset),
        }
    }

    pub(super) fn write_register(&mut self, address: u32, bits: u32) -> Option<()> {
        self.charge(address, 3);
        let ((block, offset), now) = (split(address), self.now);
        if block == SIO && !Gpio::is_in_sio(offset) {
            return self.devices.sio.write(offset, bits);
        }
        // What is on an SPI bus by now went out with the pins as they were.
        self.advance_transfers();
        self.deadline = 0;
        let (it, write) = (&mut self.devices, Write { bits, alias: address >> 12 & 3 });
        match block {
            SIO => it.gpio.write_sio(offset, bits).map(|()| self.drive_pins()),
            IO_BANK0 => it.gpio.write_bank(offset, write).map(|()| self.drive_pins()),
            PADS_BANK0 => it.gpio.write_pad(offset, write),
            ADC => it.adc.write(offset, write, now, &mut self.wiring.potentiometers),
            TIMER => it.timer.write(offset, write, now),
            SPI0 | SPI1 => it.spi[usize::from(block == SPI1)].write(offset, write, now),
            DMA => it.dma.write(offset, write, now),
            PWM => self.write_pwm(offset, write, now),
            UART0 => it.uart.write(offset, write, now),
            WATCHDOG => it.watchdog.write(offset, write, now),
            PPB if offset == AIRCR => (bits == AIRCR_RESET).then(|| self.halt(Stop::Reset)),
            PPB => it.nvic.write(address.checked_sub(0xe000_e000)?, bits),
            SSI if offset == SSI_ENABLE => {
                self.flash.set_mapped(bits & 1 != 0);
                Some(())
            }
            _ => {
                it.system.write(block + offset, write)?;
                it.system.check_clocks().unwrap_or_else(|fault| self.halt(Stop::Fault(fault)));
                Some(())
            }
        }
    }
}
