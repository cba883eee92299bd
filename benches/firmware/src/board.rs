//! Start-up, the instruction counter and the stack of the three emulated boards.

use crate::Files;
use core::arch::{asm, global_asm};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use semihosting::process::exit;

// The vector table: stack, reset, NMI and hard fault, to which all other faults escalate.
#[cfg(target_arch = "arm")]
global_asm!(
    ".section .reset, \"a\"",
    ".global _start",
    "_start: .word _stack_top, {0}, {1}, {1}",
    sym start,
    sym fail
);

#[cfg(target_arch = "riscv32")]
global_asm!(
    ".section .reset, \"ax\"",
    ".global _start",
    "_start: la sp, _stack_top",
    "la t0, 1f",
    "csrw mtvec, t0",
    "tail {}",
    ".balign 4",
    "1: tail {}",
    sym start,
    sym fail
);

extern "C" fn start() -> ! {
    unsafe extern "Rust" {
        safe fn bench_main(files: &mut Files);
    }
    counter::start();
    OVERHEAD.store(count(|| {}), Relaxed);
    let Some(mut files) = Files::open() else { fail() };
    bench_main(&mut files);
    exit(0)
}

extern "C" fn fail() -> ! {
    exit(1)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    fail()
}

/// What [`count`] takes for no work at all.
static OVERHEAD: AtomicU32 = AtomicU32::new(0);

/// The instructions that `work` executes.
#[inline]
pub fn count(mut work: impl FnMut()) -> u32 {
    count_call(&mut work)
}

#[inline(never)]
fn count_call(work: &mut dyn FnMut()) -> u32 {
    let before = counter::read();
    work();
    counter::instructions(counter::read().wrapping_sub(before)) - OVERHEAD.load(Relaxed)
}

/// With `-icount shift=8` an instruction takes 256 ns, which a timer measures.
#[cfg(target_arch = "arm")]
mod counter {
    /// The address of the timer, and the nanoseconds of two of its ticks.
    const TIMER: (usize, u64) = if cfg!(microbit) { (0x4000_8000, 125) } else { (0x4000_0000, 80) };

    fn set(offset: usize, value: u32) {
        // SAFETY: the board has this timer, and nothing else uses it.
        unsafe { ((TIMER.0 + offset) as *mut u32).write_volatile(value) }
    }

    fn get(offset: usize) -> u32 {
        // SAFETY: as above.
        unsafe { ((TIMER.0 + offset) as *const u32).read_volatile() }
    }

    pub fn start() {
        // The widest range at the full rate, then go.
        let writes = match cfg!(microbit) {
            true => [(0x508, 3), (0x510, 0), (0, 1)],
            false => [(8, u32::MAX), (4, u32::MAX), (0, 1)],
        };
        writes.into_iter().for_each(|(offset, value)| set(offset, value));
    }

    pub fn read() -> u32 {
        if cfg!(microbit) {
            set(0x40, 1);
            get(0x540)
        } else {
            !get(4)
        }
    }

    pub fn instructions(ticks: u32) -> u32 {
        ((u64::from(ticks) * TIMER.1 + 256) / 512) as u32
    }
}

#[cfg(target_arch = "riscv32")]
mod counter {
    pub fn start() {}

    pub fn read() -> u32 {
        let retired;
        // SAFETY: reading the counter has no effect.
        unsafe { core::arch::asm!("csrr {}, minstret", out(reg) retired) };
        retired
    }

    pub fn instructions(retired: u32) -> u32 {
        retired
    }
}

const PAINT: u32 = 0x5afe_57ac;

/// The free stack below some function's frame, filled with paint.
pub(crate) struct PaintedStack {
    floor: usize,
    top: usize,
}

#[inline(always)]
pub(crate) fn paint_stack() -> PaintedStack {
    unsafe extern "C" {
        static _stack_floor: u32;
    }
    let (floor, top): (usize, usize);
    floor = (&raw const _stack_floor).expose_provenance().next_multiple_of(4);
    // SAFETY: this only reads the stack pointer.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mov {}, sp", out(reg) top);
        #[cfg(target_arch = "riscv32")]
        asm!("mv {}, sp", out(reg) top);
    }
    let mut address = floor;
    while address < top {
        // SAFETY: nothing lives between the statics and the stack pointer, and no interrupt is on.
        unsafe { (address as *mut u32).write_volatile(PAINT) };
        address += 4;
    }
    PaintedStack { floor, top }
}

impl PaintedStack {
    /// How far down the paint has been scratched, in bytes.
    #[inline(always)]
    pub(crate) fn depth(&self) -> u32 {
        let mut address = self.floor;
        // SAFETY: the words were painted, so they are RAM that holds a value.
        while address < self.top && unsafe { (address as *const u32).read_volatile() } == PAINT {
            address += 4;
        }
        assert!(address > self.floor, "the stack overflowed");
        (self.top - address) as u32
    }
}
