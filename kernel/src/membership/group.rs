//! Deciding with others. Each member reports its proposal every tick and merges those that it
//! hears: excluded sets unite, an exclusion cancels a join, and the greater applicant and the later
//! frame win.

use super::{Applicant, Decision, Join, Membership, Proposal};
use crate::settings::Settings;
use crate::{Cabinet, CabinetSet, Frame};

/// No honest member could have said this.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Impossible;

/// Which epoch a report is from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Relevance {
    Present,
    /// Its sender has missed the last decision.
    Previous,
    Other,
}

impl Membership {
    /// Sorts a report. One of the present epoch is then merged: with [`exclude`](Self::exclude) for
    /// those whom it excludes, [`propose_join`](Self::propose_join), and [`count`](Self::count).
    pub fn relevance(
        &self,
        from: Cabinet,
        epoch: u32,
        proposal: &Proposal,
        confirmed: Frame,
    ) -> Result<Relevance, Impossible> {
        if epoch != self.short_epoch() {
            let previous = self.previous.is_some_and(|(previous, _)| previous == epoch);
            return Ok(if previous { Relevance::Previous } else { Relevance::Other });
        }
        let strangers = proposal.excluded - self.roster.others().without(from);
        let near = proposal.join.is_none_or(|join| join.frame.is_near(confirmed));
        if strangers.is_empty() && near { Ok(Relevance::Present) } else { Err(Impossible) }
    }

    /// Merges a join into the proposal, if nothing else is under way, and returns whether that has
    /// changed it. If its frame is confirmed here already, the later frame `fresh` is proposed.
    pub fn propose_join(
        &mut self,
        theirs: Join,
        confirmed: Frame,
        fresh: Frame,
        settings: &Settings,
    ) -> bool {
        let outside = (settings.seated - self.roster.members()).contains(theirs.applicant.cabinet);
        if !(outside && self.roster.is_settled(confirmed)) {
            return false;
        }
        let ours = self.ballot.join.unwrap_or(theirs);
        let frame = match (self.roster.stop(), ours.frame.later(theirs.frame)) {
            (Some(stop), _) => stop + 1,
            (None, frame) if frame.is_after(confirmed) => frame,
            (None, _) => fresh,
        };
        let merged = Join { applicant: ours.applicant.max(theirs.applicant), frame };
        let changed = self.ballot.join.replace(merged) != Some(merged);
        if changed {
            self.ballot.barrier.get_or_insert(frame);
            self.ballot.agreed = CabinetSet::EMPTY;
        }
        changed
    }

    /// The applicant that the proposal would name if `applicant` were merged into it.
    pub fn preferred(&self, applicant: Applicant) -> Applicant {
        self.ballot.join.map_or(applicant, |ours| ours.applicant.max(applicant))
    }

    /// An excluded cabinet of whose input this cabinet has more than `theirs` does.
    pub fn lacking_in(&self, theirs: &Proposal) -> Option<Cabinet> {
        theirs
            .excluded
            .iter()
            .find(|&cabinet| self.roster.end(cabinet).is_after(theirs.end(cabinet)))
    }

    /// Notes that `from` agrees, if it has reported this cabinet's very proposal.
    pub fn count(&mut self, from: Cabinet, theirs: &Proposal) -> bool {
        let agrees = self.is_agreeing() && *theirs == self.proposal();
        if agrees {
            self.ballot.agreed = self.ballot.agreed.with(from);
        }
        agrees
    }

    /// Ends the epoch at first hand, if every member that stays has reported the proposal.
    pub fn decide_if_agreed(&mut self, settings: &Settings) -> Option<Decision> {
        let decision =
            self.ballot.join.map_or(Decision::Drop(self.roster.excluded()), Decision::Admit);
        (self.is_agreeing() && self.awaited().is_empty()).then(|| self.decide(decision, settings))
    }

    /// Ends the present epoch at second hand, told by an active member. Nothing is decided that
    /// this cabinet has not reported at some time.
    pub fn adopt(
        &mut self,
        decided: &Proposal,
        confirmed: Frame,
        settings: &Settings,
    ) -> Result<Decision, Impossible> {
        let (roster, excluded) = (&self.roster, decided.excluded);
        let reported = match decided.join {
            Some(Join { applicant, frame }) => {
                self.ballot.barrier.is_some_and(|barrier| !barrier.is_after(frame))
                    && frame.is_near(confirmed)
                    && excluded.is_empty()
                    && (settings.seated - roster.members()).contains(applicant.cabinet)
            }
            None => {
                (excluded - roster.excluded()).is_empty()
                    && excluded.iter().all(|cabinet| roster.end(cabinet) == decided.end(cabinet))
            }
        };
        let decision = decided.join.map_or(Decision::Drop(excluded), Decision::Admit);
        reported.then(|| self.decide(decision, settings)).ok_or(Impossible)
    }

    fn decide(&mut self, decision: Decision, settings: &Settings) -> Decision {
        match decision {
            Decision::Drop(dropped) => self.drop_members(dropped, settings),
            Decision::Admit(join) => self.admit(join, settings),
        }
        decision
    }

    /// The epoch before this one, and the proposal that ended it.
    pub fn last_decision(&self) -> Option<(u32, Proposal)> {
        self.previous.map(|(epoch, decision)| match decision {
            Decision::Drop(dropped) => (epoch, self.roster.proposal(dropped, None)),
            Decision::Admit(join) => (epoch, self.roster.proposal(CabinetSet::EMPTY, Some(join))),
        })
    }

    /// The join that began this epoch.
    pub fn last_join(&self) -> Option<Join> {
        match self.previous {
            Some((_, Decision::Admit(join))) => Some(join),
            _ => None,
        }
    }
}
