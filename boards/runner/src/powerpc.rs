//! Start-up and files as a Linux process on 32-bit PowerPC, with no C library.

#[cfg(not(target_arch = "powerpc"))]
compile_error!("a runner is built by `tickstep crosscheck`, or with one of its targets");

use core::arch::{asm, global_asm};
use core::ffi::CStr;

global_asm!(".global _start", "_start: clrrwi 1, 1, 4", "stwu 1, -16(1)", "b tickstep_runner_main");

const EXIT: usize = 1;
const READ: usize = 3;
const WRITE: usize = 4;
const OPEN: usize = 5;
const CREAT: usize = 8;
const LSEEK: usize = 19;

/// # Safety
/// The arguments must be valid for the call.
unsafe fn syscall(number: usize, [first, second, third]: [usize; 3]) -> Option<usize> {
    let result: isize;
    // SAFETY: the caller vouches for the arguments, and all that Linux may change is declared.
    unsafe {
        asm!(
            "sc",
            // Linux flags a failure in the summary overflow bit.
            "bns 2f",
            "li 3, -1",
            "2:",
            inlateout("r0") number => _,
            inlateout("r3") first => result,
            inlateout("r4") second => _,
            inlateout("r5") third => _,
            clobber_abi("C"),
        );
    }
    result.try_into().ok()
}

pub(crate) fn exit(status: i32) -> ! {
    loop {
        // SAFETY: it takes no pointer.
        unsafe { syscall(EXIT, [status as usize, 0, 0]) };
    }
}

pub(crate) struct File(usize);

impl File {
    pub(crate) fn open(name: &CStr) -> Option<Self> {
        // SAFETY: the name ends in a zero byte.
        unsafe { syscall(OPEN, [name.as_ptr() as usize, 0, 0]) }.map(Self)
    }

    pub(crate) fn create(name: &CStr) -> Option<Self> {
        // SAFETY: the name ends in a zero byte.
        unsafe { syscall(CREAT, [name.as_ptr() as usize, 0o600, 0]) }.map(Self)
    }

    /// Fills `buffer`, or as much of it as the file has. Returns how much that is.
    pub(crate) fn read_at(&mut self, offset: usize, buffer: &mut [u8]) -> Option<usize> {
        // SAFETY: the only pointer comes with its length.
        unsafe {
            syscall(LSEEK, [self.0, offset, 0])?;
            syscall(READ, [self.0, buffer.as_mut_ptr() as usize, buffer.len()])
        }
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Option<()> {
        // SAFETY: the pointer comes with its length.
        let written = unsafe { syscall(WRITE, [self.0, bytes.as_ptr() as usize, bytes.len()]) };
        (written? == bytes.len()).then_some(())
    }
}

// What the compiler expects of a C library. The accesses are volatile, or it would turn these
// loops into calls to themselves. Each function has C's requirements.

#[unsafe(no_mangle)]
unsafe extern "C" fn memcpy(to: *mut u8, from: *const u8, length: usize) -> *mut u8 {
    unsafe { memmove(to, from, length) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memmove(to: *mut u8, from: *const u8, length: usize) -> *mut u8 {
    for step in 0..length {
        let index = if to.cast_const() < from { step } else { length - 1 - step };
        unsafe { to.add(index).write_volatile(from.add(index).read_volatile()) };
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memset(to: *mut u8, byte: i32, length: usize) -> *mut u8 {
    for index in 0..length {
        unsafe { to.add(index).write_volatile(byte as u8) };
    }
    to
}

#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(left: *const u8, right: *const u8, length: usize) -> i32 {
    let byte = |of: *const u8, index| i32::from(unsafe { of.add(index).read_volatile() });
    (0..length).map(|index| byte(left, index) - byte(right, index)).find(|&d| d != 0).unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn bcmp(left: *const u8, right: *const u8, length: usize) -> i32 {
    unsafe { memcmp(left, right, length) }
}

/// The target's `core` is built to unwind and so refers to these, but a panic here exits.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[unsafe(no_mangle)]
extern "C" fn _Unwind_Resume() -> ! {
    exit(1)
}
