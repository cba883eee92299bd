//! What the application can ask about the node.

use super::timing::FRAME;
use super::watch::STALL;
use super::{Node, Phase};
use crate::{Cabinet, CabinetSet, Instant, LinkStats, Seat, Status};
use core::time::Duration;

impl Node<'_> {
    #[inline]
    pub(super) fn is_in_match(&self) -> bool {
        self.phase == Phase::Member || matches!(self.phase, Phase::Guest(_)) && self.is_spectator()
    }

    pub(crate) fn is_spectator(&self) -> bool {
        self.local_seats().is_empty()
    }

    pub(crate) fn status(&self) -> Status {
        let lacks_input = self.head() == self.timeline.current;
        let moved_at = if lacks_input { self.watch.sampled_at } else { self.watch.progress_at };
        let stalled = self.clock.now.since(moved_at) >= STALL;
        match self.phase {
            Phase::Searching => Status::Searching,
            Phase::Guest(_) if self.is_spectator() && self.has_state => Status::Spectating,
            Phase::Guest(_) => Status::Joining,
            Phase::Halted => Status::Halted,
            Phase::Left => Status::Left,
            Phase::Member if self.roster.pause == Some(self.timeline.confirmed) => {
                Status::Waiting(self.settings.seated - self.roster.members)
            }
            Phase::Member if self.is_before_arrival(self.timeline.current) => Status::Joining,
            Phase::Member if stalled && self.pace.owed => {
                let awaited = self.awaited() | self.roster.closed;
                let own = CabinetSet::EMPTY.with(self.settings.cabinet);
                Status::Waiting(if awaited.is_empty() { own } else { awaited })
            }
            Phase::Member => Status::Playing,
        }
    }

    /// The cabinets that play in the match that this one is in or follows.
    pub(crate) fn players(&self) -> CabinetSet {
        match self.phase {
            Phase::Guest(feeder) => self.peer(feeder).standing.members,
            _ => self.roster.members,
        }
    }

    pub(crate) fn link(&self, cabinet: Cabinet) -> LinkStats {
        let mut link =
            LinkStats { mismatch: self.lobby.mismatches[cabinet.index()], ..LinkStats::default() };
        let heard = self.open_peers() - self.watch.silent - self.watch.unheard;
        if (heard | self.lobby.linked).contains(cabinet) {
            let timing = &self.peer(cabinet).timing;
            link.connected = true;
            link.round_trip =
                Duration::from_micros(self.pace.period.duration(timing.round_trip()) as u64);
            link.loss_percent = if heard.contains(cabinet) { timing.loss_percent() } else { 0 };
        }
        link
    }

    pub(crate) fn round_trip_frames(&self, cabinet: Cabinet) -> i32 {
        self.peer(cabinet).timing.round_trip() / FRAME
    }

    pub(crate) fn guessed_frames(&self, seat: Seat) -> u8 {
        let owner =
            self.roster.members.iter().find(|&c| self.settings.layout.seats(c).contains(seat));
        owner.map_or(0, |owner| self.timeline.current.since(self.peer(owner).have).max(0) as u8)
    }

    /// How far the present tick has come at `now`, in 1/256 frames up to a whole one.
    pub(crate) fn phase_of_tick(&self, now: Instant) -> i32 {
        let left = self.clock.instant(self.pace.due).as_micros().saturating_sub(now.as_micros());
        let left = self.pace.period.frames(left.min(1_000_000) as i32);
        if self.pace.owed { FRAME } else { (FRAME - left).max(0) }
    }
}
