//! `tickstep diagnose`: explains a capture by running its frames again in this build.

mod rerun;

use crate::fields::{self, Difference};
use crate::files;
use anyhow::{Context, Result};
use rerun::Rerun;
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;
use tickstep::capture::{Capture, Summary};
use tickstep::{Cabinet, Frame, FrameInputs, Game, SeatSet};

/// A state that has run wild differs everywhere; people need only the beginning.
const MAX_FIELDS_SHOWN: usize = 40;

/// Explains a desync from its capture.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    /// The capture (.tsc)
    file: PathBuf,
    /// The game's read-only assets, if it has any
    #[arg(long, value_name = "FILE")]
    pub assets: Option<PathBuf>,
}

/// What differed first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cause {
    /// The cabinets ran a frame with different inputs or seats.
    Input,
    /// A cabinet got another state than this build does from the same inputs.
    Simulation,
}

/// What a capture shows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The first bad frame.
    pub frame: Frame,
    /// False if the evidence only brackets the fault, and `frame` is one end of the bracket.
    pub exact: bool,
    /// The cabinet that went wrong, if the evidence can tell.
    pub cabinet: Option<Cabinet>,
    /// What differed; unknown if the capture lacks the faulty cabinet's half.
    pub cause: Option<Cause>,
    /// Where inputs are the cause, those of `frame` that differ.
    pub inputs: Vec<Difference>,
    /// How the faulty cabinet's state differed from the right one.
    pub fields: Vec<Difference>,
    /// The frame of that state, which may be later than `frame`; `None` if none was captured.
    pub fields_frame: Option<Frame>,
    /// What else a reader should know.
    pub notes: Vec<String>,
    /// The file's metadata, for people.
    pub metadata: Vec<String>,
}

/// Explaining a desync is no failed check, so this returns true.
pub(crate) fn run<G: Game>(args: Args, json: bool) -> Result<bool> {
    let (file, assets) = (files::read(&args.file)?, files::assets(&args.assets)?);
    let diagnosis =
        capture::<G>(&file, &assets).with_context(|| args.file.display().to_string())?;
    files::print(&diagnosis, json)?;
    Ok(true)
}

/// Explains the bytes of a capture.
///
/// # Errors
/// If they are damaged, newer, or not from `G` with these assets.
pub fn capture<G: Game>(file: &[u8], assets: &[u8]) -> Result<Diagnosis> {
    let capture = Capture::open(file)?;
    files::check::<G>(&capture.header, assets)?;
    let Summary { frame, exact, odd, .. } = capture.summary;
    let mut diagnosis = Diagnosis {
        frame,
        exact,
        cabinet: None,
        cause: None,
        inputs: Vec::new(),
        fields: Vec::new(),
        fields_frame: None,
        notes: Vec::new(),
        metadata: capture.metadata().map(files::describe).collect(),
    };
    let mut reruns = vec![Rerun::<G>::new(&capture, capture.own, capture.other, assets)?];
    if let Some(other) = capture.other {
        reruns.push(Rerun::new(&capture, other, Some(capture.own), assets)?);
    }
    // Where the evidence is even, the vote decides.
    reruns.sort_by_key(|rerun| !odd.contains(rerun.side.cabinet));
    let faulty = reruns.iter().filter_map(|rerun| Some((rerun.fault?, rerun)));
    let faulty = faulty.min_by_key(|(fault, _)| fault.bad);
    match (&reruns[..], faulty) {
        ([suspect, witness], _)
            if suspect
                .parts_from(witness)
                .is_some_and(|parting| faulty.is_none_or(|(fault, _)| parting < fault.bad)) =>
        {
            diagnosis.blame_inputs(suspect, witness);
        }
        (_, Some((fault, rerun))) => {
            (diagnosis.frame, diagnosis.exact) = fault.frame(&capture);
            diagnosis.blame_simulation(rerun, &reruns);
        }
        _ => diagnosis.acquit(&capture),
    }
    if capture.truncated {
        diagnosis.note("The file is cut short, so evidence may be missing.");
    }
    Ok(diagnosis)
}

impl Diagnosis {
    fn note(&mut self, note: &str) {
        self.notes.push(note.into());
    }

    fn blame_simulation<G: Game>(&mut self, faulty: &Rerun<'_, G>, all: &[Rerun<'_, G>]) {
        (self.cabinet, self.cause) = (Some(faulty.side.cabinet), Some(Cause::Simulation));
        self.compare_states(faulty, faulty);
        if all.len() > 1 && all.iter().all(|rerun| rerun.fault.is_some()) {
            self.note(
                "This build reproduces neither cabinet, so the game depends on something outside \
                 its serialised state or on the processor. Run synctest and crosscheck.",
            );
        }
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
            self.notes.push(format!("By frame {frame} its state was right again."));
        }
    }

    /// Every half that the capture has is reproduced.
    fn acquit(&mut self, capture: &Capture<'_>) {
        if capture.other.is_some() {
            return self.note("Both cabinets match this build in all the frames that were kept.");
        }
        let own = capture.own.cabinet;
        self.cabinet = capture.summary.odd.without(own).first();
        self.notes.push(format!(
            "Cabinet {own} matches this build, and the other side's half is missing. \
             Diagnose the other cabinet's capture."
        ));
    }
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

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.metadata.is_empty() {
            writeln!(f, "captured by {}", self.metadata.join(", "))?;
        }
        let who = self.cabinet.map_or("a cabinet".into(), |cabinet| format!("cabinet {cabinet}"));
        let what = match self.cause {
            Some(Cause::Input) => "had other inputs",
            Some(Cause::Simulation) => "got another state from the same inputs",
            None => "disagreed",
        };
        writeln!(f, "{}frame {}: {who} {what}", if self.exact { "" } else { "near " }, self.frame)?;
        self.inputs.iter().try_for_each(|input| writeln!(f, "  {}", input.line(&who)))?;
        if let Some(frame) = self.fields_frame.filter(|_| !self.fields.is_empty()) {
            writeln!(f, "fields at frame {frame}:")?;
        }
        for field in self.fields.iter().take(MAX_FIELDS_SHOWN) {
            writeln!(f, "  {}", field.line(&who))?;
        }
        if self.fields.len() > MAX_FIELDS_SHOWN {
            writeln!(f, "  and {} more, listed by --json", self.fields.len() - MAX_FIELDS_SHOWN)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
