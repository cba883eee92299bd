//! As much of a W5500 as embassy-net-wiznet uses, with faults to order.

use core::convert::Infallible;
use core::future::{pending, poll_fn};
use core::task::Poll;
use embedded_hal::digital::{self, OutputPin};
use embedded_hal::spi::{self, Operation};
use embedded_hal_async::digital::Wait;
use std::cell::RefCell;
use std::collections::VecDeque;

const BUFFER: usize = 0x4000;
const COMMON: u8 = 0;
const SOCKET: u8 = 1;
const TX_BUFFER: u8 = 2;
const RX_BUFFER: u8 = 3;

#[derive(Default)]
pub struct State {
    /// The next reads of a frame's length give these instead.
    pub misread_lengths: VecDeque<u16>,
    /// Every read gives ones, as when the chip has died.
    pub dead: bool,
    pub transmitter_full: bool,
    pub sent: Vec<Vec<u8>>,
    /// All that arrived since the socket was opened. Pointers never get as far as wrapping.
    received: Vec<u8>,
    read_pointer: u16,
    consumed: u16,
    outgoing: Vec<u8>,
    open: bool,
    interrupt: bool,
}

impl State {
    pub fn arrive(&mut self, frame: &[u8]) {
        assert!(self.open);
        self.received.extend((frame.len() as u16 + 2).to_be_bytes());
        self.received.extend(frame);
        self.interrupt = true;
    }

    fn read(&mut self, block: u8, address: u16, data: &mut [u8]) {
        let word = match (block, address) {
            _ if self.dead => return data.fill(0xff),
            (COMMON, 0x39) => return data.fill(4),
            (SOCKET, 0x20) if !self.transmitter_full => BUFFER as u16,
            (SOCKET, 0x26) => self.received.len() as u16 - self.consumed,
            (SOCKET, 0x28) => self.read_pointer,
            (RX_BUFFER, _) => match self.misread_lengths.pop_front() {
                Some(length) => length,
                None => {
                    return data.copy_from_slice(&self.received[address.into()..][..data.len()]);
                }
            },
            _ => return data.fill(0),
        };
        data.copy_from_slice(&word.to_be_bytes());
    }

    fn write(&mut self, block: u8, address: u16, data: &[u8]) {
        match (block, address, data) {
            (SOCKET, 0x01, [0x01]) if !self.open => {
                (self.open, self.read_pointer, self.consumed) = (true, 0, 0);
                self.received.clear();
            }
            (SOCKET, 0x01, [0x10]) => self.open = false,
            (SOCKET, 0x01, [0x20]) => self.sent.push(std::mem::take(&mut self.outgoing)),
            (SOCKET, 0x01, [0x40]) => self.consumed = self.read_pointer,
            (SOCKET, 0x02, [0x04]) => self.interrupt = false,
            (SOCKET, 0x28, &[high, low]) => self.read_pointer = u16::from_be_bytes([high, low]),
            (TX_BUFFER, ..) => self.outgoing.extend(data),
            _ => {}
        }
    }
}

/// The chip's bus, interrupt pin and reset pin.
#[derive(Clone, Copy)]
pub struct Chip<'a>(pub &'a RefCell<State>);

impl spi::ErrorType for Chip<'_> {
    type Error = Infallible;
}

impl spi::SpiDevice for Chip<'_> {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Infallible> {
        let (mut written, mut answer) = (Vec::<u8>::new(), None);
        for operation in operations {
            match operation {
                Operation::Write(bytes) => written.extend(*bytes),
                Operation::Read(bytes) | Operation::TransferInPlace(bytes) => answer = Some(bytes),
                _ => panic!("the chip's frames have no such phase"),
            }
        }
        let (block, address) = (written[2] >> 3, u16::from_be_bytes([written[0], written[1]]));
        assert_eq!(written[2] & 4 == 0, answer.is_some(), "the direction bit is wrong");
        match answer {
            Some(data) => self.0.borrow_mut().read(block, address, data),
            None => self.0.borrow_mut().write(block, address, &written[3..]),
        }
        Ok(())
    }
}

impl embedded_hal_async::spi::SpiDevice for Chip<'_> {
    async fn transaction(&mut self, steps: &mut [Operation<'_, u8>]) -> Result<(), Infallible> {
        spi::SpiDevice::transaction(self, steps)
    }
}

impl digital::ErrorType for Chip<'_> {
    type Error = Infallible;
}

impl OutputPin for Chip<'_> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Wait for Chip<'_> {
    async fn wait_for_low(&mut self) -> Result<(), Infallible> {
        poll_fn(|_| if self.0.borrow().interrupt { Poll::Ready(Ok(())) } else { Poll::Pending })
            .await
    }

    async fn wait_for_high(&mut self) -> Result<(), Infallible> {
        pending().await
    }

    async fn wait_for_rising_edge(&mut self) -> Result<(), Infallible> {
        pending().await
    }

    async fn wait_for_falling_edge(&mut self) -> Result<(), Infallible> {
        pending().await
    }

    async fn wait_for_any_edge(&mut self) -> Result<(), Infallible> {
        pending().await
    }
}
