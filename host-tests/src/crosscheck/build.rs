//! Builds a runner crate for the processors of the cross-check.

use super::{Arithmetic, Cpu};
use crate::cargo;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const LINKING: &str = r#"
[target.powerpc-unknown-linux-gnu]
rustflags = ["-Clinker=rust-lld", "-Clinker-flavor=ld.lld", "-Crelocation-model=static", "-Cpanic=abort"]
[target.wasm32-unknown-unknown]
rustflags = ["-Clink-arg=-zstack-size=16777216"]
"#;

/// All settings are given here, so that a runner crate needs none of its own. They amend the
/// release profile, so that what a board's firmware has compiled is used again.
fn config(arithmetic: Arithmetic) -> String {
    let table = |name: &str, level: &str, checks: bool| {
        format!(
            "[profile.release{name}]\nopt-level = {level}\n\
             debug-assertions = {checks}\noverflow-checks = {checks}\n"
        )
    };
    let checks = arithmetic == Arithmetic::Debug;
    // Without any optimisation a large state would be copied all over the stack.
    let level = if checks { "1" } else { "'s'" };
    // The macros have the same settings in both builds, so that cargo compiles them once.
    [LINKING, &table("", level, checks), &table(".build-override", "0", false)].concat()
}

/// Whether Rust's target for `cpu` is installed.
pub(super) fn has_target(cpu: Cpu) -> bool {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output = rustc.args(["--print", "target-libdir", "--target", cpu.rust_target()]).output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

/// Builds the crate in `runner` and copies its program for each processor into `scratch`.
pub(super) fn runners(
    runner: &Path,
    cpus: &[Cpu],
    arithmetic: Arithmetic,
    scratch: &Path,
) -> Result<Vec<(Cpu, PathBuf)>> {
    let name = runner.display();
    // Both kinds of build have the same path, so another cross-check must wait for the copies.
    let manifest = fs::File::open(runner.join("Cargo.toml"))
        .with_context(|| format!("there is no runner crate in {name}"))?;
    if cfg!(unix) {
        manifest.lock().with_context(|| format!("cannot lock the manifest in {name}"))?;
    }
    let config_path = scratch.join("cargo.toml");
    fs::write(&config_path, config(arithmetic))?;
    let targets: Vec<_> = cpus.iter().map(|cpu| cpu.rust_target()).collect();
    let arguments = ["--release".as_ref(), "--config".as_ref(), config_path.as_os_str()];
    let programs = cargo::build(runner, &targets, arguments)?;
    let copy = |&cpu: &Cpu| {
        let target = Path::new(cpu.rust_target()).join("release");
        let is_its = |program: &&PathBuf| program.parent().is_some_and(|it| it.ends_with(&target));
        let [program] = programs.iter().filter(is_its).collect::<Vec<_>>()[..] else {
            bail!("the crate in {name} must have exactly one program");
        };
        let copy = scratch.join(format!("{cpu}.elf"));
        fs::copy(program, &copy).with_context(|| format!("cannot copy {}", program.display()))?;
        Ok((cpu, copy))
    };
    cpus.iter().map(copy).collect()
}
