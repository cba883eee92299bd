//! The board as an arcade cabinet, whose panel and flash are the host's.
//!
//! The control UART brings the switches and takes the meter's coil, a byte for each change.

use crate::fs::{File, OpenOptions};
use crate::io::{Read, Seek, SeekFrom, Write};
use crate::register::Register;
use crate::{NetworkPort, Serial, argument};
use core::cell::RefCell;
use core::convert::Infallible;
use core::net::Ipv4Addr;
use embassy_time::{Duration, Instant};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use static_cell::{ConstStaticCell, StaticCell};
use tickstep_cabinet::{EmbassyService, Flash, Memory, ServiceStorage, Settings, States, Switches};
use tickstep_hal::{EmbassyLink, LanAddress, Lease, Playable};
use tickstep_rig::hardware::{IMAGE_BYTES, RamFlash, SETTINGS_BYTES, move_switch};

// SAFETY: these are the CMSDK watchdog's load, control and interrupt-clear registers.
const WATCHDOG: [Register; 3] =
    unsafe { [Register::at(0x4000_8000), Register::at(0x4000_8008), Register::at(0x4000_800c)] };
/// It counts at 25 MHz, and after this raises an interrupt, which the host reports as a crash.
const WATCHDOG_TICKS: u32 = 30 * 25_000_000;
const WATCHDOG_ENABLE: u32 = 1;

/// Between two bytes that move a switch, at least.
const BYTE_TIME: Duration = Duration::from_millis(2);

const CANVAS_ROWS: u32 = 8;

struct Devices {
    network: Option<NetworkPort>,
    lease: Option<Lease>,
    control: Serial,
    console: Serial,
    switches: Switches,
    next_change_at: Instant,
    assets: &'static [u8],
}

impl tickstep_cabinet::Board for Devices {
    type Link = EmbassyLink<'static>;
    type Service = EmbassyService<'static>;

    async fn connect(&mut self, address: LanAddress) -> (Self::Link, Self::Service) {
        static STORAGE: StaticCell<ServiceStorage> = StaticCell::new();
        let (link, lease) =
            self.network.take().expect("a cabinet connects once").start_with_dhcp(address);
        self.lease = Some(lease);
        let service = EmbassyService::new(&link, STORAGE.init_with(ServiceStorage::new));
        (link, service)
    }

    fn request_lease(&mut self) -> bool {
        self.lease.inspect(|lease| lease.request()).is_some()
    }

    fn leased_address(&mut self) -> Option<Ipv4Addr> {
        self.lease?.address()
    }

    fn switches(&mut self) -> Switches {
        // At a steady pace, so that the host sets how long a switch stays by repeating its byte.
        let (mut byte, now) = ([0], Instant::now());
        if now >= self.next_change_at && self.control.try_read(&mut byte) > 0 {
            self.next_change_at = now + BYTE_TIME;
            move_switch(&mut self.switches, byte[0]);
        }
        self.switches
    }

    fn set_meter(&mut self, energised: bool) {
        self.control.write(&[energised.into()]);
    }

    fn read_console(&mut self, buffer: &mut [u8]) -> usize {
        self.console.try_read(buffer)
    }

    fn write_console(&mut self, bytes: &[u8]) -> usize {
        self.console.write(bytes);
        bytes.len()
    }

    fn feed_watchdog(&mut self) {
        let [load, control, clear] = WATCHDOG;
        if control.read() == 0 {
            load.write(WATCHDOG_TICKS);
            control.write(WATCHDOG_ENABLE);
        }
        clear.write(1);
    }

    fn entropy(&mut self) -> u64 {
        let mut bytes = [0; 8];
        let read = File::open(c"/dev/urandom").and_then(|mut file| file.read_exact(&mut bytes));
        read.expect("the host has /dev/urandom");
        u64::from_le_bytes(bytes)
    }

    fn assets(&self) -> &'static [u8] {
        self.assets
    }

    fn factory_settings(&self) -> Settings {
        let is_set_up =
            ["number", "cabinets", "seats"].iter().any(|it| argument::<u8>(it).is_some());
        let mut settings = if is_set_up { Settings::default() } else { Settings::self_numbering() };
        settings.number = argument("number").unwrap_or(settings.number);
        settings.group = argument("group").unwrap_or(settings.group);
        settings.cabinets = argument("cabinets").unwrap_or(settings.cabinets);
        settings.seats = argument("seats").unwrap_or(settings.seats);
        settings.game = argument("settings").map_or(settings.game, u64::to_le_bytes);
        settings
    }
}

/// QEMU gives this board no display.
struct NoDisplay;

impl OriginDimensions for NoDisplay {
    fn size(&self) -> Size {
        Size::zero()
    }
}

impl DrawTarget for NoDisplay {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, _: I) -> Result<(), Infallible> {
        Ok(())
    }
}

/// Fills `image` from the file that the argument `flash` names, or blanks it if there is none.
fn open_flash(image: &mut [u8]) -> Option<File> {
    image.fill(0xff);
    let mut path = argument::<heapless::String<1024>>("flash")?.into_bytes();
    path.push(0).expect("the flash file's path is too long");
    let path = core::ffi::CStr::from_bytes_with_nul(&path).expect("an argument has no NUL");
    let mut file =
        OpenOptions::new().read(true).write(true).open(path).expect("the flash file exists");
    file.read_exact(image).expect("the flash file is a whole image");
    Some(file)
}

pub(crate) async fn run<G: Playable>(board: crate::Board) {
    // Statics cannot be sized for a generic game, so these are ample for any.
    static BYTES: ConstStaticCell<[u8; 1 << 20]> = ConstStaticCell::new([0; _]);
    static CANVAS: ConstStaticCell<[u16; 1 << 16]> = ConstStaticCell::new([0; _]);
    let (image, bytes) = BYTES.take().split_at_mut(IMAGE_BYTES);
    let mut states = States::<G>::new();
    let canvas = &mut CANVAS.take()[..Memory::<G>::canvas_len(CANVAS_ROWS)];
    let memory = Memory::new(&mut states, bytes, canvas);

    let file = RefCell::new(open_flash(image));
    let keep = |at: usize, bytes: &[u8]| {
        if let Some(file) = &mut *file.borrow_mut() {
            let written = file.seek(SeekFrom::Start(at as u64)).and_then(|_| file.write_all(bytes));
            written.expect("the flash file can be written");
        }
    };
    let (settings, files) = image.split_at_mut(SETTINGS_BYTES);
    let files = RamFlash::new(files, |at, bytes: &[u8]| keep(SETTINGS_BYTES + at, bytes));
    let flash = Flash { settings: RamFlash::new(settings, keep), files };

    let crate::Board { network, control, console, .. } = board;
    let mut devices = Devices {
        network: Some(network),
        lease: None,
        control,
        console,
        switches: Switches::default(),
        next_change_at: Instant::MIN,
        assets: crate::rig::assets(),
    };
    defmt::unwrap!(tickstep_cabinet::run(&mut devices, &mut NoDisplay, flash, memory).await);
    // The host's descriptor would outlive the reset.
    drop(file);
    cortex_m::peripheral::SCB::sys_reset()
}
