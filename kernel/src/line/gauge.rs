//! Measures the queue before the line, and what gets through it, with probes that are answered at
//! once. Times here are stamps of 1,024 µs, and rates are bytes in 1,024 stamps.

use crate::wire::line::Receipt;
use crate::{Cabinet, CabinetSet};

/// Probes that can be under way.
const MARKS: usize = 8;
/// After so many readings the quickest delay may rise by so much.
const AGEING: u8 = 24;
const MOST_AGEING: u16 = 25;
/// Ordinary play sends less to one cabinet.
const TRANSFER_RATE: i32 = 4000;
const COUNT_MASK: u32 = (1 << 24) - 1;

/// What one answer has shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reading {
    /// When the probe was sent, and when its answer came.
    pub sent_at: u16,
    pub read_at: u16,
    /// How much longer than the quickest it took on its way out.
    pub queue: i32,
    /// Since the last answer: its span, and the bytes that were sent and that got through.
    pub span: i32,
    pub offered: i32,
    pub carried: i32,
    /// How much the queue has grown in that span.
    pub growth: i32,
}

impl Reading {
    pub const NONE: Self =
        Self { sent_at: 0, read_at: 0, queue: 0, span: 0, offered: 0, carried: 0, growth: 0 };

    /// Whether it is of two probes with nothing between them, or of one that was overtaken.
    pub fn shows_only_jitter(&self) -> bool {
        self.span == 0 && self.offered < 32
    }

    /// In percent.
    pub fn loss(&self) -> i32 {
        100 * (self.offered - self.carried) / self.offered.max(1)
    }

    pub fn offered_rate(&self) -> i32 {
        self.offered * 1024 / self.span.max(1)
    }

    pub fn carried_rate(&self) -> i32 {
        self.carried * 1024 / (self.span + self.growth.max(0)).max(1)
    }

    /// All arrives, and no later than before. A queue behind a lowered limit would drain.
    pub fn is_level(&self) -> bool {
        self.loss() < 10 && self.growth < self.span / 12
    }

    /// Such a queue needs no cut.
    pub fn drains(&self) -> bool {
        self.growth < -self.span / 12
    }
}

/// When a probe was sent, and the counts of bytes then.
#[derive(Clone, Copy)]
struct Mark {
    token: u16,
    at: u16,
    to: Cabinet,
    to_all: u32,
    to_it: u32,
}

#[derive(Clone, Copy)]
struct Path {
    sent: u32,
    received: u32,
    /// Bytes sent to it since the last probe.
    lately: u16,
    least_round_trip: u16,
    /// Its clock less this one's, for the quickest probe.
    least_offset: u16,
    /// The shortest queue in the last few readings, and their number.
    least_queue: u16,
    readings: u8,
}

pub(super) struct Gauge {
    paths: [Path; Cabinet::COUNT],
    /// Those who have ever been probed, and who have ever answered.
    probed: CabinetSet,
    known: CabinetSet,
    target: Option<Cabinet>,
    unanswered: u8,
    sent: u32,
    token: u16,
    marks: [Option<Mark>; MARKS],
    /// Of the last probe that was answered, with the queue that it met.
    last: Option<(Mark, Receipt, i32)>,
}

impl Gauge {
    pub const fn new(first_token: u16) -> Self {
        let path = Path {
            sent: 0,
            received: 0,
            lately: 0,
            least_round_trip: 0,
            least_offset: 0,
            least_queue: 0,
            readings: 0,
        };
        Self {
            paths: [path; Cabinet::COUNT],
            probed: CabinetSet::EMPTY,
            known: CabinetSet::EMPTY,
            target: None,
            unanswered: 0,
            sent: 0,
            token: first_token,
            marks: [None; MARKS],
            last: None,
        }
    }

    pub fn note_sent(&mut self, to: CabinetSet, bytes: u16) {
        self.sent = self.sent.wrapping_add(bytes.into());
        for cabinet in to.iter() {
            let path = &mut self.paths[cabinet.index()];
            path.sent = path.sent.wrapping_add(bytes.into());
            path.lately = path.lately.saturating_add(bytes);
        }
    }

    pub fn note_received(&mut self, from: Cabinet, bytes: u16) {
        let path = &mut self.paths[from.index()];
        path.received = path.received.wrapping_add(bytes.into());
    }

    pub fn receipt_for(&self, prober: Cabinet, now: u16) -> Receipt {
        Receipt { stamp: now, bytes: self.paths[prober.index()].received & COUNT_MASK }
    }

    /// Whether any of these has yet to be probed. That must come before a queue has built up.
    pub fn lacks_any(&self, candidates: CabinetSet) -> bool {
        !(candidates - self.probed).is_empty()
    }

    /// Begins a probe of a new candidate, or else of whichever is sent the most. The last one stays
    /// unless another gets twice as much, since it takes two answers to give a rate.
    pub fn probe(&mut self, candidates: CabinetSet, now: u16) -> Option<(Cabinet, u16)> {
        let weight = |&cabinet: &Cabinet| {
            (u32::from(self.paths[cabinet.index()].lately) + 80)
                << u32::from(self.target == Some(cabinet))
        };
        // One that is heard may yet hear nothing.
        let deaf = self.target.filter(|_| self.unanswered >= MARKS as u8 && candidates.len() > 1);
        let others = candidates.iter().filter(|&cabinet| Some(cabinet) != deaf);
        let to = (candidates - self.probed).first().or(others.max_by_key(weight))?;
        self.unanswered =
            if self.target == Some(to) { self.unanswered.saturating_add(1) } else { 0 };
        (self.probed, self.target) = (self.probed.with(to), Some(to));
        self.paths.iter_mut().for_each(|path| path.lately = 0);
        self.token = self.token.wrapping_add(1);
        let (token, to_it) = (self.token, self.paths[to.index()].sent);
        self.marks[usize::from(token) % MARKS] =
            Some(Mark { token, at: now, to, to_all: self.sent, to_it });
        Some((to, token))
    }

    /// `None` if the answer is repeated or unasked, or the first in a row from this cabinet.
    pub fn read(&mut self, from: Cabinet, token: u16, said: Receipt, now: u16) -> Option<Reading> {
        let mark = self.marks[usize::from(token) % MARKS]
            .take_if(|mark| (mark.token, mark.to) == (token, from))?;
        self.unanswered = 0;
        let queue = self.queue(from, now.wrapping_sub(mark.at), said.stamp.wrapping_sub(mark.at));
        if self
            .last
            .is_some_and(|(last, ..)| (0..MARKS as u16).contains(&last.token.wrapping_sub(token)))
        {
            let is_overtaken = self.last.is_some_and(|(last, ..)| last.to == from);
            return is_overtaken.then_some(Reading { growth: -8, ..Reading::NONE });
        }
        let (before, said_before, queue_before) = self.last.replace((mark, said, queue))?;
        let span = i32::from(mark.at.wrapping_sub(before.at));
        let apart = i32::from(said.stamp.wrapping_sub(said_before.stamp) as i16);
        let growth = if span == 0 && apart < 0 { apart } else { queue - queue_before };
        if before.to != from || span > 2000 {
            return None;
        }
        let offered = mark.to_all.wrapping_sub(before.to_all).min(1 << 20);
        let arrived = said.bytes.wrapping_sub(said_before.bytes) & COUNT_MASK;
        let to_it = mark.to_it.wrapping_sub(before.to_it).min(offered);
        let lost = lost_of_all(to_it.saturating_sub(arrived), to_it, offered, span);
        let (offered, carried) = (offered as i32, (offered - lost) as i32);
        let reading =
            Reading { sent_at: mark.at, read_at: now, queue, span, offered, carried, growth };
        // A queue that overflows never goes either.
        if reading.loss() > 15 {
            self.paths[from.index()].least_queue = 0;
        }
        Some(reading)
    }

    /// The two clocks drift apart, and the other may start again, so the delay on the way out is
    /// believed only as far as the round trip bears it out.
    fn queue(&mut self, from: Cabinet, round_trip: u16, offset: u16) -> i32 {
        let path = &mut self.paths[from.index()];
        if !self.known.contains(from) {
            self.known = self.known.with(from);
            (path.least_round_trip, path.least_offset) = (round_trip, offset);
        }
        path.least_round_trip = path.least_round_trip.min(round_trip);
        let most = i32::from(round_trip - path.least_round_trip);
        let queue = i32::from(offset.wrapping_sub(path.least_offset) as i16).clamp(0, most);
        path.least_offset = offset.wrapping_sub(queue as u16);
        // A queue that this cabinet keeps short is empty now and then. What never goes is the way.
        (path.least_queue, path.readings) = (path.least_queue.min(queue as u16), path.readings + 1);
        if path.readings == AGEING {
            path.least_offset = path.least_offset.wrapping_add(path.least_queue.min(MOST_AGEING));
            (path.least_queue, path.readings) = (u16::MAX, 0);
        }
        queue
    }

    /// Takes the delays from now on for the quickest, as the way itself has become longer.
    pub fn forget_delays(&mut self) {
        (self.known, self.last) = (CabinetSet::EMPTY, None);
    }
}

/// Of the bytes `to_all`, if so many `to_it` were `lost`. A queue that one transfer overflows drops
/// as much of any other. Where only play goes, the loss is more likely that one link's.
fn lost_of_all(lost: u32, to_it: u32, to_all: u32, span: i32) -> u32 {
    let is_transfer = span > 0 && to_it as i32 * 1024 > TRANSFER_RATE * span;
    lost + if is_transfer { lost * 256 / to_it * (to_all - to_it) / 256 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PEER: Cabinet = Cabinet::new(1);

    /// Probes every 100 stamps after 1,000 bytes, with these delays out and back and bytes arriving.
    fn readings<const N: usize>(trips: [(u16, u16, u32); N]) -> [Option<(i32, i32)>; N] {
        let (mut gauge, mut now, mut bytes) = (Gauge::new(u16::MAX), 65_400u16, COUNT_MASK - 1500);
        trips.map(|(out, back, arriving)| {
            gauge.note_sent(CabinetSet::of(PEER), 1000);
            (now, bytes) = (now.wrapping_add(100), (bytes + arriving) & COUNT_MASK);
            let (_, token) = gauge.probe(CabinetSet::of(PEER), now).unwrap();
            let receipt = Receipt { stamp: now.wrapping_add(12_345 + out), bytes };
            let reading = gauge.read(PEER, token, receipt, now.wrapping_add(out + back));
            assert_eq!(gauge.read(PEER, token, receipt, now), None, "a repeated answer");
            reading.map(|reading| (reading.queue, reading.carried))
        })
    }

    #[test]
    fn only_the_delay_on_the_way_out_is_a_queue_and_only_what_arrives_is_carried() {
        let trips = [(20, 20, 1000), (70, 20, 1000), (20, 90, 400), (45, 30, 1000)];
        assert_eq!(readings(trips), [None, Some((50, 1000)), Some((0, 400)), Some((25, 1000))]);
    }

    #[test]
    fn what_a_transfer_loses_is_taken_to_be_lost_of_all_and_what_play_loses_is_not() {
        assert_eq!(
            [(750, 1000), (75, 100)].map(|(lost, to_it)| lost_of_all(lost, to_it, 2000, 100)),
            [1500, 75]
        );
    }
}
