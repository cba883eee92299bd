//! One cabinet's side of the protocol. Nothing here is generic over the game, so it is compiled
//! once. Each file adds the methods for one job to [`Node`].

mod agreement;
mod clock;
mod delay;
mod dispute;
mod exchange;
mod inbox;
mod lobby;
mod machine;
mod outbox;
mod pace;
mod parting;
mod peer;
mod queries;
mod rollback;
mod roster;
mod search;
mod settings;
mod tick;
mod timeline;
mod timing;
mod watch;

pub(crate) use clock::{MILLISECOND, Moment};
pub(crate) use machine::{Envelope, Machine, Pass, Place, Run, Service};
pub(crate) use peer::Peer;
pub(crate) use settings::Rules;
pub(crate) use timeline::FrameSums;

use crate::wire::Kind;
use crate::wire::tag::Salt;
use crate::{Cabinet, Config, ConfigError, Frame, OtherMatch, SeatSet, Stats};
use settings::{Capacity, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Searching,
    /// Following a match through this feeder, to watch it or to join it.
    Guest(Cabinet),
    Member,
    Halted,
    Left,
}

/// The part of a storage whose types do not depend on the game.
pub(crate) struct Memory<'a> {
    pub columns: u8,
    pub inputs: &'a mut [u32],
    pub sums: &'a mut [FrameSums],
    pub seats: &'a mut [SeatSet],
    pub snapshot_frames: &'a mut [Frame],
    pub peers: &'a mut [Peer],
}

pub(crate) struct Node<'a> {
    pub settings: Settings,
    pub phase: Phase,
    pub clock: clock::Clock,
    pace: pace::Pace,
    pub timeline: timeline::Timeline<'a>,
    pub roster: roster::Roster,
    pub delay: delay::Delays,
    peers: &'a mut [Peer],
    outbox: outbox::Outbox,
    pub lobby: lobby::Lobby,
    pub agreement: agreement::Agreement,
    pub watch: watch::Watch,
    pub dispute: dispute::Dispute,
    pub parting: parting::Parting,
    pub stats: Stats,
    pub other_match: Option<OtherMatch>,
    searching_since: Moment,
    pub evidence: Option<&'a mut dyn Service>,
    pub transfer: Option<&'a mut dyn Service>,
    /// Whether `transfer` is lent, also while it is out being called.
    pub transfers: bool,
    /// Counts replacements of the state, for the services to notice.
    pub loads: u8,
    pub has_state: bool,
    pub started: bool,
    /// Input was turned away because the oldest snapshot still needs its row.
    cramped: bool,
}

impl<'a> Node<'a> {
    #[inline]
    pub fn new(
        memory: Memory<'a>,
        config: &Config<'_>,
        rules: &Rules,
    ) -> Result<Self, ConfigError> {
        let Memory { columns, inputs, sums, seats, snapshot_frames, peers } = memory;
        let (history, snapshots) = (sums.len() as u8, snapshot_frames.len() as u8);
        let room = Capacity { seats: columns, history, snapshots, cabinets: peers.len() };
        let nonce = Salt(config.nonce).with(config.cabinet.number().into());
        let mut node = Self {
            settings: Settings::new(config, rules, room)?,
            phase: Phase::Searching,
            clock: clock::Clock::NEW,
            pace: pace::Pace::new(rules.period, Moment::ZERO),
            timeline: timeline::Timeline::new(inputs, sums, seats, snapshot_frames, columns),
            roster: roster::Roster::EMPTY,
            delay: delay::Delays::NONE,
            peers,
            outbox: outbox::Outbox::EMPTY,
            lobby: lobby::Lobby::new(nonce, Moment::ZERO),
            agreement: agreement::Agreement::new(Salt::NONE),
            watch: watch::Watch::new(Moment::ZERO),
            dispute: dispute::Dispute::NONE,
            parting: parting::Parting::NONE,
            stats: Stats::default(),
            other_match: None,
            searching_since: Moment::ZERO,
            evidence: None,
            transfer: None,
            transfers: false,
            loads: 0,
            has_state: false,
            started: false,
            cramped: false,
        };
        node.peers.fill(Peer::UNKNOWN);
        node.timeline.limit_to(node.settings.history, node.settings.snapshots);
        node.set_delay(node.local_seats(), config.delay)?;
        Ok(node)
    }
}

impl Node<'_> {
    #[inline]
    pub fn peer(&self, cabinet: Cabinet) -> &Peer {
        &self.peers[cabinet.index()]
    }

    #[inline]
    pub fn peer_mut(&mut self, cabinet: Cabinet) -> &mut Peer {
        &mut self.peers[cabinet.index()]
    }

    fn channel_mut(&mut self, cabinet: Cabinet, kind: Kind) -> &mut peer::Channel {
        let peer = self.peer_mut(cabinet);
        if kind == Kind::Member { &mut peer.member } else { &mut peer.guest }
    }

    /// The last frame for which all local seats have input.
    #[inline]
    pub fn head(&self) -> Frame {
        self.peer(self.settings.cabinet).have
    }

    #[inline]
    fn has_services(&self) -> bool {
        self.transfer.is_some() || self.evidence.is_some()
    }

    fn serve(&mut self, call: &mut dyn FnMut(&mut dyn Service, &mut Node<'_>)) {
        // Evidence goes first, since a transfer may replace the state that it needs.
        if let Some(evidence) = self.evidence.take() {
            call(evidence, self);
            self.evidence = Some(evidence);
        }
        if let Some(transfer) = self.transfer.take() {
            call(transfer, self);
            self.transfer = Some(transfer);
        }
    }

    #[inline]
    fn notify_services(&mut self, machine: &mut dyn Machine) {
        if self.has_services() {
            self.serve(&mut |service, node| service.observe(node, machine));
        }
    }
}
