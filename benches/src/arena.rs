//! Plays a match between cabinets of any library, in virtual time over a faulty link.

use crate::case::Case;
use crate::link::Network;
use crate::{clock, meter};
use anyhow::{Result, ensure};
use std::time::Duration;
use tickstep::{Cabinet, Destination, Instant};

/// The length of the measured part of a match.
pub const TICKS: u32 = 3600;
/// Measuring begins when every cabinet has come this far, so handshakes are left out.
const WARM_UP_FRAMES: u32 = 60;
const WARM_UP_LIMIT: Instant = Instant::from_micros(30_000_000);

pub type Outbox = Vec<(Destination, Vec<u8>)>;

/// One cabinet, driven as its library's documentation advises.
pub trait Player {
    /// Takes a datagram that arrives at `now`.
    fn receive(&mut self, now: Instant, from: Cabinet, datagram: Vec<u8>, outbox: &mut Outbox);
    /// Does what is due at `now`, which is its deadline.
    fn wake(&mut self, now: Instant, outbox: &mut Outbox) -> Result<()>;
    fn deadline(&self) -> Instant;
    fn progress(&self) -> Progress;
    /// Compares all that it has confirmed with the reference loop.
    fn verify(&self) -> Result<()>;
}

#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub frame: u32,
    /// How many frames up to `frame` are not confirmed.
    pub depth: u32,
    pub stalled_ticks: u64,
}

/// What the measured part of a match came to, as a mean for one cabinet and tick.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub allocations: f64,
    pub bytes: f64,
    pub packets: f64,
    pub stalls: f64,
    pub frames: f64,
    pub deepest_guess: u32,
    /// Of the whole measured part, with the game and this harness.
    pub wall_time: Duration,
    /// When measuring began and ended.
    pub span: (Instant, Instant),
}

pub struct Arena<P> {
    pub players: Vec<P>,
    pub network: Network<Vec<u8>>,
    now: Instant,
    outbox: Outbox,
    bytes: u64,
    packets: u64,
    deepest_guess: u32,
}

impl<P: Player> Arena<P> {
    /// `boot` makes a cabinet from its number and the time at which it is switched on.
    pub fn new(case: Case, seed: u64, boot: impl Fn(u8, Instant) -> Result<P>) -> Result<Self> {
        let mut rng = tickstep::math::Rng::new(seed);
        let players = (0..case.cabinets).map(|number| {
            let now = Instant::from_micros(rng.below(16_667).into());
            clock::at(now, || boot(number, now))
        });
        Ok(Self {
            players: players.collect::<Result<_>>()?,
            network: Network::new(case.model(), seed),
            now: Instant::default(),
            outbox: Vec::new(),
            bytes: 0,
            packets: 0,
            deepest_guess: 0,
        })
    }

    /// Warms up, then plays a minute.
    pub fn measure(&mut self) -> Result<Outcome> {
        self.measure_for(TICKS)
    }

    pub fn measure_for(&mut self, ticks: u32) -> Result<Outcome> {
        while self.players.iter().any(|player| player.progress().frame < WARM_UP_FRAMES) {
            ensure!(self.now < WARM_UP_LIMIT, "the match did not get going");
            self.play_for(Duration::from_millis(10))?;
        }
        let totals = |players: &[P]| {
            let progress = players.iter().map(P::progress);
            progress.fold((0, 0), |sum, it| (sum.0 + u64::from(it.frame), sum.1 + it.stalled_ticks))
        };
        let (before, began) = (totals(&self.players), self.now);
        (self.bytes, self.packets, self.deepest_guess) = (0, 0, 0);
        meter::begin();
        let stopwatch = std::time::Instant::now();
        self.play_for(Duration::from_secs(ticks.into()) / 60)?;
        let (wall_time, after) = (stopwatch.elapsed(), totals(&self.players));
        let mean = |total: u64| total as f64 / f64::from(ticks) / self.players.len() as f64;
        Ok(Outcome {
            allocations: mean(meter::allocations()),
            bytes: mean(self.bytes),
            packets: mean(self.packets),
            stalls: mean(after.1 - before.1),
            frames: mean(after.0 - before.0),
            deepest_guess: self.deepest_guess,
            wall_time,
            span: (began, self.now),
        })
    }

    pub fn verify(&self) -> Result<()> {
        self.players.iter().try_for_each(P::verify)
    }

    pub fn play_for(&mut self, duration: Duration) -> Result<()> {
        let end = self.now + duration;
        loop {
            let deadlines = self.players.iter().map(P::deadline).zip(0..);
            let (due, number) = deadlines.fold((end, 0), Ord::min);
            let (now, cabinet) = if let Some(packet) = self.network.pop_due(due) {
                let (player, now) = (&mut self.players[packet.to.index()], packet.at);
                clock::at(now, || {
                    player.receive(now, packet.from, packet.payload, &mut self.outbox)
                });
                (now, packet.to)
            } else if due < end {
                let player = &mut self.players[usize::from(number)];
                clock::at(due, || player.wake(due, &mut self.outbox))?;
                (due, Cabinet::new(number))
            } else {
                self.now = end;
                return Ok(());
            };
            self.deepest_guess =
                self.deepest_guess.max(self.players[cabinet.index()].progress().depth);
            self.send(now, cabinet);
        }
    }

    fn send(&mut self, now: Instant, from: Cabinet) {
        for (to, datagram) in self.outbox.drain(..) {
            self.bytes += datagram.len() as u64;
            self.packets += 1;
            match to {
                Destination::Cabinet(to) => self.network.send(now, from, to, datagram),
                Destination::Everyone => {
                    let all = (0..self.players.len() as u8).map(Cabinet::new);
                    for to in all.filter(|&to| to != from) {
                        self.network.send(now, from, to, datagram.clone());
                    }
                }
            }
        }
    }
}
