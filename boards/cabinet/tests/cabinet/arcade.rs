//! Whole cabinets on made-up boards, in virtual time. Slow devices hold up only their own board.

use crate::lcd::{self, Lcd};
use brawl::Brawl;
use std::cell::{RefCell, RefMut};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use tickstep::{Destination, Instant};
use tickstep_cabinet::{
    Board, Connection, Flash, Memory, SERVICE_PORT, ServicePort, Settings, States, Switch, Switches,
};
use tickstep_hal::{AsyncLink, Clock, LanAddress, Link, Playable};
use tickstep_rig::hardware::{IMAGE_BYTES, PAGE, RamFlash, SETTINGS_BYTES};

pub const ONE_WAY: Duration = ms(2);
/// What any turn of the loop takes.
const TURN: Duration = Duration::from_micros(20);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[derive(Default)]
pub struct Hardware {
    pub now: Instant,
    wake_at: Instant,
    pub address: Option<LanAddress>,
    pub factory: Settings,
    pub flash: Vec<u8>,
    pub erases: usize,
    /// Its datagrams are lost, and it is not told.
    pub unplugged: bool,
    /// A bit for each board whose datagrams do not reach it.
    pub deaf_to: u16,
    /// The power fails in the middle of this change of the settings' flash, counted from 1.
    pub fatal_write: Option<usize>,
    pub writes: usize,
    pub fault: Option<Connection>,
    /// What a DHCP server would give it, if it has a client.
    pub lease: Option<Option<Ipv4Addr>>,
    inbox: VecDeque<(Instant, Vec<u8>)>,
    outbox: Vec<(Instant, Destination, Vec<u8>)>,
    pub questions: VecDeque<(SocketAddr, Vec<u8>)>,
    pub answers: Vec<Vec<u8>>,
    /// What its service port has sent to those of other cabinets.
    calls: Vec<(SocketAddr, Vec<u8>)>,
    pub switches: Switches,
    /// When the coil went on, off, on and so forth.
    pub meter: Vec<Instant>,
    pub typed: VecDeque<u8>,
    pub printed: String,
    pub lcd: Option<Lcd>,
    /// The longest time between two datagrams.
    pub longest_silence: Duration,
    sent_at: Instant,
    pub fed_at: Instant,
    pub boots: u64,
    entropy: u64,
}

impl Hardware {
    fn is_dying(&self) -> bool {
        self.fatal_write.is_some_and(|fatal| self.writes >= fatal)
    }
}

#[derive(Clone, Default)]
pub struct Handle(pub Rc<RefCell<Hardware>>);

impl Board for Handle {
    type Link = Self;
    type Service = Self;

    async fn connect(&mut self, address: LanAddress) -> (Self, Self) {
        self.0.borrow_mut().address = Some(address);
        (self.clone(), self.clone())
    }

    fn connection(&mut self) -> Connection {
        self.0.borrow().fault.unwrap_or(Connection::Up)
    }

    fn request_lease(&mut self) -> bool {
        self.0.borrow().lease.is_some()
    }

    fn leased_address(&mut self) -> Option<Ipv4Addr> {
        self.0.borrow().lease.flatten()
    }

    fn switches(&mut self) -> Switches {
        self.0.borrow().switches
    }

    fn set_meter(&mut self, energised: bool) {
        let hardware = &mut *self.0.borrow_mut();
        assert_eq!(energised, hardware.meter.len().is_multiple_of(2));
        if !hardware.is_dying() {
            hardware.meter.push(hardware.now);
        }
    }

    fn read_console(&mut self, buffer: &mut [u8]) -> usize {
        self.0.borrow_mut().typed.pop_front().map(|byte| buffer[0] = byte).map_or(0, |()| 1)
    }

    fn write_console(&mut self, bytes: &[u8]) -> usize {
        let taken = &bytes[..bytes.len().min(16)];
        self.0.borrow_mut().printed += str::from_utf8(taken).unwrap();
        taken.len()
    }

    fn feed_watchdog(&mut self) {
        let hardware = &mut *self.0.borrow_mut();
        hardware.fed_at = hardware.now;
    }

    fn entropy(&mut self) -> u64 {
        self.0.borrow_mut().entropy += 1;
        self.0.borrow().entropy
    }

    fn factory_settings(&self) -> Settings {
        self.0.borrow().factory
    }
}

impl Link for Handle {
    fn send(&mut self, to: Destination, datagram: &[u8]) {
        let hardware = &mut *self.0.borrow_mut();
        let silence = hardware.now.since(std::mem::replace(&mut hardware.sent_at, hardware.now));
        hardware.longest_silence = hardware.longest_silence.max(silence);
        hardware.outbox.push((hardware.now + ONE_WAY, to, datagram.to_vec()));
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let hardware = &mut *self.0.borrow_mut();
        let (_, datagram) = hardware.inbox.pop_front_if(|(due, _)| *due <= hardware.now)?;
        buffer[..datagram.len()].copy_from_slice(&datagram);
        Some(datagram.len())
    }
}

impl Clock for Handle {
    fn now(&self) -> Instant {
        self.0.borrow().now
    }
}

impl AsyncLink for Handle {
    fn wait(&mut self, deadline: Instant) -> impl Future<Output = ()> {
        self.0.borrow_mut().wake_at = deadline;
        let mut slept = false;
        poll_fn(
            move |_| {
                if std::mem::replace(&mut slept, true) { Poll::Ready(()) } else { Poll::Pending }
            },
        )
    }
}

impl ServicePort for Handle {
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let (from, datagram) = self.0.borrow_mut().questions.pop_front()?;
        let length = datagram.len().min(buffer.len());
        buffer[..length].copy_from_slice(&datagram[..length]);
        Some((length, from))
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        let hardware = &mut *self.0.borrow_mut();
        if to.port() == SERVICE_PORT {
            hardware.calls.push((to, datagram.to_vec()));
        } else {
            hardware.answers.push(datagram.to_vec());
        }
    }
}

async fn firmware<G: Playable>(mut board: Handle) {
    let (mut states, mut bytes) = (States::<G>::new(), vec![0; Memory::<G>::BYTES]);
    let mut canvas = vec![0; Memory::<G>::canvas_len(120)];
    let memory = Memory::new(&mut states, &mut bytes, &mut canvas);
    let mut image = board.0.borrow().flash.clone();
    let (settings, files) = image.split_at_mut(SETTINGS_BYTES);
    let keep = |base: usize| {
        let board = board.clone();
        move |at: usize, bytes: &[u8]| {
            let mut hardware = board.0.borrow_mut();
            if hardware.is_dying() {
                return;
            }
            hardware.writes += usize::from(base == 0);
            let done = if hardware.is_dying() { &bytes[..bytes.len() / 2] } else { bytes };
            hardware.flash[base + at..][..done.len()].copy_from_slice(done);
            hardware.erases += bytes.len() / PAGE;
        }
    };
    let (settings, files) =
        (RamFlash::new(settings, keep(0)), RamFlash::new(files, keep(SETTINGS_BYTES)));
    let flash = Flash { settings, files };
    let outcome = match lcd::display(&board) {
        Some(mut display) => tickstep_cabinet::run(&mut board, &mut display, flash, memory).await,
        None => tickstep_cabinet::run(&mut board, &mut lcd::Absent, flash, memory).await,
    };
    outcome.unwrap();
}

type Running = Pin<Box<dyn Future<Output = ()>>>;

#[derive(Default)]
pub struct Arcade {
    boards: Vec<(Handle, Option<Running>)>,
    pub now: Instant,
    /// Brawl, unless it is given.
    image: Option<fn(Handle) -> Running>,
}

impl Arcade {
    pub fn playing<G: Playable>(self) -> Self {
        Self { image: Some(|board| Box::pin(firmware::<G>(board))), ..self }
    }

    pub fn is_on(&self, index: usize) -> bool {
        self.boards[index].1.is_some()
    }

    /// Boards with blank flash, switched off, whose factory settings have these numbers.
    pub fn new(numbers: &[u8]) -> Self {
        let mut arcade = Self::default();
        for (index, &number) in (1..).zip(numbers) {
            let (flash, entropy) = (vec![0xff; IMAGE_BYTES], index << 32);
            let mut hardware = Hardware { flash, entropy, ..Hardware::default() };
            hardware.factory.number = number;
            arcade.boards.push((Handle(Rc::new(RefCell::new(hardware))), None));
        }
        arcade
    }

    /// So many boards as they come from the factory, switched off.
    pub fn blank(count: usize) -> Self {
        let arcade = Self::new(&vec![0; count]);
        (0..count).for_each(|index| arcade.board(index).factory = Settings::self_numbering());
        arcade
    }

    /// Switches all on, and gives them time to start.
    pub fn open(mut self) -> Self {
        (0..self.boards.len()).for_each(|index| self.power(index, true));
        self.run(ms(4500));
        self
    }

    pub fn board(&self, index: usize) -> RefMut<'_, Hardware> {
        self.boards[index].0.0.borrow_mut()
    }

    pub fn power(&mut self, index: usize, on: bool) {
        let (handle, running) = &mut self.boards[index];
        let image = self.image.unwrap_or(|board| Box::pin(firmware::<Brawl>(board)));
        *running = on.then(|| image(handle.clone()));
        let hardware = &mut *handle.0.borrow_mut();
        if hardware.meter.len() % 2 == 1 {
            hardware.meter.push(hardware.now);
        }
        (hardware.now, hardware.wake_at) = (hardware.now.max(self.now), self.now);
        hardware.boots += u64::from(on);
        hardware.inbox.clear();
        hardware.questions.clear();
    }

    pub fn run(&mut self, time: Duration) {
        let end = self.now + time;
        while let Some((due, index)) = self.next().filter(|(due, _)| *due <= end) {
            self.now = self.now.max(due);
            self.board(index).now = self.now;
            let running = self.boards[index].1.as_mut().unwrap();
            let ended = running.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
            let mut hardware = self.board(index);
            hardware.now = hardware.now + TURN;
            let died = hardware.is_dying();
            hardware.fatal_write.take_if(|_| died);
            drop(hardware);
            if died {
                self.power(index, false);
                continue;
            }
            self.deliver(index);
            if ended {
                self.power(index, true);
            }
        }
        self.now = end;
    }

    fn next(&self) -> Option<(Instant, usize)> {
        let on = (0..self.boards.len()).filter(|&index| self.boards[index].1.is_some());
        let due = |index| {
            let hardware = self.board(index);
            let arrival = hardware.inbox.front().map_or(hardware.wake_at, |(due, _)| *due);
            (hardware.wake_at.min(arrival).max(hardware.now), index)
        };
        on.map(due).min()
    }

    fn deliver(&self, from: usize) {
        let mut sender = self.board(from);
        let is_cut = |end: &Hardware| end.unplugged || end.fault.is_some();
        for (to, datagram) in std::mem::take(&mut sender.calls) {
            let source = (sender.address.unwrap().ip(), SERVICE_PORT).into();
            for index in (0..self.boards.len()).filter(|&index| index != from) {
                let mut hardware = self.board(index);
                let is_at = |own: LanAddress| to.ip() == own.ip() || to.ip() == own.broadcast();
                if hardware.address.is_some_and(is_at) && !is_cut(&hardware) && !is_cut(&sender) {
                    hardware.questions.push_back((source, datagram.clone()));
                }
            }
        }
        for (due, to, datagram) in std::mem::take(&mut sender.outbox) {
            for index in (0..self.boards.len()).filter(|&index| index != from) {
                let mut hardware = self.board(index);
                let reached = hardware.address.zip(sender.address).is_some_and(|(own, theirs)| {
                    own.group() == theirs.group()
                        && [Destination::Everyone, Destination::Cabinet(own.cabinet())]
                            .contains(&to)
                });
                if reached
                    && hardware.deaf_to >> from & 1 == 0
                    && !is_cut(&hardware)
                    && !is_cut(&sender)
                {
                    hardware.inbox.push_back((due, datagram.clone()));
                }
            }
        }
    }

    /// Closes a switch for 50 ms, and leaves it open for as long.
    pub fn tap(&mut self, index: usize, switch: Switch) {
        for closed in [Some(switch), None] {
            self.board(index).switches = closed.into_iter().collect();
            self.run(ms(50));
        }
    }

    /// Types at a console, and returns what it prints within a second.
    pub fn type_in(&mut self, index: usize, keys: impl AsRef<[u8]>) -> String {
        self.board(index).printed.clear();
        self.board(index).typed.extend(keys.as_ref());
        self.run(ms(1000));
        std::mem::take(&mut self.board(index).printed)
    }
}
