//! What can be seen of a board from outside.

use crate::Picture;
use crate::time::{self, Cycles};
use std::fmt;
use std::time::Duration;

/// Something that a board did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// This Ethernet frame began to leave.
    Sent(Vec<u8>),
    /// This byte left the console.
    Printed(u8),
    /// The display's chip select rose, after a memory write that began while it was low.
    Shown(Picture),
    /// The shift registers were loaded.
    SwitchesRead,
    /// The coin meter's coil was energised.
    Metered,
    /// The speaker's pin went to this mean level. Zero is half of the supply, or a pin not in use.
    Sounded(i16),
    /// An alarm of the timer went off.
    Alarm,
    /// The watchdog or the firmware reset the chip.
    Reset,
    /// The firmware asked the W5500 for something that loses a frame.
    Misused(Misuse),
}

/// A `SEND` that the W5500 cannot carry out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Misuse {
    /// The frame before had not left yet.
    SendWhileSending,
    /// The link was down.
    SendWithoutLink,
}

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SendWhileSending => "the W5500 was told to send before its last frame had left",
            Self::SendWithoutLink => "the W5500 was told to send while the link was down",
        })
    }
}

/// The events that have not been taken yet.
#[derive(Default)]
pub(crate) struct Events(Vec<(Duration, Event)>);

impl Events {
    pub fn note(&mut self, at: Cycles, event: Event) {
        self.0.push((time::duration(at), event));
    }

    /// Devices catch up at different moments, so their events are sorted here.
    pub fn take(&mut self) -> Vec<(Duration, Event)> {
        self.0.sort_by_key(|(at, _)| *at);
        std::mem::take(&mut self.0)
    }
}
