//! A faulty network in virtual time. The same seed and calls give the same deliveries.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::time::Duration;

use fastrand::Rng;
use tickstep::{Cabinet, CabinetSet, Instant};

/// What the path between two cabinets does to packets. The default is a perfect link.
///
/// Chances are percentages, drawn for each packet and each direction on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkModel {
    /// The round trip; each direction takes half.
    pub rtt: Duration,
    /// A trip takes up to this much more or less (but never less than no time), which may reorder.
    pub jitter: Duration,
    /// The chance that a packet is lost.
    pub loss: f64,
    /// The chance that a packet arrives twice, each copy with its own jitter and damage.
    pub duplicate: f64,
    /// The chance that a packet starts an outage of [`burst_length`](Self::burst_length).
    pub burst: f64,
    /// How long an outage loses every packet in its direction.
    pub burst_length: Duration,
    /// The chance that a packet arrives with one bit flipped.
    pub damage: f64,
}

/// A packet that has reached its cabinet.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery<T> {
    /// When it arrived.
    pub at: Instant,
    /// Who sent it.
    pub from: Cabinet,
    /// Whom it is for.
    pub to: Cabinet,
    /// What was sent, unless it was damaged.
    pub payload: T,
}

/// The packets under way between all cabinets.
#[derive(Clone, Debug)]
pub struct Network<T> {
    model: LinkModel,
    paths: Vec<Path>,
    unplugged: CabinetSet,
    in_flight: BinaryHeap<InFlight<T>>,
    launched: u64,
}

impl<T: Clone + AsMut<[u8]>> Network<T> {
    /// An empty network whose faults follow from `seed`.
    pub fn new(model: LinkModel, seed: u64) -> Self {
        let mut seeds = Rng::with_seed(seed);
        let paths = (0..Cabinet::COUNT * Cabinet::COUNT).map(|_| Path::new(seeds.fork())).collect();
        Self {
            model,
            paths,
            unplugged: CabinetSet::EMPTY,
            in_flight: BinaryHeap::new(),
            launched: 0,
        }
    }

    /// Applies `model` to packets sent from now on, and ends any outage.
    pub fn set_model(&mut self, model: LinkModel) {
        self.model = model;
        for path in &mut self.paths {
            path.outage_end = Instant::default();
        }
    }

    /// Loses all that `from` sends to `to` from now on. Packets under way still arrive.
    pub fn cut(&mut self, from: Cabinet, to: Cabinet) {
        self.lose(from, to, 100.0);
    }

    /// Loses so many percent of it, before the model's own loss.
    pub fn lose(&mut self, from: Cabinet, to: Cabinet, percent: f64) {
        self.path(from, to).loss = percent;
    }

    /// Undoes [`cut`](Self::cut) and [`lose`](Self::lose).
    pub fn heal(&mut self, from: Cabinet, to: Cabinet) {
        self.lose(from, to, 0.0);
    }

    /// Loses all that is sent by or to `cabinet` while its cable is out.
    pub fn set_cable(&mut self, cabinet: Cabinet, plugged: bool) {
        self.unplugged =
            if plugged { self.unplugged.without(cabinet) } else { self.unplugged.with(cabinet) };
    }

    /// Sends `payload`, which arrives once, twice or never.
    pub fn send(&mut self, now: Instant, from: Cabinet, to: Cabinet, payload: T) {
        let model = self.model;
        let unplugged = self.unplugged.contains(from) || self.unplugged.contains(to);
        let path = self.path(from, to);
        if unplugged || path.loses(&model, now) {
            return;
        }
        if path.happens(model.duplicate) {
            self.launch(now, from, to, payload.clone());
        }
        self.launch(now, from, to, payload);
    }

    /// No packet that is sent now takes less.
    pub fn shortest_trip(&self) -> Duration {
        (self.model.rtt / 2).saturating_sub(self.model.jitter)
    }

    /// When the next packet arrives, if any is under way.
    pub fn next_arrival(&self) -> Option<Instant> {
        self.in_flight.peek().map(|next| next.delivery.at)
    }

    /// Takes the earliest packet that has arrived by `now`. Ties keep the order of sending.
    pub fn pop_due(&mut self, now: Instant) -> Option<Delivery<T>> {
        let next = self.in_flight.peek_mut().filter(|next| next.delivery.at <= now)?;
        Some(PeekMut::pop(next).delivery)
    }

    fn launch(&mut self, now: Instant, from: Cabinet, to: Cabinet, mut payload: T) {
        let model = self.model;
        let path = self.path(from, to);
        let at = now + path.trip(&model);
        if path.happens(model.damage) {
            path.flip_a_bit(payload.as_mut());
        }
        self.launched += 1;
        let delivery = Delivery { at, from, to, payload };
        self.in_flight.push(InFlight { order: self.launched, delivery });
    }

    fn path(&mut self, from: Cabinet, to: Cabinet) -> &mut Path {
        &mut self.paths[from.index() * Cabinet::COUNT + to.index()]
    }
}

/// One direction between two cabinets. It has its own generator, so that traffic elsewhere does
/// not change its faults, and a failing scenario keeps failing while it is shrunk.
#[derive(Clone, Debug)]
struct Path {
    rng: Rng,
    loss: f64,
    outage_end: Instant,
}

impl Path {
    fn new(rng: Rng) -> Self {
        Self { rng, loss: 0.0, outage_end: Instant::default() }
    }

    fn happens(&mut self, percent: f64) -> bool {
        const DRAWS: f64 = (1u64 << 32) as f64;
        percent > 0.0 && f64::from(self.rng.u32(..)) < percent / 100.0 * DRAWS
    }

    fn loses(&mut self, model: &LinkModel, now: Instant) -> bool {
        if self.loss >= 100.0 || now < self.outage_end || self.happens(self.loss) {
            return true;
        }
        if self.happens(model.burst) {
            self.outage_end = now + model.burst_length;
            return true;
        }
        self.happens(model.loss)
    }

    fn trip(&mut self, model: &LinkModel) -> Duration {
        let spread = u64::try_from(2 * model.jitter.as_micros()).unwrap_or(u64::MAX);
        let offset = Duration::from_micros(self.rng.u64(..=spread));
        (model.rtt / 2).saturating_add(offset).saturating_sub(model.jitter)
    }

    fn flip_a_bit(&mut self, bytes: &mut [u8]) {
        if !bytes.is_empty() {
            let bit = self.rng.u64(..8 * bytes.len() as u64);
            bytes[(bit / 8) as usize] ^= 1 << (bit % 8);
        }
    }
}

/// Ordered so that the earliest arrival is the top of a max-heap.
#[derive(Clone, Debug)]
struct InFlight<T> {
    order: u64,
    delivery: Delivery<T>,
}

impl<T> Ord for InFlight<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.delivery.at, other.order).cmp(&(self.delivery.at, self.order))
    }
}

impl<T> PartialOrd for InFlight<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for InFlight<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for InFlight<T> {}

#[cfg(test)]
#[path = "link/tests.rs"]
mod tests;
