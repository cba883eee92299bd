//! Making, renewing and keeping a link.

use super::{Links, Nonce};
use crate::pace::Moment;
use crate::salt::Salt;
use crate::wire::hello::{Details, Hello, Prefix, Presence};
use crate::{Cabinet, CabinetSet};

/// What the handshake needs to know of this cabinet's match.
#[derive(Clone, Copy, Default)]
pub(crate) struct Company {
    pub playing: bool,
    /// The other members that it has not excluded.
    pub active: CabinetSet,
    pub silent: CabinetSet,
    /// Those who are still to be told of the founding over their present link.
    pub cofounders: CabinetSet,
}

/// What a hello has led to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Greeting {
    pub answer: bool,
    /// Its sender has begun a new link.
    pub renewed: bool,
    /// It is the first to prove the link.
    pub first: bool,
    /// In microseconds, if the hello is new and echoes this cabinet's nonce.
    pub round_trip: Option<i32>,
}

impl Links<'_> {
    /// A hello to everyone, which lacks all that belongs to one link.
    pub fn beacon(&self, presence: Presence, reach: u8, now: Moment) -> Hello {
        let (stamp, capacity) = (now.stamp(), self.capacity());
        Hello {
            prefix: Prefix { wants_answer: true, nonce: self.nonce.0, echo: 0 },
            details: Details { sequence: 0, stamp, stamp_echo: 0, presence, reach, capacity },
            remarks: None,
        }
    }

    /// Turns a beacon into a hello to one cabinet.
    pub fn address(&mut self, Hello { prefix, details, .. }: &mut Hello, to: Cabinet) {
        prefix.wants_answer = !self.linked.contains(to);
        let link = self.link_mut(to);
        prefix.nonce |= u64::from(link.generation);
        prefix.echo = link.nonce.0;
        details.sequence = link.channel.next_sequence();
        details.stamp_echo = details.stamp.wrapping_add(link.stamp_offset);
    }

    /// Takes a hello whose terms are this cabinet's own.
    pub fn greet(
        &mut self,
        from: Cabinet,
        hello: &Hello,
        company: Company,
        now: Moment,
    ) -> Greeting {
        let (Hello { prefix, details, .. }, mut greeting) = (hello, Greeting::default());
        self.legacy = self.legacy.with_if(from, !details.presence.has(Presence::CURRENT));
        self.bare = self.bare.with_if(from, !details.presence.has(Presence::TRANSFERS));
        self.plain = self.plain.with_if(from, !details.presence.has(Presence::LINE));
        let (own, boot) = (self.own, self.nonce.0);
        let (heard, linked) = (self.heard.contains(from), self.linked.contains(from));
        let link = self.link_mut(from);
        let (own_nonce, known) = (boot | u64::from(link.generation), link.nonce.0);
        let (round_trip, same_boot) =
            (now.echo(details.stamp_echo), link.nonce.is_same_boot(prefix.nonce));
        // After a reboot with the same nonce, only its stamp gives away an answer to the last life.
        let proven = prefix.echo == own_nonce && (linked || round_trip.is_some());
        let renewed = same_boot && prefix.nonce.wrapping_sub(known) as i16 > 0;
        let beacon = prefix.echo == 0;
        // What is left of the handshake with a member needs no answer. A cofounder's hello may be
        // from a later boot with the same nonce, whose clock must not get into the founding.
        let settled = (company.active - company.silent) | company.cofounders;
        let needless = same_boot && settled.contains(from);
        // After a reboot with the same nonce, this would give it the salt of its earlier life.
        let outdated = beacon && !linked && details.presence.members.contains(own);
        if needless || outdated {
            return greeting;
        }
        // An unproven hello may be anybody's replay, so it never replaces a link.
        if linked && !(proven && (prefix.nonce == known || renewed)) {
            // It may have given the link up, and from a match it would hear nothing unasked.
            greeting.answer = same_boot && company.playing && prefix.wants_answer;
            return greeting;
        }
        if !linked || renewed {
            // A beacon goes to all, so it lacks the generation of this link.
            let nonce = if beacon && same_boot && heard { known } else { prefix.nonce };
            let (low, high) = if own < from { (own_nonce, nonce) } else { (nonce, own_nonce) };
            link.nonce = Nonce(nonce);
            link.channel.renew(Salt(low).with(0).with(high), details.sequence, now);
        } else if !link.channel.hear(details.sequence, now) {
            return greeting;
        }
        link.stamp_offset = details.stamp.wrapping_sub(now.stamp());
        link.presence = details.presence;
        self.heard = self.heard.with(from);
        if proven {
            self.linked = self.linked.with(from);
        }
        Greeting {
            answer: prefix.wants_answer || company.playing && details.presence.members.is_empty(),
            renewed,
            first: !linked,
            round_trip: proven.then_some(round_trip.unwrap_or(0)),
        }
    }
}
