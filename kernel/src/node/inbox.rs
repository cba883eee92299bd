//! Checks each datagram and passes it to the part of the protocol that it is for.

use super::machine::{Envelope, Machine};
use super::{Node, Phase};
use crate::wire::control::{self, topic};
use crate::wire::{Kind, Reject};
use crate::{Cabinet, Instant, MAX_DATAGRAM};

impl Node<'_> {
    pub(crate) fn receive(&mut self, machine: &mut dyn Machine, now: Instant, whole: &[u8]) {
        self.observe_time(now);
        let first = whole.first().filter(|_| whole.len() <= MAX_DATAGRAM);
        let outcome = match first.and_then(|&first| Kind::parse(first)) {
            Some((Kind::Steady, from)) => self.receive_steady(from, whole),
            Some((kind, from)) => self.receive_rare(machine, kind, from, whole),
            None => Err(Reject::Malformed),
        };
        let count = match outcome {
            Ok(()) => return,
            Err(Reject::Malformed) => &mut self.stats.malformed,
            Err(Reject::BadTag) => &mut self.stats.bad_tag,
            Err(Reject::Unexpected) => &mut self.stats.unexpected,
        };
        *count = count.saturating_add(1);
    }

    #[cold]
    fn receive_rare(
        &mut self,
        machine: &mut dyn Machine,
        kind: Kind,
        from: Cabinet,
        whole: &[u8],
    ) -> Result<(), Reject> {
        let outcome = match kind {
            Kind::Hello | Kind::Refusal => self.receive_hello(machine, kind, from, whole),
            _ => self.receive_control(machine, kind, from, whole),
        };
        self.notify_services(machine);
        self.outbox.ask_services = self.has_services();
        outcome
    }

    fn receive_control(
        &mut self,
        machine: &mut dyn Machine,
        kind: Kind,
        from: Cabinet,
        whole: &[u8],
    ) -> Result<(), Reject> {
        let open = self.open_peers().contains(from);
        let known = match kind {
            Kind::Member => open || self.parting.former.contains(from),
            _ => self.lobby.heard.contains(from),
        };
        if !known {
            return Err(Reject::Unexpected);
        }
        let (salt, now) = (self.channel_mut(from, kind).salt, self.clock.now);
        // Outside a match each side renews the link on its own, so a wrong tag is no fault there.
        let excuse =
            |reject| if open && kind == Kind::Member { reject } else { Reject::Unexpected };
        let checked = self.settings.seal.open(salt, 0, whole).map_err(excuse)?;
        let (header, body) =
            checked.split_first_chunk::<{ control::HEADER_LEN }>().ok_or(Reject::Malformed)?;
        let [_, sequence @ .., topic] = *header;
        let newest = self.channel_mut(from, kind).hear(u32::from_le_bytes(sequence), now);
        match (kind, topic) {
            (Kind::Guest, topic::FOUNDING) => self.receive_founding(machine, from, body),
            (Kind::Member, topic::REPORT) if !open => {
                self.remind(from, newest);
                Ok(())
            }
            (Kind::Member, ..=topic::CHAIN) if open && self.phase == Phase::Member => {
                self.watch.unheard = self.watch.unheard.without(from);
                match topic {
                    topic::FAREWELL => self.receive_farewell(machine, from, body),
                    topic::DECIDED => self.receive_decided(machine, body),
                    topic::REPORT => self.receive_report(machine, from, body, newest),
                    topic::RELAY => self.receive_relay(body),
                    topic::CHAIN => self.receive_chain(machine, from, body),
                    _ => Ok(()),
                }
            }
            // Answers are far larger than requests, and a later request has replaced this one.
            (_, topic::WANT_STATE | topic::WANT_FRAMES | topic::WANT_TESTIMONY) if !newest => {
                Ok(())
            }
            _ => {
                let (envelope, mut outcome) = (Envelope { peer: from, kind, topic }, Ok(()));
                self.serve(&mut |service, node| {
                    outcome = outcome.and(service.receive(node, machine, envelope, body));
                });
                outcome
            }
        }
    }
}
