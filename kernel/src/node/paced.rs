//! What a line does to the node: it takes datagrams when it has room for them, not when they are
//! due. None of this is linked unless a line is lent.

use super::outbox::{Due, Outbox};
use super::{Node, State};
use crate::pace::Moment;
use crate::wire::Reject;
use crate::{Cabinet, CabinetSet, Destination, Frame, MAX_DATAGRAM};

type Buffer = [u8; MAX_DATAGRAM];

/// What was due of some kinds when the last round of them ended. Most are due again at every tick,
/// so without rounds a slow line would never get past the first.
pub(crate) struct Round {
    kinds: &'static [Due],
    left: Outbox,
    /// Each round begins with another cabinet, since a full queue drops the end of a burst.
    start: u8,
}

impl Round {
    pub const CONTROL: Self = {
        use Due::*;
        Self::of(&[Founding, Farewell, Decided, Report, Relay, Checksums, Beacon, Refusal])
    };
    /// A beacon is not among them, as after a hello to each it might always find the queue full.
    pub const HELLOS: Self = Self::of(&[Due::Hello]);

    const fn of(kinds: &'static [Due]) -> Self {
        Self { kinds, left: Outbox::EMPTY, start: 0 }
    }

    #[inline(never)]
    fn take(&mut self) -> Option<(Due, Cabinet)> {
        self.left.take_by(|waiting| waiting.first_from(self.start))
    }
}

impl Node<'_> {
    /// Returns a number that is new at every boot.
    pub fn note_own_line(&mut self) -> u16 {
        self.core.links.note_own_line();
        self.core.links.boot_salt().with(0).0 as u16
    }

    /// Those who are known to have no line.
    pub fn plain(&self) -> CabinetSet {
        self.core.links.plain()
    }

    /// Those who have a line, and are or were fellow members, or have been greeted.
    pub fn lined(&self) -> CabinetSet {
        (self.core.links.heard() | self.active() | self.core.farewells.former()) - self.plain()
    }

    /// The members of the matches that it is in or has a link to, without itself.
    pub fn acquaintances(&self) -> CabinetSet {
        let links = &self.core.links;
        let strangers = links.linked() - self.active();
        let all = strangers.iter().fold(self.active(), |all, other| all | links.match_of(other));
        all.without(self.core.settings.cabinet)
    }

    /// The members from whom a datagram is to be expected at every tick.
    pub fn regulars(&self) -> CabinetSet {
        self.playing().map_or(CabinetSet::EMPTY, |playing| playing.regulars())
    }

    /// To any active member, in microseconds.
    pub fn slowest_round_trip(&self) -> i32 {
        self.core.pace.period().duration(self.core.peers.slowest_round_trip(self.active()))
    }

    pub fn has_overslept(&self) -> bool {
        self.core.pace.has_overslept(self.core.now())
    }

    pub fn ticks_per_second(&self) -> i32 {
        self.core.pace.period().per_second()
    }

    /// Has the deadline come no later than `at`, and then something to transmit.
    pub fn transmit_by(&mut self, at: Moment) {
        self.core.pace.wake_by(at);
        self.expect_foreign();
    }

    /// The last frame for which it has its own input.
    pub fn head(&self) -> Frame {
        self.playing().map_or(Frame::ZERO, |playing| playing.head())
    }

    pub fn owes_steady(&self) -> bool {
        self.core.outbox.owes(Due::Steady)
    }

    pub fn owes_founding(&self, round: &Round) -> bool {
        self.core.outbox.owes(Due::Founding) || round.left.owes(Due::Founding)
    }

    pub fn take_all_steady(&mut self) -> CabinetSet {
        self.core.outbox.take_all_steady()
    }

    /// Whether anything but steady datagrams may have become due since the last call.
    pub fn take_expectation(&mut self) -> bool {
        self.core.outbox.take_expectation()
    }

    pub fn write_steady(&self, to: Cabinet, out: &mut Buffer) -> Option<usize> {
        self.playing()?.write_steady(&self.core, to, out)
    }

    pub fn write_broadcast(&self, to: CabinetSet, out: &mut Buffer) -> Option<usize> {
        self.playing()?.write_broadcast(&self.core, to, out)
    }

    #[inline(never)]
    pub fn receive_broadcast(&mut self, from: Cabinet, whole: &[u8]) -> Result<(), Reject> {
        let State::Playing(playing) = &mut self.state else { return Err(Reject::Unexpected) };
        playing.receive_broadcast(&mut self.core, from, whole)
    }

    /// The next datagram of `round`, which begins anew when it is over.
    pub fn write_next(
        &mut self,
        round: &mut Round,
        out: &mut Buffer,
    ) -> Option<(Destination, usize)> {
        loop {
            let (due, to) = round.take().or_else(|| {
                round.left.take_over(&mut self.core.outbox, round.kinds);
                round.take().inspect(|&(_, to)| round.start = to.number() + 1)
            })?;
            if let Some(len) = self.write_rare(due, to, out) {
                return Some((due.destination(to), len));
            }
        }
    }
}
