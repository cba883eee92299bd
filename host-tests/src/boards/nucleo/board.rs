//! One Nucleo, in a Renode of its own.

use super::Firmware;
use super::process::{Order, Renode, Report};
use crate::boards::product::{Emulator, Shelf, Sign};
use anyhow::{Context, Result, bail};
use serde::Serialize;
use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_pico_emulator::{Display, Event, Picture};

const TURN: Duration = Duration::from_millis(1);
/// What the PHY reads from its pins. An odd cabinet's always gets what a warm reset sometimes gives:
/// the mode that powers it down, and address 1.
const STRAPS: [u8; 2] = [0xe0, 0xc1];
/// The sizes in which the board's driver writes and erases its files.
const FLASH_WORD: usize = 16;
const FLASH_SECTOR: usize = 256 << 10;

/// What is counted at a Nucleo's pins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// Whole pictures that reached the display.
    pub pictures: u64,
    /// Pulses of the coin meter.
    pub metered_coins: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Power {
    /// Renode stands still.
    Off,
    /// It has been told to reset the board, and does so within a few turns.
    Coming,
    On,
}

/// A Nucleo-F767ZI with a display, 24 switches, a coin meter and a console.
pub struct Nucleo {
    renode: Renode,
    files: Range<u32>,
    now: Duration,
    power: Power,
    /// Whether its cable is in, whether it works, and its straps.
    phy: [u8; 3],
    arriving: VecDeque<(Duration, Vec<u8>)>,
    display: Display,
    speaker: i16,
    events: Vec<(Duration, Event)>,
    figures: Figures,
}

impl Nucleo {
    fn set_phy(&mut self, field: usize, value: bool) {
        self.phy[field] = value.into();
        self.renode.tell(Order::Phy, &self.phy);
    }

    fn turn(&mut self) -> Result<()> {
        while let Some((_, frame)) = self.arriving.pop_front_if(|(at, _)| *at <= self.now) {
            self.renode.tell(Order::Frame, &frame);
        }
        for (report, content) in self.renode.ask(Order::Run, &[])? {
            match self.power {
                Power::Coming if report == Report::Reset => self.power = Power::On,
                Power::On => self.hear(report, content)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn hear(&mut self, report: Report, content: Vec<u8>) -> Result<()> {
        let mut note = |event| self.events.push((self.now, event));
        match report {
            Report::Sent => note(Event::Sent(content)),
            Report::Printed => content.into_iter().map(Event::Printed).for_each(note),
            Report::Metered => note(Event::Metered),
            Report::Reset => note(Event::Reset),
            Report::Fault => bail!("{}", String::from_utf8_lossy(&content)),
            Report::DisplayReset => self.display.reset(),
            Report::DisplayCommand => {
                content.into_iter().try_for_each(|it| self.display.command(it))?
            }
            Report::DisplayData => content.into_iter().for_each(|it| self.display.data(it)),
            Report::DisplayDeselected => {
                self.display.deselect().map(Event::Shown).into_iter().for_each(note)
            }
            Report::Sound => {
                // The DAC's 12 bits, through the turn that has just ended.
                let levels = content.as_chunks().0;
                for (index, &level) in (0..).zip(levels) {
                    let time = self.now - TURN + TURN * index / levels.len() as u32;
                    self.sound(time, ((u16::from_le_bytes(level) << 4) ^ 0x8000) as i16);
                }
            }
            Report::Stopped | Report::Memory => {}
        }
        Ok(())
    }

    fn sound(&mut self, time: Duration, level: i16) {
        if level != std::mem::replace(&mut self.speaker, level) {
            self.events.push((time, Event::Sounded(level)));
        }
    }
}

impl Emulator for Nucleo {
    type Firmware = Firmware;
    type Figures = Figures;

    fn new(firmware: &Firmware, cabinet: Cabinet, seed: u64) -> Result<Self> {
        let mut renode =
            Renode::start(&firmware.flash, seed as u32 ^ u32::from(cabinet.number()) << 8)?;
        let phy = [1, 1, STRAPS[cabinet.index() % 2]];
        renode.tell(Order::Phy, &phy);
        Ok(Self {
            renode,
            files: firmware.files.clone(),
            now: Duration::ZERO,
            power: Power::Off,
            phy,
            arriving: VecDeque::new(),
            display: Display::default(),
            speaker: 0,
            events: Vec::new(),
            figures: Figures::default(),
        })
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn is_on(&self) -> bool {
        self.power != Power::Off
    }

    fn set_power(&mut self, on: bool) {
        if on != self.is_on() {
            self.power = if on { Power::Coming } else { Power::Off };
            self.display = Display::default();
            self.sound(self.now, 0);
            self.arriving.clear();
            if on {
                self.renode.tell(Order::Reset, &[]);
            }
        }
    }

    fn run_until(&mut self, time: Duration) -> Result<()> {
        while self.now < time {
            self.now += TURN;
            if self.is_on() {
                self.turn()?;
            }
        }
        Ok(())
    }

    fn take_events(&mut self) -> Vec<(Duration, Event)> {
        std::mem::take(&mut self.events)
    }

    fn freeze(&mut self, duration: Duration) {
        if self.is_on() {
            self.renode.tell(Order::Freeze, &(duration.as_micros() as u64).to_le_bytes());
        }
    }

    fn set_switches(&mut self, closed: u32) {
        self.renode.tell(Order::Switches, &closed.to_le_bytes());
    }

    fn type_text(&mut self, text: &str) {
        if self.is_on() {
            self.renode.tell(Order::Type, text.as_bytes());
        }
    }

    fn receive(&mut self, time: Duration, frame: Vec<u8>) {
        if self.is_on() {
            self.arriving.push_back((time, frame));
        }
    }

    fn set_cable(&mut self, plugged: bool) {
        self.set_phy(0, plugged);
    }

    fn set_ethernet_working(&mut self, working: bool) {
        self.set_phy(1, working);
    }

    fn screen(&self) -> Picture {
        self.display.picture()
    }

    fn stock(&mut self, shelf: &mut Shelf) -> Result<()> {
        let question = [self.files.start, self.files.len() as u32].map(u32::to_le_bytes);
        let mut answers = self.renode.ask(Order::Read, question.as_flattened())?;
        let (_, area) = answers.pop().context("Renode did not read the flash")?;
        answers.into_iter().try_for_each(|(report, content)| self.hear(report, content))?;
        shelf.stock::<FLASH_WORD, FLASH_SECTOR>(&area)
    }

    fn take_log(&mut self) -> Vec<String> {
        Vec::new()
    }

    fn measure(&mut self, sign: Sign<'_>) {
        match sign {
            Sign::Event(_, Event::Shown(_)) => self.figures.pictures += 1,
            Sign::Event(_, Event::Metered) => self.figures.metered_coins += 1,
            _ => {}
        }
    }

    fn figures(&self) -> Figures {
        self.figures
    }
}
