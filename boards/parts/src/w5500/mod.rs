//! A W5500 as an Ethernet driver for embassy-net.
//!
//! Frames go straight between the chip and the stack, over a bus that blocks, so a datagram has
//! left when the stack has run. No wait is without a bound. A chip that misbehaves is reset until
//! it works again, and frames are lost meanwhile.

mod registers;
mod socket;

use core::cell::RefCell;
use core::task::Context;
use embassy_futures::select::{Either, select};
use embassy_net_driver::{Capabilities, Driver, HardwareAddress, LinkState, RxToken, TxToken};
use embassy_sync::waitqueue::WakerRegistration;
use embassy_time::{Duration, Instant, Timer};
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiDevice;
use embedded_hal_async::digital::Wait;
use registers::{Bus, Fault};
use socket::Socket;
use tickstep_cabinet::Connection;

const LONGEST_FRAME: usize = 1514;
/// The reset pin is low for this long, and the chip's clock then gets as long to settle.
const RESET: Duration = Duration::from_millis(2);
const CHECK_INTERVAL: Duration = Duration::from_millis(100);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// An interrupt pin that is low for no reason is not looked at for this long.
const FALSE_ALARM: Duration = Duration::from_millis(1);

/// Room for one frame in each direction.
pub type Frames = [[u8; LONGEST_FRAME]; 2];

/// The chip, which its [`Port`] and its [`tend`](Self::tend) task share.
pub struct W5500<S>(RefCell<Chip<S>>);

struct Chip<S> {
    bus: Bus<S>,
    mac: [u8; 6],
    socket: Option<Socket>,
    connection: Connection,
    stack: WakerRegistration,
}

impl<S: SpiDevice> Chip<S> {
    /// `None` while the chip is out of order, which a fault makes it.
    fn with<T>(
        &mut self,
        operation: impl FnOnce(&mut Socket, &mut Bus<S>) -> Result<T, Fault>,
    ) -> Option<T> {
        let outcome = operation(self.socket.as_mut()?, &mut self.bus).ok();
        if outcome.is_none() {
            (self.socket, self.connection) = (None, Connection::Broken);
        }
        outcome
    }

    fn announce_frames(&mut self) {
        if self.socket.as_ref().is_some_and(Socket::may_hold_frames) {
            self.stack.wake();
        }
    }

    /// Returns whether it works.
    fn check(&mut self) -> bool {
        self.connection = match self.with(Socket::check) {
            Some(true) => Connection::Up,
            Some(false) => Connection::Down,
            None => Connection::Broken,
        };
        self.announce_frames();
        self.socket.is_some()
    }

    /// Returns whether the interrupt had a cause.
    fn interrupt(&mut self) -> bool {
        let caused = self.with(Socket::acknowledge) == Some(true);
        self.announce_frames();
        caused
    }
}

impl<S: SpiDevice> W5500<S> {
    /// The chip at `spi`. Nothing moves until it is [tended](Self::tend).
    pub fn new(spi: S, mac: [u8; 6]) -> Self {
        let (connection, stack) = (Connection::Down, WakerRegistration::new());
        Self(RefCell::new(Chip { bus: Bus(spi), mac, socket: None, connection, stack }))
    }

    /// The driver for embassy-net.
    pub fn port<'a>(&'a self, frames: &'a mut Frames) -> Port<'a, S> {
        Port { chip: &self.0, frames }
    }

    /// As of the last check.
    pub fn connection(&self) -> Connection {
        self.0.borrow().connection
    }

    /// Starts the chip, answers its interrupts and watches over it.
    pub async fn tend(&self, mut interrupt: impl Wait, mut reset: impl OutputPin) -> ! {
        loop {
            for level in [false, true] {
                reset.set_state(level.into()).ok();
                Timer::after(RESET).await;
            }
            {
                let chip = &mut *self.0.borrow_mut();
                chip.socket = Socket::start(&mut chip.bus, chip.mac).ok();
            }
            while self.0.borrow_mut().check() {
                let check_at = Instant::now() + CHECK_INTERVAL;
                while let Either::Second(_) =
                    select(Timer::at(check_at), interrupt.wait_for_low()).await
                    && Instant::now() < check_at
                {
                    if !self.0.borrow_mut().interrupt() {
                        Timer::after(FALSE_ALARM).await;
                    }
                }
            }
            Timer::after(RETRY_INTERVAL).await;
        }
    }
}

/// A [`W5500`] as embassy-net sees it.
pub struct Port<'a, S> {
    chip: &'a RefCell<Chip<S>>,
    frames: &'a mut Frames,
}

/// A frame that has arrived.
pub struct Incoming<'a>(&'a mut [u8]);

/// Room for a frame to send.
pub struct Outgoing<'a, S>(&'a RefCell<Chip<S>>, &'a mut [u8]);

impl<S: SpiDevice> Driver for Port<'_, S> {
    type RxToken<'a>
        = Incoming<'a>
    where
        Self: 'a;
    type TxToken<'a>
        = Outgoing<'a, S>
    where
        Self: 'a;

    fn receive(&mut self, cx: &mut Context<'_>) -> Option<(Incoming<'_>, Outgoing<'_, S>)> {
        let ([incoming, outgoing], mut chip) = (&mut *self.frames, self.chip.borrow_mut());
        chip.stack.register(cx.waker());
        let length = chip.with(|socket, bus| socket.receive(bus, incoming))??;
        Some((Incoming(&mut incoming[..length]), Outgoing(self.chip, outgoing)))
    }

    fn transmit(&mut self, _: &mut Context<'_>) -> Option<Outgoing<'_, S>> {
        Some(Outgoing(self.chip, &mut self.frames[1]))
    }

    fn link_state(&mut self, _: &mut Context<'_>) -> LinkState {
        if self.chip.borrow().connection == Connection::Up {
            LinkState::Up
        } else {
            LinkState::Down
        }
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = Capabilities::default();
        capabilities.max_transmission_unit = LONGEST_FRAME;
        capabilities
    }

    fn hardware_address(&self) -> HardwareAddress {
        HardwareAddress::Ethernet(self.chip.borrow().mac)
    }
}

impl RxToken for Incoming<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, read: F) -> R {
        read(self.0)
    }
}

impl<S: SpiDevice> TxToken for Outgoing<'_, S> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, write: F) -> R {
        let frame = &mut self.1[..length];
        let result = write(frame);
        let mut chip = self.0.borrow_mut();
        chip.with(|socket, bus| socket.send(bus, frame));
        // Waiting for the frame before may have taken the interrupt of an arrival.
        chip.announce_frames();
        result
    }
}
