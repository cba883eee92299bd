//! The board's devices, as the cabinet uses them.

use crate::network::{Link, Network};
use core::hash::Hasher;
use core::net::Ipv4Addr;
use embassy_rp::clocks::RoscRng;
use embassy_rp::gpio::Output;
use embassy_rp::peripherals::{PIN_0, PIN_1, UART0};
use embassy_rp::uart::{BufferedInterruptHandler, BufferedUart, Config};
use embassy_rp::watchdog::Watchdog;
use embassy_rp::{Peri, bind_interrupts};
use embassy_time::Duration;
use siphasher::sip::SipHasher13;
use static_cell::ConstStaticCell;
use tickstep_cabinet::{Analog, Board, Connection, Converter, EmbassyService, Settings, Switches};
use tickstep_hal::LanAddress;
use tickstep_parts::console;
use tickstep_parts::runtime::Readings;

/// The RP2040 counts to 8.38 s at most.
const WATCHDOG_PERIOD: Duration = Duration::from_secs(8);
/// The ring oscillator's bits are biased and follow each other, so 8,192 are hashed into 64.
const ENTROPY_BYTES: usize = 1024;

bind_interrupts!(struct Interrupts {
    UART0_IRQ => BufferedInterruptHandler<UART0>;
});

pub(crate) struct Devices {
    pub(crate) network: Network,
    pub(crate) switches: Readings,
    pub(crate) analog: Option<&'static mut Analog<dyn Converter>>,
    pub(crate) meter: Output<'static>,
    pub(crate) console: BufferedUart,
    pub(crate) watchdog: Watchdog,
    pub(crate) watching: bool,
    pub(crate) assets: &'static [u8],
}

pub(crate) fn console(
    uart: Peri<'static, UART0>,
    tx: Peri<'static, PIN_0>,
    rx: Peri<'static, PIN_1>,
) -> BufferedUart {
    static BUFFERS: ConstStaticCell<[[u8; console::BUFFER]; 2]> = ConstStaticCell::new([[0; _]; 2]);
    let [outgoing, incoming] = BUFFERS.take();
    let mut config = Config::default();
    config.baudrate = console::BAUD;
    let uart = BufferedUart::new(uart, tx, rx, Interrupts, outgoing, incoming, config);
    // The driver leaves the input floating, and with no adapter on it noise would type commands.
    embassy_rp::pac::PADS_BANK0.gpio(1).modify(|pad| {
        pad.set_pde(false);
        pad.set_pue(true);
    });
    uart
}

impl Board for Devices {
    type Link = Link;
    type Service = EmbassyService<'static>;

    const LONGEST_SLEEP: core::time::Duration = Readings::LONGEST_SLEEP;

    async fn connect(&mut self, address: LanAddress) -> (Self::Link, Self::Service) {
        self.network.start(address).await
    }

    fn connection(&mut self) -> Connection {
        self.network.connection()
    }

    fn request_lease(&mut self) -> bool {
        self.network.lease().inspect(|lease| lease.request()).is_some()
    }

    fn leased_address(&mut self) -> Option<Ipv4Addr> {
        self.network.lease()?.address()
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
        if core::mem::replace(&mut self.watching, true) {
            self.watchdog.feed(WATCHDOG_PERIOD);
        } else {
            self.watchdog.start(WATCHDOG_PERIOD);
        }
    }

    fn entropy(&mut self) -> u64 {
        let mut hasher = SipHasher13::new();
        for _ in 0..ENTROPY_BYTES {
            hasher.write_u8(RoscRng::next_u8());
        }
        hasher.finish()
    }

    fn assets(&self) -> &'static [u8] {
        self.assets
    }

    fn factory_settings(&self) -> Settings {
        Settings::self_numbering()
    }
}
