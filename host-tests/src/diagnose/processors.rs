//! Runs a capture's frames on emulated processors, to see whether those part as the cabinets did.

use super::rerun::{Rerun, decode};
use crate::crosscheck::{self, Cpu};
use anyhow::{Context, Result};
use std::path::Path;
use tickstep::capture::Capture;
use tickstep::recording::Recorder;
use tickstep::{Checksum, Game};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Emulated {
    /// Those that get the result of the capture's own cabinet, and those that get the other side's.
    Split([Vec<String>; 2]),
    /// All of these get one result.
    Agree(Vec<String>),
    /// They differ, but not as the cabinets did.
    Otherwise,
}

pub(super) fn compare<G: Game>(
    capture: &Capture<'_>,
    reruns: &[Rerun<'_, G>],
    assets: &[u8],
    (runner, cpus): (&Path, &[Cpu]),
) -> Result<Emulated> {
    let (bad, checkpoint) = (capture.summary.frame, capture.checkpoint);
    let at_bad = |is_own| {
        let mut sides =
            reruns.iter().filter(|it| (it.side.cabinet == capture.own.cabinet) == is_own);
        sides.next()?.ran(bad)
    };
    let own = at_bad(true).context("the capture does not reach the bad frame")?;
    let mut file = Vec::new();
    let sink = &mut |bytes: &[u8]| file.extend_from_slice(bytes);
    let mut recorder = Recorder::<G>::new(sink, assets, &[])?;
    recorder.loaded(
        sink,
        checkpoint.frame,
        checkpoint.checksum,
        &decode(checkpoint.state)?,
        None,
    )?;
    for ran in &reruns[0].frames {
        recorder.confirmed(sink, ran.frame, &ran.inputs, ran.checksum, None)?;
    }
    recorder.finish(sink)?;
    let (index, mut results) =
        (bad.since(checkpoint.frame) as usize, vec![("this machine".into(), Some(own.checksum))]);
    for (cpu, checksums) in crosscheck::checksums(&file, runner, cpus)? {
        results.push((cpu.to_string(), checksums.get(index).copied()));
    }
    Ok(sort(&results, own.claimed, at_bad(false).and_then(|ran| ran.claimed)))
}

/// A result is `None` after a crash. Without the `other` side's checksum, any but `own` may be it.
fn sort(
    results: &[(String, Option<Checksum>)],
    own: Option<Checksum>,
    other: Option<Checksum>,
) -> Emulated {
    let names = |wanted: &dyn Fn(Option<Checksum>) -> bool| {
        let fitting = results.iter().filter(|(_, result)| result.is_some() && wanted(*result));
        Vec::from_iter(fitting.map(|(name, _)| name.clone()))
    };
    let sides =
        [names(&|it| it == own), names(&|it| it != own && (other.is_none() || it == other))];
    match names(&|it| it == results[0].1) {
        _ if sides.iter().all(|side| !side.is_empty()) => Emulated::Split(sides),
        all if all.len() == results.len() => Emulated::Agree(all),
        _ => Emulated::Otherwise,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processors_explain_a_desync_only_if_they_get_both_results() {
        let sum = |bits| Some(Checksum::from_bits(bits));
        let sorted =
            |arm, other| sort(&[("pc".into(), sum(1)), ("arm".into(), arm)], sum(1), other);
        let split = Emulated::Split([vec!["pc".into()], vec!["arm".into()]]);
        assert_eq!([sorted(sum(2), sum(2)), sorted(sum(2), None)], [split.clone(), split]);
        assert_eq!(sorted(sum(1), sum(2)), Emulated::Agree(vec!["pc".into(), "arm".into()]));
        assert_eq!(
            [sorted(sum(3), sum(2)), sorted(None, None)],
            [Emulated::Otherwise, Emulated::Otherwise]
        );
    }
}
