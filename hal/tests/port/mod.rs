//! An Ethernet driver made of two queues.

use embassy_net::driver::{Capabilities, Driver, HardwareAddress, LinkState, RxToken, TxToken};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::task::Context;

pub type Frames = Rc<RefCell<VecDeque<Vec<u8>>>>;

#[derive(Clone, Default)]
pub struct Port {
    pub mac: [u8; 6],
    pub incoming: Frames,
    pub outgoing: Frames,
    pub unplugged: Rc<Cell<bool>>,
}

pub struct Received(Vec<u8>);

impl RxToken for Received {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(mut self, read: F) -> R {
        read(&mut self.0)
    }
}

impl TxToken for Port {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        let mut frame = vec![0; length];
        let result = write(&mut frame);
        self.outgoing.borrow_mut().push_back(frame);
        result
    }
}

impl Driver for Port {
    type RxToken<'a> = Received;
    type TxToken<'a> = Port;

    fn receive(&mut self, _: &mut Context<'_>) -> Option<(Received, Port)> {
        Some((Received(self.incoming.borrow_mut().pop_front()?), self.clone()))
    }

    fn transmit(&mut self, _: &mut Context<'_>) -> Option<Port> {
        Some(self.clone())
    }

    fn link_state(&mut self, _: &mut Context<'_>) -> LinkState {
        if self.unplugged.get() { LinkState::Down } else { LinkState::Up }
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.max_transmission_unit = 1514;
        capabilities
    }

    fn hardware_address(&self) -> HardwareAddress {
        HardwareAddress::Ethernet(self.mac)
    }
}
