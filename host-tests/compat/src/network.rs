//! Datagrams on their way: late, out of order, repeated or lost.

use crate::hall::MILLISECOND;
use std::collections::BTreeMap;

pub struct Network {
    random: fastrand::Rng,
    latency: u64,
    jitter: u64,
    pub loss_percent: u8,
    /// For each sender, those who cannot hear it.
    deaf: [u16; 8],
    /// By time of arrival, and then in the order sent.
    flying: BTreeMap<(u64, u64), (u8, Vec<u8>)>,
    sent: u64,
}

impl Network {
    pub fn new(mut random: fastrand::Rng) -> Self {
        let latency = random.choice([0, 1, 10, 25, 50]).unwrap() * MILLISECOND + 100;
        let jitter = random.choice([0, 2, 20]).unwrap() * MILLISECOND;
        let loss_percent = random.choice([0, 0, 2, 5]).unwrap();
        let (deaf, flying, sent) = Default::default();
        Self { random, latency, jitter, loss_percent, deaf, flying, sent }
    }

    pub fn cut(&mut self, from: u8, to: u8) {
        self.deaf[usize::from(from)] |= 1 << to;
    }

    pub fn isolate(&mut self, cabinet: u8) {
        for other in 0..8 {
            self.cut(cabinet, other);
            self.cut(other, cabinet);
        }
    }

    pub fn heal(&mut self) {
        self.deaf = [0; 8];
    }

    pub fn send(&mut self, now: u64, from: u8, to: u8, bytes: &[u8]) {
        let cut = self.deaf[usize::from(from)] & 1 << to != 0;
        let lost = cut || self.random.u8(..100) < self.loss_percent;
        let copies = if lost { 0 } else { 1 + u8::from(self.random.u8(..100) == 0) };
        for _ in 0..copies {
            let arrival = now + self.latency + self.random.u64(..=self.jitter);
            self.flying.insert((arrival, self.sent), (to, bytes.to_vec()));
            self.sent += 1;
        }
    }

    pub fn next_arrival(&self) -> Option<u64> {
        self.flying.keys().next().map(|&(arrival, _)| arrival)
    }

    /// A datagram that has arrived by `now`, and for whom.
    pub fn take(&mut self, now: u64) -> Option<(u8, Vec<u8>)> {
        self.flying.first_entry().filter(|entry| entry.key().0 <= now).map(|entry| entry.remove())
    }
}
