//! A socket of the W5500, which passes whole Ethernet frames.

use crate::event::Events;
use crate::time::{Cycles, NEVER};
use crate::{Event, Fault, Misuse};
use std::ops::RangeInclusive;

const MR: u16 = 0x00;
pub(super) const CR: u16 = 0x01;
const IR: u16 = 0x02;
const SR: u16 = 0x03;
const RXBUF_SIZE: u16 = 0x1e;
const TXBUF_SIZE: u16 = 0x1f;
const TX_FSR: u16 = 0x20;
const TX_RD: u16 = 0x22;
const TX_WR: u16 = 0x24;
const RX_RSR: u16 = 0x26;
const RX_RD: u16 = 0x28;
const RX_WR: u16 = 0x2a;
const IMR: u16 = 0x2c;

pub(super) const OPEN: u8 = 0x01;
const CLOSE: u8 = 0x10;
const SEND: u8 = 0x20;
const RECV: u8 = 0x40;

const MR_MACRAW: u8 = 0x04;
const MR_FILTER: u8 = 0x80;
const MR_NO_BROADCAST: u8 = 0x40;
const MR_NO_MULTICAST: u8 = 0x20;
const IR_RECV: u8 = 0x04;
const IR_SEND_OK: u8 = 0x10;
const SR_MACRAW: u8 = 0x42;

const LENGTHS: RangeInclusive<u16> = 14..=1514;
/// Shorter frames are padded.
const SHORTEST: usize = 60;
/// The preamble, the check sequence and the gap.
const OVERHEAD: usize = 24;
/// At 100 Mbit/s.
const BYTE_TIME: Cycles = 10;

/// A buffer. Its pointers run through all 16 bits, and wrap in it.
pub(super) struct Ring {
    bytes: Vec<u8>,
    read: u16,
    write: u16,
    /// The pointer that the driver moves. It counts from the next `SEND` or `RECV`.
    offered: u16,
}

impl Ring {
    fn new(kibibytes: u8) -> Self {
        Self { bytes: vec![0; 1024 * usize::from(kibibytes)], read: 0, write: 0, offered: 0 }
    }

    fn kibibytes(&self) -> u8 {
        (self.bytes.len() / 1024) as u8
    }

    fn used(&self) -> u16 {
        self.write.wrapping_sub(self.read)
    }

    fn free(&self) -> u16 {
        (self.bytes.len() as u16).saturating_sub(self.used())
    }

    /// Reads a byte, and replaces it if there is a `value`.
    pub fn access(&mut self, address: u16, value: Option<u8>) -> u8 {
        let Some(index) = usize::from(address).checked_rem(self.bytes.len()) else { return 0 };
        let cell = &mut self.bytes[index];
        std::mem::replace(cell, value.unwrap_or(*cell))
    }
}

#[derive(Clone, Copy)]
enum Transmitter {
    Idle,
    SendsUntil(Cycles),
    /// It was told to send without a link, and is busy until there is one.
    Stuck,
}

pub(super) struct Socket {
    pub outgoing: Ring,
    pub incoming: Ring,
    mode: u8,
    open: bool,
    raised: u8,
    mask: u8,
    transmitter: Transmitter,
}

impl Default for Socket {
    fn default() -> Self {
        Self {
            outgoing: Ring::new(2),
            incoming: Ring::new(2),
            mode: 0,
            open: false,
            raised: 0,
            mask: 0xff,
            transmitter: Transmitter::Idle,
        }
    }
}

impl Socket {
    pub fn interrupts(&self) -> bool {
        self.raised & self.mask != 0
    }

    /// When `SEND_OK` is due.
    pub fn sent_at(&self, linked_from: Cycles) -> Cycles {
        match self.transmitter {
            Transmitter::Idle => NEVER,
            Transmitter::SendsUntil(end) => end,
            Transmitter::Stuck => linked_from,
        }
    }

    pub fn advance(&mut self, now: Cycles, linked_from: Cycles) {
        if now >= self.sent_at(linked_from) {
            (self.transmitter, self.outgoing.read) = (Transmitter::Idle, self.outgoing.write);
            self.raise(IR_SEND_OK);
        }
    }

    /// The data sheet sets a bit of `Sn_IR` only if `Sn_IMR` has it.
    fn raise(&mut self, bit: u8) {
        self.raised |= bit & self.mask;
    }

    fn accepts(&self, destination: &[u8], own: &[u8]) -> bool {
        match destination {
            [0xff, 0xff, 0xff, 0xff, 0xff, 0xff] => self.mode & MR_NO_BROADCAST == 0,
            [first, ..] if first & 1 == 1 => self.mode & (MR_NO_MULTICAST | MR_FILTER) == 0,
            _ => self.mode & MR_FILTER == 0 || destination == own,
        }
    }

    /// A frame for which there is no room is lost.
    pub fn receive(&mut self, frame: &[u8], own_address: &[u8]) {
        let padding = SHORTEST.saturating_sub(frame.len());
        let length = 2 + frame.len() + padding;
        let wanted = frame.get(..6).is_some_and(|to| self.accepts(to, own_address));
        if self.open && wanted && length <= self.incoming.free().into() {
            let header = (length as u16).to_be_bytes();
            for &byte in header.iter().chain(frame).chain(&[0; SHORTEST][..padding]) {
                self.incoming.access(self.incoming.write, Some(byte));
                self.incoming.write = self.incoming.write.wrapping_add(1);
            }
            self.raise(IR_RECV);
        }
    }

    pub fn read(&self, register: u16) -> Result<u8, Fault> {
        let pair = match (register, register & !1) {
            (MR, _) => return Ok(self.mode),
            (CR, _) => return Ok(0),
            (IR, _) => return Ok(self.raised),
            (SR, _) => return Ok(if self.open { SR_MACRAW } else { 0 }),
            (RXBUF_SIZE, _) => return Ok(self.incoming.kibibytes()),
            (TXBUF_SIZE, _) => return Ok(self.outgoing.kibibytes()),
            (IMR, _) => return Ok(self.mask),
            (_, TX_FSR) => self.outgoing.free(),
            (_, TX_RD) => self.outgoing.read,
            (_, TX_WR) => self.outgoing.offered,
            (_, RX_RSR) => self.incoming.used(),
            (_, RX_RD) => self.incoming.offered,
            (_, RX_WR) => self.incoming.write,
            _ => return Err(unmodelled(register)),
        };
        Ok(pair.to_be_bytes()[usize::from(register & 1)])
    }

    pub fn write(
        &mut self,
        register: u16,
        value: u8,
        now: Cycles,
        linked: bool,
        events: &mut Events,
    ) -> Result<(), Fault> {
        let set_half = |pointer: &mut u16| {
            let mut bytes = pointer.to_be_bytes();
            bytes[usize::from(register & 1)] = value;
            *pointer = u16::from_be_bytes(bytes);
        };
        match (register, value) {
            (MR, _) => self.mode = value,
            (CR, OPEN) if self.mode & 0x0f == MR_MACRAW => self.set_open(true),
            (CR, OPEN) => return Err(Fault::unmodelled("a W5500 socket that is not MACRAW")),
            (CR, CLOSE) => self.set_open(false),
            (CR, SEND | RECV) if !self.open => {}
            (CR, SEND) => self.send(now, linked, events)?,
            (CR, RECV) => self.incoming.read = self.incoming.offered,
            (CR, _) => {
                return Err(Fault::unmodelled(format_args!("the W5500's command {value:#04x}")));
            }
            (IR, _) => self.raised &= !value,
            (RXBUF_SIZE, 0 | 1 | 2 | 4 | 8 | 16) => self.incoming = Ring::new(value),
            (TXBUF_SIZE, 0 | 1 | 2 | 4 | 8 | 16) => self.outgoing = Ring::new(value),
            (IMR, _) => self.mask = value,
            _ if register & !1 == TX_WR => set_half(&mut self.outgoing.offered),
            _ if register & !1 == RX_RD => set_half(&mut self.incoming.offered),
            _ => return Err(unmodelled(register)),
        }
        Ok(())
    }

    fn set_open(&mut self, open: bool) {
        (self.open, self.transmitter) = (open, Transmitter::Idle);
        for ring in [&mut self.outgoing, &mut self.incoming] {
            *ring = Ring::new(ring.kibibytes());
        }
    }

    fn send(&mut self, now: Cycles, linked: bool, events: &mut Events) -> Result<(), Fault> {
        let ring = &mut self.outgoing;
        let start = std::mem::replace(&mut ring.write, ring.offered);
        let length = ring.write.wrapping_sub(start);
        if !LENGTHS.contains(&length) {
            return Err(Fault(format!("the W5500 was told to send a frame of {length} bytes")));
        }
        if !linked {
            self.transmitter = Transmitter::Stuck;
            events.note(now, Event::Misused(Misuse::SendWithoutLink));
        } else if let Transmitter::Idle = self.transmitter {
            let mut frame: Vec<_> =
                (0..length).map(|offset| ring.access(start.wrapping_add(offset), None)).collect();
            frame.resize(frame.len().max(SHORTEST), 0);
            let time = (frame.len() + OVERHEAD) as Cycles * BYTE_TIME;
            self.transmitter = Transmitter::SendsUntil(now + time);
            events.note(now, Event::Sent(frame));
        } else {
            events.note(now, Event::Misused(Misuse::SendWhileSending));
        }
        Ok(())
    }
}

fn unmodelled(register: u16) -> Fault {
    Fault::unmodelled(format_args!("the W5500's socket register {register:#06x}"))
}
