//! What differs between a match of two cabinets and a larger one. Both speak the same bytes.

use super::group::Group;
use super::trouble::checks;
use super::{Break, Match};
use crate::audit::Verdict;
use crate::engine::App;
use crate::membership::Silences;
use crate::node::Core;
use crate::node::outbox::Due;
use crate::wire::body::{self, Writer};
use crate::wire::control::{Message, NoProposal, Report, topic};
use crate::{Cabinet, CabinetSet};

/// The agreement for a storage of `CABINETS`. With two, the group's is not even linked. The
/// outer reference makes it one word of RAM.
#[inline(always)]
pub(crate) fn agreement_for<const CABINETS: usize>(
    seated: CabinetSet,
) -> &'static &'static dyn Agreement {
    if const { CABINETS <= 2 } || seated.len() <= 2 {
        &(&Pair as &dyn Agreement)
    } else {
        &(&Group as &dyn Agreement)
    }
}

#[expect(private_interfaces, reason = "the session only passes it on")]
pub(crate) trait Agreement: Sync {
    /// Whom to exclude for not being heard.
    fn culprits(&self, playing: &Match, core: &Core<'_>, silences: Silences) -> CabinetSet;

    /// The outcome of a dispute, once it is known.
    fn verdict(&self, playing: &Match, core: &Core<'_>) -> Option<Verdict>;

    /// Takes a report, a decision or a relay.
    fn receive(
        &self,
        playing: &mut Match,
        core: &mut Core<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
    ) -> Result<(), Break>;

    /// Writes a report, a decision or a relay, and returns its topic.
    fn write(
        &self,
        playing: &Match,
        core: &Core<'_>,
        due: Due,
        to: Cabinet,
        body: &mut Writer<'_>,
    ) -> Option<u8>;
}

/// Each of two cabinets decides alone, so neither sends a proposal, a decision or a relay.
struct Pair;

impl Agreement for Pair {
    fn culprits(&self, _: &Match, _: &Core<'_>, silences: Silences) -> CabinetSet {
        silences.overdue()
    }

    fn verdict(&self, playing: &Match, core: &Core<'_>) -> Option<Verdict> {
        playing.audit.verdict_of_pair(core.settings.cabinet, checks(core))
    }

    fn receive(
        &self,
        playing: &mut Match,
        core: &mut Core<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
    ) -> Result<(), Break> {
        if message.envelope.topic == topic::REPORT {
            let (report, _) = body::parse::<Report<NoProposal>>(message.body)?;
            playing.note_report(core, app, message, (&report, false));
        }
        Ok(())
    }

    fn write(
        &self,
        playing: &Match,
        core: &Core<'_>,
        due: Due,
        _: Cabinet,
        body: &mut Writer<'_>,
    ) -> Option<u8> {
        body.put(&playing.report(core, playing.membership.short_epoch(), NoProposal));
        (due == Due::Report).then_some(topic::REPORT)
    }
}
