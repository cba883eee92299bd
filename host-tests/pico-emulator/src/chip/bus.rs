//! The address space as the processor sees it. Memory is the fast path; all else is out of line.

use super::devices::Devices;
use super::flash::{FLASH, FLASH_BYTES, Flash, LINE_SHIFT, MISS_TIME};
use super::ram::Ram;
use super::rom::{self, ROM_BYTES};
use super::{Stop, names};
use crate::Fault;
use crate::time::Cycles;
use crate::wiring::Wiring;

const NO_LINE: u32 = u32::MAX;

pub(crate) struct Bus {
    pub now: Cycles,
    /// The processor runs until then. Whatever needs its attention sooner sets it to zero.
    pub(super) deadline: Cycles,
    /// The line of the last instruction.
    fetched: u32,
    pub(super) misses: u64,
    /// The processor has just been through this function of the ROM.
    pub(super) rom_call: Option<u32>,
    pub(super) stop: Option<Stop>,
    pub(super) devices: Devices,
    pub(super) noise: fastrand::Rng,
    pub ram: Ram,
    pub flash: Flash,
    pub wiring: Wiring,
}

impl Bus {
    pub fn new(image: &[u8], seed: u64) -> Self {
        Self {
            now: 0,
            deadline: 0,
            fetched: NO_LINE,
            misses: 0,
            rom_call: None,
            stop: None,
            devices: Devices::new(0),
            noise: fastrand::Rng::with_seed(seed),
            ram: Ram::new(),
            flash: Flash::new(image),
            wiring: Wiring::new(seed),
        }
    }

    pub fn cycle_power(&mut self, on: bool) {
        self.wiring.cycle_power(self.now);
        self.devices = Devices::new(self.now);
        if on {
            self.ram = Ram::new();
        }
    }

    /// Resets the chip, but neither its RAM nor the parts around it.
    pub(super) fn reset(&mut self) {
        self.devices.reset(self.now);
        self.drive_pins();
        self.flash.set_mapped(true);
        self.flash.flush_cache();
        (self.fetched, self.rom_call, self.stop) = (NO_LINE, None, None);
    }

    /// The first cause stands.
    #[cold]
    pub(super) fn halt(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
        self.deadline = 0;
    }

    #[cold]
    pub(super) fn refuse(&mut self, access: &str, address: u32) {
        self.halt(Stop::Fault(names::refusal(access, address)));
    }

    #[inline(always)]
    pub(super) fn fetch(&mut self, pc: u32) {
        if pc >> LINE_SHIFT != self.fetched {
            self.fetched = pc >> LINE_SHIFT;
            if pc.wrapping_sub(FLASH) < FLASH_BYTES as u32 {
                self.await_flash(pc);
            } else if pc < ROM_BYTES {
                (self.rom_call, self.deadline) = (Some(pc), 0);
            }
        }
    }

    #[inline(always)]
    pub(super) fn await_flash(&mut self, address: u32) {
        if !self.flash.hits(address) {
            self.miss();
        }
    }

    #[cold]
    fn miss(&mut self) {
        self.now += MISS_TIME;
        self.misses += 1;
        self.check_mapped();
    }

    pub(super) fn check_mapped(&mut self) {
        if !self.flash.is_mapped() {
            self.halt(Stop::Fault(Fault("the flash was read while out of XIP mode".into())));
        }
    }

    #[inline(always)]
    pub(super) fn read<const N: usize>(&mut self, address: u32) -> u32 {
        if let Some(bytes) = self.ram.bytes(address, N) {
            return little_endian(bytes);
        }
        let offset = address.wrapping_sub(FLASH) as usize;
        if let Some(bytes) = self.flash.bytes().get(offset..offset.saturating_add(N)) {
            let value = little_endian(bytes);
            self.await_flash(address);
            return value;
        }
        self.read_elsewhere(address, N) >> (8 * (address & 3))
    }

    /// Returns the whole word.
    #[inline(never)]
    fn read_elsewhere(&mut self, address: u32, size: usize) -> u32 {
        let word = match (address < ROM_BYTES, size) {
            (false, _) => self.read_register(address & !3),
            (true, 4) => rom::halfword(address)
                .zip(rom::halfword(address + 2))
                .map(|(low, high)| u32::from(high) << 16 | u32::from(low)),
            (true, _) => rom::halfword(address & !1).map(|half| u32::from(half) * 0x1_0001),
        };
        word.unwrap_or_else(|| {
            self.refuse("reading", address);
            0
        })
    }

    #[inline(always)]
    pub(super) fn write<const N: usize>(&mut self, address: u32, value: u32) {
        match self.ram.bytes_mut(address, N) {
            Some(bytes) => bytes.copy_from_slice(&value.to_le_bytes()[..N]),
            None => self.write_elsewhere(address, replicate(value, N)),
        }
    }

    #[inline(never)]
    fn write_elsewhere(&mut self, address: u32, word: u32) {
        if self.write_register(address & !3, word).is_none() {
            self.refuse("writing", address);
        }
    }
}

#[inline(always)]
pub(super) fn little_endian(bytes: &[u8]) -> u32 {
    match *bytes {
        [a] => a.into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        _ => unreachable!("the bus moves 1, 2 or 4 bytes"),
    }
}

/// A narrow write to a register fills the whole word.
#[inline(always)]
pub(super) fn replicate(value: u32, size: usize) -> u32 {
    match size {
        1 => (value & 0xff) * 0x0101_0101,
        2 => (value & 0xffff) * 0x0001_0001,
        _ => value,
    }
}
