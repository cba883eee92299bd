//! A whole cabinet on a made-up board: its stored settings, its console and its service port.

use crate::game::Churn;
use embedded_graphics::mock_display::MockDisplay;
use embedded_graphics::prelude::{DrawTargetExt, Point, Size};
use embedded_graphics::primitives::Rectangle;
use serde::Serialize;
use serde::ser::SerializeTuple;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::LazyLock;
use std::task::{Context, Waker};
use std::time::Duration;
use tickstep::{Destination, Digest, Instant};
use tickstep_cabinet::desktop::saved_settings;
use tickstep_cabinet::service::{Answer, Body, Envelope, MAX_MESSAGE, Question};
use tickstep_cabinet::{Board, Flash, Memory, ServicePort, Settings, States, Switches};
use tickstep_hal::{AsyncLink, Clock, LanAddress, Link};
use tickstep_rig::hardware::{PAGE, RamFlash, SETTINGS_BYTES};

const TOOL: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 1);
/// A record of settings without its check.
const RECORD: usize = 28;
/// Where a page has its settings, their annex, a calibration, and the first records of the books.
const SLOTS: [usize; 6] = [0, 32, 64, 512, 544, 576];
/// In the console's input, the next byte is the length of a datagram for the service port.
const RAW: u8 = 0xfe;
/// Likewise, but it is the body of a question with the right token and MAC.
const SEALED: u8 = 0xff;

/// Flash that already holds a recording.
static USED_FLASH: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut image = vec![0xff; SETTINGS_BYTES + 4 * PAGE];
    boot(&mut image, b"bot on\n", 1000);
    image
});

/// The input is the records in [`SLOTS`], of each page in turn. Their checks are mended, unless a
/// last byte is odd.
pub fn settings(input: &[u8]) {
    let (mut image, (records, rest)) = (USED_FLASH.clone(), input.as_chunks::<RECORD>());
    for (at, record) in SLOTS.into_iter().flat_map(|at| [at, PAGE + at]).zip(records) {
        let check = Digest::of_bytes(record).bits() ^ u32::from(rest.first().unwrap_or(&0) & 1);
        image[at..][..RECORD + 4].copy_from_slice(&[&record[..], &check.to_le_bytes()].concat());
    }
    let mut expected = stored(&mut image).unwrap_or_else(factory);
    expected.group = expected.group.wrapping_add(1);
    let typed = format!("show\nlink\naudits\ngroup {}\nsave\n", expected.group);
    boot(&mut image, typed.as_bytes(), 0);
    // A cabinet may choose its own number, and resets the settings of another game.
    let kept = |it: Settings| (it.group, it.seats, it.mode, it.delay, it.key, it.timeout);
    let found = stored(&mut image).map(kept);
    assert_eq!(found, Some(kept(expected)), "what is saved is what the next boot finds");
}

pub fn settings_seeds() -> Vec<Vec<u8>> {
    let record =
        |generation| [&[1, generation, 0, 0, 0, 1, 9, 2, 2, 0, 0xff, 1][..], &[7; 16]].concat();
    let annex = [&[1, 1][..], &[0; RECORD - 2]].concat();
    let books: Vec<_> = [13].into_iter().chain((0..RECORD as u8 - 1).map(|n| n / 2)).collect();
    let whole = [record(1), record(2), annex.repeat(4), books.repeat(6)].concat();
    vec![record(1), [record(1), record(2)].concat(), whole]
}

/// The input is typed at the console, except for the datagrams in it. Whatever is saved must boot.
pub fn console(input: &[u8]) {
    let mut image = USED_FLASH.clone();
    boot(&mut image, input, 0);
    if image[..SETTINGS_BYTES] != USED_FLASH[..SETTINGS_BYTES] {
        let is_saved = [0, PAGE].iter().any(|&page| image[page..][..RECORD] != [0xff; RECORD]);
        assert_eq!(stored(&mut image).is_some(), is_saved);
        boot(&mut image, b"link\n", 0);
    }
}

pub fn console_seeds() -> Vec<Vec<u8>> {
    let key = "key 0123456789abcdef-0123456789ABCDEF\r\nkey none\nhelp\nrestart\n";
    let lines = [
        "number 1\ngroup=7\nset cabinets 8\nseats: 1\nsave\n",
        key,
        "flip\nbot on\nlink\n",
        "pause\nunpause\nkick 2\naudits\nclear audits\nclear scores\n",
        "number auto\nnetwork dhcp\ntimeout 500\nopposites up\ncredits clear\nvolume 3\nsave\n",
        "mode delay\ndelay 3\ndelay auto\nshow\x1b[A\x08w\n",
    ];
    let mut seeds: Vec<_> = lines.map(|line| line.as_bytes().to_vec()).into();
    let list = Question::List { from: 0, interrupt: true };
    let read = |number| Question::Read { number, offset: 5, interrupt: true };
    let gaps = Question::Gaps { interrupt: true };
    let rest = Question::ReadAfter { number: 0, start: 5, offset: 0, interrupt: true };
    for question in [Question::Status, list, read(0), read(1), gaps, rest] {
        let mut room = [0; MAX_MESSAGE];
        let body = postcard::to_slice(&question, &mut room).unwrap().to_vec();
        let raw = Envelope { id: 1, token: 0 }.seal(&question, None, &mut room).unwrap();
        seeds.push([&[RAW, raw.len() as u8], raw, &[SEALED, body.len() as u8], &body].concat());
    }
    seeds
}

fn factory() -> Settings {
    let mut settings = Settings::default();
    settings.cabinets = 1;
    settings
}

fn stored(image: &mut [u8]) -> Option<Settings> {
    saved_settings(&mut RamFlash::new(&mut image[..SETTINGS_BYTES], |_, _| {}))
}

/// Runs a cabinet until it has taken all of `input` and then `idle_turns` more.
fn boot(image: &mut [u8], input: &[u8], idle_turns: u32) {
    let input = input.iter().copied().collect();
    let bench = RefCell::new(Bench { input, idle_turns: idle_turns + 4, ..Bench::default() });
    let (mut states, mut bytes) = (States::<Churn>::new(), vec![0; Memory::<Churn>::BYTES]);
    let mut canvas = vec![0; Memory::<Churn>::canvas_len(1)];
    let memory = Memory::new(&mut states, &mut bytes, &mut canvas);
    let (settings, files) = image.split_at_mut(SETTINGS_BYTES);
    let (settings, files) = (RamFlash::new(settings, |_, _| {}), RamFlash::new(files, |_, _| {}));
    let (mut board, mut display) = (Wired(&bench), MockDisplay::new());
    let mut display = display.cropped(&Rectangle::new(Point::zero(), Size::zero()));
    let cabinet =
        tickstep_cabinet::run(&mut board, &mut display, Flash { settings, files }, memory);
    let outcome = std::pin::pin!(cabinet).poll(&mut Context::from_waker(Waker::noop()));
    assert_eq!(outcome, Ok(()).into());
}

#[derive(Default)]
struct Bench {
    now: Instant,
    input: VecDeque<u8>,
    idle_turns: u32,
    token: u64,
    /// How many bytes may answer the last datagram.
    allowance: usize,
}

#[derive(Clone, Copy)]
struct Wired<'a>(&'a RefCell<Bench>);

impl Board for Wired<'_> {
    type Link = Self;
    type Service = Self;

    async fn connect(&mut self, _: LanAddress) -> (Self, Self) {
        (*self, *self)
    }

    fn switches(&mut self) -> Switches {
        Switches::default()
    }

    fn set_meter(&mut self, _: bool) {}

    fn read_console(&mut self, buffer: &mut [u8]) -> usize {
        let typed = self.0.borrow_mut().input.pop_front_if(|byte| *byte < RAW);
        typed.map(|byte| buffer[0] = byte).map_or(0, |()| 1)
    }

    fn write_console(&mut self, bytes: &[u8]) -> usize {
        assert!(bytes.is_ascii());
        bytes.len()
    }

    fn feed_watchdog(&mut self) {}

    fn entropy(&mut self) -> u64 {
        1
    }

    fn is_switching_off(&mut self) -> bool {
        let bench = &mut *self.0.borrow_mut();
        bench.idle_turns -= u32::from(bench.input.is_empty());
        bench.idle_turns == 0
    }

    fn factory_settings(&self) -> Settings {
        factory()
    }
}

impl Link for Wired<'_> {
    fn send(&mut self, _: Destination, _: &[u8]) {}

    fn receive(&mut self, _: &mut [u8]) -> Option<usize> {
        None
    }
}

impl Clock for Wired<'_> {
    fn now(&self) -> Instant {
        self.0.borrow().now
    }
}

impl AsyncLink for Wired<'_> {
    /// It oversleeps, to get through the half second of a farewell in few turns.
    async fn wait(&mut self, deadline: Instant) {
        self.0.borrow_mut().now = deadline + Duration::from_millis(23);
    }
}

/// Any bytes in the place of a question.
struct Raw<'a>(&'a [u8]);

impl Body for Raw<'_> {
    const MAGIC: [u8; 2] = Question::MAGIC;
}

impl Serialize for Raw<'_> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut tuple = to.serialize_tuple(self.0.len())?;
        self.0.iter().try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

impl ServicePort for Wired<'_> {
    fn receive(&mut self, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let bench = &mut *self.0.borrow_mut();
        let sealed = bench.input.pop_front_if(|byte| *byte >= RAW)? == SEALED;
        let length = usize::from(bench.input.pop_front()?).min(bench.input.len());
        let (bytes, mut room) = (Vec::from_iter(bench.input.drain(..length)), [0; MAX_MESSAGE]);
        let envelope = Envelope { id: 1, token: bench.token };
        let datagram = if sealed { envelope.seal(&Raw(&bytes), None, &mut room)? } else { &bytes };
        bench.allowance = if sealed { 4 * MAX_MESSAGE } else { datagram.len() };
        let length = datagram.len().min(buffer.len());
        buffer[..length].copy_from_slice(&datagram[..length]);
        Some((length, TOOL))
    }

    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        // A roll call is a broadcast, and answers nobody.
        if to != TOOL {
            return;
        }
        let bench = &mut *self.0.borrow_mut();
        assert!(datagram.len() <= bench.allowance, "a stranger gets no more than it sent");
        bench.allowance -= datagram.len();
        if let Ok((envelope, Answer::Challenge)) = Envelope::open(datagram, None) {
            bench.token = envelope.token;
        }
    }
}
