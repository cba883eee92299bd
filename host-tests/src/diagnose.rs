//! `tickstep diagnose`: explains a capture by running its frames again in this build.
//!
//! `locate` finds the frame, the cabinet and the fields. `inquiry` then gathers clues to the cause,
//! by experiments on the game and from the match's other files, and `verdict` weighs them.

mod bit;
pub(crate) mod command;
mod flaw;
mod inquiry;
mod locate;
mod processors;
mod rerun;
mod text;
mod verdict;
mod witness;

use crate::crosscheck::Cpu;
use crate::fields::Difference;
use crate::files;
use anyhow::{Result, anyhow};
use inquiry::Inquiry;
use rerun::Rerun;
use serde::Serialize;
use std::path::Path;
use tickstep::capture::{Capture, Summary};
use tickstep::file::Error;
use tickstep::{Cabinet, Frame, Game};
use tickstep_hal::Playable;
use witness::Witnesses;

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

/// Why two cabinets got different states from the same inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RootCause {
    /// The game depends on something outside its struct, such as a static.
    OutsideState,
    /// A field affects play, but `Serialize` or `Clone` leaves it out.
    UnsavedField,
    /// The cabinets ran different code under one version of the rules.
    OtherBuild,
    /// The same code gives another result on another processor.
    OtherProcessor,
    /// Something other than the game changed a cabinet's state.
    DamagedMemory,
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
    /// The cause to which the evidence points; `None` if it leaves several, or inputs differed.
    pub root_cause: Option<RootCause>,
    /// All that the evidence leaves.
    pub possible_causes: Vec<RootCause>,
    /// That evidence, for people.
    pub evidence: Vec<String>,
    /// True if `fields` compares two runs in this build, for lack of the cabinets' own states.
    pub fields_from_rerun: bool,
}

/// Explains the bytes of a capture.
///
/// # Errors
/// If they are damaged, newer, or not from `G` with these assets.
pub fn capture<G: Game>(file: &[u8], assets: &[u8]) -> Result<Diagnosis> {
    explain::<G>(file, assets, &Aids::default())
}

/// [`capture`], with the help of `others`: any recordings and captures, of which those of the same
/// match are used. They tell the other cabinets' builds and processors, and how the match got there.
///
/// # Errors
/// As [`capture`].
#[doc(hidden)]
pub fn capture_among<G: Playable>(
    file: &[u8],
    others: &[&[u8]],
    assets: &[u8],
) -> Result<Diagnosis> {
    explain::<G>(file, assets, &Aids { others, build: G::BUILD, runner: None })
}

/// What a diagnosis may have beside its capture.
#[derive(Default)]
struct Aids<'a> {
    others: &'a [&'a [u8]],
    /// The name of this build.
    build: Option<&'a str>,
    /// A runner crate, and the processors on which to try it.
    runner: Option<(&'a Path, &'a [Cpu])>,
}

fn explain<G: Game>(file: &[u8], assets: &[u8], aids: &Aids<'_>) -> Result<Diagnosis> {
    let mut capture = Capture::open(file)?;
    let mut diagnosis = Diagnosis::new(&capture);
    files::check::<G>(&capture.header, assets).map_err(|error| {
        match capture.header.check::<G>(assets) {
            Err(Error::OtherRules) => anyhow!(
                "{error}. It is of a desync at frame {}, captured by [{}]",
                diagnosis.frame,
                diagnosis.metadata.join(", ")
            ),
            _ => error,
        }
    })?;
    let witnesses = Witnesses::among(aids.others, &capture);
    capture.other = capture.other.or(witnesses.other_half());
    // Before any other step of the game, while its statics are as a cabinet's are after a boot.
    let flaw = flaw::find::<G>(&capture, assets)?;
    let reruns = Rerun::<G>::of_both(&capture, assets)?;
    diagnosis.locate(&capture, &reruns);
    if diagnosis.cause != Some(Cause::Input) {
        Inquiry { capture: &capture, reruns: &reruns, assets, aids }.hold(
            flaw,
            witnesses,
            &mut diagnosis,
        )?;
    }
    if capture.truncated {
        diagnosis.note("The file is cut short, so evidence may be missing.");
    }
    Ok(diagnosis)
}

impl Diagnosis {
    fn new(capture: &Capture<'_>) -> Self {
        let Summary { frame, exact, .. } = capture.summary;
        Self {
            frame,
            exact,
            cabinet: None,
            cause: None,
            inputs: Vec::new(),
            fields: Vec::new(),
            fields_frame: None,
            notes: Vec::new(),
            metadata: capture.metadata().map(files::describe).collect(),
            root_cause: None,
            possible_causes: Vec::new(),
            evidence: Vec::new(),
            fields_from_rerun: false,
        }
    }

    fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }
}
