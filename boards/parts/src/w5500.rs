//! Stands between embassy-net-wiznet 0.3 and a W5500, to make up for the driver's faults.
//!
//! - It acknowledges the interrupt and then reads one frame, so the others of a burst wait for the
//!   next arrival. [`Arrivals`] signals for as long as the chip holds a frame.
//! - It panics on a frame length that it cannot hold. [`Bus`] turns that into a bus error, after
//!   which the driver reads the same frame again.
//!
//! The bus underneath blocks: a frame is about ten short transfers, and each would otherwise wait
//! its turn behind the game's drawing.

use core::cell::{Cell, RefCell};
use core::ops::RangeInclusive;
use embassy_futures::yield_now;
use embedded_hal::digital;
use embedded_hal::spi::{ErrorKind, ErrorType, Operation, SpiDevice};
use embedded_hal_async::digital::Wait;

/// The third byte of a transfer holds the block, and this bit for a write.
const WRITE: u8 = 1 << 2;
const SOCKET_REGISTERS: u8 = 1 << 3;
const RECEIVE_BUFFER: u8 = 3 << 3;

const SN_CR: u8 = 0x01;
const SN_IR: u8 = 0x02;
const SN_TX_FSR: u8 = 0x20;
const SN_RX_RSR: u8 = 0x26;
const CR_OPEN: u8 = 0x01;
const CR_CLOSE: u8 = 0x10;
const IR_RECV: u8 = 0x04;

const LONGEST_FRAME: u16 = 1514;
/// What the two bytes before a frame may say. They count themselves.
const LENGTHS: RangeInclusive<u16> = 2 + 14..=2 + LONGEST_FRAME;
/// A length that is wrong this often is wrong in the chip, not on the bus.
const ATTEMPTS: u8 = 3;
/// Bounds the wait for a command, should the chip have stopped answering.
const COMMAND_POLLS: usize = 100;

/// A W5500 on its bus.
pub struct Guard<S> {
    spi: RefCell<S>,
    bad_lengths: Cell<u8>,
}

impl<S: SpiDevice> Guard<S> {
    /// Guards the chip at `spi`.
    pub fn new(spi: S) -> Self {
        Self { spi: RefCell::new(spi), bad_lengths: Cell::new(0) }
    }

    /// What to give the driver as its SPI device and its interrupt pin.
    pub fn split<P: Wait>(&self, interrupt: P) -> (Bus<'_, S>, Arrivals<'_, S, P>) {
        (Bus(self), Arrivals { guard: self, interrupt })
    }

    fn read<const N: usize>(&self, register: u8) -> Result<[u8; N], S::Error> {
        let (address, mut value) = ([0, register, SOCKET_REGISTERS], [0; N]);
        let mut operations = [Operation::Write(&address), Operation::Read(&mut value)];
        self.spi.borrow_mut().transaction(&mut operations)?;
        Ok(value)
    }

    fn write(&self, register: u8, value: u8) -> Result<(), S::Error> {
        self.spi.borrow_mut().write(&[0, register, SOCKET_REGISTERS | WRITE, value])
    }

    fn finish_command(&self) -> Result<(), S::Error> {
        for _ in 0..COMMAND_POLLS {
            if self.read(SN_CR)? == [0] {
                break;
            }
        }
        Ok(())
    }

    fn holds_a_frame(&self) -> Result<bool, S::Error> {
        if self.bad_lengths.get() >= ATTEMPTS {
            // Nothing says where the next frame starts. Reopening empties the buffer.
            self.bad_lengths.set(0);
            self.write(SN_CR, CR_CLOSE)?;
            self.finish_command()?;
            self.write(SN_CR, CR_OPEN)?;
        }
        self.finish_command()?;
        // Acknowledged first, so that a frame which the count misses raises the pin anew.
        self.write(SN_IR, IR_RECV)?;
        Ok(self.read(SN_RX_RSR)? != [0, 0])
    }
}

/// The driver's SPI device.
pub struct Bus<'a, S>(&'a Guard<S>);

impl<S> ErrorType for Bus<'_, S> {
    type Error = ErrorKind;
}

impl<S: SpiDevice> embedded_hal_async::spi::SpiDevice for Bus<'_, S> {
    async fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), ErrorKind> {
        use Operation::{TransferInPlace, Write};
        self.0.spi.borrow_mut().transaction(operations).map_err(|_| ErrorKind::Other)?;
        let [Write(address), Write([block]), TransferInPlace([high, low])] = operations else {
            return Ok(());
        };
        let value = u16::from_be_bytes([*high, *low]);
        match (*block, *address) {
            // No frame is two bytes long, so this is a length.
            (RECEIVE_BUFFER, _) if LENGTHS.contains(&value) => self.0.bad_lengths.set(0),
            (RECEIVE_BUFFER, _) => {
                self.0.bad_lengths.update(|count| count.saturating_add(1));
                // With a dead chip this goes on for ever, and the game must run meanwhile.
                yield_now().await;
                return Err(ErrorKind::Other);
            }
            // The driver polls for room to send without ever yielding.
            (SOCKET_REGISTERS, [0, SN_TX_FSR]) if value < LONGEST_FRAME => yield_now().await,
            _ => {}
        }
        Ok(())
    }
}

/// The driver's interrupt pin: low while the chip holds a frame.
pub struct Arrivals<'a, S, P> {
    guard: &'a Guard<S>,
    interrupt: P,
}

impl<S, P: Wait> digital::ErrorType for Arrivals<'_, S, P> {
    type Error = P::Error;
}

impl<S: SpiDevice, P: Wait> Wait for Arrivals<'_, S, P> {
    async fn wait_for_low(&mut self) -> Result<(), P::Error> {
        while !self.guard.holds_a_frame().unwrap_or(false) {
            self.interrupt.wait_for_low().await?;
        }
        Ok(())
    }

    async fn wait_for_high(&mut self) -> Result<(), P::Error> {
        self.interrupt.wait_for_high().await
    }

    async fn wait_for_rising_edge(&mut self) -> Result<(), P::Error> {
        self.interrupt.wait_for_rising_edge().await
    }

    async fn wait_for_falling_edge(&mut self) -> Result<(), P::Error> {
        self.interrupt.wait_for_falling_edge().await
    }

    async fn wait_for_any_edge(&mut self) -> Result<(), P::Error> {
        self.interrupt.wait_for_any_edge().await
    }
}
