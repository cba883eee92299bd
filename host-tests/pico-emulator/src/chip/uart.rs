//! A PL011 with its FIFOs on, and the terminal at its other end.

use super::Write;
use crate::Event;
use crate::event::Events;
use crate::time::{Cycles, MICROSECOND, NEVER};
use std::collections::VecDeque;

const DR: u32 = 0x00;
const FR: u32 = 0x18;
const IBRD: u32 = 0x24;
const FBRD: u32 = 0x28;
const LCR_H: u32 = 0x2c;
const CR: u32 = 0x30;
const IFLS: u32 = 0x34;
const IMSC: u32 = 0x38;
const RIS: u32 = 0x3c;
const MIS: u32 = 0x40;
const ICR: u32 = 0x44;
const DMACR: u32 = 0x48;

const RECEIVED: u32 = 1 << 4;
const TRANSMITTED: u32 = 1 << 5;
const TIMED_OUT: u32 = 1 << 6;
const CR_ENABLE: u32 = 1;

const FIFO: usize = 32;
/// The fillings of a FIFO that `IFLS` chooses from.
const LEVELS: [usize; 8] = [4, 8, 16, 24, 28, 28, 28, 28];
/// Ten bits at the terminal's 115,200 baud.
const TYPING_TIME: Cycles = 87 * MICROSECOND;

pub(super) struct Uart {
    /// From `IBRD` to `IMSC`.
    settings: [u32; 6],
    raised: u32,
    /// The byte that is on the wire, and then the FIFO.
    outgoing: VecDeque<u8>,
    sent_at: Cycles,
    incoming: VecDeque<u8>,
    times_out_at: Cycles,
    typed: VecDeque<u8>,
    arrives_at: Cycles,
}

impl Default for Uart {
    fn default() -> Self {
        Self {
            settings: [0, 0, 0, 0x300, 0x12, 0],
            raised: 0,
            outgoing: VecDeque::new(),
            sent_at: NEVER,
            incoming: VecDeque::new(),
            times_out_at: NEVER,
            typed: VecDeque::new(),
            arrives_at: NEVER,
        }
    }
}

impl Uart {
    fn setting(&self, offset: u32) -> u32 {
        self.settings[(offset - IBRD) as usize / 4]
    }

    fn bit_time(&self) -> Cycles {
        (16 * Cycles::from(self.setting(IBRD)) + Cycles::from(self.setting(FBRD)) / 4).max(16)
    }

    fn level(&self, shift: u32) -> usize {
        LEVELS[(self.setting(IFLS) >> shift & 7) as usize]
    }

    pub fn type_bytes(&mut self, now: Cycles, bytes: &[u8]) {
        self.typed.extend(bytes);
        self.arrives_at = self.arrives_at.min(now + TYPING_TIME);
    }

    pub fn next_event(&self) -> Cycles {
        self.sent_at.min(self.arrives_at).min(self.times_out_at)
    }

    pub fn advance(&mut self, now: Cycles, events: &mut Events) {
        while self.sent_at <= now {
            let at = std::mem::replace(&mut self.sent_at, NEVER);
            events.note(at, Event::Printed(self.outgoing.pop_front().unwrap_or(0)));
            // The interrupt comes as the FIFO drains through the level, and not while it is below.
            if self.outgoing.len() == self.level(0) + 1 {
                self.raised |= TRANSMITTED;
            }
            self.start(at);
        }
        while self.arrives_at <= now {
            let at = std::mem::replace(&mut self.arrives_at, NEVER);
            let Some(byte) = self.typed.pop_front() else { break };
            if self.setting(CR) & CR_ENABLE != 0 && self.incoming.len() < FIFO {
                self.incoming.push_back(byte);
            }
            (self.arrives_at, self.times_out_at) = (at + TYPING_TIME, at + 32 * self.bit_time());
        }
        if self.times_out_at <= now {
            (self.raised, self.times_out_at) = (self.raised | TIMED_OUT, NEVER);
        }
    }

    fn start(&mut self, now: Cycles) {
        if self.sent_at == NEVER && !self.outgoing.is_empty() {
            self.sent_at = now + 10 * self.bit_time();
        }
    }

    fn status(&self) -> u32 {
        match self.incoming.len() {
            0 => self.raised & !TIMED_OUT,
            count if count >= self.level(3) => self.raised | RECEIVED,
            _ => self.raised,
        }
    }

    pub fn interrupts(&self) -> bool {
        self.status() & self.setting(IMSC) != 0
    }

    pub fn read(&mut self, offset: u32) -> Option<u32> {
        Some(match offset {
            DR => {
                let byte = self.incoming.pop_front().unwrap_or(0);
                self.raised = self.status() & !RECEIVED;
                byte.into()
            }
            FR => {
                let (sending, received) = (self.outgoing.len(), self.incoming.len());
                let flags =
                    [sending > 0, received == 0, sending > FIFO, received == FIFO, sending <= 1];
                (3..).zip(flags).map(|(bit, flag)| u32::from(flag) << bit).sum()
            }
            IBRD | FBRD | LCR_H | CR | IFLS | IMSC => self.setting(offset),
            RIS => self.status(),
            MIS => self.status() & self.setting(IMSC),
            DMACR => 0,
            _ => return None,
        })
    }

    pub fn write(&mut self, offset: u32, write: Write, now: Cycles) -> Option<()> {
        match offset {
            DR if self.outgoing.len() > FIFO => {}
            DR => {
                self.outgoing.push_back(write.bits as u8);
                if self.outgoing.len() > self.level(0) + 1 {
                    self.raised &= !TRANSMITTED;
                }
                self.start(now);
            }
            IBRD..=IMSC => write.apply(&mut self.settings[(offset - IBRD) as usize / 4]),
            ICR => self.raised &= !write.bits,
            DMACR if write.onto(0) == 0 => {}
            _ => return None,
        }
        Some(())
    }
}
