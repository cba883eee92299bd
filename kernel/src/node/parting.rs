//! Leaving a match, and telling those who are no longer in this cabinet's.

use super::clock::{MILLISECOND, Moment};
use super::machine::Machine;
use super::outbox::Errand;
use super::roster::Roster;
use super::{Node, Phase};
use crate::wire::Reject;
use crate::wire::control::{self, Farewell};
use crate::{Cabinet, CabinetSet};

/// For this long a farewell is repeated unasked.
const FAREWELL_TIME: i32 = 500 * MILLISECOND;

pub(crate) struct Parting {
    /// Former members, whose keys are kept to tell them so should they speak again.
    pub former: CabinetSet,
    /// Those of them who were parted from because of the last desync.
    pub judged: CabinetSet,
    pub recent: CabinetSet,
    since: Moment,
}

impl Parting {
    pub const NONE: Self = Self {
        former: CabinetSet::EMPTY,
        judged: CabinetSet::EMPTY,
        recent: CabinetSet::EMPTY,
        since: Moment::ZERO,
    };
}

impl Node<'_> {
    /// Gives up the match, if there is one, at its confirmed frame.
    pub(crate) fn part(&mut self, machine: &mut dyn Machine, next: Phase) {
        if self.phase == Phase::Member {
            // The live state stays readable, and evidence is gathered from it, but its roster goes.
            self.rewind(machine);
            self.open_peers().iter().for_each(|cabinet| self.unlink(cabinet));
            self.bid_farewell(self.open_peers());
        }
        self.phase = next;
        self.roster = Roster::EMPTY;
        self.agreement.restart(self.agreement.view);
        self.dispute.close();
        (self.pace.owed, self.pace.encore, self.other_match) = (false, None, None);
        self.lobby.searching_since = self.clock.now;
    }

    /// Takes the live state back to the confirmed frame, and cancels what came after.
    fn rewind(&mut self, machine: &mut dyn Machine) {
        if let super::Place::Snapshot(slot) = self.expose_confirmed(machine) {
            machine.load(slot);
        }
        let timeline = &mut self.timeline;
        (1..=timeline.current.since(timeline.confirmed) as u32)
            .for_each(|ahead| machine.cancel(timeline.confirmed + ahead));
        timeline.snapshots.clear();
        (timeline.current, timeline.wrong) = (timeline.confirmed, None);
    }

    pub(super) fn bid_farewell(&mut self, to: CabinetSet) {
        self.parting.former = self.parting.former | to;
        self.parting.recent = self.parting.recent | to;
        self.parting.since = self.clock.now;
        self.outbox.owe(Errand::Farewell, to);
    }

    #[cold]
    pub(super) fn repeat_farewells(&mut self) {
        if self.clock.now.since(self.parting.since) >= FAREWELL_TIME {
            self.parting.recent = CabinetSet::EMPTY;
        }
        self.outbox.owe(Errand::Farewell, self.parting.recent);
    }

    /// Answers a former member that has not heard the news.
    pub(super) fn remind(&mut self, cabinet: Cabinet, asked_anew: bool) {
        if asked_anew {
            self.outbox.owe_one(Errand::Farewell, cabinet);
        }
    }

    /// Called when `cabinet` gets a new key.
    pub(super) fn forget(&mut self, cabinet: Cabinet) {
        let Parting { former, judged, recent, .. } = &mut self.parting;
        let (dispute, watch) = (&mut self.dispute, &mut self.watch);
        let (with, located) = (&mut dispute.with, &mut dispute.located);
        for set in [former, judged, recent, with, located, &mut watch.silent, &mut watch.reporting]
        {
            *set = set.without(cabinet);
        }
    }

    pub(super) fn write_farewell(&self, to: Cabinet, room: &mut [u8]) -> Option<usize> {
        let farewell = Farewell {
            side: self.roster.members - self.roster.closed,
            verdict: self.dispute.last.filter(|_| self.parting.judged.contains(to)),
        };
        let left = control::put(&farewell, room)?.len();
        self.parting.former.contains(to).then_some(left)
    }

    pub(super) fn receive_farewell(
        &mut self,
        machine: &mut dyn Machine,
        from: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (Farewell { side, verdict }, _) = control::take(body)?;
        self.adopt_verdict(machine, verdict);
        // Its side will close this cabinet too. Closing only the sender would start a race for them.
        self.close(machine, side.with(from));
        Ok(())
    }
}
