//! Finds the frame, the cabinet and the fields.

use super::rerun::Rerun;
use super::{Cause, Diagnosis};
use crate::fields::{self, Difference};
use tickstep::capture::Capture;
use tickstep::{Frame, FrameInputs, Game, SeatSet};

impl Diagnosis {
    /// The `reruns` are in the order of the vote, the outvoted first.
    pub(super) fn locate<G: Game>(&mut self, capture: &Capture<'_>, reruns: &[Rerun<'_, G>]) {
        let faulty = reruns.iter().filter_map(|rerun| Some((rerun.fault?, rerun)));
        let faulty = faulty.min_by_key(|(fault, _)| fault.bad);
        match (reruns, faulty) {
            ([suspect, witness], _)
                if suspect
                    .parts_from(witness)
                    .is_some_and(|parting| faulty.is_none_or(|(fault, _)| parting < fault.bad)) =>
            {
                self.blame_inputs(suspect, witness);
            }
            (_, Some((fault, rerun))) if can_referee(capture, reruns) => {
                (self.frame, self.exact) = fault.frame(capture);
                (self.cabinet, self.cause) = (Some(rerun.side.cabinet), Some(Cause::Simulation));
                self.compare_states(rerun, rerun);
            }
            (_, Some(_)) => self.follow_vote(capture, reruns),
            _ => self.acquit(capture),
        }
    }

    /// This build cannot say who was right.
    fn follow_vote<G: Game>(&mut self, capture: &Capture<'_>, reruns: &[Rerun<'_, G>]) {
        (self.cabinet, self.cause) = (capture.summary.odd.first(), Some(Cause::Simulation));
        let named = reruns.iter().find(|rerun| Some(rerun.side.cabinet) == self.cabinet);
        match (between_cabinets(reruns), named) {
            (Some((frame, fields)), _) => {
                self.cabinet = Some(reruns[0].side.cabinet);
                (self.fields_frame, self.fields) = (Some(frame), fields);
            }
            (None, Some(named)) => self.compare_states(named, named),
            (None, None) => {}
        }
        self.note("This build reproduces neither cabinet, so the vote decides who is named.");
    }

    fn blame_inputs<G: Game>(&mut self, suspect: &Rerun<'_, G>, witness: &Rerun<'_, G>) {
        (self.cabinet, self.cause) = (Some(suspect.side.cabinet), Some(Cause::Input));
        let mut frames = suspect.frames.iter().zip(&witness.frames);
        if let Some((actual, expected)) = frames.find(|(one, other)| one.inputs != other.inputs) {
            (self.frame, self.exact) = (actual.frame, true);
            self.inputs = input_differences(&expected.inputs, &actual.inputs);
        }
        self.compare_states(witness, suspect);
        self.note("A re-run cannot tell which input was pressed; the vote decides who is named.");
    }

    /// Compares the state that `faulty` captured with what the inputs of `right` lead to.
    fn compare_states<G: Game>(&mut self, right: &Rerun<'_, G>, faulty: &Rerun<'_, G>) {
        let Some((frame, actual)) = &faulty.diverged else {
            return self.note("The capture holds no readable state of that cabinet.");
        };
        let Some(expected) = right.state_at(*frame) else {
            return self.note("The inputs in the capture do not reach that cabinet's state.");
        };
        (self.fields, self.fields_frame) = (fields::diff(expected, actual), Some(*frame));
        if self.fields.is_empty() {
            self.note(format!("By frame {frame} its state was right again."));
        }
    }

    /// Every half that the capture has is reproduced.
    fn acquit(&mut self, capture: &Capture<'_>) {
        let own = capture.own.cabinet;
        if capture.other.is_some() {
            self.note("Both cabinets match this build in all the frames that were kept.");
        } else if is_followers(capture) {
            self.cabinet = Some(own);
            self.note(format!(
                "Cabinet {own} was joining or watching, so no other cabinet has a capture. From the \
                 state that it was sent, this build gets what it got, and the match got something else."
            ));
        } else {
            self.cabinet = capture.summary.odd.without(own).first();
            self.note(format!(
                "Cabinet {own} matches this build, and the other side's half is missing. \
                 Diagnose the other cabinet's capture."
            ));
        }
    }
}

/// Whether this build reproduces the frames on which all agreed, and one side if there are two.
pub(super) fn can_referee<G>(capture: &Capture<'_>, reruns: &[Rerun<'_, G>]) -> bool {
    let mut faults = reruns.iter().filter_map(|rerun| rerun.fault);
    let agreed = capture.summary.frame.since(capture.checkpoint.frame) - 1;
    faults.clone().count() < 2 && faults.all(|fault| fault.bad as i32 > agreed)
}

/// A cabinet that follows a match stops at the first frame that differs, and asks nobody.
pub(super) fn is_followers(capture: &Capture<'_>) -> bool {
    capture.other.is_none()
        && capture.summary.odd.iter().eq([capture.own.cabinet])
        && capture.own.frames().last().is_some_and(|(frame, ..)| frame == capture.summary.frame)
}

/// How the outvoted cabinet's state differs from the other's, if both kept that of one frame.
pub(super) fn between_cabinets<G: Game>(
    reruns: &[Rerun<'_, G>],
) -> Option<(Frame, Vec<Difference>)> {
    let [odd, other] = reruns else { return None };
    let ((frame, actual), (at, expected)) = (odd.diverged.as_ref()?, other.diverged.as_ref()?);
    (frame == at).then(|| (*frame, fields::diff(expected, actual))).filter(|(_, it)| !it.is_empty())
}

fn input_differences(expected: &FrameInputs, actual: &FrameInputs) -> Vec<Difference> {
    let show = |bits: Option<u128>| bits.map_or("no seat".into(), |bits| format!("{bits:#x}"));
    let seats: SeatSet = expected.seats() | actual.seats();
    let differing =
        seats.iter().filter(|&seat| expected.packed_wide(seat) != actual.packed_wide(seat));
    differing
        .map(|seat| Difference {
            path: format!("inputs[{seat}]"),
            expected: show(expected.packed_wide(seat)),
            actual: show(actual.packed_wide(seat)),
        })
        .collect()
}
