//! Weighs the clues. It settles on one cause only if a clue speaks for that and none for another.

use super::RootCause::{
    self, DamagedMemory, OtherBuild, OtherProcessor, OutsideState, UnsavedField,
};
use super::bit::Bit;
use super::flaw::{Flaw, Trial};
use super::processors::Emulated;
use tickstep::{Cabinet, Frame};

/// A rule that is off by one often differs in one bit too, but seldom only once in so many frames.
const TELLING_FRAMES: usize = 4;

/// What a flaw in the game has to do with this desync.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bearing {
    /// It shows at the very frame.
    Proven,
    /// It shows in the same fields, or only a joiner disagreed.
    Fitting,
    Unknown,
    /// The cabinets differed in other fields.
    Unrelated,
}

/// What the two sides call their builds, or their processors.
pub(super) enum Names {
    Same(String),
    /// With who has which, for people.
    Different(String),
    Unknown,
}

impl Names {
    pub fn of(sides: [(String, Option<&str>); 2]) -> Self {
        match sides {
            [(_, Some(one)), (_, Some(other))] if one == other => Self::Same(format!("{one:?}")),
            [(first, Some(one)), (second, Some(other))] => {
                Self::Different(format!("{first} has {one:?} and {second} has {other:?}"))
            }
            _ => Self::Unknown,
        }
    }

    fn differ(&self) -> bool {
        matches!(self, Self::Different(_))
    }

    fn are_same(&self) -> bool {
        matches!(self, Self::Same(_))
    }

    fn describe(&self, what: &str) -> String {
        match self {
            Self::Same(name) => format!("Both sides name their {what} {name}."),
            Self::Different(who) => format!("The {what}s differ: {who}."),
            Self::Unknown => {
                format!("The files beside the capture do not name both sides' {what}s.")
            }
        }
    }
}

pub(super) struct Clues {
    pub frame: Frame,
    /// The cabinet that wrote the capture.
    pub own: Cabinet,
    pub flaw: Option<(Bearing, Flaw)>,
    pub bit: Bit,
    /// The faulty cabinet, and whether it got the same result when it ran the frames again.
    pub repeats: Option<(Cabinet, bool)>,
    pub builds: Names,
    pub processors: Names,
    pub emulated: Option<Emulated>,
}

impl Clues {
    /// The causes that are left, and the evidence in words.
    pub fn weigh(&self) -> (Vec<RootCause>, Vec<String>) {
        let (flaw, bit, emulated) =
            (self.describe_flaw(), self.describe_bit(), self.describe_emulated());
        let (mut causes, evidence) = match (&self.flaw, &self.bit, &self.emulated) {
            (Some((Bearing::Proven, it)), ..) => (vec![cause_of(it)], vec![Some(flaw)]),
            (_, _, Some(Emulated::Split(_))) => (vec![OtherProcessor], vec![emulated, Some(flaw)]),
            (_, Bit::Drill, _) => {
                (vec![DamagedMemory], vec![bit, emulated, self.flaw.is_some().then_some(flaw)])
            }
            _ => {
                let (builds, processors) =
                    (self.builds.describe("build"), self.processors.describe("processor"));
                let all = vec![
                    Some(flaw),
                    bit,
                    self.describe_repeat(),
                    Some(builds),
                    Some(processors),
                    emulated,
                ];
                (self.by_circumstance(), all)
            }
        };
        causes.sort();
        causes.dedup();
        (causes, evidence.into_iter().flatten().collect())
    }

    /// Where no experiment has reproduced the desync for certain.
    fn by_circumstance(&self) -> Vec<RootCause> {
        let repeats = self.repeats.map(|(_, repeats)| repeats);
        let differences = self.differences();
        let flaw = |bearing| {
            self.flaw.as_ref().filter(|(it, _)| *it == bearing).map(|(_, it)| cause_of(it))
        };
        match (&self.bit, repeats) {
            (Bit::Flipped(..), Some(false)) => vec![DamagedMemory],
            (Bit::Flipped(_, later), None)
                if *later >= TELLING_FRAMES && differences.is_empty() =>
            {
                vec![DamagedMemory]
            }
            (Bit::Flipped(..), Some(true)) if !differences.is_empty() => differences,
            (Bit::Flipped(..), _) => {
                [DamagedMemory, OtherBuild].into_iter().chain(self.processor()).collect()
            }
            _ if flaw(Bearing::Fitting).is_some() => {
                flaw(Bearing::Fitting).into_iter().chain(differences).collect()
            }
            // Another build or processor would get its own result every time.
            (_, Some(false)) => vec![OutsideState, UnsavedField, DamagedMemory],
            _ if !differences.is_empty() => {
                differences.into_iter().chain(flaw(Bearing::Unknown)).collect()
            }
            (_, Some(true)) => {
                [OutsideState, OtherBuild].into_iter().chain(self.processor()).collect()
            }
            _ => [OutsideState, UnsavedField, OtherBuild, DamagedMemory]
                .into_iter()
                .chain(self.processor())
                .collect(),
        }
    }

    /// That cause, unless it is ruled out. The build never is, since two builds may have one name.
    fn processor(&self) -> Option<RootCause> {
        let is_ruled_out =
            self.processors.are_same() || matches!(self.emulated, Some(Emulated::Agree(_)));
        (!is_ruled_out).then_some(OtherProcessor)
    }

    /// What the two sides are known to differ in. Other processors with unknown builds may be either.
    fn differences(&self) -> Vec<RootCause> {
        let processor = self.processor().filter(|_| self.processors.differ());
        let build = self.builds.differ() || processor.is_some() && !self.builds.are_same();
        build.then_some(OtherBuild).into_iter().chain(processor).collect()
    }

    fn describe_flaw(&self) -> String {
        let Some((bearing, Flaw { trial, frame, fields })) = &self.flaw else {
            return "Here the game plays these frames alike when repeated, restored or cloned."
                .into();
        };
        let what = match trial {
            Trial::Repeat => "Two runs of the same state and inputs differ here",
            Trial::Restore => "A state that is serialised and restored plays differently here",
            Trial::Copy => "A state that is cloned plays differently here",
            Trial::History => {
                "The state that a recording leads to plays differently here from its saved form"
            }
        };
        let field = fields.first().map_or(String::new(), |field| format!(", in {}", field.name()));
        let bearing = match bearing {
            Bearing::Proven => "That is the frame of the desync.",
            Bearing::Fitting => "That is a bug, and it fits this desync.",
            Bearing::Unknown => "That is a bug, but nothing ties it to this desync.",
            Bearing::Unrelated => "That is a bug too, but the cabinets differed in other fields.",
        };
        format!("{what}, at frame {frame}{field}. {bearing}")
    }

    fn describe_bit(&self) -> Option<String> {
        let frame = self.frame;
        match &self.bit {
            Bit::Drill => {
                Some("The change is exactly the one that `flip` makes, as a drill.".into())
            }
            Bit::Flipped(field, later) => Some(format!(
                "One flipped bit explains frame {frame} and the {later} after it: {} went from {} to {}.",
                field.name(),
                field.expected,
                field.actual
            )),
            Bit::NoneExplains => Some("No single flipped bit explains it.".into()),
            Bit::Unknown => None,
        }
    }

    fn describe_repeat(&self) -> Option<String> {
        self.repeats.map(|(cabinet, repeats)| match repeats {
            true => format!("Cabinet {cabinet} ran the frame again, and got the same wrong state."),
            false => {
                format!("Cabinet {cabinet} ran the frame again, and did not get that wrong state.")
            }
        })
    }

    fn describe_emulated(&self) -> Option<String> {
        self.emulated.as_ref().map(|emulated| match emulated {
            Emulated::Split([own, other]) => format!(
                "This build gets the state of cabinet {} on {}, and the other side's on {}.",
                self.own,
                own.join(", "),
                other.join(", ")
            ),
            Emulated::Agree(all) => format!("This build gets one state on {}.", all.join(", ")),
            Emulated::Otherwise => {
                "The processors differ, but not as the cabinets did; run crosscheck.".into()
            }
        })
    }
}

fn cause_of(flaw: &Flaw) -> RootCause {
    if flaw.trial == Trial::Repeat { OutsideState } else { UnsavedField }
}
