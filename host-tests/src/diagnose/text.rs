//! A diagnosis for people.

use super::{Cause, Diagnosis, RootCause};
use std::fmt;

/// A state that has run wild differs everywhere; people need only the beginning.
const MAX_FIELDS_SHOWN: usize = 40;

impl fmt::Display for RootCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutsideState => "state outside the struct",
            Self::UnsavedField => "a field that is not saved",
            Self::OtherBuild => "another build",
            Self::OtherProcessor => "another processor",
            Self::DamagedMemory => "damaged memory",
        })
    }
}

impl RootCause {
    fn remedy(self) -> &'static str {
        match self {
            Self::OutsideState => {
                "Look for a static, a clock or a hash map behind that field, and move it into the state."
            }
            Self::UnsavedField => {
                "Look behind that field for #[serde(skip)], or for what Serialize or Clone leaves out."
            }
            Self::OtherBuild => {
                "Flash one build to all cabinets, and raise the version in Game::ID when the rules change."
            }
            Self::OtherProcessor => {
                "Look behind that field for usize, byte order or floats. --crosscheck tests this cause."
            }
            Self::DamagedMemory => {
                "Unless it was a drill, check that cabinet's power and stack, and any unsafe code or DMA."
            }
        }
    }

    /// How to find out whether it is this one.
    fn test(self) -> &'static str {
        match self {
            Self::OutsideState => {
                "run synctest, and look for a static that only the firmware writes"
            }
            Self::UnsavedField => "run synctest, and put the match's recordings beside the capture",
            Self::OtherBuild => "flash one build to all, and have Playable::BUILD name its commit",
            Self::OtherProcessor => "add --crosscheck",
            Self::DamagedMemory => {
                "see whether it comes back, on the same cabinet and in other fields"
            }
        }
    }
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
        self.write_fields(f, &who)?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        self.write_cause(f)
    }
}

impl Diagnosis {
    fn write_fields(&self, f: &mut fmt::Formatter<'_>, who: &str) -> fmt::Result {
        if let Some(frame) = self.fields_frame.filter(|_| !self.fields.is_empty()) {
            let source = if self.fields_from_rerun { ", in two runs on this machine" } else { "" };
            writeln!(f, "fields at frame {frame}{source}:")?;
        }
        for field in self.fields.iter().take(MAX_FIELDS_SHOWN) {
            writeln!(
                f,
                "  {}",
                if self.fields_from_rerun { field.to_string() } else { field.line(who) }
            )?;
        }
        if self.fields.len() > MAX_FIELDS_SHOWN {
            writeln!(f, "  and {} more, listed by --json", self.fields.len() - MAX_FIELDS_SHOWN)?;
        }
        Ok(())
    }

    fn write_cause(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.root_cause, self.possible_causes.is_empty()) {
            (Some(cause), _) => writeln!(f, "the evidence points to {cause}:")?,
            (None, false) => writeln!(f, "the evidence cannot tell the cause:")?,
            (None, true) => return Ok(()),
        }
        self.evidence.iter().try_for_each(|clue| writeln!(f, "  {clue}"))?;
        if let Some(cause) = self.root_cause {
            return writeln!(f, "{}", cause.remedy());
        }
        writeln!(f, "it may be:")?;
        self.possible_causes.iter().try_for_each(|cause| writeln!(f, "  {cause}: {}", cause.test()))
    }
}
