//! `tickstep pull`: fetches recordings and captures from running cabinets.

use super::client::{Callees, Client};
use crate::{files, progress};
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::{fmt, fs};
use tickstep::Cabinet;
use tickstep_cabinet::service::File;

/// Fetches recordings and captures.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    callees: Callees,
    /// Where the files go
    #[arg(short, long, value_name = "DIR", default_value = ".")]
    output: PathBuf,
    /// Fetches only the captures
    #[arg(long)]
    captures: bool,
    /// Fetches even while people play, which makes their match stutter
    #[arg(long)]
    interrupt: bool,
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    files: Vec<Pulled>,
}

#[derive(Serialize)]
struct Pulled {
    cabinet: Cabinet,
    kind: &'static str,
    path: String,
    bytes: u32,
    overwritten_bytes: u32,
}

pub(crate) fn run(args: Args, json: bool) -> Result<bool> {
    let (found, output) = (args.callees.call()?, &args.output);
    fs::create_dir_all(output).with_context(|| format!("cannot create {}", output.display()))?;
    let mut report = Report { ok: true, files: Vec::new() };
    for (cabinet, mut client, _) in found {
        let fetched = fetch(&mut client, &args).with_context(|| format!("cabinet {cabinet}"))?;
        for (File { number, capture, length, overwritten }, bytes) in fetched {
            let (kind, extension) = if capture { ("capture", "tsc") } else { ("recording", "tsr") };
            let path = keep(output, &format!("cabinet-{cabinet}-{number:05}"), extension, &bytes)?;
            let path = path.display().to_string();
            report.files.push(Pulled {
                cabinet,
                kind,
                path,
                bytes: length,
                overwritten_bytes: overwritten,
            });
        }
    }
    files::print(&report, json)?;
    Ok(report.ok)
}

fn fetch(client: &mut Client, args: &Args) -> Result<Vec<(File, Vec<u8>)>> {
    let mut listed = client.list(args.interrupt)?;
    listed.retain(|file| file.capture || !args.captures);
    let bar = progress::bar(listed.iter().map(|file| u64::from(file.length)).sum());
    let read = |&file| Ok((file, client.read(file, args.interrupt, |bytes| bar.inc(bytes))?));
    let fetched = listed.iter().map(read).collect::<Result<_>>()?;
    // An erase shifts a file's offsets. The cabinet holds erases back only while it is being asked.
    let (after, start) = (client.list(args.interrupt)?, |it: &File| (it.number, it.overwritten));
    let unmoved = listed.iter().all(|file| after.iter().any(|now| start(now) == start(file)));
    ensure!(unmoved, "a file was overwritten meanwhile; pull again");
    Ok(fetched)
}

/// Replaces an earlier file only by a longer version of itself, and otherwise takes another name.
fn keep(directory: &Path, stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
    let mut path = directory.join(format!("{stem}.{extension}"));
    for copy in 1.. {
        if !path.exists() || bytes.starts_with(&files::read(&path)?) {
            break;
        }
        path = directory.join(format!("{stem}.{copy}.{extension}"));
    }
    fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Pulled { kind, path, bytes, overwritten_bytes, .. } in &self.files {
            let rest = if *overwritten_bytes > 0 { ", without its beginning" } else { "" };
            writeln!(f, "{path}: {kind}, {bytes} bytes{rest}")?;
        }
        writeln!(f, "files pulled: {}", self.files.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pulling_again_never_loses_what_was_pulled_before() {
        let directory = tempfile::tempdir().unwrap();
        let keep = |bytes: &[u8]| keep(directory.path(), "a", "tsr", bytes).unwrap();
        let first = keep(b"begin");
        assert_eq!(keep(b"begin, middle"), first);
        assert_eq!(keep(b"middle, end"), directory.path().join("a.1.tsr"));
        assert_eq!(fs::read(first).unwrap(), b"begin, middle");
    }
}
