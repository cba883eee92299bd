//! What a ROM keeps in its logbook, which `tickstep_gba::Logged` writes.

use anyhow::{Context, Result};
use serde::Deserialize;
use std::time::Duration;
use tickstep::{Cabinet, Checksum, Event, Frame, GameSettings, Seat, SeatSet};
use tickstep_rig::Condition;

/// That crate builds for the console only, so its entries are repeated here. The logbook's mark has
/// their version.
#[derive(Deserialize)]
pub(super) enum Entry<'a> {
    Began { game: &'a str, rules: u16 },
    Pressed { seat: Seat, frame: Frame, span: u8, bits: u128 },
    Loaded { frame: Frame, checksum: Checksum, start: Option<(u64, GameSettings, SeatSet)> },
    Confirmed { frame: Frame, seats: SeatSet, checksum: Checksum },
    Event(Event),
    Condition { own: Cabinet, condition: Condition },
    Shown(Frame),
    Panicked(&'a str),
}

/// A console that has been started and writes nothing for this long has crashed.
pub(super) const LONGEST_SILENCE: Duration = Duration::from_secs(2);

pub(super) fn entries(mut bytes: &[u8]) -> Result<Vec<Entry<'_>>> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        let (entry, rest) = postcard::take_from_bytes(bytes).context("its logbook is damaged")?;
        entries.push(entry);
        bytes = rest;
    }
    Ok(entries)
}
