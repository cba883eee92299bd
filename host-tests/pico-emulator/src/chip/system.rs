//! What a firmware sets up once: clocks, resets, the flash's port, and the watchdog.
//!
//! Oscillators are stable and PLLs locked at once, and the system clock is 125 MHz from the start.

use super::Write;
use crate::Fault;
use crate::time::{Cycles, MICROSECOND, NEVER};
use std::collections::BTreeMap;
use std::ops::Range;

const XIP_STREAM_CTR: u32 = 0x1400_0018;
const SSI_SR: u32 = 0x1800_0028;
const SSI_DR0: u32 = 0x1800_0060;
const CLK_REF_CTRL: u32 = 0x4000_8030;
const CLK_REF_SELECTED: u32 = 0x4000_8038;
const CLK_SYS_CTRL: u32 = 0x4000_803c;
const CLK_SYS_DIV: u32 = 0x4000_8040;
const CLK_SYS_SELECTED: u32 = 0x4000_8044;
const CLK_PERI_CTRL: u32 = 0x4000_8048;
const RESET: u32 = 0x4000_c000;
const RESET_DONE: u32 = 0x4000_c008;
const XOSC_STATUS: u32 = 0x4002_4004;
const PLL_SYS: u32 = 0x4002_8000;
const PLL_USB: u32 = 0x4002_c000;
const ROSC_STATUS: u32 = 0x4006_0018;
const VREG: u32 = 0x4006_4000;

/// Registers that only keep what is written to them.
const KEPT: [Range<u32>; 13] = [
    0x1800_0000..0x1800_00f8, // SSI
    0x4000_8030..0x4000_807c, // CLOCKS, without the outputs and the frequency counter
    RESET..RESET_DONE,
    0x4001_0000..0x4001_000c, // PSM
    0x4002_0000..0x4002_001c, // PADS_QSPI
    0x4002_4000..0x4002_4004, // XOSC.CTRL
    0x4002_400c..0x4002_4010, // XOSC.STARTUP
    PLL_SYS..PLL_SYS + 0x10,
    PLL_USB..PLL_USB + 0x10,
    0x4003_0000..0x4003_0004, // BUSCTRL.BUS_PRIORITY: no access waits for another anyway
    0x4006_0000..0x4006_000c, // ROSC, up to DORMANT
    0x4006_0010..0x4006_0018, // ROSC.DIV and PHASE
    VREG..VREG + 8,
];
const ALL_PERIPHERALS: u32 = 0x01ff_ffff;
const READY: u32 = 1 << 31;
const CRYSTAL_HZ: u64 = 12_000_000;

pub(super) struct System(BTreeMap<u32, u32>);

impl Default for System {
    fn default() -> Self {
        Self([(RESET, ALL_PERIPHERALS), (CLK_SYS_DIV, 0x100), (VREG, 0xb1)].into())
    }
}

impl System {
    fn kept(&self, address: u32) -> u32 {
        self.0.get(&address).copied().unwrap_or(0)
    }

    pub fn read(&self, address: u32) -> Option<u32> {
        Some(match address {
            XIP_STREAM_CTR => 0,
            // The port is idle, and the flash's status says that it is set up for four lines.
            SSI_SR => 0x0e,
            SSI_DR0 => 0x02,
            CLK_REF_SELECTED => 1 << (self.kept(CLK_REF_CTRL) & 3),
            CLK_SYS_SELECTED => 1 << (self.kept(CLK_SYS_CTRL) & 1),
            RESET_DONE => !self.kept(RESET) & ALL_PERIPHERALS,
            XOSC_STATUS | ROSC_STATUS => READY | 1 << 12,
            PLL_SYS | PLL_USB => self.kept(address) | READY,
            _ if KEPT.iter().any(|range| range.contains(&address)) => self.kept(address),
            _ => return None,
        })
    }

    pub fn write(&mut self, address: u32, write: Write) -> Option<()> {
        let kept = KEPT.iter().any(|range| range.contains(&address));
        kept.then(|| write.apply(self.0.entry(address).or_default()))
    }

    /// Once the peripherals have a clock, it and the system's must be what all times here assume.
    pub fn check_clocks(&self) -> Result<(), Fault> {
        const ENABLED: u32 = 1 << 11;
        let field = |address, shift: u32, mask: u32| u64::from(self.kept(address) >> shift & mask);
        let dividers =
            field(PLL_SYS, 0, 0x3f) * field(PLL_SYS + 12, 16, 7) * field(PLL_SYS + 12, 12, 7);
        let hz = (CRYSTAL_HZ * field(PLL_SYS + 8, 0, 0xfff)).checked_div(dividers);
        let usual = hz == Some(MICROSECOND * 1_000_000)
            && [CLK_SYS_CTRL, CLK_SYS_DIV, CLK_PERI_CTRL].map(|it| self.kept(it))
                == [1, 0x100, ENABLED];
        match usual || self.kept(CLK_PERI_CTRL) & ENABLED == 0 {
            true => Ok(()),
            false => Err(Fault::unmodelled("a system or peripheral clock other than 125 MHz")),
        }
    }
}

const CTRL: u32 = 0x00;
const LOAD: u32 = 0x04;
const REASON: u32 = 0x08;
const SCRATCH: u32 = 0x0c;
const TICK: u32 = 0x2c;
const CTRL_ENABLE: u32 = 1 << 30;
const CTRL_TRIGGER: u32 = 1 << 31;
const COUNTER: u32 = 0xff_ffff;

#[derive(Default)]
pub(super) struct Watchdog {
    control: u32,
    load: u32,
    /// When it was last loaded or enabled.
    since: Cycles,
    reason: u32,
    scratch: [u32; 8],
}

impl Watchdog {
    /// It counts down by two every microsecond, which is erratum RP2040-E1.
    pub fn bites_at(&self) -> Cycles {
        match self.control {
            CTRL_TRIGGER.. => 0,
            CTRL_ENABLE.. => self.since + Cycles::from(self.load / 2) * MICROSECOND,
            _ => NEVER,
        }
    }

    pub fn after_reset(&self) -> Self {
        let reason =
            if self.control >= CTRL_TRIGGER { 2 } else { u32::from(self.control >= CTRL_ENABLE) };
        Self { reason, scratch: self.scratch, ..Self::default() }
    }

    pub fn read(&self, offset: u32) -> Option<u32> {
        match offset {
            CTRL => Some(self.control),
            REASON => Some(self.reason),
            SCRATCH..TICK => Some(self.scratch[(offset - SCRATCH) as usize / 4]),
            _ => None,
        }
    }

    pub fn write(&mut self, offset: u32, write: Write, now: Cycles) -> Option<()> {
        match offset {
            CTRL => {
                if self.control & CTRL_ENABLE == 0 {
                    self.since = now;
                }
                self.control = write.onto(self.control) & !COUNTER;
            }
            LOAD => (self.load, self.since) = (write.bits & COUNTER, now),
            SCRATCH..TICK => write.apply(&mut self.scratch[(offset - SCRATCH) as usize / 4]),
            // Twelve cycles of the crystal make the timer's microsecond.
            TICK if write.bits == 0x200 | 12 => {}
            _ => return None,
        }
        Some(())
    }
}
