//! Why a run cannot go on.

use std::fmt;

/// The firmware crashed, or used something that is not modelled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(pub(crate) String);

impl Fault {
    pub(crate) fn unmodelled(what: impl fmt::Display) -> Self {
        Self(format!("{what} is not modelled"))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}
