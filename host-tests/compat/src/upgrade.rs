//! A hall is updated: what the released firmware left in its flash must open whole.

use crate::{released, today};
use released_cabinet::emulated::IMAGE_BYTES;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Waker};
use std::time::Duration;

/// All that connects a cabinet to the world.
#[derive(Default)]
pub struct Wires {
    pub now: u64,
    pub entropy: u64,
    pub flash: Vec<u8>,
    pub arrived: VecDeque<Vec<u8>>,
    pub sent: Vec<Vec<u8>>,
    pub typed: VecDeque<u8>,
    pub printed: String,
}

pub type Firmware = Pin<Box<dyn Future<Output = ()>>>;
type PowerOn = fn(Rc<RefCell<Wires>>) -> Firmware;

/// None of them is the factory's.
const SETTINGS: [&str; 2] = [
    "group 9\nseats 1\nmode delay\ndelay 3\nkey 000102030405060708090a0b0c0d0e0f\nsave\n",
    "number 1\ngroup 9\nseats 1\ndelay 1\nkey 000102030405060708090a0b0c0d0e0f\nsave\n",
];
/// What the released files have to hold between them, lest the check pass for want of any.
const COVERED: [&str; 9] = [
    "meta Link",
    "start",
    "reload",
    "keyframe",
    "frame of 2",
    "view",
    "cut, sound: true",
    "ended, sound: true",
    "other side",
];

struct Machine {
    wires: Rc<RefCell<Wires>>,
    image: PowerOn,
    running: Firmware,
}

impl Machine {
    fn new(image: PowerOn, flash: Vec<u8>, entropy: u64) -> Self {
        let wires = Rc::new(RefCell::new(Wires { flash, entropy, ..Wires::default() }));
        Self { running: image(wires.clone()), wires, image }
    }

    /// A millisecond.
    fn turn(&mut self, other: &Self) {
        self.wires.borrow_mut().now += 1000;
        if self.running.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
            self.running = (self.image)(self.wires.clone());
        }
        other.wires.borrow_mut().arrived.extend(self.wires.borrow_mut().sent.drain(..));
    }
}

/// Types at both consoles, lets so many seconds pass, and returns what they printed.
fn run([first, second]: &mut [Machine; 2], typed: [&str; 2], seconds: u32) -> [String; 2] {
    first.wires.borrow_mut().typed.extend(typed[0].bytes());
    second.wires.borrow_mut().typed.extend(typed[1].bytes());
    for _ in 0..seconds * 1000 {
        first.turn(second);
        second.turn(first);
    }
    [first, second].map(|machine| std::mem::take(&mut machine.wires.borrow_mut().printed))
}

pub fn check() {
    let blank =
        |entropy| Machine::new(released::machine::power_on, vec![0xff; IMAGE_BYTES], entropy);
    let mut hall = [blank(1 << 32), blank(2 << 32)];
    run(&mut hall, SETTINGS, 8);
    run(&mut hall, ["bot on\n"; 2], 20);
    run(&mut hall, ["", "flip\n"], 10);
    let shown = run(&mut hall, ["show\n"; 2], 1);
    let flashes = hall.map(|machine| machine.wires.borrow().flash.clone());

    let long = long_recording();
    let mut lines = released::files::in_recording(&long);
    assert!(today::files::in_recording(&long) == lines, "a long recording reads differently");
    for updated in 0..2 {
        lines.extend(update(&flashes, updated, &shown[updated]));
    }
    for wanted in COVERED {
        assert!(lines.iter().any(|line| line.starts_with(wanted)), "no file has `{wanted}`");
    }
    println!("compat: settings, flash and {} entries of files open as written", lines.len());
}

/// One cabinet gets today's firmware. Returns what was in its files.
fn update(flashes: &[Vec<u8>; 2], updated: usize, shown: &str) -> Vec<String> {
    let written = released::files::in_flash(&flashes[updated]);
    assert!(today::files::in_flash(&flashes[updated]) == written, "the flash reads differently");

    let images: [PowerOn; 2] = [released::machine::power_on, today::machine::power_on];
    let mut hall = [0, 1].map(|number| {
        let image = images[usize::from(number == updated)];
        Machine::new(image, flashes[number].clone(), (3 + number as u64) << 32)
    });
    run(&mut hall, ["bot on\n"; 2], 10);
    let now_shown = &run(&mut hall, ["show\n"; 2], 1)[updated];
    assert!(shown.contains("group") && shown.contains('9'), "nothing was set: {shown}");
    for line in shown.lines() {
        let same = |now: &str| now.split_whitespace().eq(line.split_whitespace());
        assert!(now_shown.lines().any(same), "the setting `{line}` is lost:\n{now_shown}");
    }

    let files = today::files::in_flash(&hall[updated].wires.borrow().flash);
    let added = files.strip_prefix(&written[..]).expect("the update has changed an older file");
    // Only the old key lets it play with the other.
    let together =
        added.iter().flat_map(|(_, lines)| lines).filter(|it| it.starts_with("frame of 2"));
    assert!(together.count() > 300, "the updated cabinet does not play with the other");
    written.into_iter().flat_map(|(_, lines)| lines).collect()
}

/// With what a cabinet does not write in half a minute: keyframes, views and the host's metadata.
fn long_recording() -> Vec<u8> {
    use ::released::file::Meta;
    use ::released::recording::{Recorder, View};
    use ::released::{Checksum, Digest, Frame, FrameInputs, Game, Input, SeatSet, Start, Step};
    use released_brawl::Brawl;

    let mut file = Vec::new();
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let metadata = [Meta::BootCount(3), Meta::Date(1 << 30), Meta::Field { name: "a", value: "b" }];
    let mut recorder = Recorder::new(sink, &[], &metadata).unwrap();
    let start = Start::new(7, [0; 8], SeatSet::from_bits(0b111), &[]);
    let (mut game, mut random) = (Brawl::start(&start), fastrand::Rng::with_seed(0));
    let (mut checksum, mut inputs) = (Checksum::start(Digest::of(&game)), FrameInputs::EMPTY);
    recorder.loaded(sink, Frame::ZERO, checksum, &game, Some(start)).unwrap();
    for frame in (1..=20_000).map(Frame::new) {
        for seat in start.seats().iter() {
            if inputs.packed(seat).is_none() || random.u8(..8) == 0 {
                inputs.set(seat, <Brawl as Game>::Input::unpack(random.u32(..)));
            }
        }
        game.step(&mut Step::new(frame, &inputs, &[]));
        checksum = checksum.then(Digest::of(&game));
        recorder.confirmed(sink, frame, &inputs, checksum, Some(&game)).unwrap();
        let round_trip = Duration::from_millis(random.u64(40..44));
        recorder.view(sink, View::new(frame, random.u8(..8), round_trip)).unwrap();
    }
    recorder.finish(sink).unwrap();
    file
}
