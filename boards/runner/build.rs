//! Writes the linker script for the board on which `tickstep crosscheck` runs this target.

mod layout;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let script = layout::script(&env::var("TARGET").unwrap_or_default(), "4M");
    fs::write(out.join("tickstep-runner.x"), script)?;
    println!("cargo::rustc-link-search={}", out.display());
    // The linker reads a library that turns out to be text as a script. A flag would reach it only
    // through RUSTFLAGS, which would keep cargo from reusing other builds for this target.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        println!("cargo::rustc-link-lib=static:-bundle,+verbatim=tickstep-runner.x");
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
