//! One simulated cabinet: its crystal, its receive queue and its rig.

use super::transmitter::Transmitter;
use anyhow::Result;
use ouroboros::self_referencing;
use std::collections::VecDeque;
use tickstep::{Game, Instant};
use tickstep_hal::Playable;
use tickstep_rig::{Memory, Observer, Plan, Rig};

/// Like a real interface, a frozen cabinet keeps only so many datagrams.
const QUEUE_LIMIT: usize = 64;
const MILLION: i128 = 1_000_000;

#[self_referencing]
pub(super) struct Running<G: Game> {
    memory: Memory<G, Vec<u8>>,
    upload: Vec<u8>,
    #[borrows(mut memory, upload)]
    #[not_covariant]
    pub rig: Rig<'this, G>,
}

/// A clock that runs at its own rate.
#[derive(Clone, Copy)]
pub(super) struct Crystal {
    /// A true time, and this clock's reading then.
    anchor: (Instant, Instant),
    ppm: i32,
}

impl Crystal {
    pub fn new(reading: Instant) -> Self {
        Self { anchor: (Instant::default(), reading), ppm: 0 }
    }

    pub fn read(self, now: Instant) -> Instant {
        let elapsed = now.as_micros() - self.anchor.0.as_micros();
        let drift =
            if self.ppm == 0 { 0 } else { i128::from(elapsed) * i128::from(self.ppm) / MILLION };
        Instant::from_micros(
            self.anchor.1.as_micros() + elapsed.saturating_add_signed(drift as i64),
        )
    }

    /// A true time by which the clock reads `reading`.
    pub fn when(self, reading: Instant) -> Instant {
        let mut elapsed = reading.as_micros().saturating_sub(self.anchor.1.as_micros());
        if self.ppm != 0 {
            elapsed = (i128::from(elapsed) * MILLION / (MILLION + i128::from(self.ppm))) as u64 + 2;
        }
        Instant::from_micros(self.anchor.0.as_micros() + elapsed)
    }

    pub fn set_rate(&mut self, now: Instant, ppm: i32) {
        *self = Self { anchor: (now, self.read(now)), ppm };
    }
}

pub(super) struct Simulated<G: Game> {
    pub plan: Plan,
    pub crystal: Crystal,
    pub transmitter: Transmitter,
    pub running: Option<Running<G>>,
    pub inbox: VecDeque<Vec<u8>>,
    pub wake: Instant,
    pub frozen_until: Instant,
}

impl<G: Playable> Simulated<G> {
    pub fn new(plan: Plan, crystal: Crystal, transmitter: Transmitter) -> Self {
        let (wake, frozen_until) = Default::default();
        Self {
            plan,
            crystal,
            transmitter,
            running: None,
            inbox: VecDeque::new(),
            wake,
            frozen_until,
        }
    }

    pub fn boot(
        &mut self,
        now: Instant,
        upload: Vec<u8>,
        observer: &mut dyn Observer<G>,
    ) -> Result<()> {
        let memory = Memory::new(&self.plan, |len| vec![0; len]);
        self.running = Some(Running::try_new(memory, upload, |memory, upload| {
            Rig::new(self.plan, memory, upload, self.crystal.read(now), observer)
        })?);
        self.inbox.clear();
        (self.wake, self.frozen_until) = (now, now);
        Ok(())
    }

    pub fn deliver(&mut self, now: Instant, datagram: Vec<u8>) {
        if self.running.is_some() && self.inbox.len() < QUEUE_LIMIT {
            self.inbox.push_back(datagram);
            self.wake = now;
        }
    }

    /// When it next runs.
    pub fn next_turn(&self) -> Option<Instant> {
        self.running.as_ref().map(|_| self.wake.max(self.frozen_until))
    }
}
