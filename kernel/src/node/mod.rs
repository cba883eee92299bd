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
pub(crate) use settings::{Capacity, Rules, Settings};
pub(crate) use timeline::Rings;

use crate::wire::Kind;
use crate::wire::tag::Salt;
use crate::{Cabinet, Config, Frame, OtherMatch, Stats};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Searching,
    /// Following a match through this feeder, to watch it or to join it.
    Guest(Cabinet),
    Member,
    Halted,
    Left,
}

/// The busiest fields come first, where a Thumb processor reaches them with short instructions.
/// Small ones fill the gaps that alignment would leave.
#[repr(C)]
pub(crate) struct Node<'a> {
    pub roster: roster::Roster,
    pub phase: Phase,
    pub started: bool,
    /// Input was turned away because the oldest snapshot still needs its row.
    cramped: bool,
    /// A copy of this cabinet's own `have`, which steady play reads often.
    head: Frame,
    peers: &'a mut [Peer],
    pub timeline: timeline::Timeline<'a>,
    pub clock: clock::Clock,
    pub settings: Settings,
    pace: pace::Pace,
    pub delay: delay::Delays,
    outbox: outbox::Outbox,
    /// Whether `transfer` is lent, also while it is out being called.
    pub transfers: bool,
    /// Counts replacements of the state, for the services to notice.
    pub loads: u8,
    pub has_state: bool,
    pub lobby: lobby::Lobby,
    pub agreement: agreement::Agreement,
    pub stats: Stats,
    pub watch: watch::Watch,
    pub dispute: dispute::Dispute,
    pub parting: parting::Parting,
    pub other_match: Option<OtherMatch>,
    pub evidence: Option<&'a mut dyn Service>,
    pub transfer: Option<&'a mut dyn Service>,
}

impl<'a> Node<'a> {
    /// It is one expression, so that it can be built in place and not on the stack.
    #[inline(always)]
    pub fn new(
        rings: Rings<'a>,
        peers: &'a mut [Peer],
        settings: Settings,
        config: &Config<'_>,
        rules: &Rules,
    ) -> Self {
        let nonce = Salt(config.nonce).with(config.cabinet.number().into());
        Self {
            phase: Phase::Searching,
            clock: clock::Clock::NEW,
            pace: pace::Pace::new(rules.period, Moment::ZERO),
            timeline: timeline::Timeline::new(rings, settings.history, settings.snapshots),
            roster: roster::Roster::EMPTY,
            delay: delay::Delays::new(settings.layout.seats(settings.cabinet), config.delay),
            settings,
            head: Frame::ZERO,
            peers,
            outbox: outbox::Outbox::EMPTY,
            lobby: lobby::Lobby::new(nonce, Moment::ZERO),
            agreement: agreement::Agreement::new(Salt::NONE),
            watch: watch::Watch::new(Moment::ZERO),
            dispute: dispute::Dispute::NONE,
            parting: parting::Parting::NONE,
            stats: Stats::default(),
            other_match: None,
            evidence: None,
            transfer: None,
            transfers: false,
            loads: 0,
            has_state: false,
            started: false,
            cramped: false,
        }
    }
}

impl Node<'_> {
    /// Out of line, as its check of bounds takes more flash than a call. Steady play indexes.
    #[inline(never)]
    pub fn peer(&self, cabinet: Cabinet) -> &Peer {
        &self.peers[cabinet.index()]
    }

    #[inline(never)]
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
        debug_assert_eq!(self.head, self.peer(self.settings.cabinet).have);
        self.head
    }

    /// Notes that the inputs of `cabinet`, which may be this one, are known up to `have`.
    #[inline]
    fn set_have(&mut self, cabinet: Cabinet, have: Frame) {
        self.peers[cabinet.index()].have = have;
        if cabinet == self.settings.cabinet {
            self.head = have;
        }
    }

    #[inline]
    fn has_services(&self) -> bool {
        self.transfer.is_some() || self.evidence.is_some()
    }

    #[inline(never)]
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
