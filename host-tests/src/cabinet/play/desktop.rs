//! A desktop as a board.

use super::Args;
use super::link::MatchLink;
use super::serial::{self, Device};
use crate::cabinet::{Places, image, places, typed_lines};
use crate::{files, interrupt};
use anyhow::{Context, Result};
use embedded_graphics::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use tickstep::Cabinet;
use tickstep_cabinet::desktop::{picture_size, run as run_cabinet, saved_settings};
use tickstep_cabinet::service::LinkPage;
use tickstep_cabinet::{Board, Connection, Flash, Memory, ServicePort, Settings, States, Switches};
use tickstep_hal::{LanAddress, Playable, UdpLink};
use tickstep_rig::hardware::{RamFlash, SETTINGS_BYTES};

/// What the cabinet's thread and the window's have in common.
pub(super) struct Shared {
    pub size: Size,
    /// Row after row, as `0x00RRGGBB`.
    pixels: Mutex<Vec<u32>>,
    /// The last whole picture, until the window takes it.
    pub picture: Mutex<Option<Vec<u32>>>,
    pub switches: Mutex<Switches>,
    pub closed: AtomicBool,
}

impl Shared {
    pub fn new(game: Size, visible: bool) -> Self {
        let size = if visible { picture_size(game) } else { Size::zero() };
        let pixels = Mutex::new(vec![0; (size.width * size.height) as usize]);
        let (picture, switches, closed) = Default::default();
        Self { size, pixels, picture, switches, closed }
    }
}

/// Pixels and switches are whole at any moment, so a panic elsewhere cannot spoil them.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OriginDimensions for &Shared {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for &Shared {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        new: I,
    ) -> Result<(), Infallible> {
        let (mut pixels, area) = (lock(&self.pixels), self.bounding_box());
        for Pixel(point, colour) in new.into_iter().filter(|pixel| area.contains(pixel.0)) {
            let index = point.y as usize * self.size.width as usize + point.x as usize;
            pixels[index] = Rgb888::from(colour).into_storage();
        }
        Ok(())
    }
}

struct Service {
    socket: UdpSocket,
    /// The group's broadcast address, which stands for the service ports of the `others`.
    everyone: Ipv4Addr,
    others: Vec<SocketAddr>,
}

impl ServicePort for Service {
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        self.socket.recv_from(buffer).ok()
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let targets = if to.ip() == self.everyone { &self.others[..] } else { &[to] };
        for target in targets {
            // A failure is loss, and the other asks again.
            self.socket.send_to(datagram, target).ok();
        }
    }
}

struct Desktop<'a> {
    args: &'a Args,
    shared: &'a Shared,
    assets: &'static [u8],
    serial: Option<&'a Device>,
    ports: Option<(MatchLink<'a>, Service)>,
    lines: Receiver<Vec<u8>>,
    typed: VecDeque<u8>,
    began: Instant,
}

impl<'a> Board for Desktop<'a> {
    type Link = MatchLink<'a>;
    type Service = Service;

    const DIRECTIONS_PUSH_STICK: bool = true;

    async fn connect(&mut self, _: LanAddress) -> (MatchLink<'a>, Service) {
        self.ports.take().expect("the ports are opened before each boot")
    }

    fn connection(&mut self) -> Connection {
        if self.serial.is_none_or(Device::is_present) { Connection::Up } else { Connection::Down }
    }

    fn switches(&mut self) -> Switches {
        *lock(&self.shared.switches)
    }

    fn set_meter(&mut self, energised: bool) {
        if energised {
            self.write_console(b"(the coin meter clicks)\r\n");
        }
    }

    #[cfg(feature = "window")]
    fn speaker(&mut self) -> Option<&'static dyn tickstep_cabinet::Speaker> {
        (!self.args.headless).then_some(&super::speaker::SPEAKER)
    }

    fn read_console(&mut self, buffer: &mut [u8]) -> usize {
        if let Some(line) = self.typed.is_empty().then(|| self.lines.try_recv().ok()).flatten() {
            self.typed.extend(line.into_iter().chain(*b"\n"));
        }
        self.typed.read(buffer).unwrap_or(0)
    }

    fn write_console(&mut self, bytes: &[u8]) -> usize {
        // A cabinet plays on with nobody at its console.
        io::stderr().write_all(bytes).ok();
        bytes.len()
    }

    fn feed_watchdog(&mut self) {}

    fn entropy(&mut self) -> u64 {
        // The standard library keys this from the operating system's randomness.
        RandomState::new().hash_one(())
    }

    fn picture_done(&mut self) {
        let picture = lock(&self.shared.pixels).clone();
        *lock(&self.shared.picture) = Some(picture);
    }

    fn is_switching_off(&mut self) -> bool {
        self.shared.closed.load(Ordering::Relaxed)
            || interrupt::is_requested()
            || self.args.seconds.is_some_and(|seconds| self.began.elapsed() >= seconds)
    }

    fn assets(&self) -> &'static [u8] {
        self.assets
    }

    fn factory_settings(&self) -> Settings {
        self.args.factory
    }
}

/// Listens at `address`, which is one of cabinet `own`'s.
fn listen<T>(
    places: &Places,
    own: Cabinet,
    mut address: SocketAddr,
    bind: impl FnOnce(SocketAddr) -> io::Result<T>,
) -> Result<T> {
    // Only a socket on every interface hears other machines and their broadcasts.
    if places::everyone().any(|cabinet| !places.game(cabinet).ip().is_loopback()) {
        address.set_ip(Ipv4Addr::UNSPECIFIED.into());
    }
    bind(address).with_context(|| {
        format!("cannot listen at {address}; is another cabinet {own} running here?")
    })
}

fn udp_link(places: &Places, own: Cabinet, address: SocketAddr) -> Result<UdpLink> {
    let mut link = listen(places, own, address, UdpLink::bind)?;
    for cabinet in places::everyone().filter(|&cabinet| cabinet != own) {
        link.set_address(cabinet, places.game(cabinet));
    }
    Ok(link)
}

fn open_ports<'a>(
    args: &Args,
    saved: Option<Settings>,
    device: Option<&'a Device>,
) -> Result<(MatchLink<'a>, Service)> {
    let settings = saved.unwrap_or(args.factory);
    let (places, own) = (&args.places, Cabinet::new(settings.number));
    // Until it has a number, it takes no ports that may be another's.
    let own_place = |mut address: SocketAddr| {
        address.set_port(if settings.is_unnumbered() { 0 } else { address.port() });
        address
    };
    let link = match device {
        Some(device) => {
            serial::check(&settings, saved.is_some())?;
            MatchLink::serial(device)
        }
        None => MatchLink::udp(udp_link(places, own, own_place(places.game(own)))?),
    };
    let socket = listen(places, own, own_place(places.service(own)), UdpSocket::bind)?;
    socket.set_nonblocking(true)?;
    let others = places::everyone().filter(|&it| it != own || settings.is_unnumbered());
    let others = others.map(|cabinet| places.service(cabinet)).collect();
    let everyone = LanAddress::new(settings.group, own).broadcast();
    Ok((link, Service { socket, everyone, others }))
}

/// The states are made on the stack, with copies in a debug build.
pub(super) fn stack_bytes<G: Playable>() -> usize {
    (8 << 20) + 4 * size_of::<States<G>>()
}

/// Boots the cabinet, and again after each restart. Returns its last link page.
pub(super) fn run<G: Playable>(args: &Args, mut shared: &Shared) -> Result<LinkPage> {
    let opened = args.flash.as_deref().map(image::open).transpose()?;
    let (file, mut image) = opened.map_or((None, image::blank()), |(file, it)| (Some(file), it));
    let (assets, lines) = (files::assets(&args.game.assets)?.leak(), typed_lines());
    let (typed, device) = (VecDeque::new(), args.serial.open()?);
    let (serial, began) = (device.as_ref(), Instant::now());
    let mut desktop = Desktop { args, shared, assets, serial, ports: None, lines, typed, began };
    let (mut states, mut bytes) = (States::<G>::new(), vec![0; Memory::<G>::BYTES]);
    let mut canvas = vec![0; Memory::<G>::canvas_len(u32::MAX)];
    let written = RefCell::new(Ok(()));
    let keep = |at: usize, bytes: &[u8]| {
        if let Some(Err(error)) = file.as_ref().map(|file| write_at(file, at, bytes)) {
            *written.borrow_mut() = Err(error);
        }
    };
    loop {
        if args.bot {
            desktop.typed = b"bot on\n".iter().chain(&desktop.typed).copied().collect();
        }
        let (settings, files) = image.split_at_mut(SETTINGS_BYTES);
        let files = RamFlash::new(files, |at, bytes: &[u8]| keep(SETTINGS_BYTES + at, bytes));
        let mut flash = Flash { settings: RamFlash::new(settings, keep), files };
        desktop.ports = Some(open_ports(args, saved_settings(&mut flash.settings), serial)?);
        let memory = Memory::new(&mut states, &mut bytes, &mut canvas).compressed();
        let cabinet = run_cabinet(&mut desktop, &mut shared, flash, memory);
        let page = futures_lite::future::block_on(cabinet)?;
        written.replace(Ok(())).context("cannot write to the flash file")?;
        if desktop.is_switching_off() {
            if interrupt::is_requested() {
                let kept = args
                    .flash
                    .as_ref()
                    .map(|it| format!(", and its files are in {}", it.display()));
                eprintln!(
                    "\ninterrupted: the cabinet has left its match{}",
                    kept.unwrap_or_default()
                );
            }
            return Ok(page);
        }
    }
}

fn write_at(mut file: &File, at: usize, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(at as u64))?;
    file.write_all(bytes)
}
