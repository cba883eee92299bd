//! Cabinets on one network, in virtual time. A seed picks how many, and how each is set up.

use crate::cabinet::{Cabinet, Call, Kernel, Output, Reading, Setup};
use crate::network::Network;
use std::time::Duration;

pub const MILLISECOND: u64 = 1000;
pub const SECOND: u64 = 1000 * MILLISECOND;
pub const TIMEOUT: u64 = 2 * SECOND;

struct Running {
    cabinet: Box<dyn Cabinet>,
    /// What its clock reads ahead of the hall's.
    offset: u64,
    wake: u64,
    frozen_until: u64,
}

pub struct Hall {
    pub network: Network,
    setups: Vec<Setup>,
    running: Vec<Option<Running>>,
    random: fastrand::Rng,
    now: u64,
    /// What each cabinet did, but for its datagrams.
    log: Vec<(u8, Output)>,
}

/// Playing cabinets, and whether a spectator comes too.
const SHAPES: [(u8, bool); 8] =
    [(2, false), (2, false), (2, false), (2, true), (1, true), (3, false), (3, true), (4, true)];

fn setups(random: &mut fastrand::Rng, kernels: [Kernel; 2]) -> Vec<Setup> {
    let (players, spectator) = random.choice(SHAPES).unwrap();
    let layout: Vec<u8> = (0..players).map(|_| random.u8(1..=2)).collect();
    let count = players + u8::from(spectator);
    let lends = spectator || random.u8(..4) > 0;
    let key = random.bool().then(|| random.u128(..).to_le_bytes());
    let first_frame = if random.u8(..4) == 0 { u32::MAX - random.u32(..2000) } else { 0 };
    let setup = |number| {
        let window = random.choice([0, 2, 8, 8]).unwrap();
        Setup {
            kernel: kernels[if number < 2 { usize::from(number) } else { random.usize(..2) }],
            number,
            layout: layout.clone(),
            pair: count == 2 && random.u8(..4) > 0,
            lends,
            key,
            window,
            delay: (window == 8 && random.bool()).then(|| random.u8(..4)),
            snapshots: random.choice([1, 3, 8]).unwrap(),
            timeout: Duration::from_micros(TIMEOUT),
            first_frame,
        }
    };
    (0..count).map(setup).collect()
}

impl Hall {
    /// Cabinets 0 and 1 run these kernels, and any others one or the other. All are off.
    pub fn new(seed: u64, kernels: [Kernel; 2]) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let setups = setups(&mut random, kernels);
        let running = setups.iter().map(|_| None).collect();
        let network = Network::new(random.fork());
        Self { network, setups, running, random, now: 0, log: Vec::new() }
    }

    pub fn setups(&self) -> &[Setup] {
        &self.setups
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn log(&self) -> &[(u8, Output)] {
        &self.log
    }

    pub fn read(&self, number: u8) -> Option<Reading> {
        Some(self.running[usize::from(number)].as_ref()?.cabinet.read())
    }

    pub fn boot(&mut self, number: u8) {
        self.boot_as(&self.setups[usize::from(number)].clone());
    }

    pub fn boot_as(&mut self, setup: &Setup) {
        let cabinet = setup.boot(self.random.u64(..));
        let offset = self.random.u64(..1 << 34);
        self.running[usize::from(setup.number)] =
            Some(Running { cabinet, offset, wake: self.now, frozen_until: 0 });
    }

    pub fn switch_off(&mut self, number: u8) {
        self.running[usize::from(number)] = None;
    }

    /// It takes no turn for so long, and loses what is sent to it.
    pub fn freeze(&mut self, number: u8, time: u64) {
        self.running[usize::from(number)].as_mut().unwrap().frozen_until = self.now + time;
    }

    pub fn call(&mut self, number: u8, call: Call<'_>) {
        let running = self.running[usize::from(number)].as_mut().unwrap();
        running.wake = self.now;
        for output in running.cabinet.call(call) {
            let Output::Sent { to, bytes } = output else {
                self.log.push((number, output));
                continue;
            };
            let others = (0..self.setups.len() as u8).filter(|&other| other != number);
            for other in others.filter(|&other| to.is_none_or(|to| to == other)) {
                self.network.send(self.now, number, other, &bytes);
            }
        }
    }

    pub fn run_for(&mut self, time: u64) {
        let end = self.now + time;
        while let Some(next) = self.next_moment().filter(|&next| next <= end) {
            self.now = self.now.max(next);
            while let Some((to, bytes)) = self.network.take(self.now) {
                if let Some(clock) = self.clock(to) {
                    self.call(to, Call::Receive(clock, &bytes));
                }
            }
            (0..self.setups.len() as u8).for_each(|number| self.turn(number));
        }
        self.now = end;
    }

    fn next_moment(&self) -> Option<u64> {
        let wakes = self.running.iter().flatten().map(|it| it.wake.max(it.frozen_until));
        wakes.chain(self.network.next_arrival()).min()
    }

    /// `None` while it is off or frozen.
    fn clock(&self, number: u8) -> Option<u64> {
        let running = self.running[usize::from(number)].as_ref()?;
        (running.frozen_until <= self.now).then_some(self.now + running.offset)
    }

    fn turn(&mut self, number: u8) {
        let index = usize::from(number);
        let due = self.running[index].as_ref().is_some_and(|it| it.wake <= self.now);
        let Some(clock) = self.clock(number).filter(|_| due) else { return };
        self.call(number, Call::Turn(clock));
        let running = self.running[index].as_mut().unwrap();
        let deadline = running.cabinet.read().deadline.saturating_sub(running.offset);
        running.wake = deadline.max(self.now + 1);
    }
}
