//! What the commands that take a recording or a capture share.

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use tickstep::Game;
use tickstep::described::Facts;
use tickstep::file::{Error, Header, Meta};

/// Four days of play with two seats come to 16 MiB. The limit stops a device or a pipe from
/// filling the memory.
const MAX_FILE_BYTES: u64 = 256 << 20;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    let fits = bytes.len() as u64 <= MAX_FILE_BYTES;
    fits.then_some(bytes).with_context(|| format!("{} is over 256 MiB", path.display()))
}

/// The contents of `--assets`; none without it.
pub(crate) fn assets(path: &Option<PathBuf>) -> Result<Vec<u8>> {
    path.as_deref().map_or(Ok(Vec::new()), read)
}

/// Refuses an `output` that is one of the `inputs`, under whatever name or link.
pub(crate) fn ensure_not_input(
    output: &Path,
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<()> {
    for input in inputs {
        let input = input.as_ref();
        // Comparing opens both, which on a pipe would wait for a writer.
        if output.is_file() && input.is_file() && same_file::is_same_file(output, input)? {
            bail!(
                "writing {} would destroy the input {}; choose another output",
                output.display(),
                input.display()
            );
        }
    }
    Ok(())
}

/// [`Header::check`], with an error that names both sides.
pub(crate) fn check<G: Game>(header: &Header, assets: &[u8]) -> Result<()> {
    header.check::<G>(assets).map_err(|error| match error {
        Error::OtherAssets => anyhow!("{error} with --assets"),
        _ => anyhow!(
            "{error} (the file is from {:?}, rules {}; this is {:?}, rules {})",
            header.game(),
            header.rules,
            Facts::of::<G>().name,
            Facts::of::<G>().rules
        ),
    })
}

/// Metadata for people. Text from a file is escaped, so that it cannot control a terminal.
pub(crate) fn describe(meta: Meta<'_>) -> String {
    match meta {
        Meta::Cabinet(cabinet) => format!("cabinet {cabinet}"),
        Meta::Build(build) => format!("build {build:?}"),
        Meta::BootCount(count) => format!("boot {count}"),
        Meta::Uptime(seconds) => format!("up {seconds} s"),
        Meta::Date(seconds) => format!("Unix time {seconds}"),
        Meta::Field { name, value } => format!("{} {value:?}", name.escape_debug()),
        Meta::Link { round_trip_ms, delay, .. } => {
            format!("round trip {round_trip_ms} ms, delay {delay}")
        }
        other => format!("{other:?}"),
    }
}

/// Prints a command's result, for scripts or for people.
pub(crate) fn print(report: &(impl Serialize + Display), json: bool) -> Result<()> {
    let text = if json { serde_json::to_string(report)? } else { report.to_string() };
    writeln!(io::stdout(), "{}", text.trim_end()).context("cannot write to standard output")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn an_output_is_refused_under_any_name_of_an_input() {
        let directory = tempfile::tempdir().unwrap();
        let path = |name: &str| directory.path().join(name);
        fs::write(path("match.tsr"), "the same").unwrap();
        fs::write(path("copy"), "the same").unwrap();
        fs::hard_link(path("match.tsr"), path("link")).unwrap();
        let allowed = |name| ensure_not_input(&path(name), [path("match.tsr")]).is_ok();
        assert_eq!(["match.tsr", "./match.tsr", "link"].map(allowed), [false; 3]);
        assert_eq!(["copy", "new"].map(allowed), [true; 2]);
    }
}
