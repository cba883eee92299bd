//! What is due to be sent. Only that is noted; a datagram is written when it is taken, so it is
//! never stale and nothing queues up.

use super::machine::Envelope;
use super::{Node, Phase};
use crate::wire::Kind;
use crate::wire::control::{self, topic};
use crate::wire::tag::Seal;
use crate::{Cabinet, CabinetSet, Destination, MAX_DATAGRAM};

/// In the order of sending.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Errand {
    Founding,
    Steady,
    Farewell,
    Decided,
    Report,
    Relay,
    Chain,
    Hello,
    Beacon,
    Refusal,
}

impl Errand {
    const ALL: [Self; 10] = [
        Self::Founding,
        Self::Steady,
        Self::Farewell,
        Self::Decided,
        Self::Report,
        Self::Relay,
        Self::Chain,
        Self::Hello,
        Self::Beacon,
        Self::Refusal,
    ];
}

pub(crate) struct Outbox {
    /// A bit for each errand that has someone waiting.
    errands: u16,
    /// The services have been called since they last had nothing to send.
    pub ask_services: bool,
    waiting: [CabinetSet; Errand::ALL.len()],
}

impl Outbox {
    pub const EMPTY: Self =
        Self { errands: 0, ask_services: false, waiting: [CabinetSet::EMPTY; Errand::ALL.len()] };

    #[inline(never)]
    pub fn owe(&mut self, errand: Errand, to: CabinetSet) {
        self.waiting[errand as usize] = self.waiting[errand as usize] | to;
        self.errands |= u16::from(!to.is_empty()) << errand as u16;
    }

    #[inline(never)]
    pub fn owe_one(&mut self, errand: Errand, to: Cabinet) {
        self.owe(errand, CabinetSet::EMPTY.with(to));
    }

    #[inline]
    fn take(&mut self) -> Option<(Errand, Cabinet)> {
        let errand = *Errand::ALL.get(self.errands.trailing_zeros() as usize)?;
        let waiting = &mut self.waiting[errand as usize];
        let to = waiting.first()?;
        *waiting = waiting.without(to);
        if waiting.is_empty() {
            self.errands &= self.errands - 1;
        }
        Some((errand, to))
    }
}

type Buffer = [u8; MAX_DATAGRAM];

impl Node<'_> {
    #[inline]
    pub(crate) fn may_transmit(&self) -> bool {
        self.outbox.errands != 0 || self.outbox.ask_services
    }

    pub(crate) fn transmit(&mut self, out: &mut Buffer) -> Option<(Destination, usize)> {
        let datagram = loop {
            let Some((errand, to)) = self.outbox.take() else { break self.write_for_service(out)? };
            let len = match errand {
                Errand::Steady if self.open_peers().contains(to) => self.write_steady(to, out),
                _ => self.write_rare(errand, to, out),
            };
            match (errand, len) {
                (Errand::Beacon | Errand::Refusal, Some(len)) => {
                    break (Destination::Everyone, len);
                }
                (_, Some(len)) => break (Destination::Cabinet(to), len),
                (_, None) => {}
            }
        };
        self.stats.packets_sent += 1;
        self.stats.bytes_sent += datagram.1 as u64;
        Some(datagram)
    }

    /// `None` if the errand has become needless since it was noted.
    #[cold]
    fn write_rare(&mut self, errand: Errand, to: Cabinet, out: &mut Buffer) -> Option<usize> {
        let room = body_room(out);
        let open = self.phase == Phase::Member && self.open_peers().contains(to);
        let (kind, topic, left) = match errand {
            Errand::Hello | Errand::Beacon | Errand::Refusal => {
                return self.write_hello(errand, to, out);
            }
            Errand::Farewell => (Kind::Member, topic::FAREWELL, self.write_farewell(to, room)?),
            _ if !open => return None,
            Errand::Founding => (Kind::Guest, topic::FOUNDING, self.write_founding(to, room)?),
            Errand::Decided => (Kind::Member, topic::DECIDED, self.write_report(true, room)?),
            Errand::Report => (Kind::Member, topic::REPORT, self.write_report(false, room)?),
            Errand::Relay => (Kind::Member, topic::RELAY, self.write_relay(to, room)?),
            Errand::Chain => (Kind::Member, topic::CHAIN, self.write_chain(to, room)?),
            Errand::Steady => return None,
        };
        self.close_control(Envelope { peer: to, kind, topic }, left, out)
    }

    fn write_for_service(&mut self, out: &mut Buffer) -> Option<(Destination, usize)> {
        let mut written = None;
        self.serve(&mut |service, node| {
            written = written.or_else(|| service.transmit(node, body_room(out)));
        });
        self.outbox.ask_services = written.is_some();
        let (envelope, left) = written?;
        Some((Destination::Cabinet(envelope.peer), self.close_control(envelope, left, out)?))
    }

    /// Wraps a body that left `left` bytes of its room unused.
    fn close_control(
        &mut self,
        envelope: Envelope,
        left: usize,
        out: &mut Buffer,
    ) -> Option<usize> {
        let channel = self.channel_mut(envelope.peer, envelope.kind);
        let (sequence, salt) = (channel.next_sequence(), channel.salt);
        out[0] = envelope.kind.first_byte(self.settings.cabinet);
        out[1..5].copy_from_slice(&sequence.to_le_bytes());
        out[5] = envelope.topic;
        self.settings.seal.close(salt, 0, out, MAX_DATAGRAM - Seal::MAX_LEN - left)
    }
}

fn body_room(out: &mut Buffer) -> &mut [u8] {
    &mut out[control::HEADER_LEN..MAX_DATAGRAM - Seal::MAX_LEN]
}
