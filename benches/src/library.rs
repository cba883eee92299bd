//! The libraries that are compared, each in the settings that it is measured with.

use crate::arena::{Arena, Outcome, Player};
use crate::case::Case;
use crate::meter::Metered;
use crate::ours::Ours;
use crate::pads::Pads;
use crate::peers::{Fortress, Ggrs, Peer};
use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::{Serialize, Serializer};
use std::fmt;
use workload::{Crowd, WINDOW};

/// Under its plain name each compares checksums of every frame, as tickstep always does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Library {
    Tickstep,
    Ggrs,
    #[value(name = "ggrs-every-10")]
    GgrsEvery10,
    /// As it ships
    GgrsOff,
    FortressRollback,
    #[value(name = "fortress-rollback-every-10")]
    FortressEvery10,
    /// As it ships
    #[value(name = "fortress-rollback-every-60")]
    FortressEvery60,
    #[value(name = "fortress-rollback-off")]
    FortressOff,
}

impl Library {
    pub const PLAIN: [Self; 3] = [Self::Tickstep, Self::Ggrs, Self::FortressRollback];

    /// Tickstep is the first.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    /// How many frames apart it compares checksums.
    fn interval(self) -> Option<u32> {
        match self {
            Self::Tickstep | Self::Ggrs | Self::FortressRollback => Some(1),
            Self::GgrsEvery10 | Self::FortressEvery10 => Some(10),
            Self::FortressEvery60 => Some(60),
            Self::GgrsOff | Self::FortressOff => None,
        }
    }

    /// Plays one match. Under callgrind it is not `verified`, as the reference would be counted.
    pub fn play(self, case: Case, seed: u64, pads: &Pads, verified: bool) -> Result<Outcome> {
        fn finish<P: Player>(mut arena: Arena<P>, verified: bool) -> Result<Outcome> {
            let outcome = arena.measure()?;
            if verified {
                arena.verify()?;
            }
            Ok(outcome)
        }
        let (cabinets, interval) = (case.cabinets, self.interval());
        let ours = |number, now| {
            Ours::<Crowd<Metered>>::boot(&workload::config(number, cabinets, WINDOW), pads, now)
        };
        let ggrs = |number, now| Peer::<Ggrs>::boot(number, cabinets, interval, pads, now);
        let fortress = |number, now| Peer::<Fortress>::boot(number, cabinets, interval, pads, now);
        match self {
            Self::Tickstep => finish(Arena::new(case, seed, ours)?, verified),
            Self::Ggrs | Self::GgrsEvery10 | Self::GgrsOff => {
                finish(Arena::new(case, seed, ggrs)?, verified)
            }
            _ => finish(Arena::new(case, seed, fortress)?, verified),
        }
        .with_context(|| format!("{self} on {case} with seed {seed}"))
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

impl Serialize for Library {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_library_matches_the_reference_and_guesses_equally_far() {
        let mut bytes = Vec::new();
        for library in Library::all() {
            let outcome = library.play(Case::HARSH, 1, &Pads::bot(), true).unwrap();
            assert_eq!(outcome.deepest_guess, u32::from(WINDOW), "{library}");
            assert_eq!(outcome.allocations == 0.0, library == Library::Tickstep, "{library}");
            bytes.push(outcome.bytes);
        }
        // Fewer checksums are fewer bytes, so each setting has taken effect. One frame in sixty is
        // too close to none to tell on this link.
        for (more, fewer) in [(1, 2), (2, 3), (4, 5), (5, 6), (5, 7)] {
            assert!(bytes[more] > bytes[fewer], "{bytes:?}");
        }
    }
}
