//! What a room needs of an emulated board.

use super::{Extras, Shelf};
use anyhow::Result;
use std::time::Duration;
use tickstep::Cabinet;
use tickstep_cabinet::service::LinkPage;
use tickstep_pico_emulator::{Event, Picture};

/// What a board's instruments are told of.
pub enum Sign<'a> {
    /// It has been set up, and is about to play a game whose frames last `tick`.
    Ready {
        tick: Duration,
        extras: &'a Extras,
    },
    Event(Duration, &'a Event),
    Page(&'a LinkPage),
    /// It has lost its power or its cable, or is booting.
    Interrupted,
    /// The scenario is over.
    Closing,
}

/// The methods without a note are as [`Pico`](tickstep_pico_emulator::Pico)'s.
pub trait Emulator: Sized + Send {
    type Firmware;
    /// What it measures.
    type Figures;

    /// A board for `cabinet` that has been flashed and is switched off.
    fn new(firmware: &Self::Firmware, cabinet: Cabinet, seed: u64) -> Result<Self>;
    fn now(&self) -> Duration;
    fn is_on(&self) -> bool;
    fn set_power(&mut self, on: bool);
    fn run_until(&mut self, time: Duration) -> Result<()>;
    fn take_events(&mut self) -> Vec<(Duration, Event)>;
    fn freeze(&mut self, duration: Duration);
    fn set_switches(&mut self, closed: u32);
    fn type_text(&mut self, text: &str);
    fn receive(&mut self, time: Duration, frame: Vec<u8>);
    fn set_cable(&mut self, plugged: bool);
    fn set_ethernet_working(&mut self, working: bool);
    fn screen(&self) -> Picture;

    /// Puts the files that are in its flash on `shelf`.
    fn stock(&mut self, shelf: &mut Shelf) -> Result<()>;
    /// The new lines of the firmware's log, and of the emulator's own remarks.
    fn take_log(&mut self) -> Vec<String>;
    fn measure(&mut self, sign: Sign<'_>);
    fn figures(&self) -> Self::Figures;
}
