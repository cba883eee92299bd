//! Building firmware crates.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Builds the crate in `directory` for these Rust targets, and returns the programs made.
/// Cargo's progress goes to standard error.
pub(crate) fn build(
    directory: &Path,
    targets: &[&str],
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
) -> Result<Vec<PathBuf>> {
    let output = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["build", "--message-format=json-render-diagnostics"])
        .args(targets.iter().flat_map(|target| ["--target", target]))
        .args(arguments)
        // Cargo looks for the crate's own configuration from here.
        .current_dir(directory)
        // Flags meant for the host, such as for coverage, would replace the linker's.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(
        output.status.success(),
        "the crate in {} did not build (it needs Rust's targets for {})",
        directory.display(),
        targets.join(", ")
    );
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    Ok(messages.flatten().filter_map(|it| it["executable"].as_str().map(PathBuf::from)).collect())
}
