//! What differs between a match of two cabinets and a larger one. Both speak the same bytes.

use super::group::Group;
use super::trouble::checks;
use super::{Break, Match};
use crate::audit::Verdict;
use crate::engine::App;
use crate::membership::Silences;
use crate::node::Core;
use crate::node::outbox::Due;
use crate::wire::Reject;
use crate::wire::body::Writer;
use crate::wire::control::{Message, Report};
use crate::{Cabinet, CabinetSet};

/// The agreement for a storage of `CABINETS`. With two, the group's is not even linked.
#[inline(always)]
pub(crate) fn agreement_for<const CABINETS: usize>(seated: CabinetSet) -> &'static dyn Agreement {
    if const { CABINETS <= 2 } || seated.len() <= 2 { &Pair } else { &Group }
}

#[expect(private_interfaces, reason = "the session only passes it on")]
pub(crate) trait Agreement: Sync {
    /// Whom to exclude for not being heard.
    fn culprits(&self, playing: &Match, core: &Core<'_>, silences: Silences) -> CabinetSet;

    /// The outcome of a dispute, once it is known.
    fn verdict(&self, playing: &Match, core: &Core<'_>) -> Option<Verdict>;

    /// Takes the proposal in a report.
    fn receive_report(
        &self,
        playing: &mut Match,
        core: &mut Core<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
        report: &Report,
    ) -> Result<(), Break>;

    /// Takes a decision or a relay.
    fn receive_other(
        &self,
        playing: &mut Match,
        core: &mut Core<'_>,
        app: &mut dyn App,
        message: &Message<'_>,
    ) -> Result<(), Break>;

    /// Writes a decision or a relay, and returns its topic.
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

    fn receive_report(
        &self,
        _: &mut Match,
        _: &mut Core<'_>,
        _: &mut dyn App,
        _: &Message<'_>,
        report: &Report,
    ) -> Result<(), Break> {
        let proposes = !report.proposal.excluded.is_empty() || report.proposal.join.is_some();
        if proposes { Err(Reject::Malformed.into()) } else { Ok(()) }
    }

    fn receive_other(
        &self,
        _: &mut Match,
        _: &mut Core<'_>,
        _: &mut dyn App,
        _: &Message<'_>,
    ) -> Result<(), Break> {
        Ok(())
    }

    fn write(&self, _: &Match, _: &Core<'_>, _: Due, _: Cabinet, _: &mut Writer<'_>) -> Option<u8> {
        None
    }
}
