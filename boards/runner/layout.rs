//! The memory of the board on which QEMU runs each target. The benchmarks' firmware uses it too.

/// The whole linker script for this Rust target. QEMU can give a micro:bit more than its
/// 256K of flash and 16K of RAM.
pub fn script(target: &str, microbit_ram: &str) -> String {
    // The origin and length of code memory, then those of RAM.
    let [code, ram] = match target {
        "thumbv6m-none-eabi" => [(0, "4M"), (0x2000_0000, microbit_ram)],
        "riscv32imac-unknown-none-elf" => [(0x8000_0000_u32, "4M"), (0x8040_0000, "4M")],
        _ => [(0, "4M"), (0x2000_0000, "4M")],
    }
    .map(|(origin, length)| format!("ORIGIN = {origin:#x}, LENGTH = {length}"));
    format!("MEMORY {{\n  CODE : {code}\n  RAM : {ram}\n}}\n") + include_str!("sections.x")
}
