//! The board's devices, as the cabinet uses them.

use crate::network::{self, Link, Port};
use core::net::Ipv4Addr;
use embassy_stm32::gpio::{Output, Pull};
use embassy_stm32::peripherals::{IWDG, PD8, PD9, RNG, USART3};
use embassy_stm32::rng::{self, Rng};
use embassy_stm32::usart::{BufferedInterruptHandler, BufferedUart, Config};
use embassy_stm32::wdg::IndependentWatchdog;
use embassy_stm32::{Peri, bind_interrupts};
use static_cell::ConstStaticCell;
use tickstep_cabinet::{Analog, Board, Connection, Converter, EmbassyService, Settings, Switches};
use tickstep_hal::{LanAddress, Lease};
use tickstep_parts::console;
use tickstep_parts::runtime::Readings;

/// Erasing a sector of 256 KiB takes seconds, and the watchdog's own oscillator may run fast.
const WATCHDOG_MICROS: u32 = 16_000_000;

bind_interrupts!(struct Interrupts {
    RNG => rng::InterruptHandler<RNG>;
    USART3 => BufferedInterruptHandler<USART3>;
});

pub(crate) struct Devices {
    pub(crate) port: Option<Port>,
    pub(crate) lease: Option<Lease>,
    pub(crate) switches: Readings,
    pub(crate) analog: Option<&'static mut Analog<dyn Converter>>,
    pub(crate) meter: Output<'static>,
    pub(crate) console: BufferedUart<'static>,
    pub(crate) watchdog: IndependentWatchdog<'static, IWDG>,
    pub(crate) watching: bool,
    pub(crate) rng: Rng<'static, RNG>,
    pub(crate) assets: &'static [u8],
}

pub(crate) fn console(
    uart: Peri<'static, USART3>,
    tx: Peri<'static, PD8>,
    rx: Peri<'static, PD9>,
) -> BufferedUart<'static> {
    static BUFFERS: ConstStaticCell<[[u8; console::BUFFER]; 2]> = ConstStaticCell::new([[0; _]; 2]);
    let [outgoing, incoming] = BUFFERS.take();
    let mut config = Config::default();
    config.baudrate = console::BAUD;
    config.rx_pull = Pull::Up;
    BufferedUart::new(uart, rx, tx, outgoing, incoming, Interrupts, config)
        .expect("APB1 divides down to the console's speed")
}

/// The watchdog, not yet started.
pub(crate) fn watchdog(watchdog: Peri<'static, IWDG>) -> IndependentWatchdog<'static, IWDG> {
    IndependentWatchdog::new(watchdog, WATCHDOG_MICROS)
}

pub(crate) fn rng(rng: Peri<'static, RNG>) -> Rng<'static, RNG> {
    Rng::new(rng, Interrupts)
}

impl Board for Devices {
    type Link = Link;
    type Service = EmbassyService<'static>;

    const LONGEST_SLEEP: core::time::Duration = Readings::LONGEST_SLEEP;

    async fn connect(&mut self, address: LanAddress) -> (Self::Link, Self::Service) {
        let (link, service, lease) =
            self.port.take().expect("a cabinet connects once").start(address);
        self.lease = Some(lease);
        (link, service)
    }

    fn connection(&mut self) -> Connection {
        network::connection()
    }

    fn request_lease(&mut self) -> bool {
        self.lease.inspect(|lease| lease.request()).is_some()
    }

    fn leased_address(&mut self) -> Option<Ipv4Addr> {
        self.lease?.address()
    }

    fn switches(&mut self) -> Switches {
        self.switches.latest()
    }

    fn next_change(&mut self) -> Option<(tickstep::Instant, Switches)> {
        self.switches.next_change()
    }

    fn analog(&mut self) -> Option<&mut Analog<dyn Converter>> {
        self.analog.as_deref_mut()
    }

    fn set_meter(&mut self, energised: bool) {
        self.meter.set_level(energised.into());
    }

    fn speaker(&mut self) -> Option<&'static dyn tickstep_cabinet::Speaker> {
        Some(tickstep_parts::runtime::speaker::shared())
    }

    fn read_console(&mut self, buffer: &mut [u8]) -> usize {
        console::read(&mut self.console, buffer)
    }

    fn write_console(&mut self, bytes: &[u8]) -> usize {
        console::write(&mut self.console, bytes)
    }

    fn feed_watchdog(&mut self) {
        if !core::mem::replace(&mut self.watching, true) {
            self.watchdog.unleash();
            // The period reaches the watchdog a few ticks of its own clock after that starts.
            embassy_time::block_for(embassy_time::Duration::from_millis(1));
        }
        self.watchdog.pet();
    }

    fn entropy(&mut self) -> u64 {
        self.rng.next_u64()
    }

    fn assets(&self) -> &'static [u8] {
        self.assets
    }

    fn factory_settings(&self) -> Settings {
        Settings::self_numbering()
    }
}
