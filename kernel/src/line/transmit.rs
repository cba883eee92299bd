//! Chooses what goes on the line next: what is passed on, then play, then whatever has its turn.

use super::fragments::Share;
use super::rate::Pressure;
use super::turns::Turns;
use super::{LineState, Medium, cost};
use crate::driver::Driver;
use crate::lent::Room;
use crate::node::Node;
use crate::wire::line::{Address, LineKind, Probe};
use crate::{Cabinet, CabinetSet, Destination, MAX_DATAGRAM};

type Buffer = [u8; MAX_DATAGRAM];
type Written = Option<(Destination, usize)>;

const ALL: CabinetSet = CabinetSet::from_bits(u16::MAX);
/// Half of a usual queue, so that a fragment finds room behind another.
const LONGEST_PIECE: i32 = 256;

/// Below this rate even probes and repeated frames are a burden.
fn is_scarce(rate: Option<i32>) -> bool {
    rate.is_some_and(|rate| rate < 6000)
}

impl LineState {
    /// Steady play on an ordinary line goes the way that it would without this.
    #[inline]
    pub(super) fn transmit(&mut self, driver: &mut Driver<'_>, out: &mut Buffer) -> Written {
        let node = driver.node_mut();
        if self.detours.is_beat_due(node.now()) {
            self.beat(node);
        }
        if self.is_idle
            && let Some((to, len)) = node.transmit_steady(out)
        {
            self.gauge.note_sent(self.hearers(to), cost(len));
            return Some((to, len));
        }
        self.transmit_with_care(driver, out)
    }

    #[inline(never)]
    fn transmit_with_care(&mut self, driver: &mut Driver<'_>, out: &mut Buffer) -> Written {
        let node = driver.node_mut();
        if node.take_expectation() {
            self.turns.expect();
        }
        let now = node.now().stamp();
        self.probing.note_time(now);
        let rate = self.limit(node);
        self.allowance.pay(rate, self.upkeep(), now);
        let candidates = self.detours.near() & node.lined();
        let is_first = self.gauge.lacks_any(candidates);
        let is_due = (is_first || self.probing.is_early_one_due()) && self.outgoing.is_empty()
            || self.probing.is_due(now, is_scarce(rate)) && self.allowance.may_send(Share::Spare);
        if is_due && let Some((to, token)) = self.gauge.probe(candidates, now) {
            self.probing.note_probe(now, is_first);
            self.queue_probe(node, to, Probe { token, receipt: None });
        }
        // Inputs mean nothing to a cabinet that has not heard of the founding.
        let is_founding = rate.is_none() && self.turns.owes_founding(node);
        let play = if is_founding { None } else { self.write_play(node, out) };
        let (share, written) = match play.ok_or_else(|| self.write_spare(driver, rate, out)) {
            Ok(play) => (Share::Play, Some(play)),
            Err(None) if is_founding => (Share::Play, self.write_play(driver.node_mut(), out)),
            Err(spare) => (Share::Spare, spare),
        };
        let node = driver.node_mut();
        let Some((to, len)) = written else {
            if let Some(rate) = rate {
                self.plan_wake(node, rate);
            }
            self.is_idle = rate.is_none()
                && self.medium == Medium::new()
                && !(self.detours.has_pleaders()
                    || self.probing.is_wanted()
                    || self.steady.is_watched());
            return None;
        };
        if rate.is_some() {
            self.allowance.spend(share, cost(len));
        }
        if share == Share::Spare {
            self.probing.note_spare(cost(len));
        }
        self.gauge.note_sent(self.hearers(to), cost(len));
        node.count_sent(len);
        node.expect_foreign();
        written
    }

    fn hearers(&self, to: Destination) -> CabinetSet {
        match to {
            Destination::Cabinet(cabinet) if !self.medium.is_shared() => CabinetSet::of(cabinet),
            _ => self.detours.near(),
        }
    }

    #[inline(never)]
    fn beat(&mut self, node: &Node<'_>) {
        let (own, plain) = (node.settings().cabinet, node.plain());
        // On a full line a short silence is the queue's, and copies would only lengthen it.
        let regulars =
            if self.rate.holds_play_back() { CabinetSet::EMPTY } else { node.regulars() };
        self.detours.beat(node.now(), node.acquaintances() - plain, regulars);
        while let Some((to, via)) = self.detours.take_plea(node.lined()) {
            let (address, plea) = (Address { to, via }, [LineKind::Addressed.first_byte(own)]);
            let parts = [&address.to_bytes(own)[..], &plea];
            self.outgoing.push(own, Share::Play, Destination::Cabinet(via), parts);
        }
        self.probing.note_round_trip(node.slowest_round_trip());
        if !self.probing.is_wanted() {
            self.rate.note_quiet();
        }
        self.is_idle &= self.outgoing.is_empty() && !self.probing.is_wanted();
    }

    pub(super) fn queue_probe(&mut self, node: &mut Node<'_>, to: Cabinet, probe: Probe) {
        let (own, mut bytes) = (node.settings().cabinet, [0; Probe::MAX_LEN]);
        let len = probe.write(own, &node.settings().tagger, &mut bytes).unwrap_or(0);
        let address = Address { to, via: to }.to_bytes(own);
        let address = if self.medium.is_shared() { &address[..] } else { &[] };
        self.outgoing.push(own, Share::Play, Destination::Cabinet(to), [address, &bytes[..len]]);
        node.expect_foreign();
    }

    fn write_play(&mut self, node: &mut Node<'_>, out: &mut Buffer) -> Written {
        let (longest, limited) = (self.medium.max_datagram(), self.rate.holds_play_back());
        loop {
            if let Some(popped) = self.outgoing.pop(Share::Play, &mut out[..longest]) {
                return Some(popped);
            }
            if self.steady.left().is_empty()
                && node.owes_steady()
                && (!limited
                    || self.allowance.may_send(Share::Play)
                    || self.steady.is_overdue(node.now().stamp()))
            {
                self.steady.begin(node, limited);
            }
            let (first, all) = (self.steady.next()?, self.steady.left() - node.plain());
            let (receivers, to, len) = match self.medium.is_shared() && !all.is_empty() {
                true => (all, Destination::Everyone, node.write_broadcast(all, out)),
                false => {
                    let len = node.write_steady(first, out);
                    (CabinetSet::of(first), Destination::Cabinet(first), len)
                }
            };
            self.steady.note_served(receivers, len.map_or(0, cost));
            let Some(len) = len else { continue };
            if self.dispatch(node, (Share::Play, longest), (to, receivers), &out[..len]) {
                return Some((to, len));
            }
        }
    }

    fn write_spare(
        &mut self,
        driver: &mut Driver<'_>,
        rate: Option<i32>,
        out: &mut Buffer,
    ) -> Written {
        if !self.allowance.may_send(Share::Spare) {
            return None;
        }
        let longest = self.medium.max_datagram();
        let piece = self.piece_len(driver.node(), rate).min(longest);
        let room = Room { len: self.medium.handy_len(), scarce: is_scarce(rate) };
        loop {
            if let Some(popped) = self.outgoing.pop(Share::Spare, &mut out[..piece]) {
                return Some(popped);
            }
            if !self.turns.is_expecting() {
                return None;
            }
            let (to, len) =
                self.turns.write(driver, (room, rate.is_some(), self.medium.is_shared()), out)?;
            let (node, mut receivers) = (driver.node(), ALL);
            if let Destination::Cabinet(cabinet) = to {
                receivers = CabinetSet::of(cabinet);
                self.probing.want();
            }
            let piece = if (receivers & node.plain()).is_empty() { piece } else { longest };
            if self.dispatch(node, (Share::Spare, piece), (to, receivers), &out[..len]) {
                return Some((to, len));
            }
        }
    }

    /// Inputs wait behind a fragment, so on a limited line one takes little more than a tick. But
    /// each is another chance to lose the whole.
    fn piece_len(&self, node: &Node<'_>, rate: Option<i32>) -> usize {
        match rate.filter(|_| !self.rate.is_lossy()) {
            None => MAX_DATAGRAM,
            Some(_) if node.active().is_empty() => LONGEST_PIECE as usize,
            Some(rate) => (rate / 48).clamp(40, LONGEST_PIECE) as usize,
        }
    }

    /// Queues any copies for detours. Returns true if the datagram itself can go as it is, and
    /// otherwise queues that too.
    fn dispatch(
        &mut self,
        node: &Node<'_>,
        (share, longest): (Share, usize),
        (to, receivers): (Destination, CabinetSet),
        datagram: &[u8],
    ) -> bool {
        let own = node.settings().cabinet;
        let mut goes_as_it_is = false;
        match to {
            Destination::Cabinet(it) if self.medium.is_shared() && !node.plain().contains(it) => {
                let address = Address { to: it, via: it }.to_bytes(own);
                self.outgoing.push(own, share, to, [&address, datagram]);
            }
            _ if datagram.len() > longest => self.outgoing.push(own, share, to, [&[], datagram]),
            _ => goes_as_it_is = true,
        }
        // Last, since the queue may have room for one only, and a copy is the one that arrives.
        for (to, via) in self.detours.copies(receivers) {
            let address = Address { to, via }.to_bytes(own);
            self.outgoing.push(own, share, Destination::Cabinet(via), [&address, datagram]);
        }
        goes_as_it_is
    }

    /// Has the cabinet wake when what is held back may go.
    fn plan_wake(&mut self, node: &mut Node<'_>, rate: i32) {
        let spare_waits = self.turns.is_expecting() || !self.outgoing.is_empty();
        let spare = if node.active().is_empty() { Pressure::Spare } else { Pressure::Rivalry };
        for (waits, share, pressure) in
            [(node.owes_steady(), Share::Play, Pressure::Play), (spare_waits, Share::Spare, spare)]
        {
            if waits {
                self.pressure = self.pressure.max(pressure);
                self.probing.want();
                let stamps = match self.allowance.wait(share, rate) {
                    ..=0 => Turns::until_next_window(node.now().stamp()),
                    in_debt => in_debt,
                };
                node.transmit_by(node.now().plus(stamps << 10));
            }
        }
    }
}
