//! The agreement among three or more cabinets: carries reports, relays and decisions between the
//! wire and [`Membership`](crate::membership::Membership).

use super::trouble::checks;
use super::{Agreement, Break, Match};
use crate::audit::Verdict;
use crate::engine::App;
use crate::membership::{Impossible, Proposal, Relevance, Silences};
use crate::node::outbox::Due;
use crate::node::{Core, relay};
use crate::wire::Reject;
use crate::wire::body::{self, Writer};
use crate::wire::control::{Message, Relay, Report, topic};
use crate::{Cabinet, CabinetSet};

pub(super) struct Group;

impl From<Impossible> for Break {
    fn from(_: Impossible) -> Self {
        Reject::Malformed.into()
    }
}

impl Agreement for Group {
    fn culprits(&self, playing: &Match, core: &Core<'_>, silences: Silences) -> CabinetSet {
        let (roster, watch) = (playing.roster(), &playing.watch);
        let report_of = |cabinet| core.peers.get(cabinet).report;
        let members = (core.settings.cabinet, roster);
        let silent =
            watch.silent_culprits(members, silences, report_of, core.now(), &core.timeouts);
        // A newcomer that has yet to sit down never will now, and the agreement needs its word.
        let stranded = roster.arriving() & watch.unheard();
        if roster.excluded().is_empty() { silent } else { silent | stranded }
    }

    fn verdict(&self, playing: &Match, core: &Core<'_>) -> Option<Verdict> {
        let (own, others) = (core.settings.cabinet, playing.roster().active());
        playing.audit.verdict_of_group(own, others, core.engine.chain(), checks(core))
    }

    fn receive(
        &self,
        playing: &mut Match,
        core: &mut Core<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
    ) -> Result<(), Break> {
        match message.envelope.topic {
            topic::REPORT => receive_report(playing, core, app, message),
            topic::DECIDED => receive_decided(playing, core, app, message.body),
            topic::RELAY => Ok(receive_relay(playing, core, message.body)?),
            _ => Ok(()),
        }
    }

    fn write(
        &self,
        playing: &Match,
        core: &Core<'_>,
        due: Due,
        to: Cabinet,
        body: &mut Writer<'_>,
    ) -> Option<u8> {
        let membership = &playing.membership;
        let (topic, (epoch, proposal)) = match due {
            Due::Report => (topic::REPORT, (membership.short_epoch(), membership.proposal())),
            Due::Decided => (topic::DECIDED, membership.last_decision()?),
            _ => {
                let wanted = core.peers.get(to).relay;
                let last = core.peers.get(wanted.cabinet).stream.have();
                let excluded = playing.roster().excluded().contains(wanted.cabinet);
                return (excluded && relay::write(core, wanted, last, body))
                    .then_some(topic::RELAY);
            }
        };
        let judged = !(playing.roster().excluded() & core.farewells.judged()).is_empty();
        let verdict = core.desyncs.last().filter(|_| judged);
        body.put(&Report { verdict, ..playing.report(core, epoch, proposal) });
        Some(topic)
    }
}

fn receive_report(
    playing: &mut Match,
    core: &mut Core<'_>,
    app: &mut dyn App,
    message: &Message<'_>,
) -> Result<(), Break> {
    let (report, _) = body::parse::<Report<Proposal>>(message.body)?;
    let (from, theirs, epoch) =
        (message.envelope.peer, &report.proposal, playing.membership.epoch());
    let proposes = !theirs.excluded.is_empty() || theirs.join.is_some();
    playing.note_report(core, app, message, (&report, proposes));
    let relevance =
        playing.membership.relevance(from, report.epoch, theirs, core.engine.confirmed())?;
    if relevance != Relevance::Present {
        if relevance == Relevance::Previous && message.newest {
            core.outbox.owe_one(Due::Decided, from);
        }
        return Ok(());
    }
    playing.adopt_verdict(core, app, report.verdict)?;
    playing.expel(core, app, theirs.excluded)?;
    if !playing.roster().active().contains(from) || epoch != playing.membership.epoch() {
        return Ok(());
    }
    if let Some(join) = theirs.join {
        playing.propose_join(core, join, 0);
    }
    if let Some(cabinet) = playing.membership.lacking_in(theirs).filter(|_| message.newest) {
        core.peers.get_mut(from).relay = Relay { cabinet, base: theirs.end(cabinet) };
        core.outbox.owe_one(Due::Relay, from);
    }
    if playing.membership.count(from, theirs) {
        playing.decide_if_agreed(core, app);
    }
    Ok(())
}

fn receive_decided(
    playing: &mut Match,
    core: &mut Core<'_>,
    app: &mut dyn App,
    body: &[u8],
) -> Result<(), Break> {
    let (Report { epoch, proposal, .. }, _) = body::parse(body)?;
    if epoch == playing.membership.short_epoch() {
        let decision =
            playing.membership.adopt(&proposal, core.engine.confirmed(), &core.settings)?;
        playing.carry_out(core, app, decision);
    }
    Ok(())
}

fn receive_relay(playing: &mut Match, core: &mut Core<'_>, body: &[u8]) -> Result<(), Reject> {
    let (header @ Relay { cabinet, .. }, inputs) = body::parse(body)?;
    if !playing.roster().excluded().contains(cabinet) {
        return Ok(());
    }
    let (read, have) = (relay::read(core, header, inputs), core.peers.get(cabinet).stream.have());
    if have != playing.roster().end(cabinet) {
        playing.membership.exclude(cabinet, have);
        playing.report_news(core);
    }
    read
}
