//! `play --serial`: a serial device in place of UDP.

mod device;
mod pace;
mod port;

pub(super) use device::Device;
pub(super) use port::Port;

use anyhow::{Result, ensure};
use std::path::PathBuf;
use tickstep_cabinet::Settings;

/// The serial line, if the match is on one.
#[derive(Clone, Debug, clap::Args)]
pub(super) struct Options {
    /// Plays with one other cabinet over this serial port, such as /dev/ttyUSB0, in place of UDP
    #[arg(long, value_name = "DEVICE", conflicts_with_all = ["lan", "address"])]
    serial: Option<PathBuf>,
    /// The serial line's speed, which must be the same at both ends
    #[arg(long, value_name = "N", default_value_t = 115_200, requires = "serial", value_parser = baud)]
    #[arg(conflicts_with_all = ["lan", "address"])]
    baud: u32,
}

fn baud(text: &str) -> Result<u32, &'static str> {
    let baud = text.parse().ok().filter(|&baud| baud >= 9600);
    baud.ok_or("give a whole number from 9600 up, such as 115200")
}

impl Options {
    pub fn open(&self) -> Result<Option<Device>> {
        self.serial.as_deref().map(|path| Device::open(path, self.baud)).transpose()
    }
}

/// Refuses settings that need a third machine. `saved` is whether they come from the flash.
pub(super) fn check(settings: &Settings, saved: bool) -> Result<()> {
    let Settings { number, cabinets, .. } = *settings;
    let spectates = number >= cabinets;
    ensure!(
        cabinets + u8::from(spectates) <= 2,
        "a serial line joins two cabinets, but {} {} of {cabinets}",
        if saved { "the saved settings make this" } else { "this is" },
        if spectates { "a spectator" } else { "one" },
    );
    Ok(())
}
