//! Hands the linker scripts to every firmware that depends on this crate.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::copy("memory.x", out.join("memory.x"))?;
    fs::write(out.join("mps2.x"), "INCLUDE link.x\nINCLUDE defmt.x\n")?;
    println!("cargo::rerun-if-changed=memory.x");
    println!("cargo::rustc-link-search={}", out.display());
    // Link arguments stop at this package, but libraries reach its dependants, and the linker
    // reads a library that turns out to be text as a script.
    println!("cargo::rustc-link-lib=static:-bundle,+verbatim=mps2.x");
    Ok(())
}
