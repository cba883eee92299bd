//! Hellos: finding other cabinets, linking with them, and refusing those that do not fit.
//!
//! Two cabinets are *linked* once each has heard its own nonce echoed by the other. Links are
//! independent of matches, and no hello ever changes one.

use super::clock::{MILLISECOND, Moment};
use super::machine::Machine;
use super::outbox::Errand;
use super::{Node, Phase};
use crate::wire::hello::{self, Details, Hello, Prefix, Standing};
use crate::wire::tag::Salt;
use crate::wire::{Kind, Reject};
use crate::{Cabinet, CabinetSet, Event, MAX_DATAGRAM, Mismatch};

const HELLO_INTERVAL: i32 = 100 * MILLISECOND;
/// A running match calls for missing cabinets only in every so many intervals.
const BEACON_ROUNDS: u8 = 5;
const SWEEP_ROUNDS: u8 = 10;
pub(super) const LINK_TIMEOUT: i32 = 1000 * MILLISECOND;
/// The low bits of a nonce count the lives of a link; the rest stands for one boot.
const EPOCH_BITS: u32 = u16::BITS;

pub(crate) struct Lobby {
    nonce: u64,
    pub heard: CabinetSet,
    pub linked: CabinetSet,
    pub searching_since: Moment,
    next_round: Moment,
    round: u8,
    /// The refusal that is due: whose nonce to echo, and whether to ask for one in return.
    refusal_echo: u64,
    refusal_asks: bool,
    pub mismatches: [Option<Mismatch>; Cabinet::COUNT],
    /// Those whose mismatch was seen again since the last sweep.
    mismatched_lately: CabinetSet,
}

impl Lobby {
    pub fn new(nonce: Salt, now: Moment) -> Self {
        Self {
            nonce: nonce.0 >> EPOCH_BITS << EPOCH_BITS,
            heard: CabinetSet::EMPTY,
            linked: CabinetSet::EMPTY,
            searching_since: now,
            next_round: now,
            round: 0,
            refusal_echo: 0,
            refusal_asks: false,
            mismatches: [None; Cabinet::COUNT],
            mismatched_lately: CabinetSet::EMPTY,
        }
    }

    pub fn nonce(&self) -> Salt {
        Salt(self.nonce)
    }
}

fn same_boot(nonce: u64, other: u64) -> bool {
    (nonce ^ other) >> EPOCH_BITS == 0
}

impl Node<'_> {
    fn nonce_for(&self, cabinet: Cabinet) -> u64 {
        self.lobby.nonce | u64::from(self.peer(cabinet).epoch)
    }

    /// Whether another cabinet has this one's number. Neither then starts or joins a match.
    pub(super) fn has_twin(&self) -> bool {
        self.lobby.mismatches[self.settings.cabinet.index()] == Some(Mismatch::Number)
    }

    fn is_sociable(&self) -> bool {
        !matches!(self.phase, Phase::Halted | Phase::Left)
    }

    #[inline]
    pub(super) fn tick_lobby(&mut self, machine: &mut dyn Machine) {
        if self.clock.now.since(self.lobby.next_round) >= 0 {
            self.hello_round(machine);
        }
        if !self.parting.recent.is_empty() {
            self.repeat_farewells();
        }
        if self.phase != Phase::Member {
            self.search(machine);
        }
    }

    fn hello_round(&mut self, machine: &mut dyn Machine) {
        let (me, now) = (self.settings.cabinet, self.clock.now);
        self.lobby.next_round = now.plus(HELLO_INTERVAL);
        self.lobby.round = (self.lobby.round + 1) % SWEEP_ROUNDS;
        if self.lobby.round == 0 {
            self.sweep_mismatches();
            self.follow_link(false);
        }
        let playing = self.phase == Phase::Member;
        let missing = self.settings.seated - self.roster.members - self.lobby.linked;
        if !missing.without(me).is_empty()
            && (!playing || self.lobby.round.is_multiple_of(BEACON_ROUNDS))
        {
            self.outbox.owe_one(Errand::Beacon, me);
        }
        for cabinet in self.lobby.heard.iter() {
            let peer = self.peer(cabinet);
            // A playing cabinet only answers, except to keep in touch with another match.
            let rival = !peer.standing.members.is_empty() && !self.roster.members.contains(cabinet);
            if now.since(peer.guest.heard_at) >= LINK_TIMEOUT {
                self.unlink(cabinet);
            } else if self.lobby.linked.contains(cabinet) && (rival || !playing) {
                self.outbox.owe_one(Errand::Hello, cabinet);
            }
        }
        if !self.lobby.heard.is_empty() || self.other_match.is_some() {
            self.look_for_other_match(machine);
        }
    }

    fn sweep_mismatches(&mut self) {
        let lately = core::mem::take(&mut self.lobby.mismatched_lately);
        for (number, mismatch) in (0..).zip(&mut self.lobby.mismatches) {
            mismatch.take_if(|_| lately.bits() >> number & 1u16 == 0);
        }
    }

    /// Ends the link, so that nothing sent on it so far is ever taken again.
    pub(super) fn unlink(&mut self, cabinet: Cabinet) {
        self.lobby.heard = self.lobby.heard.without(cabinet);
        self.lobby.linked = self.lobby.linked.without(cabinet);
        self.watch.cofounders = self.watch.cofounders.without(cabinet);
        let peer = self.peer_mut(cabinet);
        peer.epoch = peer.epoch.wrapping_add(1);
        peer.standing = Standing::UNKNOWN;
    }

    pub(super) fn write_hello(
        &mut self,
        errand: Errand,
        to: Cabinet,
        out: &mut [u8; MAX_DATAGRAM],
    ) -> Option<usize> {
        let stamp = self.clock.now.stamp();
        let mut hello = Hello {
            prefix: Prefix { wants_answer: true, nonce: self.lobby.nonce, echo: 0 },
            details: Details {
                sequence: 0,
                stamp,
                stamp_echo: 0,
                standing: self.standing(),
                reach: self.reach(),
                capacity: self.peers.len() as u8,
            },
        };
        let Hello { prefix, details } = &mut hello;
        let mut kind = Kind::Hello;
        if errand == Errand::Refusal {
            kind = Kind::Refusal;
            (prefix.echo, prefix.wants_answer) = (self.lobby.refusal_echo, self.lobby.refusal_asks);
        } else if errand == Errand::Hello {
            prefix.wants_answer = !self.lobby.linked.contains(to);
            prefix.nonce = self.nonce_for(to);
            let peer = self.peer_mut(to);
            prefix.echo = peer.nonce;
            details.sequence = peer.guest.next_sequence();
            details.stamp_echo = stamp.wrapping_add(peer.stamp_offset);
        }
        let first_byte = kind.first_byte(self.settings.cabinet);
        hello.write(first_byte, &self.settings.terms, &self.settings.seal, out.first_chunk_mut()?);
        self.is_sociable().then_some(hello::LEN)
    }

    pub(super) fn receive_hello(
        &mut self,
        machine: &mut dyn Machine,
        kind: Kind,
        from: Cabinet,
        whole: &[u8],
    ) -> Result<(), Reject> {
        let (prefix, details) = Hello::read(whole, &self.settings.terms, &self.settings.seal)?;
        let me = self.settings.cabinet;
        if !self.is_sociable() || from == me && same_boot(prefix.nonce, self.lobby.nonce) {
            return Ok(());
        }
        let fits =
            |details: Details| from.index() < self.peers.len() && me.number() < details.capacity;
        match details {
            Err(mismatch) => self.refuse(machine, kind, from, prefix, mismatch),
            Ok(_) if from == me => self.refuse(machine, kind, from, prefix, Mismatch::Number),
            Ok(details) if !fits(details) => {
                self.refuse(machine, kind, from, prefix, Mismatch::Capacity)
            }
            Ok(details) if kind == Kind::Hello => {
                self.greet(machine, from, Hello { prefix, details })
            }
            Ok(_) => {}
        }
        Ok(())
    }

    /// A mismatch is reported only from a refusal that echoes this cabinet's nonce, so that a late
    /// hello of its own earlier life is not taken for a twin.
    fn refuse(
        &mut self,
        machine: &mut dyn Machine,
        kind: Kind,
        cabinet: Cabinet,
        prefix: Prefix,
        mismatch: Mismatch,
    ) {
        let for_me = kind == Kind::Refusal && same_boot(prefix.echo, self.lobby.nonce);
        if kind == Kind::Hello || for_me && prefix.wants_answer {
            (self.lobby.refusal_echo, self.lobby.refusal_asks) =
                (prefix.nonce, kind == Kind::Hello);
            self.outbox.owe_one(Errand::Refusal, self.settings.cabinet);
        }
        // Anyone can send a wrong key, so that says nothing about a member or this cabinet.
        let trusted = self.roster.members.with(self.settings.cabinet);
        let unproven = matches!(mismatch, Mismatch::Key | Mismatch::Protocol);
        if for_me && !(unproven && trusted.contains(cabinet)) {
            self.lobby.mismatched_lately = self.lobby.mismatched_lately.with(cabinet);
            if self.lobby.mismatches[cabinet.index()].replace(mismatch) != Some(mismatch) {
                machine.event(Event::Refused { cabinet, mismatch });
            }
        }
    }

    fn greet(&mut self, machine: &mut dyn Machine, from: Cabinet, hello: Hello) {
        let Hello { prefix, details } = hello;
        let (now, playing) = (self.clock.now, self.phase == Phase::Member);
        let (linked, member) = (self.lobby.linked.contains(from), self.open_peers().contains(from));
        let (own_nonce, known) = (self.nonce_for(from), self.peer(from).nonce);
        let (proven, same) = (prefix.echo == own_nonce, same_boot(prefix.nonce, known));
        let renewed = same && prefix.nonce.wrapping_sub(known) as i16 > 0;
        // An unproven hello may be anybody's replay, so it never replaces a link.
        let fits_link = !linked || proven && (prefix.nonce == known || renewed);
        // What is left of the handshake with a member needs no answer.
        let needless = member && same && !self.watch.silent.contains(from);
        // A beacon goes to all, so it lacks the epoch of this link.
        let beacon = prefix.echo == 0;
        let (period, me) = (self.pace.period, self.settings.cabinet);
        // After a reboot with the same nonce, this would give it the salt of its earlier life.
        let outdated = beacon && !linked && details.standing.members.contains(me);
        if needless || outdated || self.has_twin() && !playing {
            return;
        }
        if !fits_link {
            // It may have given the link up, and from a match it would hear nothing unasked.
            if same && playing && prefix.wants_answer && !self.watch.cofounders.contains(from) {
                self.outbox.owe_one(Errand::Hello, from);
            }
            return;
        }
        if renewed {
            self.watch.cofounders = self.watch.cofounders.without(from);
        }
        let nonce =
            if beacon && same && self.lobby.heard.contains(from) { known } else { prefix.nonce };
        let peer = self.peer_mut(from);
        if !linked || renewed {
            let (low, high) = if me < from { (own_nonce, nonce) } else { (nonce, own_nonce) };
            peer.nonce = nonce;
            peer.guest.renew(Salt(low).with(0).with(high), details.sequence, now);
        } else if !peer.guest.hear(details.sequence, now) {
            return;
        }
        peer.stamp_offset = details.stamp.wrapping_sub(now.stamp());
        peer.standing = details.standing;
        if proven && !member {
            let micros = i32::from(now.stamp().wrapping_sub(details.stamp_echo) as i16) << 10;
            peer.timing.note_round_trip(period.frames(micros), !linked);
            peer.timing.their_reach = details.reach;
        }
        self.lobby.heard = self.lobby.heard.with(from);
        if proven {
            self.lobby.linked = self.lobby.linked.with(from);
        }
        if prefix.wants_answer || playing && details.standing.members.is_empty() {
            self.outbox.owe_one(Errand::Hello, from);
        }
        if proven && !playing {
            self.search(machine);
        }
    }
}
