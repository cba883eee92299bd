#[path = "../../../boards/runner/faulty/src/game.rs"]
mod faulty;

use crate::offline::record;
use brawl::Brawl;
use clap::ValueEnum;
use faulty::Unportable;
use std::path::{Path, PathBuf};
use tickstep::Frame;
use tickstep_host::crosscheck::{self, Arithmetic, Cpu, Target};

fn runner(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../boards/runner").join(name)
}

/// These processors show each mistake and each way to report one, and spare three builds.
fn unportable(mistake: u8) -> Vec<Target> {
    let (file, _) = record::<Unportable>(mistake, 200, |_, _| {});
    let cpus = [Cpu::CortexM0, Cpu::Powerpc, Cpu::Wasm32];
    let report = crosscheck::recording::<Unportable>(&file, &[], &runner("faulty"), &cpus).unwrap();
    assert!(!report.ok && report.host_matches_recording, "{report}");
    for target in report.targets.iter().filter(|target| !target.matches) {
        assert_eq!(target.mismatch_frame, Some(Frame::new(faulty::FIRST_BAD_FRAME)), "{report}");
    }
    assert_eq!(report.targets.len(), 6);
    report.targets
}

fn lines(target: &Target) -> Vec<String> {
    target.fields.iter().map(ToString::to_string).collect()
}

#[test]
fn brawl_plays_alike_on_every_processor() {
    let (file, checksum) = record::<Brawl>(0, 9000, |_, _| {});
    let cpus = Cpu::value_variants();
    let report = crosscheck::recording::<Brawl>(&file, &[], &runner("brawl"), cpus).unwrap();
    assert!(report.ok, "{report}");
    assert_eq!(report.targets.len(), 12);
    for target in report.targets {
        assert_eq!((target.frames, target.checksum), (9000, checksum.to_string()));
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn arithmetic_in_usize_is_caught() {
    for target in unportable(faulty::WORD_SIZE) {
        assert_eq!(lines(&target), ["spawn_point: expected 2, found 0"]);
    }
}

#[test]
#[cfg(target_endian = "little")]
fn native_endian_bytes_are_caught() {
    for target in unportable(faulty::BYTE_ORDER) {
        assert_eq!(target.matches, !target.big_endian);
        if target.big_endian {
            assert_eq!(lines(&target), ["tile: expected 100, found 25600"]);
        }
    }
}

#[test]
fn an_overflow_is_caught_by_the_debug_builds() {
    for target in unportable(faulty::OVERFLOW) {
        assert_eq!(target.matches, target.arithmetic == Arithmetic::Release);
        assert_eq!(target.crash.is_some_and(|why| why.contains("overflow")), !target.matches);
    }
}

#[test]
fn a_wrong_runner_is_refused() {
    let (file, _) = record::<Brawl>(0, 10, |_, _| {});
    let error = |name| {
        let report = crosscheck::recording::<Brawl>(&file, &[], &runner(name), &[Cpu::CortexM0]);
        report.unwrap_err().to_string()
    };
    assert!(error("faulty").contains("made by another game"));
    assert!(error("src").contains("no runner crate"));
}
