//! Writes the linker script for the board on which the benchmarks run this target.

use std::path::PathBuf;
use std::{env, fs, io};

const SECTIONS: &str = "../../boards/runner/sections.x";

fn main() -> io::Result<()> {
    let microbit = env::var("TARGET").is_ok_and(|target| target == "thumbv6m-none-eabi");
    let riscv = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "riscv32");
    let (code, ram) = if riscv { (0x8000_0000_u32, 0x8040_0000_u32) } else { (0, 0x2000_0000) };
    let (code_size, ram_size) = if microbit { ("256K", "16K") } else { ("4M", "4M") };
    let memory = format!(
        "MEMORY {{\n  CODE : ORIGIN = {code:#x}, LENGTH = {code_size}\n  \
         RAM : ORIGIN = {ram:#x}, LENGTH = {ram_size}\n}}\n\
         _stack_floor = ADDR(.bss) + SIZEOF(.bss);\n"
    );
    let script = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("bench.x");
    fs::write(&script, memory + &fs::read_to_string(SECTIONS)?)?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    println!("cargo::rustc-check-cfg=cfg(microbit)");
    if microbit {
        println!("cargo::rustc-cfg=microbit");
    }
    println!("cargo::rerun-if-changed={SECTIONS}");
    Ok(())
}
