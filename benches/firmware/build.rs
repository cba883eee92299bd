//! Writes the linker script for the board on which the benchmarks run this target.

#[path = "../../boards/runner/layout.rs"]
mod layout;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let target = env::var("TARGET").unwrap_or_default();
    let script = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("bench.x");
    fs::write(
        &script,
        layout::script(&target, "16K") + "_stack_floor = ADDR(.bss) + SIZEOF(.bss);\n",
    )?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    println!("cargo::rustc-check-cfg=cfg(microbit)");
    if target == "thumbv6m-none-eabi" {
        println!("cargo::rustc-cfg=microbit");
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
