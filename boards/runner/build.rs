//! Writes the linker script for the board on which `tickstep crosscheck` runs this target.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // The origin and length of code memory, then those of RAM.
    let [code, ram] = match env::var("TARGET").unwrap_or_default().as_str() {
        "thumbv6m-none-eabi" => [(0, "256K"), (0x2000_0000, "16K")],
        "riscv32imac-unknown-none-elf" => [(0x8000_0000_u32, "4M"), (0x8040_0000, "4M")],
        _ => [(0, "4M"), (0x2000_0000, "4M")],
    }
    .map(|(origin, length)| format!("ORIGIN = {origin:#x}, LENGTH = {length}"));
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let script = format!("MEMORY {{\n  CODE : {code}\n  RAM : {ram}\n}}\n");
    fs::write(out.join("tickstep-runner.x"), script + include_str!("sections.x"))?;
    println!("cargo::rustc-link-search={}", out.display());
    println!("cargo::rerun-if-changed=sections.x");
    Ok(())
}
