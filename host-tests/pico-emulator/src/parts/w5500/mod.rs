//! A W5500 with socket 0 in MACRAW mode: its SPI frames, common registers and PHY.

mod socket;
#[cfg(test)]
mod tests;

use crate::Fault;
use crate::event::Events;
use crate::time::{Cycles, MILLISECOND, NEVER};
use socket::Socket;
use std::collections::VecDeque;

const MR: usize = 0x00;
const SHAR: usize = 0x09;
const IR: usize = 0x15;
const SIR: usize = 0x17;
const SIMR: usize = 0x18;
const PHYCFGR: usize = 0x2e;
const VERSIONR: usize = 0x39;

const MR_RESET: u8 = 0x80;
/// In PHYCFGR. The PHY is reset by clearing it.
const PHY_RUNS: u8 = 0x80;
/// In PHYCFGR: full duplex, 100 Mbit/s and up.
const PHY_LINKED: u8 = 0x07;
/// In the third byte of a transfer.
const WRITE: u8 = 0x04;

/// The chip does not answer until its PLL has locked.
const START_TIME: Cycles = MILLISECOND;

pub(crate) struct W5500 {
    common: [u8; VERSIONR + 1],
    sockets: [Socket; 8],
    /// The address and control bytes of the transfer under way.
    header: Vec<u8>,
    address: u16,
    arriving: VecDeque<(Cycles, Vec<u8>)>,
    working: bool,
    /// When it last came out of reset; never while it is held there.
    started: Cycles,
    /// When the PHY did.
    phy_started: Cycles,
    /// When the cable went in; never while it is out.
    plugged: Cycles,
    link_time: Cycles,
}

impl W5500 {
    pub fn new() -> Self {
        let mut chip = Self {
            common: [0; _],
            sockets: Default::default(),
            header: Vec::new(),
            address: 0,
            arriving: VecDeque::new(),
            working: true,
            started: 0,
            phy_started: 0,
            plugged: 0,
            link_time: 2000 * MILLISECOND,
        };
        chip.restart(0);
        chip
    }

    /// As when the power comes on.
    pub fn restart(&mut self, now: Cycles) {
        self.common[PHYCFGR] = 0xb8;
        self.clear_registers();
        self.arriving.clear();
        self.end_transfer();
        (self.started, self.phy_started) = (now, now);
    }

    fn clear_registers(&mut self) {
        let phy = self.common[PHYCFGR];
        (self.common, self.sockets) = ([0; _], Default::default());
        // The retry time and count.
        self.common[0x19..0x1c].copy_from_slice(&[0x07, 0xd0, 0x08]);
        (self.common[PHYCFGR], self.common[VERSIONR]) = (phy, 4);
    }

    pub fn set_reset(&mut self, now: Cycles, held: bool) {
        self.restart(if held { NEVER } else { now });
    }

    pub fn set_working(&mut self, now: Cycles, working: bool) {
        if std::mem::replace(&mut self.working, working) != working {
            self.set_reset(now, self.started == NEVER);
        }
    }

    pub fn set_cable(&mut self, now: Cycles, plugged: bool) {
        self.plugged = if plugged { self.plugged.min(now) } else { NEVER };
    }

    pub fn set_link_time(&mut self, time: Cycles) {
        self.link_time = time;
    }

    /// When the link came up, or will.
    fn linked_from(&self) -> Cycles {
        let from = self.plugged.max(self.phy_started).saturating_add(self.link_time);
        if self.working { from } else { NEVER }
    }

    pub fn deliver(&mut self, at: Cycles, frame: Vec<u8>) {
        self.arriving.push_back((at, frame));
    }

    /// When it next does something by itself.
    pub fn next_event(&self) -> Cycles {
        let arrival = self.arriving.front().map_or(NEVER, |(at, _)| *at);
        arrival.min(self.sockets[0].sent_at(self.linked_from()))
    }

    pub fn advance(&mut self, now: Cycles) {
        let linked_from = self.linked_from();
        self.sockets[0].advance(now, linked_from);
        while let Some((at, frame)) = self.arriving.pop_front_if(|(at, _)| *at <= now) {
            if at >= linked_from {
                self.sockets[0].receive(&frame, &self.common[SHAR..SHAR + 6]);
            }
        }
    }

    /// Whether INTn is low.
    pub fn interrupts(&self) -> bool {
        self.sockets[0].interrupts() && self.common[SIMR] & 1 != 0
    }

    pub fn end_transfer(&mut self) {
        self.header.clear();
    }

    /// One byte each way.
    pub fn exchange(&mut self, now: Cycles, byte: u8, events: &mut Events) -> Result<u8, Fault> {
        if !self.working || now < self.started.saturating_add(START_TIME) {
            return Ok(0);
        }
        let [_, _, control] = self.header[..] else {
            self.header.push(byte);
            if let [high, low] = self.header[..] {
                self.address = u16::from_be_bytes([high, low]);
            }
            // The chip counts the header's bytes back.
            return Ok(self.header.len() as u8);
        };
        if control & 3 != 0 {
            return Err(Fault::unmodelled("the W5500's fixed-length transfer"));
        }
        self.advance(now);
        let (address, value) = (self.address, (control & WRITE != 0).then_some(byte));
        self.address = address.wrapping_add(1);
        let (number, linked) = (usize::from(control >> 5), now >= self.linked_from());
        let socket = &mut self.sockets[number];
        match (number, control >> 3 & 3, value) {
            (0, 0, None) => self.read(address.into(), linked),
            (0, 0, Some(value)) => self.write(now, address.into(), value).map(|()| 0),
            (_, 1, None) => socket.read(address),
            (1.., 1, Some(socket::OPEN)) if address == socket::CR => {
                Err(Fault::unmodelled(format_args!("the W5500's socket {number}")))
            }
            (_, 1, Some(value)) => socket.write(address, value, now, linked, events).map(|()| 0),
            (0, 2, _) => Ok(socket.outgoing.access(address, value)),
            (0, 3, _) => Ok(socket.incoming.access(address, value)),
            _ => Err(Fault::unmodelled(format_args!("the W5500's block {}", control >> 3))),
        }
    }

    fn read(&self, register: usize, linked: bool) -> Result<u8, Fault> {
        match register {
            SIR => Ok(self.sockets[0].interrupts().into()),
            PHYCFGR if linked => Ok(self.common[PHYCFGR] | PHY_LINKED),
            _ => self.common.get(register).copied().ok_or_else(|| unmodelled(register)),
        }
    }

    fn write(&mut self, now: Cycles, register: usize, value: u8) -> Result<(), Fault> {
        match register {
            MR if value & MR_RESET != 0 => self.clear_registers(),
            IR | SIR | VERSIONR => {}
            PHYCFGR => {
                self.common[PHYCFGR] = value & !PHY_LINKED;
                self.phy_started =
                    if value & PHY_RUNS == 0 { NEVER } else { self.phy_started.min(now) };
            }
            _ => *self.common.get_mut(register).ok_or_else(|| unmodelled(register))? = value,
        }
        Ok(())
    }
}

fn unmodelled(register: usize) -> Fault {
    Fault::unmodelled(format_args!("the W5500's common register {register:#06x}"))
}
