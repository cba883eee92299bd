//! A pad trace, played on a cabinet's switches.

use crate::scenario::Trace;
use std::time::Duration;
use tickstep::{Frame, SeatSet};
use tickstep_hal::Controls;

/// Like people, they keep their own time: a line of the trace lasts one tick, stalls or not.
pub(crate) struct Hands {
    /// For each line of the trace, the switches in the order of the Pico's shift registers.
    lines: Vec<u32>,
    tick: Duration,
    /// When they began, and with which line.
    began: Option<(Duration, usize)>,
}

impl Hands {
    pub fn new(trace: &Trace, seats: SeatSet, tick: Duration) -> Self {
        let bytes: Vec<_> = trace.columns(seats, usize::MAX).collect();
        // The first two registers take a seat's low byte each, and the third a nibble for each.
        let switches = |line: &[u8]| -> u32 {
            let seat = |(seat, &[low, high]): (u32, &[u8; 2])| {
                u32::from(low) << (8 * seat) | u32::from(high & 7) << (16 + 4 * seat)
            };
            (0..).zip(line.as_chunks().0).map(seat).sum()
        };
        Self {
            lines: bytes.chunks(2 * seats.len().max(1)).map(switches).collect(),
            tick,
            began: None,
        }
    }

    /// The cabinet is in a match, at this frame. The first call says where in the trace to begin.
    pub fn begin(&mut self, now: Duration, frame: Frame) {
        self.began.get_or_insert((now, frame.number() as usize));
    }

    /// The switches that are closed; `None` before they have begun.
    pub fn switches(&self, now: Duration) -> Option<u32> {
        let (began, first) = self.began?;
        let line = first + now.saturating_sub(began).div_duration_f64(self.tick) as usize;
        Some(self.lines[line.checked_rem(self.lines.len())?])
    }

    /// The same, as the first seat's buttons.
    pub fn first_seat(&self, now: Duration) -> Option<Controls> {
        let [low, _, high, _] = self.switches(now)?.to_le_bytes();
        Some(Controls::from_bits(u16::from_le_bytes([low, high & 7])))
    }
}
