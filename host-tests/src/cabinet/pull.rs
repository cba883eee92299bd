//! `tickstep pull`: fetches recordings and captures from running cabinets.

use super::callees::{Answers, Callees, Failure};
use super::client::Client;
use crate::{files, interrupt, outputs, progress, salvage};
use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, fs};
use tickstep::Cabinet;
use tickstep::capture::Capture;
use tickstep::recording::Reader;
use tickstep_cabinet::service::{File, Gap, LinkPage};

/// After a file has failed, the others are tried if the cabinet answers within this time.
const SIGN_OF_LIFE: Duration = Duration::from_secs(2);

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

#[derive(Default, Serialize)]
struct Report {
    ok: bool,
    files: Vec<Pulled>,
    damage: Vec<Damage>,
    failures: Vec<Failure>,
}

#[derive(Serialize)]
struct Pulled {
    cabinet: Cabinet,
    kind: &'static str,
    path: String,
    bytes: usize,
    overwritten_bytes: u32,
    /// It has the record that ends a file.
    finished: bool,
}

/// Bytes that a cabinet's flash has lost.
#[derive(Serialize)]
struct Damage {
    cabinet: Cabinet,
    file: u32,
    kind: &'static str,
    offset: u32,
    bytes: u32,
}

/// Returns whether every cabinet gave all its files whole.
pub(crate) fn run(args: Args, json: bool) -> Result<bool> {
    let Answers { pages, failures } = args.callees.call()?;
    outputs::make_directory(&args.output)?;
    let (mut report, mut served) = (Report { failures, ..Report::default() }, false);
    for (cabinet, mut client, page) in pages.into_iter().take_while(|_| !interrupt::is_requested())
    {
        match report.pull(cabinet, &mut client, &page, &args) {
            Ok(()) => served = true,
            Err(error) => report.fail(cabinet, error),
        }
    }
    if interrupt::is_requested() {
        eprintln!("interrupted; the files that had come whole are kept");
    } else if !served {
        return Err(Failure::join(&report.failures));
    }
    report.ok = report.damage.is_empty() && report.failures.is_empty();
    files::print(&report, json)?;
    args.callees.insist(&report.failures)?;
    Ok(report.ok)
}

fn kind_and_extension(capture: bool) -> (&'static str, &'static str) {
    if capture { ("capture", "tsc") } else { ("recording", "tsr") }
}

impl Report {
    fn fail(&mut self, cabinet: Cabinet, error: anyhow::Error) {
        self.failures.push(Failure::new(cabinet, error.context(format!("cabinet {cabinet}"))));
    }

    fn pull(
        &mut self,
        cabinet: Cabinet,
        client: &mut Client,
        page: &LinkPage,
        args: &Args,
    ) -> Result<()> {
        let mut listed = client.list(args.interrupt)?;
        listed.retain(|file| file.capture || !args.captures);
        // Release 0.1.0 has neither a statement nor an answer to this.
        let mut gaps =
            if page.statement.is_some() { client.gaps(args.interrupt)? } else { Vec::new() };
        gaps.retain(|gap| gap.capture || !args.captures);
        self.damage.extend(gaps.iter().map(|&Gap { number, capture, offset, length }| Damage {
            cabinet,
            file: number,
            kind: kind_and_extension(capture).0,
            offset,
            bytes: length,
        }));
        let bar = progress::bar(listed.iter().map(|file| u64::from(file.length)).sum());
        // Captures first: they are what is most missed if the cabinet stops answering.
        listed.sort_by_key(|file| !file.capture);
        let mut fetched = Vec::new();
        for file in listed {
            match fetch(client, file, &gaps, args.interrupt, &|bytes| bar.inc(bytes)) {
                Ok(bytes) => fetched.push((file, bytes)),
                Err(_) if interrupt::is_requested() => break,
                Err(error) => {
                    self.fail(cabinet, error.context(format!("file {}", file.number)));
                    if client.page(SIGN_OF_LIFE)?.is_none() {
                        break;
                    }
                }
            }
        }
        // An erase shifts a file's offsets, and the cabinet holds erases back only while it is being
        // asked. If it cannot be asked any more, a file's own checks have to do.
        let (after, start) =
            (client.list(args.interrupt).ok(), |it: &File| (it.number, it.overwritten));
        fetched.sort_by_key(|(file, _)| file.number);
        for (file, bytes) in fetched {
            if after.as_ref().is_none_or(|after| after.iter().any(|now| start(now) == start(&file)))
            {
                self.save(cabinet, file, &bytes, &args.output)?;
            } else {
                self.fail(
                    cabinet,
                    anyhow!("file {} was overwritten meanwhile; pull again", file.number),
                );
            }
        }
        Ok(())
    }

    fn save(&mut self, cabinet: Cabinet, file: File, bytes: &[u8], output: &Path) -> Result<()> {
        let (kind, extension) = kind_and_extension(file.capture);
        let path =
            keep(output, &format!("cabinet-{cabinet}-{:05}", file.number), extension, bytes)?;
        self.files.push(Pulled {
            cabinet,
            kind,
            path: path.display().to_string(),
            bytes: bytes.len(),
            overwritten_bytes: file.overwritten,
            finished: is_finished(bytes),
        });
        Ok(())
    }
}

/// A file up to its first gap, and of a recording also what can be played after each.
fn fetch(
    client: &mut Client,
    file: File,
    gaps: &[Gap],
    interrupt: bool,
    progress: &dyn Fn(u64),
) -> Result<Vec<u8>> {
    let (mut before, mut last) = (Vec::new(), client.read(file, interrupt, progress)?);
    for &gap in gaps.iter().filter(|gap| gap.number == file.number && !gap.capture) {
        let rest = client.read_after(gap, interrupt)?;
        // Two gaps may lead to the same part, which may have grown since.
        if !(rest.is_empty() || rest.starts_with(&last)) {
            before.extend_from_slice(salvage::whole_records(&last));
        }
        last = if rest.is_empty() { last } else { rest };
    }
    Ok([before, last].concat())
}

fn is_finished(file: &[u8]) -> bool {
    let Ok(mut reader) = Reader::open(file) else {
        return Capture::open(file).is_ok_and(|capture| !capture.truncated);
    };
    while let Ok(Some(_)) = reader.next_entry() {}
    !reader.truncated()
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
        for Pulled { kind, path, bytes, overwritten_bytes, finished, .. } in &self.files {
            let beginning = if *overwritten_bytes > 0 { ", without its beginning" } else { "" };
            let end = if *finished { "" } else { ", unfinished" };
            writeln!(f, "{path}: {kind}, {bytes} bytes{beginning}{end}")?;
        }
        if self.files.iter().any(|file| !file.finished) {
            writeln!(
                f,
                "An unfinished file is still being written, or lost its end to a power cut or to bad flash."
            )?;
        }
        for Damage { cabinet, file, kind, offset, bytes } in &self.damage {
            writeln!(
                f,
                "DAMAGED: the flash of cabinet {cabinet} has lost {bytes} bytes of {kind} {file}, from byte {offset}"
            )?;
        }
        self.failures.iter().try_for_each(|failure| writeln!(f, "FAILED: {failure}"))?;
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
