//! Comparing checksums, finding the first frame that differs, and acting on it.

use super::machine::Machine;
use super::outbox::Errand;
use super::{Node, Phase};
use crate::wire::Reject;
use crate::wire::control::{self, Chain};
use crate::{Cabinet, CabinetSet, Checksum, Desync, Event, Frame, OnDesync};

const MAX_TRIES: u8 = 3;
/// A cabinet that holds out this long after a reload gets all its tries back.
const PROBATION_MICROS: u32 = 60_000_000;

pub(crate) struct Dispute {
    /// Members whose checksums differ from this cabinet's.
    pub with: CabinetSet,
    /// Those of them whose `claim` is for the first frame that differs.
    pub located: CabinetSet,
    pub last: Option<Desync>,
    /// A cabinet on the other side of the last desync.
    pub rival: Option<Cabinet>,
    /// Counts desyncs, for the services to notice.
    pub verdicts: u8,
    /// Odd ones out that have not come back yet.
    recovering: CabinetSet,
    tries: u8,
}

impl Dispute {
    pub const NONE: Self = Self {
        with: CabinetSet::EMPTY,
        located: CabinetSet::EMPTY,
        last: None,
        rival: None,
        verdicts: 0,
        recovering: CabinetSet::EMPTY,
        tries: 0,
    };

    #[inline]
    pub fn is_open(&self) -> bool {
        !self.with.is_empty()
    }

    pub fn close(&mut self) {
        (self.with, self.located) = (CabinetSet::EMPTY, CabinetSet::EMPTY);
    }
}

impl Node<'_> {
    /// Takes a member's checksum of a frame. One that is ahead is kept until that frame is
    /// confirmed here; later ones do not replace it, or a cabinet that trails would never compare.
    #[inline]
    pub(super) fn compare(&mut self, cabinet: Cabinet, claim: (Frame, Checksum)) {
        if self.dispute.with.contains(cabinet) {
            return;
        }
        if self.peers[cabinet.index()].claim.is_some() {
            self.compare_kept(cabinet);
        }
        if claim.0.is_after(self.timeline.confirmed) {
            self.peers[cabinet.index()].claim.get_or_insert(claim);
        } else {
            self.compare_confirmed(cabinet, claim);
        }
    }

    fn compare_kept(&mut self, cabinet: Cabinet) {
        let confirmed = self.timeline.confirmed;
        if let Some(claim) =
            self.peers[cabinet.index()].claim.take_if(|claim| !claim.0.is_after(confirmed))
        {
            self.compare_confirmed(cabinet, claim);
        }
    }

    /// False if the checksums differ.
    #[inline]
    fn compare_confirmed(&mut self, cabinet: Cabinet, (frame, theirs): (Frame, Checksum)) -> bool {
        let verified = &mut self.peers[cabinet.index()].verified;
        if frame.is_after(*verified) {
            if theirs != self.timeline.chain(frame) {
                self.dispute.with = self.dispute.with.with(cabinet);
                return false;
            }
            *verified = frame;
        }
        true
    }

    pub(super) fn write_chain(&self, to: Cabinet, room: &mut [u8]) -> Option<usize> {
        let agreed = self.peer(to).verified;
        let room = control::put(&Chain { agreed }, room)?;
        let (total, slots) = (room.len(), room.as_chunks_mut().0);
        let count = slots.len().min(self.timeline.confirmed.since(agreed).max(0) as usize);
        for (ahead, slot) in (1..).zip(&mut slots[..count]) {
            *slot = self.timeline.chain(agreed + ahead).bits().to_le_bytes();
        }
        Some(total - 4 * count)
    }

    pub(super) fn receive_chain(
        &mut self,
        machine: &mut dyn Machine,
        from: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (Chain { agreed }, sums) = control::take(body)?;
        let confirmed = self.timeline.confirmed;
        if self.dispute.located.contains(from) || agreed.is_after(confirmed) {
            return Ok(());
        }
        let peer = self.peer_mut(from);
        peer.verified = peer.verified.later(agreed);
        for (ahead, sum) in (1..=confirmed.since(agreed) as u32).zip(sums.as_chunks().0) {
            let claim = (agreed + ahead, Checksum::from_bits(u32::from_le_bytes(*sum)));
            if !self.compare_confirmed(from, claim) {
                self.peer_mut(from).claim = Some(claim);
                self.dispute.located = self.dispute.located.with(from);
                self.pursue_dispute(machine);
                break;
            }
        }
        Ok(())
    }

    pub(super) fn pursue_dispute(&mut self, machine: &mut dyn Machine) {
        self.outbox.owe(Errand::Chain, self.dispute.with);
        if let Some(verdict) = self.verdict() {
            self.judge(machine, verdict);
        }
    }

    /// The verdict, once every open member's checksum is known at the first frame where any differ.
    fn verdict(&self) -> Option<Desync> {
        let (open, Dispute { with, located, .. }) = (self.open_peers(), &self.dispute);
        let frame = with.iter().map(|c| self.peer(c).verified + 1).reduce(Frame::earlier)?;
        let known = |c| located.contains(c) || !frame.is_after(self.peer(c).verified);
        if !open.iter().all(known) {
            return None;
        }
        let checksum = |cabinet| match self.peer(cabinet).claim {
            Some((at, theirs)) if at == frame && located.contains(cabinet) => theirs,
            _ => self.timeline.chain(frame),
        };
        let all = open.with(self.settings.cabinet);
        let mut majority = CabinetSet::EMPTY;
        for cabinet in all.iter() {
            let side: CabinetSet =
                all.iter().filter(|&c| checksum(c) == checksum(cabinet)).collect();
            if side.len() > majority.len() {
                majority = side;
            }
        }
        Some(Desync { frame, exact: true, odd: all - majority })
    }

    /// Reports what is known of a dispute whose whole other side is about to be closed. Returns
    /// whether that has dealt with all of `closing`.
    pub(super) fn concede_dispute(
        &mut self,
        machine: &mut dyn Machine,
        closing: CabinetSet,
    ) -> bool {
        (closing - self.dispute.with).iter().for_each(|cabinet| self.compare_kept(cabinet));
        let Dispute { with, located, .. } = self.dispute;
        (self.dispute.with, self.dispute.located) = (with - closing, located - closing);
        let first = with.iter().map(|c| self.peer(c).verified + 1).reduce(Frame::earlier);
        if let Some(frame) = first.filter(|_| !self.dispute.is_open()) {
            self.judge(machine, Desync { frame, exact: with == located, odd: with });
            self.close(machine, closing);
            return true;
        }
        false
    }

    /// Takes another member's verdict, unless this cabinet has acted on it already.
    pub(super) fn adopt_verdict(&mut self, machine: &mut dyn Machine, verdict: Option<Desync>) {
        let all = self.open_peers().with(self.settings.cabinet);
        if let Some(verdict) = verdict.filter(|verdict| !(verdict.odd & all).is_empty()) {
            self.judge(machine, Desync { odd: verdict.odd & self.settings.seated, ..verdict });
        }
    }

    pub(crate) fn judge(&mut self, machine: &mut dyn Machine, verdict: Desync) {
        let (open, odd) = (self.open_peers(), verdict.odd);
        let lost = odd.contains(self.settings.cabinet);
        let held_out = self.dispute.last.map_or(0, |last| verdict.frame.since(last.frame)) as u32;
        let dispute = &mut self.dispute;
        if held_out > PROBATION_MICROS / self.pace.period.micros as u32 {
            dispute.tries = 0;
        }
        dispute.tries = dispute.tries.saturating_add(lost.into());
        dispute.last = Some(verdict);
        dispute.rival = if lost { open - odd } else { open & odd }.first();
        dispute.verdicts = dispute.verdicts.wrapping_add(1);
        dispute.recovering = dispute.recovering | odd;
        (dispute.with, dispute.located) = (dispute.with - odd, dispute.located - odd);
        let hopeless = lost && (dispute.tries > MAX_TRIES || !self.transfers);
        let halts = hopeless || self.settings.on_desync == OnDesync::Halt;
        machine.event(Event::Desync(verdict));
        if halts || lost {
            self.parting.judged = open;
            self.part(machine, if halts { Phase::Halted } else { Phase::Searching });
        } else {
            self.parting.judged = odd;
            // A checksum of theirs that is still kept would report the same desync again.
            odd.iter().for_each(|cabinet| self.peer_mut(cabinet).claim = None);
            self.close(machine, odd);
        }
    }

    pub(crate) fn announce_recovery(
        &mut self,
        machine: &mut dyn Machine,
        cabinet: Cabinet,
        frame: Frame,
    ) {
        if self.dispute.recovering.contains(cabinet) {
            self.dispute.recovering = self.dispute.recovering.without(cabinet);
            machine.event(Event::Recovered { cabinet, frame });
        }
    }
}
