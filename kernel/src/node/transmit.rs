//! Writes the datagrams that are due.

use super::outbox::Due;
use super::playing::Match;
use super::{Node, relay};
use crate::counter::Counter;
use crate::wire::Kind;
use crate::wire::body::{Later, Writer};
use crate::wire::control::{self, Envelope, Farewell, Relay, topic};
use crate::wire::tag::Covered;
use crate::{Cabinet, CabinetSet, Destination, MAX_DATAGRAM};

type Buffer = [u8; MAX_DATAGRAM];

pub(super) struct Sent {
    pub packets: Counter,
    pub bytes: Counter,
}

impl Sent {
    pub const NOTHING: Self = Self { packets: Counter::ZERO, bytes: Counter::ZERO };

    #[inline]
    pub fn count(&mut self, len: usize) {
        self.packets.add(1);
        self.bytes.add(len as u32);
    }
}

impl Node<'_> {
    #[inline]
    pub fn may_transmit(&self) -> bool {
        !self.core.outbox.is_empty()
    }

    /// Has [`may_transmit`](Self::may_transmit) hold for a service's sake.
    #[inline]
    pub fn expect_foreign(&mut self) {
        self.core.outbox.expect_rare();
    }

    /// `None` if anything else may be due, for which there is [`transmit`](Self::transmit).
    #[inline]
    pub fn transmit_steady(&mut self, out: &mut Buffer) -> Option<(Destination, usize)> {
        let to = self.core.outbox.take_steady()?;
        let len = self.playing()?.write_steady(&self.core, to, out)?;
        self.sent.count(len);
        Some((Destination::Cabinet(to), len))
    }

    pub fn transmit(&mut self, out: &mut Buffer) -> Option<(Destination, usize)> {
        loop {
            let (due, to) = self.core.outbox.take()?;
            let written = match self.playing() {
                Some(playing) if due == Due::Steady => playing.write_steady(&self.core, to, out),
                _ => self.write_rare(due, to, out),
            };
            if let Some(len) = written {
                self.sent.count(len);
                return Some((due.destination(to), len));
            }
        }
    }

    /// `None` if the datagram has become needless since it was noted.
    pub(super) fn write_rare(&mut self, due: Due, to: Cabinet, out: &mut Buffer) -> Option<usize> {
        if matches!(due, Due::Hello | Due::Beacon | Due::Refusal) {
            return self.write_hello(due, to, out);
        }
        let (core, mut body) = (&self.core, control::body_writer(out));
        let topic = if due == Due::Farewell {
            self.write_farewell(to, &mut body);
            core.farewells.is_former(to).then_some(topic::FAREWELL)?
        } else {
            self.playing()?.write(core, due, to, &mut body)?
        };
        let (kind, len) =
            (if due == Due::Founding { Kind::Link } else { Kind::Member }, body.len());
        self.wrap(Envelope { peer: to, kind, topic }, len, out)
    }

    fn write_farewell(&self, to: Cabinet, body: &mut Writer<'_>) {
        let (core, side) = (&self.core, self.playing().map_or(CabinetSet::EMPTY, Match::side));
        let verdict = core.desyncs.last().filter(|_| core.farewells.judged().contains(to));
        body.put(&Farewell { side, verdict, cause: Later(Some(core.farewells.cause(to))) });
        // Without these it might go on with other frames than this cabinet has confirmed.
        if core.farewells.deserted().contains(to) {
            let (cabinet, base) = (core.settings.cabinet, core.peers.get(to).stream.acked());
            relay::write(core, Relay { cabinet, base }, core.engine.confirmed(), body);
        }
    }

    fn write_hello(&mut self, due: Due, to: Cabinet, out: &mut Buffer) -> Option<usize> {
        let (presence, core) = (self.presence(), &mut self.core);
        let mut hello = core.links.beacon(presence, core.delays.reach(), core.now());
        match due {
            Due::Hello => core.links.address(&mut hello, to),
            Due::Refusal => core.refusals.address(&mut hello.prefix),
            _ => {}
        }
        let (kind, settings) =
            (if due == Due::Refusal { Kind::Refusal } else { Kind::Hello }, &core.settings);
        let hooks = core.hooks().filter(|_| due != Due::Refusal);
        hello.remarks = hooks.and_then(|hooks| (hooks.remarks)(core, to));
        let first_byte = kind.first_byte(settings.cabinet);
        let len = hello.write(first_byte, &settings.terms(), &settings.tagger, out);
        (!self.has_ended()).then_some(len)
    }

    /// Puts the header and the tag around a control message's body, which ends at `len`.
    #[inline(never)]
    pub fn wrap(&mut self, envelope: Envelope, len: usize, out: &mut Buffer) -> Option<usize> {
        let core = &mut self.core;
        let channel = match envelope.kind {
            Kind::Member => &mut core.peers.get_mut(envelope.peer).channel,
            _ => core.links.channel(envelope.peer),
        };
        out[0] = envelope.kind.first_byte(core.settings.cabinet);
        out[1..5].copy_from_slice(&channel.next_sequence().to_le_bytes());
        out[5] = envelope.topic;
        core.settings.tagger.append(&Covered::salt(channel.salt()), out, len)
    }

    /// Counts a datagram that was written elsewhere.
    #[inline]
    pub fn count_sent(&mut self, len: usize) {
        self.sent.count(len);
    }
}
