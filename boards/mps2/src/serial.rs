//! The CMSDK UARTs, as byte channels to the host.

use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::pipe::Pipe;

use crate::interrupt::Interrupt;
use crate::register::Register;

const STATE_TX_FULL: u32 = 1 << 0;
const STATE_RX_FULL: u32 = 1 << 1;
const CONTROL_TX: u32 = 1 << 0;
const CONTROL_RX: u32 = 1 << 1;
const CONTROL_RX_INTERRUPT: u32 = 1 << 3;
const INTERRUPT_RX: u32 = 1 << 1;
const SMALLEST_DIVIDER: u32 = 16;

// SAFETY: these are the addresses of UART0 and UART1.
pub(crate) static CONTROL: Uart = unsafe { Uart::at(0x4000_4000, Interrupt::UART0_RX) };
pub(crate) static CONSOLE: Uart = unsafe { Uart::at(0x4000_5000, Interrupt::UART1_RX) };

/// A byte channel to and from the host. Nothing is lost: each side waits if the other falls behind.
pub struct Serial(&'static Uart);

impl Serial {
    /// Sends all of `bytes`. This takes time only while the host is not reading.
    pub fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            while self.0.state.read() & STATE_TX_FULL != 0 {}
            self.0.data.write(byte.into());
        }
    }

    /// Moves bytes that have arrived into `buffer` and returns how many, which may be 0.
    pub fn try_read(&mut self, buffer: &mut [u8]) -> usize {
        let count = self.0.received.try_read(buffer).unwrap_or(0);
        self.0.collect();
        count
    }

    /// As [`try_read`](Self::try_read), but waits for a byte. Cancelling it loses nothing.
    pub async fn read(&mut self, buffer: &mut [u8]) -> usize {
        let count = self.0.received.read(buffer).await;
        self.0.collect();
        count
    }
}

pub(crate) struct Uart {
    data: Register,
    state: Register,
    control: Register,
    interrupt_clear: Register,
    divider: Register,
    interrupt: Interrupt,
    /// The UART holds one byte, so a loop that looks once a tick needs a buffer behind it.
    received: Pipe<CriticalSectionRawMutex, 256>,
}

impl Uart {
    /// # Safety
    /// There must be a CMSDK UART at `base`.
    const unsafe fn at(base: usize, interrupt: Interrupt) -> Self {
        // SAFETY: these are the UART's registers, and it has no DMA.
        unsafe {
            Self {
                data: Register::at(base),
                state: Register::at(base + 0x4),
                control: Register::at(base + 0x8),
                interrupt_clear: Register::at(base + 0xc),
                divider: Register::at(base + 0x10),
                interrupt,
                received: Pipe::new(),
            }
        }
    }

    pub(crate) fn start(&'static self) -> Serial {
        self.divider.write(SMALLEST_DIVIDER);
        self.control.write(CONTROL_TX | CONTROL_RX | CONTROL_RX_INTERRUPT);
        self.interrupt.enable();
        Serial(self)
    }

    /// Moves a received byte into the buffer. Without room it stays, and QEMU holds back the rest.
    pub(crate) fn collect(&self) {
        critical_section::with(|_| {
            self.interrupt_clear.write(INTERRUPT_RX);
            if !self.received.is_full() && self.state.read() & STATE_RX_FULL != 0 {
                let _ = self.received.try_write(&[self.data.read() as u8]);
            }
        });
    }
}
