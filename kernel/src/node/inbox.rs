//! Checks each datagram and passes it to the part that it is for.

use super::outbox::Due;
use super::playing::Break;
use super::{Node, State};
use crate::engine::App;
use crate::link::{Company, Greeting};
use crate::wire::control::{self, Envelope, Message, topic};
use crate::wire::hello::{Hello, Prefix};
use crate::wire::tag::Covered;
use crate::wire::{Kind, Reject, steady};
use crate::{Cabinet, CabinetSet, Event, MAX_DATAGRAM, Mismatch};

/// What became of a datagram.
pub(crate) enum Received<'d> {
    /// It cannot have changed anything but inputs.
    Steady,
    /// It may have changed the node's state.
    Rare,
    /// It is sound, and not for the node itself.
    Foreign(Message<'d>),
}

/// How many datagrams were dropped, by [`Reject`].
#[derive(Default)]
pub(super) struct Rejects([u32; 3]);

impl Rejects {
    pub fn of(&self, reject: Reject) -> u32 {
        self.0[reject as usize]
    }
}

impl Node<'_> {
    #[inline]
    pub fn receive<'d>(&mut self, app: &mut dyn App, whole: &'d [u8]) -> Received<'d> {
        let first = whole.first().filter(|_| whole.len() <= MAX_DATAGRAM);
        let outcome = match (first.and_then(|&first| Kind::parse(first)), &mut self.state) {
            (Some((Kind::Steady, _)), _) if whole.len() < steady::HEADER_LEN => {
                Err(Reject::Malformed)
            }
            (Some((Kind::Steady, from)), State::Playing(playing)) => {
                playing.receive_steady(&mut self.core, from, whole)
            }
            (Some((Kind::Steady, _)), _) => Err(Reject::Unexpected),
            (Some((kind, from)), _) => return self.receive_rare(app, kind, from, whole),
            (None, _) => Err(Reject::Malformed),
        };
        if let Err(reject) = outcome {
            self.count_reject(reject);
        }
        Received::Steady
    }

    #[cold]
    #[inline(never)]
    pub fn count_reject(&mut self, reject: Reject) {
        let count = &mut self.rejects.0[reject as usize];
        *count = count.saturating_add(1);
    }

    #[cold]
    #[inline(never)]
    fn receive_rare<'d>(
        &mut self,
        app: &mut dyn App,
        kind: Kind,
        from: Cabinet,
        whole: &'d [u8],
    ) -> Received<'d> {
        let outcome = match kind {
            Kind::Hello | Kind::Refusal => {
                self.receive_hello(app, kind, from, whole).map_err(Break::from)
            }
            _ => match self.open_control(kind, from, whole) {
                Ok(message) => match self.route(app, &message) {
                    Some(outcome) => outcome,
                    None => return Received::Foreign(message),
                },
                Err(reject) => Err(reject.into()),
            },
        };
        match outcome {
            Ok(()) => {}
            Err(Break::Reject(reject)) => self.count_reject(reject),
            Err(Break::Exit(exit)) => self.leave(app, exit),
        }
        Received::Rare
    }

    /// Checks a control message's sender, tag and sequence number.
    fn open_control<'d>(
        &mut self,
        kind: Kind,
        from: Cabinet,
        whole: &'d [u8],
    ) -> Result<Message<'d>, Reject> {
        let (active, now) = (self.active().contains(from), self.core.now());
        let core = &mut self.core;
        let channel = match kind {
            Kind::Member if active || core.farewells.is_former(from) => {
                &mut core.peers.get_mut(from).channel
            }
            Kind::Link if core.links.heard().contains(from) => core.links.channel(from),
            _ => return Err(Reject::Unexpected),
        };
        // Outside a match each side renews the link on its own, so a wrong tag is no fault there.
        let excuse =
            |reject| if active && kind == Kind::Member { reject } else { Reject::Unexpected };
        let checked =
            core.settings.tagger.verify(&Covered::salt(channel.salt()), whole).map_err(excuse)?;
        let (header, body) =
            checked.split_first_chunk::<{ control::HEADER_LEN }>().ok_or(Reject::Malformed)?;
        let [_, sequence @ .., topic] = *header;
        let newest = channel.hear(u32::from_le_bytes(sequence), now);
        Ok(Message { envelope: Envelope { peer: from, kind, topic }, newest, body })
    }

    /// `None` if the message is not the node's.
    fn route(&mut self, app: &mut dyn App, message: &Message<'_>) -> Option<Result<(), Break>> {
        let Envelope { peer, kind, topic } = message.envelope;
        match (kind, topic, &mut self.state) {
            (Kind::Link, topic::FOUNDING, _) => {
                Some(self.receive_founding(app, peer, message.body).map_err(Break::from))
            }
            (Kind::Member, ..=topic::CHECKSUMS, State::Playing(playing))
                if playing.roster().active().contains(peer) =>
            {
                Some(playing.receive(&mut self.core, app, message))
            }
            // A former member has not heard the news.
            (Kind::Member, topic::REPORT, _) => {
                if message.newest {
                    self.core.outbox.owe_one(Due::Farewell, peer);
                }
                Some(Ok(()))
            }
            _ => None,
        }
    }

    fn receive_hello(
        &mut self,
        app: &mut dyn App,
        kind: Kind,
        from: Cabinet,
        whole: &[u8],
    ) -> Result<(), Reject> {
        let (settings, links) = (&self.core.settings, &self.core.links);
        let (hello, mismatch) = Hello::read(whole, &settings.terms(), &settings.tagger)?;
        let own_number = from == settings.cabinet;
        if self.has_ended() || own_number && links.nonce().is_same_boot(hello.prefix.nonce) {
            return Ok(());
        }
        let fits =
            from.number() < links.capacity() && settings.cabinet.number() < hello.details.capacity;
        let mismatch = mismatch.or(own_number.then_some(Mismatch::Number));
        match mismatch.or((!fits).then_some(Mismatch::Capacity)) {
            Some(mismatch) => self.refuse(app, kind, from, &hello.prefix, mismatch),
            None if kind == Kind::Hello => self.greet(app, from, &hello),
            None => {}
        }
        Ok(())
    }

    /// A mismatch is reported only from a refusal that echoes this cabinet's nonce, so that a late
    /// hello of its own earlier life is not taken for a twin.
    fn refuse(
        &mut self,
        app: &mut dyn App,
        kind: Kind,
        cabinet: Cabinet,
        prefix: &Prefix,
        mismatch: Mismatch,
    ) {
        let members =
            self.playing().map_or(CabinetSet::EMPTY, |playing| playing.roster().members());
        let (own, core) = (self.core.settings.cabinet, &mut self.core);
        let for_me = kind == Kind::Refusal && core.links.nonce().is_same_boot(prefix.echo);
        if kind == Kind::Hello || for_me && prefix.wants_answer {
            core.refusals.prepare(prefix, kind == Kind::Hello);
            core.outbox.owe_one(Due::Refusal, own);
        }
        // Anyone can send a wrong key, so that says nothing about a member or this cabinet.
        let unproven = matches!(mismatch, Mismatch::Key | Mismatch::Protocol);
        if for_me
            && !(unproven && members.with(own).contains(cabinet))
            && core.refusals.note(cabinet, mismatch)
        {
            app.event(Event::Refused { cabinet, mismatch });
        }
    }

    fn greet(&mut self, app: &mut dyn App, from: Cabinet, hello: &Hello) {
        let company = self.shown().map_or(Company::default(), |playing| playing.company());
        let core = &mut self.core;
        if core.has_twin() && !company.playing {
            return;
        }
        let Greeting { answer, renewed, first, round_trip } =
            core.links.greet(from, hello, company, core.now());
        if answer {
            core.outbox.owe_one(Due::Hello, from);
        }
        if renewed && let State::Playing(playing) = &mut self.state {
            playing.note_unlinked(CabinetSet::of(from));
        }
        if let Some(micros) = round_trip.filter(|_| !company.active.contains(from)) {
            if let Some(joiner) = core.joiner_mut() {
                joiner.rivals.hear(from, hello.remarks);
            }
            let frames = core.pace.period().frames(micros);
            core.peers.get_mut(from).stream.timing_mut().note_hello(
                frames,
                hello.details.reach,
                first,
            );
            self.search(app);
        }
    }
}
