//! Chooses what goes on the line next: what is passed on, then play, then whatever has its turn.

use super::fragments::Share;
use super::rate::Pressure;
use super::{LineState, cost};
use crate::driver::Driver;
use crate::lent::Room;
use crate::node::Node;
use crate::pace::MILLISECOND;
use crate::wire::line::{Address, LineKind, Probe};
use crate::{Cabinet, CabinetSet, Destination, Frame, MAX_DATAGRAM};

type Buffer = [u8; MAX_DATAGRAM];
type Written = Option<(Destination, usize)>;

const ALL: CabinetSet = CabinetSet::from_bits(u16::MAX);
/// Below this rate even probes and repeated frames are a burden.
const SLOW: i32 = 6000;

/// When to probe. Steady play on a line that keeps up sends no probe.
pub(super) struct Probing {
    last: u16,
    /// How many are still to be sent without waiting.
    early: u8,
    /// Bytes beside play since the first probe. Only the first few hundred matter.
    pub sent_blind: u16,
    /// Since the last probe, more than play has been sent, or a queue has been seen.
    wanted: bool,
    /// The members' round trip when there was last no queue, in microseconds.
    calm_round_trip: i32,
}

impl Probing {
    pub const NEW: Self =
        Self { last: 0, early: 2, sent_blind: 0, wanted: false, calm_round_trip: 0 };

    pub fn note_reading(&mut self, calm: bool, round_trip: i32) {
        self.wanted |= !calm;
        if calm {
            self.calm_round_trip = round_trip;
        }
    }

    fn note_round_trip(&mut self, round_trip: i32) {
        self.wanted |= round_trip > self.calm_round_trip + 40 * MILLISECOND;
        self.calm_round_trip = self.calm_round_trip.min(round_trip);
    }

    fn is_due(&self, now: u16, rate: Option<i32>) -> bool {
        let interval = if rate.is_some_and(|rate| rate < SLOW) { 190 } else { 90 };
        self.wanted && now.wrapping_sub(self.last) >= interval
    }
}

/// The steady datagrams that were taken last.
pub(super) struct SteadyRound {
    /// Those who are still to get theirs.
    left: CabinetSet,
    pub cost: u16,
    /// The last input that they carried, and when.
    head: Frame,
    at: u16,
    count: u8,
}

impl SteadyRound {
    pub const NONE: Self =
        Self { left: CabinetSet::EMPTY, cost: 0, head: Frame::ZERO, at: 0, count: 0 };

    /// A line that is `limited` has no room for sending the same at every tick and twice, nor for
    /// much to a newcomer that cannot read it yet.
    fn begin(&mut self, node: &mut Node<'_>, limited: bool) {
        let (mut to, head, now) = (node.take_all_steady(), node.head(), node.now().stamp());
        if limited && head == self.head && now.wrapping_sub(self.at) < 30 {
            return;
        }
        if limited && !self.count.is_multiple_of(4) {
            to = to & node.regulars();
        }
        *self = Self { left: to, cost: 0, head, at: now, count: self.count.wrapping_add(1) };
    }
}

impl LineState {
    pub(super) fn transmit(&mut self, driver: &mut Driver<'_>, out: &mut Buffer) -> Written {
        let node = driver.node_mut();
        if node.take_expectation() {
            self.turns.expect();
        }
        if self.detours.is_beat_due(node.now()) {
            self.beat(node);
        }
        let (rate, now) = (self.limit(node), node.now().stamp());
        self.allowance.pay(rate, self.upkeep(), now);
        // The first two probes have a hello between them, so that a slow line parts them.
        let is_first = self.probing.early > 0 && !(self.detours.near() - node.plain()).is_empty();
        if is_first && (self.probing.early == 2 || self.probing.wanted) && self.outgoing.is_empty()
        {
            self.probing.early -= 1;
            self.probe(node);
        } else if self.probing.is_due(now, rate) && self.allowance.may_send(Share::Spare) {
            self.probe(node);
        }
        let (share, written) =
            match self.write_play(node, rate.is_some() && self.rate.is_measured(), out) {
                None => (Share::Spare, self.write_spare(driver, rate, out)),
                written => (Share::Play, written),
            };
        let node = driver.node_mut();
        let Some((to, len)) = written else {
            if let Some(rate) = rate {
                self.plan_wake(node, rate);
            }
            return None;
        };
        if rate.is_some() {
            self.allowance.spend(share, cost(len));
        }
        if share == Share::Spare && self.probing.early < 2 {
            self.probing.sent_blind = self.probing.sent_blind.saturating_add(cost(len));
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

    fn beat(&mut self, node: &Node<'_>) {
        let (own, plain) = (node.settings().cabinet, node.plain());
        self.detours.beat(node.now(), node.acquaintances() - plain, node.regulars());
        while let Some((to, via)) = self.detours.take_plea(ALL - plain) {
            let (address, plea) = (Address { to, via }, [LineKind::Addressed.first_byte(own)]);
            let parts = [&address.to_bytes(own)[..], &plea];
            self.outgoing.push(own, Share::Play, Destination::Cabinet(via), parts);
        }
        self.probing.note_round_trip(node.slowest_round_trip());
    }

    fn probe(&mut self, node: &mut Node<'_>) {
        let now = node.now().stamp();
        (self.probing.last, self.probing.wanted) = (now, false);
        if let Some((to, token)) = self.gauge.probe(self.detours.near() - node.plain(), now) {
            self.queue_probe(node, to, Probe { token, receipt: None });
        }
    }

    pub(super) fn queue_probe(&mut self, node: &mut Node<'_>, to: Cabinet, probe: Probe) {
        let (own, mut bytes) = (node.settings().cabinet, [0; Probe::MAX_LEN]);
        let len = probe.write(own, &node.settings().tagger, &mut bytes).unwrap_or(0);
        let address = Address { to, via: to }.to_bytes(own);
        let address = if self.medium.is_shared() { &address[..] } else { &[] };
        self.outgoing.push(own, Share::Play, Destination::Cabinet(to), [address, &bytes[..len]]);
        node.expect_foreign();
    }

    fn write_play(&mut self, node: &mut Node<'_>, limited: bool, out: &mut Buffer) -> Written {
        let longest = self.medium.max_datagram();
        loop {
            if let Some(popped) = self.outgoing.pop(Share::Play, &mut out[..longest]) {
                return Some(popped);
            }
            if self.steady.left.is_empty()
                && node.owes_steady()
                && self.allowance.may_send(Share::Play)
            {
                self.steady.begin(node, limited);
            }
            let (first, all) = (
                self.steady.left.first_from(self.steady.count % 8)?,
                self.steady.left - node.plain(),
            );
            // For one receiver the usual datagram is shorter, but would need an address.
            let (receivers, to, len) = match self.medium.is_shared() && !all.is_empty() {
                true => (all, Destination::Everyone, node.write_broadcast(all, out)),
                false => {
                    let len = node.write_steady(first, out);
                    (CabinetSet::of(first), Destination::Cabinet(first), len)
                }
            };
            self.steady.left = self.steady.left - receivers;
            let Some(len) = len else { continue };
            self.steady.cost += cost(len);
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
        // Inputs wait behind a fragment, so it takes little more than a tick. And it has to fit the queue.
        let brief = |rate: i32| if driver.node().active().is_empty() { 256 } else { rate / 48 };
        let longest = self.medium.max_datagram();
        let piece = rate
            .filter(|_| !self.rate.is_lossy())
            .map_or(longest, |rate| longest.min(brief(rate).clamp(40, 256) as usize));
        let scarce = rate.is_some_and(|rate| rate < SLOW);
        let room = Room { len: self.medium.handy_len(), scarce };
        loop {
            if let Some(popped) = self.outgoing.pop(Share::Spare, &mut out[..piece]) {
                return Some(popped);
            }
            if !self.turns.is_expecting() {
                return None;
            }
            let (to, len) = self.turns.write(driver, room, out)?;
            let (node, receivers) = match to {
                Destination::Cabinet(cabinet) => (driver.node(), CabinetSet::of(cabinet)),
                Destination::Everyone => (driver.node(), ALL),
            };
            self.probing.wanted |= to != Destination::Everyone;
            let piece = if (receivers & node.plain()).is_empty() { piece } else { longest };
            if self.dispatch(node, (Share::Spare, piece), (to, receivers), &out[..len]) {
                return Some((to, len));
            }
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
        for (to, via) in self.detours.copies(receivers) {
            let address = Address { to, via }.to_bytes(own);
            self.outgoing.push(own, share, Destination::Cabinet(via), [&address, datagram]);
        }
        match to {
            Destination::Cabinet(it) if self.medium.is_shared() && !node.plain().contains(it) => {
                let address = Address { to: it, via: it }.to_bytes(own);
                self.outgoing.push(own, share, to, [&address, datagram]);
            }
            _ if datagram.len() > longest => self.outgoing.push(own, share, to, [&[], datagram]),
            _ => return true,
        }
        false
    }

    /// Has the cabinet wake when what is held back may go.
    fn plan_wake(&mut self, node: &mut Node<'_>, rate: i32) {
        let spare_waits = self.turns.is_expecting() || !self.outgoing.is_empty();
        for (waits, share, pressure) in [
            (node.owes_steady(), Share::Play, Pressure::Play),
            (
                spare_waits,
                Share::Spare,
                if node.active().is_empty() { Pressure::Spare } else { Pressure::Rivalry },
            ),
        ] {
            if waits {
                (self.pressure, self.probing.wanted) = (self.pressure.max(pressure), true);
                node.transmit_by(node.now().plus(self.allowance.wait(share, rate) << 10));
            }
        }
    }
}
