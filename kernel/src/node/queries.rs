//! What the application and the lent services can ask about the node.

use super::{Node, State};
use crate::engine::Engine;
use crate::pace::{Delays, FRAME, Moment};
use crate::settings::Settings;
use crate::wire::Reject;
use crate::{
    Cabinet, CabinetSet, Frame, Instant, LinkStats, OtherMatch, Seat, SeatSet, Stats, Status, audit,
};
use core::time::Duration;

impl<'a> Node<'a> {
    #[inline]
    pub fn engine(&self) -> &Engine<'a> {
        &self.core.engine
    }

    #[inline]
    pub fn settings(&self) -> &Settings<'_> {
        &self.core.settings
    }

    pub fn delays(&self) -> &Delays {
        &self.core.delays
    }

    #[inline]
    pub fn desyncs(&self) -> &audit::Record {
        &self.core.desyncs
    }

    pub fn now(&self) -> Moment {
        self.core.now()
    }

    #[inline]
    pub fn is_playing(&self) -> bool {
        self.playing().is_some()
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.state, State::Ended { .. })
    }

    /// The other members that this cabinet hears.
    pub fn active(&self) -> CabinetSet {
        self.playing().map_or(CabinetSet::EMPTY, |playing| playing.roster().active())
    }

    /// Whether every member's checksum of `frame` is known to equal this cabinet's.
    pub fn is_verified(&self, frame: Frame) -> bool {
        self.active()
            .iter()
            .all(|cabinet| !frame.is_after(self.core.peers.get(cabinet).check.verified()))
    }

    pub fn status(&self) -> Status {
        match &self.state {
            State::Playing(playing) => playing.status(&self.core),
            State::Searching { .. } => Status::Searching,
            State::Following { .. } if self.is_donor_paused() => Status::Paused,
            State::Following { .. }
                if self.settings().is_spectator() && self.engine().has_state() =>
            {
                Status::Spectating
            }
            State::Following { .. } => Status::Joining,
            State::Ended { halted: true, .. } => Status::Halted,
            State::Ended { halted: false, .. } => Status::Left,
        }
    }

    /// The cabinets that play in the match that this one is in or follows.
    pub fn players(&self) -> CabinetSet {
        match &self.state {
            State::Playing(playing) => playing.roster().members(),
            State::Following { donor, .. } => self.core.links.match_of(*donor),
            _ => CabinetSet::EMPTY,
        }
    }

    pub fn other_match(&self) -> Option<OtherMatch> {
        self.playing()?.other_match()
    }

    pub fn stats(&self) -> Stats {
        let (rollbacks, resimulated_frames) = self.engine().rework();
        Stats {
            ticks: self.ticks.get(),
            stalled_ticks: self.core.pace.stalled_ticks(),
            rollbacks,
            resimulated_frames,
            packets_sent: self.sent.packets.get(),
            bytes_sent: self.sent.bytes.get(),
            malformed: self.rejects.of(Reject::Malformed),
            bad_tag: self.rejects.of(Reject::BadTag),
            unexpected: self.rejects.of(Reject::Unexpected),
        }
    }

    pub fn link(&self, cabinet: Cabinet) -> LinkStats {
        let core = &self.core;
        let mut link = LinkStats {
            mismatch: core.refusals.mismatch(cabinet),
            join_failure: core.links.failure(cabinet),
            lagging: self.active().contains(cabinet) && core.peers.get(cabinet).blame.is_named(),
            ..LinkStats::default()
        };
        let heard = self.playing().map_or(CabinetSet::EMPTY, |playing| playing.heard());
        if (heard | core.links.linked()).contains(cabinet) {
            let timing = core.peers.get(cabinet).stream.timing();
            link.connected = true;
            link.round_trip = Duration::from_micros(self.round_trip(cabinet) as u64);
            link.loss_percent = if heard.contains(cabinet) { timing.loss_percent() } else { 0 };
        }
        link
    }

    /// The silence after which a member is dropped.
    pub fn timeout(&self) -> Duration {
        Duration::from_micros(self.core.timeouts.silence() as u64)
    }

    pub fn is_legacy(&self, cabinet: Cabinet) -> bool {
        self.core.links.legacy().contains(cabinet)
    }

    /// In microseconds.
    pub fn round_trip(&self, cabinet: Cabinet) -> i32 {
        self.core.pace.period().duration(self.core.peers.get(cabinet).stream.timing().round_trip())
    }

    pub fn round_trip_frames(&self, cabinet: Cabinet) -> i32 {
        self.core.peers.get(cabinet).stream.timing().round_trip() / FRAME
    }

    /// The seats of the present frame or a later one, and those of them whose input for it is here.
    /// Outside a match they are the seats of the last frame.
    pub fn seating(&self, frame: Frame) -> (SeatSet, SeatSet) {
        match self.playing() {
            Some(playing) => playing.seating(&self.core, frame),
            None => (self.engine().chain().seats(self.engine().confirmed()), SeatSet::EMPTY),
        }
    }

    pub fn guessed_frames(&self, seat: Seat) -> u8 {
        let others = self.playing().map_or(CabinetSet::EMPTY, |playing| playing.roster().others());
        let owner =
            others.iter().find(|&cabinet| self.settings().layout.seats(cabinet).contains(seat));
        let behind =
            |owner| self.engine().current().since(self.core.peers.get(owner).stream.have());
        let remote = !self.settings().local_seats().contains(seat);
        owner.map_or(0, behind).max(if remote { self.engine().wrong_frames() } else { 0 }) as u8
    }

    /// How far the present tick has come at `now`, in 1/256 frames up to a whole one.
    pub fn phase_of_tick(&self, now: Instant) -> i32 {
        let pace = &self.core.pace;
        let left = self.core.clock.instant(pace.due()).as_micros().saturating_sub(now.as_micros());
        let left = pace.period().frames(left.min(1_000_000) as i32);
        if self.owes_frame() { FRAME } else { (FRAME - left).max(0) }
    }
}
