//! Writes the linker script for the board on which `tickstep crosscheck` runs this target.

mod layout;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let script = layout::script(&env::var("TARGET").unwrap_or_default());
    fs::write(out.join("tickstep-runner.x"), script)?;
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
