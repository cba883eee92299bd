//! Two cabinets that run real sessions, each on a computer of its own, and the files that they leave.

use super::game::{BUG, Bug, COMPUTER, Computer, PC, Planted};
use std::collections::VecDeque;
use std::time::Duration;
use tickstep::file::Meta;
use tickstep::recording::Recorder;
use tickstep::{
    Cabinet, Config, Confirmed, Delay, Destination, Evidence, Frame, Frontend, Instant, Layout,
    Loaded, OnDesync, Prompt, Session, Storage, Transfer, evidence_bytes, transfer_bytes,
};
use tickstep_hal::{Bot, Link};

const TURN: Duration = Duration::from_millis(4);
const HISTORY: usize = 32;

/// A cabinet as it is built.
#[derive(Clone, Copy)]
pub struct Machine {
    pub computer: Computer,
    pub build: &'static str,
    pub processor: &'static str,
    pub boots_at: Duration,
    /// Once, between two frames, these bits of its `dice` flip after this one.
    pub damage: Option<(u32, u32)>,
}

pub const USUAL: Machine = Machine {
    computer: PC,
    build: "1.0",
    processor: "x86_64",
    boots_at: Duration::ZERO,
    damage: None,
};

#[derive(Default)]
pub struct Files {
    pub recording: Vec<u8>,
    pub capture: Vec<u8>,
}

struct Player {
    machine: Machine,
    bot: Bot,
    recorder: Recorder<Planted>,
    files: Files,
}

impl Frontend<Planted> for Player {
    fn input(&mut self, _: &Prompt<'_, Planted>) -> Option<u32> {
        Some(self.bot.mash().bits().into())
    }

    fn loaded(&mut self, it: &Loaded<'_, Planted>) {
        let sink = &mut |bytes: &[u8]| self.files.recording.extend(bytes);
        self.recorder.loaded(sink, it.frame, it.checksum, it.state, it.start).unwrap();
    }

    fn confirmed(&mut self, it: &Confirmed<'_, Planted>) {
        let sink = &mut |bytes: &[u8]| self.files.recording.extend(bytes);
        self.recorder.confirmed(sink, it.frame, &it.inputs, it.checksum, it.state).unwrap();
    }

    fn after_step(&mut self, frame: Frame, state: &mut Planted) {
        if let Some((_, bits)) = self.machine.damage.take_if(|(at, _)| *at == frame.number()) {
            state.dice ^= bits;
        }
    }
}

/// Datagrams take so many turns.
struct Cable<'a> {
    inbox: &'a mut VecDeque<(u32, Vec<u8>)>,
    outbox: &'a mut VecDeque<(u32, Vec<u8>)>,
    turn: u32,
    trip: u32,
}

impl Link for Cable<'_> {
    fn send(&mut self, _: Destination, datagram: &[u8]) {
        self.outbox.push_back((self.turn + self.trip, datagram.into()));
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let (_, datagram) = self.inbox.pop_front_if(|(due, _)| *due <= self.turn)?;
        buffer[..datagram.len()].copy_from_slice(&datagram);
        Some(datagram.len())
    }
}

fn metadata(number: usize, machine: &Machine) -> [Meta<'static>; 3] {
    let processor = Meta::Field { name: "processor", value: machine.processor };
    [Meta::Cabinet(Cabinet::new(number as u8)), Meta::Build(machine.build), processor]
}

/// Plays for seven seconds. With `rolls_back` they guess; otherwise each frame is run once.
pub fn play(bug: Bug, machines: [Machine; 2], rolls_back: bool) -> [Files; 2] {
    BUG.set(bug);
    let mut memories = [(); 2].map(|()| {
        let storage = Box::new(Storage::<Planted, 2, 8, HISTORY, 2>::new());
        let transfer = Transfer::new(vec![0; transfer_bytes::<Planted>(2)]);
        (storage, transfer, Evidence::new(vec![0; evidence_bytes::<Planted>(2, HISTORY)]))
    });
    let mut cabinets = Vec::new();
    for (number, (storage, transfer, evidence)) in memories.iter_mut().enumerate() {
        let mut config = Config::new(
            Cabinet::new(number as u8),
            Layout::uniform(2, 1).unwrap(),
            number as u64 + 1,
        );
        (config.window, config.delay) =
            if rolls_back { (8, Delay::Frames(0)) } else { (0, Delay::Frames(4)) };
        (config.countdown, config.on_desync) = (Duration::from_millis(500), OnDesync::Halt);
        let mut session = Session::new(&mut **storage, &config).unwrap();
        session.lend_transfer(transfer).unwrap();
        session.lend_evidence(evidence).unwrap();
        let (machine, mut files) = (machines[number], Files::default());
        let sink = &mut |bytes: &[u8]| files.recording.extend(bytes);
        let recorder = Recorder::new(sink, &[], &metadata(number, &machine)).unwrap();
        cabinets.push((session, Player { machine, bot: Bot::new(number as u64), recorder, files }));
    }
    let [mut inbox, mut outbox] = [VecDeque::new(), VecDeque::new()];
    for turn in 0..1750 {
        for (number, (session, player)) in cabinets.iter_mut().enumerate() {
            if TURN * turn < player.machine.boots_at {
                inbox.clear();
            } else {
                let cable = &mut Cable { inbox: &mut inbox, outbox: &mut outbox, turn, trip: 10 };
                COMPUTER.set(player.machine.computer);
                tickstep_hal::poll(session, cable, Instant::default() + TURN * turn, player);
                player.machine.computer = COMPUTER.replace(PC);
                if let Some(mut gathered) = session.gathered().filter(|it| it.is_complete()) {
                    let sink = &mut |bytes: &[u8]| player.files.capture.extend(bytes);
                    gathered.write(sink, &metadata(number, &player.machine)).unwrap();
                    gathered.release();
                }
            }
            std::mem::swap(&mut inbox, &mut outbox);
        }
    }
    let finish = |(_, Player { recorder, mut files, .. })| {
        recorder.finish(&mut |bytes: &[u8]| files.recording.extend(bytes)).unwrap();
        files
    };
    Vec::from_iter(cabinets.into_iter().map(finish)).try_into().ok().unwrap()
}
