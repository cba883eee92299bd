//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressFinish};

pub(crate) fn bar(steps: u64) -> ProgressBar {
    ProgressBar::new(steps).with_finish(ProgressFinish::AndClear)
}

/// For work whose length is not known beforehand.
pub(crate) fn spinner() -> ProgressBar {
    ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
}
