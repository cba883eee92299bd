//! Gathers the clues to a desync's cause.

use super::bit::{self, Bit};
use super::flaw::{Flaw, Trial};
use super::locate::{between_cabinets, can_referee, is_followers};
use super::rerun::{Rerun, decode};
use super::verdict::{Bearing, Clues, Names};
use super::witness::{History, Machine, Witnesses};
use super::{Aids, Cause, Diagnosis, RootCause, processors};
use crate::fields::{self, Difference};
use anyhow::Result;
use tickstep::Game;
use tickstep::capture::{Capture, Side};

pub(super) struct Inquiry<'a, G> {
    pub capture: &'a Capture<'a>,
    pub reruns: &'a [Rerun<'a, G>],
    pub assets: &'a [u8],
    pub aids: &'a Aids<'a>,
}

impl<G: Game> Inquiry<'_, G> {
    /// Adds the cause to a `diagnosis` that has been located.
    pub fn hold(
        &self,
        flaw: Option<Flaw>,
        witnesses: Witnesses<'_>,
        diagnosis: &mut Diagnosis,
    ) -> Result<()> {
        let (capture, own) = (self.capture, Machine::of(self.capture));
        // Then no two runs here are alike, and one that differs from a cabinet's proves nothing.
        let is_erratic = flaw
            .as_ref()
            .is_some_and(|it| it.trial == Trial::Repeat && !it.frame.is_after(diagnosis.frame));
        let opponent = witnesses.opponent();
        let histories =
            if is_erratic { Vec::new() } else { witnesses.histories::<G>(capture, self.assets) };
        let recorders = histories.iter().map(|history| history.machine.clone());
        let other = opponent
            .into_iter()
            .chain(recorders)
            .find(|it| it.cabinet != own.cabinet)
            .unwrap_or_default();
        let referees = !is_erratic && can_referee(capture, self.reruns);
        let faulty = self.reruns.iter().find(|rerun| rerun.fault.is_some()).filter(|_| referees);
        let flaw = self
            .flaw_in(&histories)
            .or(flaw)
            .map(|flaw| (self.bearing(&flaw, faulty.map(|_| &*diagnosis.fields)), flaw));
        let is_proven = matches!(flaw, Some((Bearing::Proven, _)));
        let emulate = |runner| processors::compare(capture, self.reruns, self.assets, runner);
        let clues = Clues {
            frame: capture.summary.frame,
            own: capture.own.cabinet,
            bit: faulty.filter(|_| !is_proven).map_or(Bit::Unknown, |faulty| self.bit(faulty)),
            repeats: faulty
                .and_then(|faulty| Some((faulty.side.cabinet, self.repeats(faulty.side)?))),
            builds: self.builds(&own, &other, faulty),
            processors: Names::of([&own, &other].map(|it| (name(it), it.processor.as_deref()))),
            emulated: self.aids.runner.map(emulate).transpose()?,
            flaw,
        };
        (diagnosis.possible_causes, diagnosis.evidence) = clues.weigh();
        diagnosis.root_cause = diagnosis
            .possible_causes
            .first()
            .copied()
            .filter(|_| diagnosis.possible_causes.len() == 1);
        if let (Some(RootCause::OutsideState | RootCause::UnsavedField), Some((_, flaw))) =
            (diagnosis.root_cause, clues.flaw)
        {
            self.blame_game(flaw, diagnosis);
        }
        if diagnosis.root_cause == Some(RootCause::OtherBuild) && diagnosis.fields.is_empty() {
            diagnosis.note("To name the fields, run diagnose again in the other side's build.");
        }
        if let (Some(here), Some(there)) = (self.aids.build, own.build())
            && here != there
        {
            diagnosis.note(format!(
                "This command is of build {here:?}, and the capture of build {there:?}."
            ));
        }
        Ok(())
    }

    /// A run from the checkpoint reproduces one side, and a run from long before, which has the same
    /// saved state at the checkpoint, another.
    fn flaw_in(&self, histories: &[History]) -> Option<Flaw> {
        let frame = self.capture.summary.frame;
        let fresh = self.reruns.iter().find(|rerun| rerun.fault.is_none())?.state_at(frame)?;
        let lived =
            histories.iter().filter_map(|history| decode::<G>(history.state.as_ref()?).ok());
        let fields = lived.map(|lived| fields::diff(&lived, fresh)).find(|it| !it.is_empty())?;
        Some(Flaw { trial: Trial::History, frame, fields })
    }

    /// `refereed` is how the faulty cabinet differed from this build, if that means anything.
    fn bearing(&self, flaw: &Flaw, refereed: Option<&[Difference]>) -> Bearing {
        let between = between_cabinets(self.reruns).map(|(_, fields)| fields);
        let name = |field: &Difference| field.path.replace(|it: char| it.is_ascii_digit(), "");
        let overlaps = |fields: &[Difference]| {
            fields.iter().any(|one| flaw.fields.iter().any(|it| name(it) == name(one)))
        };
        match between.as_deref().or(refereed).filter(|fields| !fields.is_empty()) {
            Some(fields) if !overlaps(fields) => Bearing::Unrelated,
            _ if flaw.frame == self.capture.summary.frame => Bearing::Proven,
            Some(_) => Bearing::Fitting,
            None if is_followers(self.capture) => Bearing::Fitting,
            None => Bearing::Unknown,
        }
    }

    fn bit(&self, faulty: &Rerun<'_, G>) -> Bit {
        let (summary, checkpoint) = (self.capture.summary, self.capture.checkpoint);
        let before = faulty.ran(summary.frame - 1).map_or(checkpoint.checksum, |ran| ran.checksum);
        if summary.exact {
            bit::find(faulty, summary.frame, before, self.assets)
        } else {
            Bit::Unknown
        }
    }

    /// Whether the faulty cabinet got the same result when it ran the frames again for its evidence.
    /// If so it kept the state of the bad frame, and otherwise its newest.
    fn repeats(&self, faulty: Side<'_>) -> Option<bool> {
        let bad = Some(self.capture.summary).filter(|it| it.exact)?.frame;
        let kept_bad = |side: Side<'_>| {
            let played_on = side.frames().any(|(frame, ..)| frame.is_after(bad));
            side.diverged.filter(|_| played_on).map(|(frame, _)| frame == bad)
        };
        // Some games have no room to run frames again, and then no cabinet keeps that state.
        let none_can = self
            .reruns
            .iter()
            .all(|rerun| rerun.side.diverged.is_none_or(|(frame, _)| frame != bad));
        kept_bad(faulty).filter(|_| !none_can)
    }

    /// Where the other side's is unknown, this build stands in for it if it reproduces that side.
    fn builds(&self, own: &Machine, other: &Machine, faulty: Option<&Rerun<'_, G>>) -> Names {
        let stands_in = self.capture.other.is_some()
            && faulty.is_some_and(|it| Some(it.side.cabinet) == own.cabinet);
        let theirs = match (other.build(), self.aids.build) {
            (None, Some(here)) if stands_in && own.build() != Some(here) => {
                ("this command, which reproduces the other side,".into(), Some(here))
            }
            (build, _) => (name(other), build),
        };
        Names::of([(name(own), own.build()), theirs])
    }

    /// No cabinet is wrong, so the vote names one, and a run here is no measure for its fields.
    fn blame_game(&self, flaw: Flaw, diagnosis: &mut Diagnosis) {
        let summary = self.capture.summary;
        let outvoted =
            self.reruns.iter().map(|it| it.side.cabinet).find(|&it| summary.odd.contains(it));
        (diagnosis.frame, diagnosis.exact) = (summary.frame, summary.exact);
        (diagnosis.cabinet, diagnosis.cause) =
            (outvoted.or(summary.odd.first()), Some(Cause::Simulation));
        let between = between_cabinets(self.reruns)
            .filter(|(frame, _)| !frame.is_after(flaw.frame) || flaw.frame != summary.frame);
        diagnosis.fields_from_rerun = between.is_none();
        let (frame, fields) = between.unwrap_or((flaw.frame, flaw.fields));
        (diagnosis.fields_frame, diagnosis.fields) = (Some(frame), fields);
        diagnosis.notes.clear();
        if is_followers(self.capture) {
            let own = self.capture.own.cabinet;
            diagnosis.note(format!(
                "Cabinet {own} was joining or watching, so no other cabinet has a capture."
            ));
        }
    }
}

fn name(machine: &Machine) -> String {
    machine.cabinet.map_or("the other side".into(), |cabinet| format!("cabinet {cabinet}"))
}
