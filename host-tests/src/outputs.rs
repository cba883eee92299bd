//! The directory into which a run writes a file or two for each cabinet.

use crate::files;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use tickstep::Cabinet;

/// Makes a directory and tries writing to it, so that a bad one costs no time.
pub(crate) fn make_directory(path: &Path) -> Result<()> {
    let name = path.display();
    fs::create_dir_all(path).with_context(|| format!("cannot make the directory {name}"))?;
    // The error's own text would name the trial file.
    let trial = tempfile::tempfile_in(path).map_err(|error| std::io::Error::from(error.kind()));
    trial.map(drop).with_context(|| format!("cannot write to the directory {name}"))
}

/// The files `cabinet-N.EXTENSION` of one directory, which belong to one run.
pub(crate) struct RunFiles<'a> {
    directory: &'a Path,
    extensions: [&'static str; 2],
}

impl<'a> RunFiles<'a> {
    pub fn of_record(directory: &'a Path) -> Self {
        Self { directory, extensions: ["tsr", "tsc"] }
    }

    #[cfg(unix)]
    pub fn of_screen(directory: &'a Path) -> Self {
        Self { directory, extensions: ["gif", "wav"] }
    }

    /// Before the run: makes sure that they can be written, and that none is one of its `inputs`.
    pub fn prepare(&self, inputs: &[&Path]) -> Result<()> {
        make_directory(self.directory)?;
        self.present().try_for_each(|path| {
            ensure!(!path.is_dir(), "cannot write {}: it is a directory", path.display());
            files::ensure_not_input(&path, inputs)
        })
    }

    /// Just before writing: removes those of an earlier run.
    pub fn clear(&self) -> Result<()> {
        self.present().try_for_each(|path| {
            fs::remove_file(&path).with_context(|| format!("cannot replace {}", path.display()))
        })
    }

    fn present(&self) -> impl Iterator<Item = PathBuf> {
        let names = |number| self.extensions.map(|it| format!("cabinet-{number}.{it}"));
        let paths = (0..Cabinet::COUNT).flat_map(names).map(|name| self.directory.join(name));
        paths.filter(|path| path.symlink_metadata().is_ok())
    }
}
