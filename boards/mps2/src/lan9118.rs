//! An embassy-net driver for the LAN9118 as QEMU models it: the PHY needs no setting up.

use core::task::Context;

use embassy_net::driver::{self, Capabilities, Driver, HardwareAddress, LinkState};
use embassy_sync::waitqueue::AtomicWaker;

use crate::interrupt::Interrupt;
use crate::register::Register;

const RX_DATA: Register = register(0x00);
const TX_DATA: Register = register(0x20);
const RX_STATUS: Register = register(0x40);
const IRQ_CFG: Register = register(0x54);
const INT_STS: Register = register(0x58);
const INT_EN: Register = register(0x5c);
const TX_CFG: Register = register(0x70);
const RX_FIFO_INF: Register = register(0x7c);
const TX_FIFO_INF: Register = register(0x80);
const MAC_CSR_CMD: Register = register(0xa4);
const MAC_CSR_DATA: Register = register(0xa8);

/// Enabled, active high and push-pull. After reset the line is active low.
const IRQ_ACTIVE_HIGH: u32 = 0x111;
const INT_RX_STATUS_LEVEL: u32 = 1 << 3;
const RX_STATUS_ERROR: u32 = 1 << 15;
const TX_ON: u32 = 1 << 1;
/// Keeps the transmitter going although nobody reads its status FIFO.
const TX_STATUS_MAY_OVERRUN: u32 = 1 << 2;
const TX_FIRST_AND_LAST_SEGMENT: u32 = 0b11 << 12;
const TX_COMMAND_BYTES: usize = 8;
const MAC_CSR_BUSY: u32 = 1 << 31;
const MAC_RX_AND_TX_ON: u32 = 0b11 << 2;

const MAX_FRAME: usize = 1514;
const CRC_BYTES: usize = 4;

type Buffer = [[u8; 4]; (MAX_FRAME + CRC_BYTES).div_ceil(4)];

static RECEIVER: AtomicWaker = AtomicWaker::new();

const fn register(offset: usize) -> Register {
    assert!(offset < 0x100 && offset.is_multiple_of(4));
    // SAFETY: the controller occupies these 256 bytes, and has no DMA.
    unsafe { Register::at(0x4020_0000 + offset) }
}

/// The registers of the MAC, which are reached through a command register.
enum MacRegister {
    Control = 1,
    AddressHigh = 2,
    AddressLow = 3,
}

impl MacRegister {
    fn write(self, value: u32) {
        MAC_CSR_DATA.write(value);
        MAC_CSR_CMD.write(MAC_CSR_BUSY | self as u32);
        while MAC_CSR_CMD.read() & MAC_CSR_BUSY != 0 {}
    }
}

pub(crate) struct Lan9118 {
    mac: [u8; 6],
    received: Buffer,
    outgoing: Buffer,
}

impl Lan9118 {
    pub(crate) fn new(mac: [u8; 6]) -> Self {
        let [a, b, c, d, e, f] = mac;
        MacRegister::AddressLow.write(u32::from_le_bytes([a, b, c, d]));
        MacRegister::AddressHigh.write(u32::from_le_bytes([e, f, 0, 0]));
        MacRegister::Control.write(MAC_RX_AND_TX_ON);
        TX_CFG.write(TX_ON | TX_STATUS_MAY_OVERRUN);
        IRQ_CFG.write(IRQ_ACTIVE_HIGH);
        INT_EN.write(INT_RX_STATUS_LEVEL);
        Interrupt::ETHERNET.enable();
        Self { mac, received: [[0; 4]; _], outgoing: [[0; 4]; _] }
    }

    /// Reads frames up to the first good one, and returns its length without the CRC.
    fn read_frame(&mut self) -> Option<usize> {
        while RX_FIFO_INF.read() >> 16 & 0xff != 0 {
            let status = RX_STATUS.read();
            let length = (status >> 16 & 0x3fff) as usize;
            for index in 0..length.div_ceil(4) {
                // A frame that is too long has to leave the FIFO all the same.
                let word = RX_DATA.read();
                if let Some(slot) = self.received.get_mut(index) {
                    *slot = word.to_le_bytes();
                }
            }
            let length = length.saturating_sub(CRC_BYTES);
            if status & RX_STATUS_ERROR == 0 && length <= MAX_FRAME {
                return Some(length);
            }
        }
        None
    }
}

pub(crate) fn on_interrupt() {
    INT_STS.write(INT_RX_STATUS_LEVEL);
    RECEIVER.wake();
}

/// Whether the longest frame fits. If not, the task is polled again: the FIFO drains in no time.
fn can_transmit(cx: &Context<'_>) -> bool {
    let free = (TX_FIFO_INF.read() & 0xffff) as usize;
    let fits = free >= TX_COMMAND_BYTES + size_of::<Buffer>();
    if !fits {
        cx.waker().wake_by_ref();
    }
    fits
}

impl Driver for Lan9118 {
    type RxToken<'a> = RxToken<'a>;
    type TxToken<'a> = TxToken<'a>;

    fn receive(&mut self, cx: &mut Context<'_>) -> Option<(RxToken<'_>, TxToken<'_>)> {
        RECEIVER.register(cx.waker());
        if !can_transmit(cx) {
            return None;
        }
        let length = self.read_frame()?;
        Some((
            RxToken(&mut self.received.as_flattened_mut()[..length]),
            TxToken(&mut self.outgoing),
        ))
    }

    fn transmit(&mut self, cx: &mut Context<'_>) -> Option<TxToken<'_>> {
        can_transmit(cx).then_some(TxToken(&mut self.outgoing))
    }

    fn link_state(&mut self, _: &mut Context<'_>) -> LinkState {
        LinkState::Up
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.max_transmission_unit = MAX_FRAME;
        capabilities
    }

    fn hardware_address(&self) -> HardwareAddress {
        HardwareAddress::Ethernet(self.mac)
    }
}

pub(crate) struct RxToken<'a>(&'a mut [u8]);

impl driver::RxToken for RxToken<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, read: F) -> R {
        read(self.0)
    }
}

pub(crate) struct TxToken<'a>(&'a mut Buffer);

impl driver::TxToken for TxToken<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        let result = write(&mut self.0.as_flattened_mut()[..length]);
        TX_DATA.write(TX_FIRST_AND_LAST_SEGMENT | length as u32);
        TX_DATA.write(length as u32);
        for word in &self.0[..length.div_ceil(4)] {
            TX_DATA.write(u32::from_le_bytes(*word));
        }
        result
    }
}
