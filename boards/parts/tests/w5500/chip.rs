//! As much of a W5500 as the driver uses, with faults to order.

use core::convert::Infallible;
use core::future::{pending, poll_fn};
use core::task::Poll;
use embedded_hal::digital::{self, OutputPin};
use embedded_hal::spi::{self, Operation};
use embedded_hal_async::digital::Wait;
use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};

const COMMON: u8 = 0;
const SOCKET: u8 = 1;
const TX_BUFFER: u8 = 2;
const RX_BUFFER: u8 = 3;
const RECV: u8 = 0x04;
const SEND_OK: u8 = 0x10;
/// Close to where the pointers wrap.
const FIRST_POINTER: u16 = 0xffc0;

#[derive(Default)]
pub struct State {
    /// The next reads of a frame's length give these instead.
    pub misread_lengths: VecDeque<u16>,
    /// Every read gives this, as when the chip has died.
    pub dead: Option<u8>,
    pub unplugged: bool,
    /// So many frames arrive, one in each transfer.
    pub storm: u32,
    pub interrupt_stuck_low: bool,
    /// For how many transfers each frame is on its way out.
    pub sending_time: u32,
    pub sent: Vec<Vec<u8>>,
    pub resets: u32,
    pub socket: Option<Socket>,
}

#[derive(Default)]
pub struct Socket {
    buffers: HashMap<(u8, u16), u8>,
    /// Each of these counts from `FIRST_POINTER`.
    arrived: u16,
    read: u16,
    consumed: u16,
    written: u16,
    transmitted: u16,
    /// Transfers until the frame has left.
    sending: Option<u32>,
    events: u8,
}

impl State {
    pub fn arrive(&mut self, frame: &[u8]) {
        let socket = self.socket.as_mut().expect("the socket is open");
        for byte in (frame.len() as u16 + 2).to_be_bytes().iter().chain(frame) {
            socket.buffers.insert((RX_BUFFER, FIRST_POINTER.wrapping_add(socket.arrived)), *byte);
            socket.arrived += 1;
        }
        socket.events |= RECV;
    }

    fn read(&mut self, block: u8, address: u16, data: &mut [u8]) {
        let word = match (block, address, &mut self.socket) {
            _ if self.dead.is_some() => return data.fill(self.dead.unwrap()),
            (COMMON, 0x39, _) => return data.fill(4),
            (COMMON, 0x2e, _) => return data.fill(0xbe | u8::from(!self.unplugged)),
            (SOCKET, 0x02, Some(socket)) => return data.fill(socket.events),
            (SOCKET, 0x03, Some(_)) => return data.fill(0x42),
            (SOCKET, 0x24, Some(socket)) => FIRST_POINTER.wrapping_add(socket.written),
            (SOCKET, 0x26, Some(socket)) => socket.arrived - socket.consumed,
            (SOCKET, 0x28, Some(socket)) => FIRST_POINTER.wrapping_add(socket.read),
            (RX_BUFFER, _, Some(socket)) => match self.misread_lengths.pop_front() {
                Some(length) => length,
                None => {
                    for (offset, byte) in (0..).zip(data) {
                        *byte = socket.buffers[&(block, address.wrapping_add(offset))];
                    }
                    return;
                }
            },
            _ => return data.fill(0),
        };
        data.copy_from_slice(&word.to_be_bytes());
    }

    fn write(&mut self, block: u8, address: u16, data: &[u8]) {
        let pointer = || u16::from_be_bytes([data[0], data[1]]).wrapping_sub(FIRST_POINTER);
        match (block, address, data, &mut self.socket) {
            _ if self.dead.is_some() => {}
            (SOCKET, 0x01, [0x01], None) => self.socket = Some(Socket::default()),
            (SOCKET, 0x01, [0x10], _) => self.socket = None,
            (SOCKET, 0x01, [0x20], Some(socket)) => {
                assert!(!self.unplugged, "a frame was sent into a dead link");
                let earlier = socket.sending.replace(self.sending_time);
                assert_eq!(earlier, None, "a frame was sent before the last had left");
            }
            (SOCKET, 0x01, [0x40], Some(socket)) => socket.consumed = socket.read,
            (SOCKET, 0x02, [events], Some(socket)) => socket.events &= !events,
            (SOCKET, 0x24, _, Some(socket)) => socket.written = pointer(),
            (SOCKET, 0x28, _, Some(socket)) => socket.read = pointer(),
            (TX_BUFFER, _, _, Some(socket)) => {
                let places = (0..).map(|offset| (block, address.wrapping_add(offset)));
                socket.buffers.extend(places.zip(data.iter().copied()));
            }
            _ => {}
        }
    }

    fn transmit(&mut self) {
        let Some(socket) = self.socket.as_mut().filter(|_| !self.unplugged) else { return };
        if socket.sending == Some(0) {
            let byte = |place| socket.buffers[&(TX_BUFFER, FIRST_POINTER.wrapping_add(place))];
            self.sent.push((socket.transmitted..socket.written).map(byte).collect());
            (socket.transmitted, socket.events) = (socket.written, socket.events | SEND_OK);
        }
        socket.sending = socket.sending.and_then(|left| left.checked_sub(1));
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
        let [Operation::Write([high, low, control]), data] = operations else {
            panic!("a frame has a header and data");
        };
        let (block, address) = (*control >> 3, u16::from_be_bytes([*high, *low]));
        let mut state = self.0.borrow_mut();
        match (data, *control & 7) {
            (Operation::Read(data), 0) => state.read(block, address, data),
            (Operation::Write(data), 4) => state.write(block, address, data),
            _ => panic!("the direction bit is wrong"),
        }
        state.transmit();
        if state.storm > 0 {
            state.storm -= 1;
            state.arrive(&[0xff; 60]);
        }
        Ok(())
    }
}

impl digital::ErrorType for Chip<'_> {
    type Error = Infallible;
}

impl OutputPin for Chip<'_> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        let state = &mut *self.0.borrow_mut();
        (state.socket, state.resets) = (None, state.resets + 1);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Wait for Chip<'_> {
    async fn wait_for_low(&mut self) -> Result<(), Infallible> {
        poll_fn(|_| {
            let state = self.0.borrow();
            let raised = state.socket.as_ref().is_some_and(|socket| socket.events != 0);
            if raised || state.interrupt_stuck_low { Poll::Ready(Ok(())) } else { Poll::Pending }
        })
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
