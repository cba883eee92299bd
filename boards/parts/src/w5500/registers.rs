//! The W5500's registers, and the SPI frames that reach them.

use embedded_hal::spi::{Operation, SpiDevice};

/// An address within a block, as the first three bytes of a frame that reads it.
#[derive(Clone, Copy)]
pub(super) struct Register([u8; 3]);

impl Register {
    const fn new(block: u8, address: u16) -> Self {
        let [high, low] = address.to_be_bytes();
        Self([high, low, block << 3])
    }

    /// The chip wraps a pointer into its buffers by itself.
    pub const fn outgoing(pointer: u16) -> Self {
        Self::new(2, pointer)
    }

    pub const fn incoming(pointer: u16) -> Self {
        Self::new(3, pointer)
    }

    pub const fn receive_buffer_size(socket: u8) -> Self {
        Self::new(4 * socket + 1, 0x1e)
    }
}

const WRITE: u8 = 1 << 2;

pub(super) const SHAR: Register = Register::new(0, 0x09);
pub(super) const SIMR: Register = Register::new(0, 0x18);
pub(super) const PHYCFGR: Register = Register::new(0, 0x2e);
pub(super) const VERSIONR: Register = Register::new(0, 0x39);
pub(super) const S0_MR: Register = Register::new(1, 0x00);
const S0_CR: Register = Register::new(1, 0x01);
pub(super) const S0_IR: Register = Register::new(1, 0x02);
pub(super) const S0_SR: Register = Register::new(1, 0x03);
pub(super) const S0_TX_WR: Register = Register::new(1, 0x24);
pub(super) const S0_RX_RSR: Register = Register::new(1, 0x26);
pub(super) const S0_RX_RD: Register = Register::new(1, 0x28);
pub(super) const S0_IMR: Register = Register::new(1, 0x2c);

#[derive(Clone, Copy)]
pub(super) enum Command {
    Open = 0x01,
    Close = 0x10,
    Send = 0x20,
    Receive = 0x40,
}

/// Bounds every wait, should the chip have stopped answering.
pub(super) const POLLS: usize = 100;

/// The chip does not behave, and needs a reset.
pub(super) struct Fault;

pub(super) struct Bus<S>(pub S);

impl<S: SpiDevice> Bus<S> {
    pub fn read_into(&mut self, Register(header): Register, data: &mut [u8]) -> Result<(), Fault> {
        self.0.transaction(&mut [Operation::Write(&header), Operation::Read(data)]).or(Err(Fault))
    }

    pub fn write(&mut self, Register(mut header): Register, data: &[u8]) -> Result<(), Fault> {
        header[2] |= WRITE;
        self.0.transaction(&mut [Operation::Write(&header), Operation::Write(data)]).or(Err(Fault))
    }

    pub fn byte(&mut self, register: Register) -> Result<u8, Fault> {
        let mut value = [0];
        self.read_into(register, &mut value).map(|()| value[0])
    }

    pub fn word(&mut self, register: Register) -> Result<u16, Fault> {
        let mut value = [0; 2];
        self.read_into(register, &mut value).map(|()| u16::from_be_bytes(value))
    }

    /// For a register that may change between its two bytes. `None` if it keeps changing.
    pub fn steady_word(&mut self, register: Register) -> Result<Option<u16>, Fault> {
        let mut last = self.word(register)?;
        for _ in 0..POLLS {
            if core::mem::replace(&mut last, self.word(register)?) == last {
                return Ok(Some(last));
            }
        }
        Ok(None)
    }

    /// Returns when the chip has accepted it.
    pub fn command(&mut self, command: Command) -> Result<(), Fault> {
        self.write(S0_CR, &[command as u8])?;
        for _ in 0..POLLS {
            if self.byte(S0_CR)? == 0 {
                return Ok(());
            }
        }
        Err(Fault)
    }
}
