//! What is connected to which pin, as docs/boards.md has it.

use crate::event::Events;
use crate::parts::display::Display;
use crate::parts::potentiometers::Potentiometers;
use crate::parts::switches::ShiftRegisters;
use crate::parts::w5500::W5500;
use crate::time::Cycles;
use crate::{Event, Fault};

const SWITCH_LOAD: u32 = 1 << 2;
const SWITCH_CLOCK: u32 = 1 << 3;
const SWITCH_DATA: u32 = 1 << 4;
const METER: u32 = 1 << 5;
const DISPLAY_DATA: u32 = 1 << 8;
const DISPLAY_SELECT: u32 = 1 << 9;
const DISPLAY_RESET: u32 = 1 << 12;
const ETHERNET_SELECT: u32 = 1 << 17;
const ETHERNET_RESET: u32 = 1 << 20;
const ETHERNET_INTERRUPT: u32 = 1 << 21;

/// Through a filter and a capacitor, which pass neither the carrier nor a steady level.
pub(crate) const SPEAKER_PIN: usize = 6;

/// The pins that the parts drive.
pub(crate) const INPUTS: u32 = SWITCH_DATA | ETHERNET_INTERRUPT;
/// The clock and data pins of each SPI port.
pub(crate) const SPI_PINS: [u32; 2] = [1 << 16 | 1 << 18 | 1 << 19, 1 << 10 | 1 << 11];
/// What the parts see of pins that nothing drives.
const RESTING: u32 =
    SWITCH_LOAD | DISPLAY_SELECT | DISPLAY_RESET | ETHERNET_SELECT | ETHERNET_RESET;

pub(crate) struct Wiring {
    pub ethernet: W5500,
    pub display: Display,
    pub switches: ShiftRegisters,
    pub potentiometers: Potentiometers,
    pub events: Events,
    levels: u32,
    speaker: i16,
}

impl Wiring {
    pub fn new(seed: u64) -> Self {
        Self {
            ethernet: W5500::new(),
            display: Display::default(),
            switches: ShiftRegisters::default(),
            potentiometers: Potentiometers::new(seed),
            events: Events::default(),
            levels: RESTING,
            speaker: 0,
        }
    }

    pub fn cycle_power(&mut self, now: Cycles) {
        self.ethernet.restart(now);
        (self.display, self.levels) = (Display::default(), RESTING);
        self.sound(now, None);
    }

    /// The speaker's pin has this `duty`, of 65,536, or no PWM at all.
    pub fn sound(&mut self, now: Cycles, duty: Option<u32>) {
        let level = duty.map_or(0, |duty| (duty.min(0xffff) as i32 - 0x8000) as i16);
        if level != std::mem::replace(&mut self.speaker, level) {
            self.events.note(now, Event::Sounded(level));
        }
    }

    /// The chip puts `out` on the pins that are `driven`.
    pub fn drive(&mut self, now: Cycles, out: u32, driven: u32) {
        let levels = out & driven | RESTING & !driven;
        let changed = levels ^ std::mem::replace(&mut self.levels, levels);
        let (rose, fell) = (changed & levels, changed & !levels);
        if rose & SWITCH_LOAD != 0 {
            self.switches.load();
            self.events.note(now, Event::SwitchesRead);
        } else if rose & SWITCH_CLOCK != 0 && levels & SWITCH_LOAD != 0 {
            self.switches.shift();
        }
        if rose & METER != 0 {
            self.events.note(now, Event::Metered);
        }
        if fell & DISPLAY_RESET != 0 {
            self.display.reset();
        }
        if rose & DISPLAY_SELECT != 0
            && let Some(picture) = self.display.deselect()
        {
            self.events.note(now, Event::Shown(picture));
        }
        if changed & ETHERNET_RESET != 0 {
            self.ethernet.set_reset(now, levels & ETHERNET_RESET == 0);
        }
        if changed & ETHERNET_SELECT != 0 {
            self.ethernet.end_transfer();
        }
    }

    /// The levels of [`INPUTS`].
    pub fn inputs(&self) -> u32 {
        let level = |pin, high| if high { pin } else { 0 };
        level(SWITCH_DATA, self.switches.output())
            | level(ETHERNET_INTERRUPT, !self.ethernet.interrupts())
    }

    /// One byte each way on an SPI port, ending at `now`.
    #[inline]
    pub fn exchange(&mut self, now: Cycles, port: usize, byte: u8) -> Result<u8, Fault> {
        if port == 0 && self.levels & ETHERNET_SELECT == 0 {
            return self.ethernet.exchange(now, byte, &mut self.events);
        }
        if port == 1 && self.levels & (DISPLAY_SELECT | DISPLAY_RESET) == DISPLAY_RESET {
            match self.levels & DISPLAY_DATA {
                0 => self.display.command(byte)?,
                _ => self.display.data(byte),
            }
        }
        Ok(0)
    }
}
