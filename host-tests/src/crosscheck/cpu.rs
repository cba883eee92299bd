//! The processors of the cross-check.

use clap::ValueEnum;
use serde::Serialize;
use std::fmt;

/// An emulated processor. All have 32-bit pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cpu {
    /// The micro:bit, with no divider, and its flash and RAM raised to 4 MiB
    CortexM0,
    /// The mps2-an385 board
    CortexM3,
    /// The mps2-an386 board, with hardware floats
    CortexM4,
    /// RV32IMAC
    Rv32,
    /// Big-endian, as a Linux process
    Powerpc,
    /// WebAssembly, under Node
    Wasm32,
}

impl Cpu {
    pub(super) fn rust_target(self) -> &'static str {
        match self {
            Self::CortexM0 => "thumbv6m-none-eabi",
            Self::CortexM3 => "thumbv7m-none-eabi",
            Self::CortexM4 => "thumbv7em-none-eabihf",
            Self::Rv32 => "riscv32imac-unknown-none-elf",
            Self::Powerpc => "powerpc-unknown-linux-gnu",
            Self::Wasm32 => "wasm32-unknown-unknown",
        }
    }

    /// The emulator, and the arguments that choose QEMU's board unless it runs a process.
    pub(super) fn emulator(self) -> (&'static str, Option<&'static [&'static str]>) {
        match self {
            Self::CortexM0 => (
                "qemu-system-arm",
                Some(&[
                    "-M",
                    "microbit",
                    "-global",
                    "nrf51-soc.flash-size=4194304",
                    "-global",
                    "nrf51-soc.sram-size=4194304",
                ]),
            ),
            Self::CortexM3 => ("qemu-system-arm", Some(&["-M", "mps2-an385"])),
            Self::CortexM4 => ("qemu-system-arm", Some(&["-M", "mps2-an386"])),
            Self::Rv32 => ("qemu-system-riscv32", Some(&["-M", "virt", "-bios", "none"])),
            Self::Powerpc => ("qemu-ppc", None),
            Self::Wasm32 => ("node", None),
        }
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
