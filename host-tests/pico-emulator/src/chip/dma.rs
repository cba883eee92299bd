//! The DMA channels, which move data between memory and the SPI ports, to PWM, or within memory.

use super::bus::{little_endian, replicate};
use super::devices::{PWM, SPI0, SPI1};
use super::{Bus, FLASH, Stop, Write, ones, spi};
use crate::Fault;
use crate::time::{Cycles, MICROSECOND, NEVER};
use crate::wiring::SPI_PINS;

const CHANNELS: usize = 12;
const CHANNELS_END: u32 = 0x40 * CHANNELS as u32;
const INTR: u32 = 0x400;
const INTE0: u32 = 0x404;
const INTS0: u32 = 0x40c;
const INTE1: u32 = 0x414;
const INTS1: u32 = 0x41c;
const TIMER0: u32 = 0x420;
const MULTI_CHAN_TRIGGER: u32 = 0x430;
const CHAN_ABORT: u32 = 0x444;

// The bits of a channel's control register.
const ENABLE: u32 = 1;
const INCREMENT_READ: u32 = 1 << 4;
const INCREMENT_WRITE: u32 = 1 << 5;
const RING_ON_WRITE: u32 = 1 << 10;
const QUIET: u32 = 1 << 21;
const SWAP_BYTES: u32 = 1 << 22;
const SNIFF: u32 = 1 << 23;
const BUSY: u32 = 1 << 24;

// What paces a channel: transmit and receive of each SPI port, a timer, or nothing.
const SPI0_TRANSMIT: u32 = 16;
const SPI1_RECEIVE: u32 = 19;
const FIRST_TIMER: u32 = 0x3b;
const UNPACED: u32 = 0x3f;

/// Memory is read no later than this after the chip would, so a buffer that is reused early shows.
const LAG: Cycles = 4 * MICROSECOND;

#[derive(Clone, Copy)]
enum Register {
    Source,
    Target,
    Count,
    Control,
}

/// A channel's four registers come in four orders, and the last of each starts it.
const LAYOUT: [Register; 16] = {
    use Register::*;
    [
        Source, Target, Count, Control, Control, Source, Target, Count, //
        Control, Count, Source, Target, Control, Target, Count, Source,
    ]
};

#[derive(Clone, Copy, Default)]
struct Channel {
    source: u32,
    target: u32,
    count: u32,
    control: u32,
    left: u32,
    /// It moves one unit a cycle at most. If a timer paces it, this is that timer's next tick.
    free_at: Cycles,
}

impl Channel {
    fn size(&self) -> usize {
        1 << (self.control >> 2 & 3).min(2)
    }

    fn pace(&self) -> u32 {
        self.control >> 15 & 0x3f
    }

    /// Has it wait for the first tick after `time`, if one of `timers` paces it. A timer's halves
    /// X and Y give it X ticks in Y cycles.
    fn await_tick(&mut self, timers: &[u32; 4], time: Cycles) {
        let Some(timer) = timers.get(self.pace().wrapping_sub(FIRST_TIMER) as usize) else {
            return;
        };
        let (x, y) = (Cycles::from(timer >> 16), Cycles::from(timer & 0xffff));
        self.free_at = match (x, y) {
            (0, _) | (_, 0) => NEVER,
            _ => ((time * x / y + 1) * y).div_ceil(x),
        };
    }

    fn is_timed(&self) -> bool {
        (FIRST_TIMER..UNPACED).contains(&self.pace())
    }

    fn step(&mut self) {
        let ring = self.control >> 6 & 0xf;
        let next = |address: u32, increments: u32, wraps: bool| {
            let moving = if wraps && ring > 0 { (1 << ring) - 1 } else { u32::MAX };
            let step = if self.control & increments != 0 { self.size() as u32 } else { 0 };
            address & !moving | address.wrapping_add(step) & moving
        };
        let on_write = self.control & RING_ON_WRITE != 0;
        (self.source, self.target) = (
            next(self.source, INCREMENT_READ, !on_write),
            next(self.target, INCREMENT_WRITE, on_write),
        );
        self.left -= 1;
    }
}

#[derive(Default)]
pub(super) struct Dma {
    channels: [Channel; CHANNELS],
    busy: u32,
    raised: u32,
    enabled: [u32; 2],
    timers: [u32; 4],
}

impl Dma {
    /// A bit for each of its two lines.
    pub fn interrupts(&self) -> u32 {
        let [first, second] = self.enabled.map(|enabled| u32::from(self.raised & enabled != 0));
        first | second << 1
    }

    fn trigger(&mut self, index: usize, now: Cycles) {
        let Some(channel) = self.channels.get_mut(index) else { return };
        if channel.control & ENABLE != 0 && self.busy & 1 << index == 0 && channel.count > 0 {
            (channel.left, channel.free_at) = (channel.count, now);
            channel.await_tick(&self.timers, now);
            self.busy |= 1 << index;
        }
    }

    fn finish(&mut self, index: usize, now: Cycles) {
        let control = self.channels[index].control;
        self.busy &= !(1 << index);
        self.raised |= u32::from(control & QUIET == 0) << index;
        let chained = control as usize >> 11 & 0xf;
        if chained != index {
            self.trigger(chained, now);
        }
    }

    pub fn read(&self, offset: u32) -> Option<u32> {
        let index = offset as usize / 0x40;
        Some(match offset {
            ..CHANNELS_END => match LAYOUT[offset as usize / 4 % 16] {
                Register::Source => self.channels[index].source,
                Register::Target => self.channels[index].target,
                Register::Count => self.channels[index].left,
                Register::Control => {
                    self.channels[index].control | ((self.busy >> index & 1) * BUSY)
                }
            },
            INTR => self.raised,
            INTE0 | INTE1 => self.enabled[usize::from(offset == INTE1)],
            INTS0 | INTS1 => self.raised & self.enabled[usize::from(offset == INTS1)],
            TIMER0..MULTI_CHAN_TRIGGER => self.timers[(offset - TIMER0) as usize / 4],
            CHAN_ABORT => 0,
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, write: Write, now: Cycles) -> Option<()> {
        match offset {
            ..CHANNELS_END => {
                let (index, place) = (offset as usize / 0x40, offset as usize / 4 % 16);
                let channel = &mut self.channels[index];
                match LAYOUT[place] {
                    Register::Source => write.apply(&mut channel.source),
                    Register::Target => write.apply(&mut channel.target),
                    Register::Count => write.apply(&mut channel.count),
                    Register::Control => channel.control = write.onto(channel.control) & (BUSY - 1),
                }
                if place % 4 == 3 && write.bits != 0 {
                    self.trigger(index, now);
                }
            }
            INTR | INTS0 | INTS1 => self.raised &= !write.bits,
            INTE0 | INTE1 => write.apply(&mut self.enabled[usize::from(offset == INTE1)]),
            TIMER0..MULTI_CHAN_TRIGGER => {
                write.apply(&mut self.timers[(offset - TIMER0) as usize / 4]);
                self.channels.iter_mut().for_each(|it| it.await_tick(&self.timers, now));
            }
            MULTI_CHAN_TRIGGER => ones(write.bits).for_each(|index| self.trigger(index, now)),
            CHAN_ABORT => self.busy &= !write.bits,
            _ => return None,
        }
        Some(())
    }
}

/// The SPI port whose data register is at `address`.
fn port_at(address: u32) -> Option<usize> {
    [SPI0, SPI1].iter().position(|block| address == block + spi::DR)
}

impl Bus {
    /// Runs the SPI ports and the channels up to now, frame by frame.
    #[inline]
    pub(super) fn advance_transfers(&mut self) {
        let [first, second] = &self.devices.spi;
        if (self.devices.dma.busy != 0 || first.frame_end().min(second.frame_end()) <= self.now)
            && let Err(fault) = self.run_transfers()
        {
            self.devices.dma.busy = 0;
            self.halt(Stop::Fault(fault));
        }
    }

    fn run_transfers(&mut self) -> Result<(), Fault> {
        let raised = self.devices.dma.raised;
        for (port, pins) in SPI_PINS.into_iter().enumerate() {
            let connected = self.devices.gpio.gives_spi(pins);
            loop {
                let (spi, wiring) = (&mut self.devices.spi[port], &mut self.wiring);
                let end = spi.frame_end();
                if end > self.now {
                    break;
                }
                spi.finish_frame(
                    |byte| if connected { wiring.exchange(end, port, byte) } else { Ok(0) },
                )?;
                self.serve_channels(end)?;
            }
            // The W5500 may have been given something to do.
            if port == 0 && self.wiring.ethernet.next_event() < self.deadline {
                self.deadline = 0;
            }
        }
        self.serve_channels(self.now)?;
        if self.devices.dma.raised != raised {
            self.deadline = 0;
        }
        Ok(())
    }

    /// Has every channel move what it can at `time`, and then those that were chained to.
    #[inline]
    fn serve_channels(&mut self, time: Cycles) -> Result<(), Fault> {
        let mut served = 0;
        while let Some(index) = ones(self.devices.dma.busy & !served).next() {
            served |= 1 << index;
            while self.devices.dma.busy & 1 << index != 0 && self.is_requested(index, time)? {
                self.transfer(index, time)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn is_requested(&self, index: usize, time: Cycles) -> Result<bool, Fault> {
        let channel = &self.devices.dma.channels[index];
        match channel.pace() {
            _ if channel.control & ENABLE == 0 => Ok(false),
            _ if channel.control & SNIFF != 0 => Err(Fault::unmodelled("the DMA's sniffer")),
            UNPACED => Ok(channel.free_at < time),
            FIRST_TIMER..UNPACED => Ok(channel.free_at <= time),
            pace @ SPI0_TRANSMIT..=SPI1_RECEIVE => {
                let spi = &self.devices.spi[(pace - SPI0_TRANSMIT) as usize / 2];
                Ok(if pace.is_multiple_of(2) {
                    spi.requests_transmit()
                } else {
                    spi.requests_receive()
                })
            }
            pace => Err(Fault::unmodelled(format_args!("DMA that is paced by request {pace}"))),
        }
    }

    #[inline]
    fn transfer(&mut self, index: usize, time: Cycles) -> Result<(), Fault> {
        let channel = &mut self.devices.dma.channels[index];
        let (Channel { source, target, control, .. }, size) = (*channel, channel.size());
        let time = if channel.is_timed() { channel.free_at } else { time };
        channel.step();
        channel.free_at += 1;
        channel.await_tick(&self.devices.dma.timers, time);
        if channel.left == 0 {
            self.devices.dma.finish(index, time);
        }
        let mut value = self.fetch_unit(source & !(size as u32 - 1), size)?;
        if control & SWAP_BYTES != 0 {
            value = value.swap_bytes() >> (32 - 8 * size);
        }
        if let Some(port) = port_at(target) {
            self.devices.spi[port].push(replicate(value, size) as u16, time);
        } else if let Some(bytes) = self.ram.bytes_mut(target & !(size as u32 - 1), size) {
            bytes.copy_from_slice(&value.to_le_bytes()[..size]);
        } else {
            let write = Write { bits: replicate(value, size), alias: 0 };
            let written = self.write_pwm((target & !3).wrapping_sub(PWM), write, time);
            written.ok_or_else(|| Fault::unmodelled(format_args!("DMA to {target:#010x}")))?;
        }
        Ok(())
    }

    /// Reading the flash displaces lines of the cache, but holds nobody up.
    #[inline]
    fn fetch_unit(&mut self, address: u32, size: usize) -> Result<u32, Fault> {
        let offset = address.wrapping_sub(FLASH) as usize;
        if let Some(bytes) = self.ram.bytes(address, size) {
            Ok(little_endian(bytes))
        } else if let Some(port) = port_at(address) {
            Ok(self.devices.spi[port].pop().into())
        } else if let Some(bytes) = self.flash.bytes().get(offset..offset.saturating_add(size)) {
            let value = little_endian(bytes);
            self.flash.hits(address);
            self.check_mapped();
            Ok(value)
        } else {
            Err(Fault::unmodelled(format_args!("DMA from {address:#010x}")))
        }
    }

    /// No later than a channel could end. Without one, ports catch up when they are looked at.
    pub(super) fn next_transfer_event(&self) -> Cycles {
        let dma = &self.devices.dma;
        let wait = |channel: Channel| match channel.pace() {
            pace @ SPI0_TRANSMIT..=SPI1_RECEIVE => {
                let spi = &self.devices.spi[(pace - SPI0_TRANSMIT) as usize / 2];
                let rest = Cycles::from(channel.left - 1) * spi.frame_time();
                spi.frame_end().saturating_add(rest)
            }
            _ => self.now + Cycles::from(channel.left),
        };
        let ends = ones(dma.busy).map(|index| match dma.channels[index] {
            channel if channel.is_timed() => channel.free_at,
            channel => wait(channel).min(self.now + LAG),
        });
        ends.min().unwrap_or(NEVER)
    }
}
