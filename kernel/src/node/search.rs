//! Getting into a match: founding one, or choosing one to follow.

use super::clock::Moment;
use super::lobby::LINK_TIMEOUT;
use super::machine::Machine;
use super::outbox::Errand;
use super::peer::Channel;
use super::roster::Roster;
use super::{Node, Phase};
use crate::wire::Reject;
use crate::wire::control::{self, Admission, Founding};
use crate::wire::hello::Standing;
use crate::wire::tag::Salt;
use crate::{Cabinet, CabinetSet, Checksum, Event, Frame, OtherMatch};

/// Orders matches: more cabinets come first, then the lowest number.
#[inline(never)]
fn seniority(members: CabinetSet) -> u32 {
    (members.len() as u32) << 8 | (u16::BITS - members.bits().trailing_zeros())
}

impl Node<'_> {
    pub(super) fn standing(&self) -> Standing {
        let seated = !self.local_seats().is_empty();
        let searching = self.phase == Phase::Searching && seated && !self.has_twin();
        let flags = u8::from(searching) * Standing::SEARCHING
            + u8::from(self.overdue() >= 0) * Standing::IMPATIENT
            + u8::from(self.transfers) * Standing::TRANSFERS;
        Standing::new(flags, self.roster.members - self.roster.closed)
    }

    /// For how long the countdown has been over.
    fn overdue(&self) -> i32 {
        self.clock.now.since(self.lobby.searching_since).saturating_sub(self.settings.countdown)
    }

    fn with_standing(&self, among: CabinetSet, flag: u8) -> CabinetSet {
        among.iter().filter(|&cabinet| self.peer(cabinet).standing.has(flag)).collect()
    }

    /// The linked cabinet in the most senior match, preferring `favourite` within that match.
    fn most_senior(&self, among: CabinetSet, favourite: Option<Cabinet>) -> Option<Cabinet> {
        let members = |cabinet| self.peer(cabinet).standing.members;
        let playing = among.iter().filter(|&cabinet| members(cabinet).contains(cabinet));
        let best = playing.clone().max_by_key(|&cabinet| seniority(members(cabinet)))?;
        let stay =
            |&kept: &Cabinet| members(best).contains(kept) && playing.clone().any(|c| c == kept);
        Some(favourite.filter(stay).unwrap_or(best))
    }

    pub(super) fn search(&mut self, machine: &mut dyn Machine) {
        let favourite = match self.phase {
            Phase::Searching => None,
            Phase::Guest(feeder) => Some(feeder),
            _ => return,
        };
        if self.overdue() > LINK_TIMEOUT {
            // Held here, so that a search of any length stays within the clock's range.
            self.lobby.searching_since =
                self.clock.now.plus(-self.settings.countdown - LINK_TIMEOUT);
        }
        let welcome =
            if self.transfers && !self.has_twin() { self.lobby.linked } else { CabinetSet::EMPTY };
        let feeder = self.most_senior(self.with_standing(welcome, Standing::TRANSFERS), favourite);
        self.phase = feeder.map_or(Phase::Searching, Phase::Guest);
        // A late answer from it might be of another history than the next feeder's.
        if let Some(former) = favourite.filter(|_| feeder != favourite) {
            self.unlink(former);
        }
        if feeder.is_some() {
            self.lobby.searching_since = self.clock.now;
        } else if let Some(members) = self.founders() {
            let nonces = members.without(self.settings.cabinet).iter();
            let id = nonces.fold(self.lobby.nonce(), |id, c| id.with(self.peer(c).guest.salt.0));
            let (settings, first_frame) = (self.settings.game, self.settings.first_frame);
            self.found(
                machine,
                Founding { id: id.with(self.agreement.view.0), members, settings, first_frame },
            );
            self.watch.cofounders = members;
            self.outbox.owe(Errand::Founding, self.open_peers());
            // The others start when they hear of it.
            let farthest = self.slowest_round_trip(self.open_peers());
            self.pace.due = self.clock.now.plus(self.pace.period.duration(farthest / 2));
        }
    }

    pub(super) fn slowest_round_trip(&self, among: CabinetSet) -> i32 {
        among.iter().map(|cabinet| self.peer(cabinet).timing.round_trip()).max().unwrap_or(0)
    }

    /// The members of the match that this cabinet should found now, if any.
    fn founders(&self) -> Option<CabinetSet> {
        let me = self.settings.cabinet;
        let others =
            self.with_standing(self.lobby.linked & self.settings.seated, Standing::SEARCHING);
        let members = others.with(me);
        let out_of_time =
            self.overdue() >= 0 || !self.with_standing(others, Standing::IMPATIENT).is_empty();
        // One that was switched on just in time gets a moment to finish its handshake.
        let half_linked = (self.lobby.heard - self.lobby.linked) & self.settings.seated;
        let patient = !half_linked.is_empty() && self.overdue() < LINK_TIMEOUT;
        let ready = members == self.settings.seated || out_of_time && !patient;
        let entitled = self.standing().has(Standing::SEARCHING) && members.first() == Some(me);
        (ready && entitled && members.len() >= usize::from(self.settings.min_cabinets))
            .then_some(members)
    }

    pub(super) fn write_founding(&self, to: Cabinet, room: &mut [u8]) -> Option<usize> {
        let founding = Founding {
            id: self.agreement.view,
            members: self.roster.members,
            settings: self.settings.game,
            first_frame: self.settings.first_frame,
        };
        let wanted = self.watch.cofounders.contains(to);
        control::put(&founding, room).filter(|_| wanted).map(|left| left.len())
    }

    pub(super) fn receive_founding(
        &mut self,
        machine: &mut dyn Machine,
        from: Cabinet,
        body: &[u8],
    ) -> Result<(), Reject> {
        let (founding, _) = control::take::<Founding>(body)?;
        let both = CabinetSet::EMPTY.with(from).with(self.settings.cabinet);
        if !(founding.members - self.settings.seated).is_empty()
            || !(both - founding.members).is_empty()
        {
            return Err(Reject::Malformed);
        }
        if matches!(self.phase, Phase::Searching | Phase::Guest(_)) && !self.has_twin() {
            self.found(machine, founding);
            self.pace.due = self.clock.now;
        }
        Ok(())
    }

    fn found(&mut self, machine: &mut dyn Machine, founding: Founding) {
        let Founding { id, members, settings, first_frame } = founding;
        let seats = self.settings.layout.seats_of(members);
        let checksum = machine.start(id.0, settings, seats, first_frame);
        self.load(first_frame, checksum);
        self.enter(id, members);
    }

    /// Goes on alone from the live state; others can join.
    pub(crate) fn resume(&mut self, machine: &mut dyn Machine, frame: Frame, checksum: Checksum) {
        machine.loaded(frame, checksum, None);
        self.load(frame, checksum);
        let id = self.lobby.nonce().with(checksum.bits().into());
        self.enter(id, CabinetSet::EMPTY.with(self.settings.cabinet));
        self.roster.pause = (self.settings.min_cabinets > 1).then_some(frame);
        self.notify_services(machine);
    }

    /// Takes the live state as the confirmed state of `frame`.
    pub(crate) fn load(&mut self, frame: Frame, checksum: Checksum) {
        self.timeline.restart(frame, checksum);
        self.loads = self.loads.wrapping_add(1);
        self.has_state = true;
    }

    /// Becomes one of `members` at the confirmed frame, which the live state is at.
    fn enter(&mut self, view: Salt, members: CabinetSet) {
        let (confirmed, now) = (self.timeline.confirmed, self.clock.now);
        self.phase = Phase::Member;
        self.roster = Roster::EMPTY;
        self.set_members(members);
        self.agreement.restart(view);
        self.watch.restart(now);
        self.delay.restart();
        self.pace.ticked_at = now;
        members.iter().for_each(|cabinet| self.welcome(cabinet, confirmed, confirmed, now));
        self.follow_link(true);
    }

    /// Takes the seats that the members have agreed to, at the frame that it has followed to.
    pub(crate) fn sit_down(&mut self, admission: &Admission) {
        let Admission { view, members, arriving, arrival, .. } = *admission;
        self.enter(view, members);
        (self.roster.arriving, self.roster.arrival, self.watch.newcomer) =
            (arriving, arrival, true);
        arriving.iter().for_each(|cabinet| self.set_have(cabinet, arrival - 1));
        members.iter().for_each(|cabinet| self.peer_mut(cabinet).acked = arrival - 1);
        self.timeline.clear_columns(self.settings.layout.seats_of(arriving));
        self.update_pause();
    }

    /// Opens the link to a member, under a key made from the present view. Its inputs are known up
    /// to `have`, and it needs this cabinet's from `floor` on.
    pub(crate) fn welcome(
        &mut self,
        cabinet: Cabinet,
        have: Frame,
        floor: Frame,
        heard_at: Moment,
    ) {
        let pair = CabinetSet::EMPTY.with(cabinet).with(self.settings.cabinet);
        let channel = Channel::new(self.agreement.view.with(pair.bits().into()), heard_at);
        self.set_have(cabinet, have);
        let peer = self.peer_mut(cabinet);
        (peer.acked, peer.verified) = (floor, floor);
        (peer.claim, peer.member) = (None, channel);
        peer.timing.restart();
        self.watch.unheard = self.watch.unheard.with(cabinet).without(self.settings.cabinet);
        self.forget(cabinet);
    }

    pub(super) fn look_for_other_match(&mut self, machine: &mut dyn Machine) {
        let (ours, linked) = (self.roster.members, self.lobby.linked);
        let within_reach = |&cabinet: &Cabinet| {
            let theirs = self.peer(cabinet).standing.members;
            (theirs & ours).is_empty() && (theirs - linked).is_empty()
        };
        let candidates = linked.iter().filter(within_reach).collect();
        let found = self.most_senior(candidates, None).filter(|_| self.phase == Phase::Member);
        let found = found.map(|cabinet| {
            let cabinets = self.peer(cabinet).standing.members;
            OtherMatch { cabinets, senior: seniority(cabinets) > seniority(ours) }
        });
        let before = core::mem::replace(&mut self.other_match, found);
        if let Some(found) = found
            && before.is_none_or(|before| before.senior != found.senior)
        {
            machine.event(Event::MatchFound(found));
        }
    }
}
