//! The chip's first socket, open for raw Ethernet frames.

use super::LONGEST_FRAME;
use super::registers::*;
use core::ops::RangeInclusive;
use embedded_hal::spi::SpiDevice;

const VERSION: u8 = 4;
/// Raw frames, and of those only broadcasts and the ones for this address.
const MR_MACRAW_FILTERED: u8 = 0x84;
const SR_MACRAW: u8 = 0x42;
const IR_RECV: u8 = 0x04;
const IR_SEND_OK: u8 = 0x10;
const PHY_LINK: u8 = 1;
const SOCKETS: u8 = 8;
const BUFFER_KIB: u8 = 16;

/// What the two bytes before a frame may say. They count themselves.
const LENGTHS: RangeInclusive<u16> = 2 + 14..=2 + LONGEST_FRAME as u16;
/// A length that is wrong this often is wrong in the chip, not on the bus.
const ATTEMPTS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Transmitter {
    Free,
    Busy,
    /// It was busy at the last check too.
    Stuck,
}

pub(super) struct Socket {
    read_pointer: u16,
    write_pointer: u16,
    /// Bytes of frames that are known to be waiting.
    unread: u16,
    /// More may have arrived since those were counted.
    arrivals: bool,
    transmitter: Transmitter,
}

impl Socket {
    /// Sets up a chip that has just been reset.
    pub fn start(bus: &mut Bus<impl SpiDevice>, mac: [u8; 6]) -> Result<Self, Fault> {
        if bus.byte(VERSIONR)? != VERSION {
            return Err(Fault);
        }
        bus.write(SHAR, &mac)?;
        // The sockets share the memory. The size of a transmit buffer follows that for receiving.
        for socket in (0..SOCKETS).rev() {
            let size = if socket == 0 { BUFFER_KIB } else { 0 };
            bus.write(Register::receive_buffer_size(socket), &[size; 2])?;
        }
        bus.write(S0_MR, &[MR_MACRAW_FILTERED])?;
        bus.write(S0_IMR, &[IR_RECV | IR_SEND_OK])?;
        bus.write(SIMR, &[1])?;
        Self::open(bus)
    }

    fn open(bus: &mut Bus<impl SpiDevice>) -> Result<Self, Fault> {
        bus.command(Command::Open)?;
        let (read_pointer, write_pointer) = (bus.word(S0_RX_RD)?, bus.word(S0_TX_WR)?);
        let transmitter = Transmitter::Free;
        Ok(Self { read_pointer, write_pointer, unread: 0, arrivals: true, transmitter })
    }

    /// Empties both buffers. Unlike a reset, it keeps the link.
    fn reopen(&mut self, bus: &mut Bus<impl SpiDevice>) -> Result<(), Fault> {
        bus.command(Command::Close)?;
        bus.write(S0_IR, &[IR_RECV | IR_SEND_OK])?;
        Self::open(bus).map(|socket| *self = socket)
    }

    /// Call it now and then. Returns whether there is a link.
    pub fn check(&mut self, bus: &mut Bus<impl SpiDevice>) -> Result<bool, Fault> {
        // A chip that has lost its power for a moment answers, but has forgotten its socket.
        if bus.byte(VERSIONR)? != VERSION || bus.byte(S0_SR)? != SR_MACRAW {
            return Err(Fault);
        }
        self.acknowledge(bus)?;
        match self.transmitter {
            Transmitter::Free => {}
            Transmitter::Busy => self.transmitter = Transmitter::Stuck,
            // The cable was pulled in the middle of a frame, which is then never reported as sent.
            Transmitter::Stuck => self.reopen(bus)?,
        }
        has_link(bus)
    }

    /// Takes note of the chip's interrupts, and returns whether there were any.
    pub fn acknowledge(&mut self, bus: &mut Bus<impl SpiDevice>) -> Result<bool, Fault> {
        let events = bus.byte(S0_IR)?;
        if events & !(IR_RECV | IR_SEND_OK) != 0 {
            return Err(Fault);
        } else if events != 0 {
            // Before frames are counted, so that one which the count misses interrupts anew.
            bus.write(S0_IR, &[events])?;
        }
        self.arrivals |= events & IR_RECV != 0;
        if events & IR_SEND_OK != 0 {
            self.transmitter = Transmitter::Free;
        }
        Ok(events != 0)
    }

    pub fn may_hold_frames(&self) -> bool {
        self.arrivals || self.unread > 0
    }

    /// Moves the next frame into `frame`, and returns its length.
    pub fn receive(
        &mut self,
        bus: &mut Bus<impl SpiDevice>,
        frame: &mut [u8; LONGEST_FRAME],
    ) -> Result<Option<usize>, Fault> {
        if self.unread == 0
            && self.arrivals
            && let Some(waiting) = bus.steady_word(S0_RX_RSR)?
        {
            (self.unread, self.arrivals) = (waiting, false);
        }
        if self.unread == 0 {
            return Ok(None);
        }
        let Some(length) = self.next_length(bus)? else {
            // Nothing says where the next frame starts.
            return self.reopen(bus).map(|()| None);
        };
        let frame = &mut frame[..usize::from(length) - 2];
        bus.read_into(Register::incoming(self.read_pointer.wrapping_add(2)), frame)?;
        self.read_pointer = self.read_pointer.wrapping_add(length);
        self.unread -= length;
        if self.unread == 0 {
            bus.write(S0_RX_RD, &self.read_pointer.to_be_bytes())?;
            bus.command(Command::Receive)?;
        }
        Ok(Some(frame.len()))
    }

    fn next_length(&self, bus: &mut Bus<impl SpiDevice>) -> Result<Option<u16>, Fault> {
        for _ in 0..ATTEMPTS {
            let length = bus.word(Register::incoming(self.read_pointer))?;
            if LENGTHS.contains(&length) && length <= self.unread {
                return Ok(Some(length));
            }
        }
        Ok(None)
    }

    /// Sends `frame`, or drops it if there is no link or the one before has not left. The chip
    /// would send the two as one.
    pub fn send(&mut self, bus: &mut Bus<impl SpiDevice>, frame: &[u8]) -> Result<(), Fault> {
        if !has_link(bus)? {
            return Ok(());
        }
        for _ in 0..POLLS {
            if self.transmitter != Transmitter::Busy {
                break;
            }
            self.acknowledge(bus)?;
        }
        if self.transmitter != Transmitter::Free {
            return Ok(());
        }
        bus.write(Register::outgoing(self.write_pointer), frame)?;
        self.write_pointer = self.write_pointer.wrapping_add(frame.len() as u16);
        bus.write(S0_TX_WR, &self.write_pointer.to_be_bytes())?;
        self.transmitter = Transmitter::Busy;
        bus.command(Command::Send)
    }
}

fn has_link(bus: &mut Bus<impl SpiDevice>) -> Result<bool, Fault> {
    Ok(bus.byte(PHYCFGR)? & PHY_LINK != 0)
}
