//! A PL022 as an SPI master, with frames of 8 or 16 bits.

use super::Write;
use crate::Fault;
use crate::time::{Cycles, NEVER};
use std::collections::VecDeque;

const CR0: u32 = 0x00;
const CR1: u32 = 0x04;
pub(super) const DR: u32 = 0x08;
const SR: u32 = 0x0c;
const CPSR: u32 = 0x10;
const ICR: u32 = 0x20;
const DMACR: u32 = 0x24;

const CR0_POLARITY: u32 = 1 << 6;
const CR0_PHASE: u32 = 1 << 7;
const CR1_ENABLE: u32 = 1 << 1;
const DMACR_RECEIVE: u32 = 1;
const DMACR_TRANSMIT: u32 = 2;
const FIFO: usize = 8;

pub(super) struct Spi {
    format: u32,
    control: u32,
    prescale: u32,
    dma: u32,
    /// The frame that is on the wire, and then the FIFO.
    outgoing: VecDeque<u16>,
    incoming: VecDeque<u16>,
    /// When the frame on the wire ends; never if there is none.
    frame_end: Cycles,
}

impl Default for Spi {
    fn default() -> Self {
        let (outgoing, incoming) = Default::default();
        Self { format: 0, control: 0, prescale: 0, dma: 0, outgoing, incoming, frame_end: NEVER }
    }
}

impl Spi {
    pub fn frame_end(&self) -> Cycles {
        self.frame_end
    }

    /// With phase 0 the port pulses its own chip select between frames, for a clock and a half.
    pub fn frame_time(&self) -> Cycles {
        let clock = self.prescale.max(2) * (1 + (self.format >> 8 & 0xff));
        let gap = if self.format & CR0_PHASE == 0 { clock * 3 / 2 } else { 0 };
        (clock * self.frame_bits() + gap).into()
    }

    fn frame_bits(&self) -> u32 {
        (self.format & 0xf) + 1
    }

    fn has_room(&self) -> bool {
        self.outgoing.len() < FIFO + usize::from(self.frame_end != NEVER)
    }

    pub fn requests_transmit(&self) -> bool {
        self.dma & DMACR_TRANSMIT != 0 && self.has_room()
    }

    pub fn requests_receive(&self) -> bool {
        self.dma & DMACR_RECEIVE != 0 && !self.incoming.is_empty()
    }

    /// A full FIFO loses it.
    #[inline]
    pub fn push(&mut self, frame: u16, now: Cycles) {
        if self.has_room() {
            self.outgoing.push_back(frame);
            self.start(now);
        }
    }

    pub fn pop(&mut self) -> u16 {
        self.incoming.pop_front().unwrap_or(0)
    }

    #[inline]
    fn start(&mut self, now: Cycles) {
        if self.frame_end == NEVER && self.control & CR1_ENABLE != 0 && !self.outgoing.is_empty() {
            self.frame_end = now + self.frame_time();
        }
    }

    /// Ends the frame that is on the wire, whose bytes go through `exchange`, and starts the next.
    #[inline]
    pub fn finish_frame(
        &mut self,
        mut exchange: impl FnMut(u8) -> Result<u8, Fault>,
    ) -> Result<(), Fault> {
        let now = std::mem::replace(&mut self.frame_end, NEVER);
        let [high, low] = self.outgoing.pop_front().unwrap_or(0).to_be_bytes();
        // Modes 0 and 3, with Motorola's format, are all that the parts understand.
        const MODE_3: u32 = CR0_POLARITY | CR0_PHASE;
        let answer = match (self.frame_bits(), self.format & 0xf0) {
            (8, 0 | MODE_3) => exchange(low)?.into(),
            (16, 0 | MODE_3) => u16::from_be_bytes([exchange(high)?, exchange(low)?]),
            _ => return Err(Fault::unmodelled(format_args!("SPI with CR0 = {:#x}", self.format))),
        };
        if self.incoming.len() < FIFO {
            self.incoming.push_back(answer);
        }
        self.start(now);
        Ok(())
    }

    pub fn read(&mut self, offset: u32) -> Option<u32> {
        Some(match offset {
            CR0 => self.format,
            CR1 => self.control,
            DR => self.pop().into(),
            SR => {
                let empty = self.outgoing.len() == usize::from(self.frame_end != NEVER);
                let (received, busy) = (self.incoming.len(), !self.outgoing.is_empty());
                let flags = [empty, self.has_room(), received > 0, received == FIFO, busy];
                (0..).zip(flags).map(|(bit, flag)| u32::from(flag) << bit).sum()
            }
            CPSR => self.prescale,
            DMACR => self.dma,
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, write: Write, now: Cycles) -> Option<()> {
        match offset {
            CR0 => write.apply(&mut self.format),
            CR1 if write.onto(self.control) & !CR1_ENABLE == 0 => {
                write.apply(&mut self.control);
                self.start(now);
            }
            DR => self.push(write.bits as u16, now),
            CPSR => self.prescale = write.onto(self.prescale) & 0xfe,
            ICR => {}
            DMACR => write.apply(&mut self.dma),
            _ => return None,
        }
        Some(())
    }
}
