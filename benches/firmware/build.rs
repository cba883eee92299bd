//! Writes the linker script for the board on which the benchmarks run this target.

#[path = "../../boards/runner/layout.rs"]
mod layout;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let target = env::var("TARGET").unwrap_or_default();
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for source in fs::read_dir("src/bin")? {
        let source = source?.path();
        let program = source.file_stem().unwrap_or_default().to_string_lossy();
        let microbit_ram = match &*program {
            "large-plain" => "256K",
            // The state, and the 32 KiB that all else has to fit in.
            "large-tracked" => "96K",
            _ => "16K",
        };
        let (script, floor) = (out.join(format!("{program}.x")), "ADDR(.bss) + SIZEOF(.bss)");
        fs::write(
            &script,
            layout::script(&target, microbit_ram) + &format!("_stack_floor = {floor};\n"),
        )?;
        println!("cargo::rustc-link-arg-bin={program}=-T{}", script.display());
    }
    println!("cargo::rustc-check-cfg=cfg(microbit)");
    if target == "thumbv6m-none-eabi" {
        println!("cargo::rustc-cfg=microbit");
    }
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/bin");
    Ok(())
}
