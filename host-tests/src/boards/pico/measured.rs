//! A Pico with instruments at its pins.

use super::figures::Gauges;
use super::{Figures, Firmware};
use crate::boards::product::{Emulator, Shelf, Sign};
use crate::lan::log;
use anyhow::{Context, Result};
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_pico_emulator::{Event, Pico, Picture};

pub struct Measured {
    pub(super) pico: Pico,
    firmware: Firmware,
    gauges: Gauges,
    unread_log: Vec<u8>,
    remarks: Vec<String>,
}

impl Emulator for Measured {
    type Firmware = Firmware;
    type Figures = Figures;

    fn new(firmware: &Firmware, cabinet: Cabinet, seed: u64) -> Result<Self> {
        Ok(Self {
            pico: Pico::new(firmware.image.clone(), seed ^ u64::from(cabinet.number()) << 32),
            firmware: firmware.clone(),
            gauges: Gauges::new(Duration::ZERO),
            unread_log: Vec::new(),
            remarks: Vec::new(),
        })
    }

    fn now(&self) -> Duration {
        self.pico.now()
    }

    fn is_on(&self) -> bool {
        self.pico.is_on()
    }

    fn set_power(&mut self, on: bool) {
        self.pico.set_power(on);
    }

    fn run_until(&mut self, time: Duration) -> Result<()> {
        Ok(self.pico.run_until(time)?)
    }

    fn take_events(&mut self) -> Vec<(Duration, Event)> {
        self.pico.take_events()
    }

    fn freeze(&mut self, duration: Duration) {
        self.pico.freeze(duration);
    }

    fn set_switches(&mut self, closed: u32) {
        self.pico.set_switches(closed);
    }

    fn type_text(&mut self, text: &str) {
        self.pico.type_text(text);
    }

    fn receive(&mut self, time: Duration, frame: Vec<u8>) {
        self.pico.receive(time, frame);
    }

    fn set_cable(&mut self, plugged: bool) {
        self.pico.set_cable(plugged);
    }

    fn set_ethernet_working(&mut self, working: bool) {
        self.pico.set_ethernet_working(working);
    }

    fn screen(&self) -> Picture {
        self.pico.screen()
    }

    fn stock(&mut self, shelf: &mut Shelf) -> Result<()> {
        let area = self.pico.flash_between("_files_start", "_files_end");
        shelf.stock::<1, 4096>(
            area.context("the image does not say where its files are; is it stripped?")?,
        )
    }

    fn take_log(&mut self) -> Vec<String> {
        if let Some(strings) = &self.firmware.log_strings {
            self.unread_log.extend(self.pico.take_log());
            let lines = log::decode(strings, &mut self.unread_log);
            self.remarks.extend(lines.iter().map(ToString::to_string));
        }
        std::mem::take(&mut self.remarks)
    }

    fn measure(&mut self, sign: Sign<'_>) {
        let Self { pico, gauges, .. } = self;
        match sign {
            Sign::Ready { tick, extras } => {
                *gauges = Gauges::new(tick);
                if let Some(prefix) = &extras.profile {
                    pico.begin_profile(|name| name.starts_with(prefix));
                    pico.set_profiling(false);
                }
            }
            Sign::Event(time, event) => {
                gauges.note(time, event);
                if let (Event::Misused(misuse), 1) = (event, gauges.ethernet_faults()) {
                    self.remarks.push(format!("{misuse}; later such faults are only counted"));
                }
            }
            Sign::Page(page) => gauges.read_page(page, pico),
            Sign::Interrupted => gauges.set_live(false, pico),
            Sign::Closing => gauges.close(pico),
        }
    }

    fn figures(&self) -> Figures {
        self.gauges.figures(&self.pico, &self.firmware.image)
    }
}
