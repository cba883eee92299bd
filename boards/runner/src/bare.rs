//! Start-up on Cortex-M and RISC-V, and the host's files through semihosting.

use core::arch::global_asm;
use core::ffi::CStr;
use semihosting::fs;
use semihosting::io::{Read, Seek, SeekFrom, Write};

pub(crate) use semihosting::process::exit;

// The vector table: stack, reset, NMI and hard fault, to which all other faults escalate.
#[cfg(target_arch = "arm")]
global_asm!(".section .reset, \"a\"", ".word _stack_top, _start, {0}, {0}", sym fault);

#[cfg(target_arch = "arm")]
#[unsafe(no_mangle)]
unsafe extern "C" fn _start() -> ! {
    unsafe extern "C" {
        safe fn tickstep_runner_main() -> !;
    }
    if cfg!(target_abi = "eabihf") {
        const CPACR: *mut u32 = 0xe000_ed88 as *mut u32;
        // SAFETY: the register is part of every Cortex-M4, and this only enables the FPU.
        unsafe { CPACR.write_volatile(0xf << 20) };
    }
    tickstep_runner_main()
}

#[cfg(target_arch = "riscv32")]
global_asm!(
    ".section .reset, \"ax\"",
    ".global _start",
    "_start: la sp, _stack_top",
    "la t0, 1f",
    "csrw mtvec, t0",
    "tail tickstep_runner_main",
    ".balign 4",
    "1: la sp, _stack_top",
    "tail {}",
    sym fault
);

extern "C" fn fault() -> ! {
    crate::give_up(c"crash", format_args!("the processor faulted, perhaps for lack of stack"))
}

pub(crate) struct File(fs::File);

impl File {
    pub(crate) fn open(name: &CStr) -> Option<Self> {
        fs::File::open(name).ok().map(Self)
    }

    pub(crate) fn create(name: &CStr) -> Option<Self> {
        fs::File::create(name).ok().map(Self)
    }

    /// Fills `buffer`, or as much of it as the file has. Returns how much that is.
    pub(crate) fn read_at(&mut self, offset: usize, buffer: &mut [u8]) -> Option<usize> {
        self.0.seek(SeekFrom::Start(offset as u64)).ok()?;
        self.0.read(buffer).ok()
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Option<()> {
        self.0.write_all(bytes).ok()
    }
}
