//! What the parts keep about each other member.

use crate::audit::Check;
use crate::engine::Chain;
use crate::link::Channel;
use crate::membership::{Blame, LastReport};
use crate::stream::{Stream, Timing};
use crate::wire::control::Relay;
use crate::{Cabinet, CabinetSet, Frame};
use core::ops::{Index, IndexMut};

/// Made anew whenever the cabinet becomes a fellow member. The channel serves for farewells and
/// evidence after that has ended.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Peer {
    pub(super) stream: Stream,
    pub(super) check: Check,
    pub(super) channel: Channel,
    pub(super) report: LastReport,
    pub(super) blame: Blame,
    /// The inputs of an excluded cabinet that it last said it lacks.
    pub(super) relay: Relay,
}

impl Peer {
    /// All zeros, so that a static storage costs no flash.
    pub const BLANK: Self = Self {
        stream: Stream::BLANK,
        check: Check::new(Frame::ZERO),
        channel: Channel::BLANK,
        report: LastReport::NONE,
        blame: Blame::NONE,
        relay: Relay { cabinet: Cabinet::new(0), base: Frame::ZERO },
    };

    /// The last frame that may be confirmed, as far as this member goes.
    #[inline]
    pub(super) fn limit(&self, chain: &Chain<'_>) -> Frame {
        self.stream.have().earlier(self.check.limit(chain))
    }
}

/// By cabinet. Steady play indexes it; rare paths call [`get`](Self::get), which takes less flash.
pub(super) struct Peers<'a>(&'a mut [Peer]);

impl<'a> Peers<'a> {
    pub fn new(peers: &'a mut [Peer]) -> Self {
        Self(peers)
    }

    #[inline(never)]
    pub fn get(&self, cabinet: Cabinet) -> &Peer {
        &self[cabinet]
    }

    #[inline(never)]
    pub fn get_mut(&mut self, cabinet: Cabinet) -> &mut Peer {
        &mut self[cabinet]
    }

    /// Tells every estimate that this cabinet's delay has changed.
    pub fn unsettle(&mut self) {
        self.0.iter_mut().for_each(|peer| peer.stream.timing_mut().unsettle());
    }

    #[inline(never)]
    fn most(&self, among: CabinetSet, of: fn(&Timing) -> i32) -> i32 {
        among.iter().fold(0, |most, cabinet| most.max(of(self.get(cabinet).stream.timing())))
    }

    pub fn slowest_round_trip(&self, among: CabinetSet) -> i32 {
        self.most(among, Timing::round_trip)
    }

    /// In percent.
    pub fn worst_loss(&self, among: CabinetSet) -> i32 {
        self.most(among, |timing| timing.loss_percent().into())
    }

    pub fn needed_reach(&self, among: CabinetSet) -> i32 {
        self.most(among, Timing::needed_reach)
    }
}

impl Index<Cabinet> for Peers<'_> {
    type Output = Peer;

    #[inline]
    fn index(&self, cabinet: Cabinet) -> &Peer {
        &self.0[cabinet.index()]
    }
}

impl IndexMut<Cabinet> for Peers<'_> {
    #[inline]
    fn index_mut(&mut self, cabinet: Cabinet) -> &mut Peer {
        &mut self.0[cabinet.index()]
    }
}
