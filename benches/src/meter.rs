//! Tells a library's work from the game's and the harness's.
//!
//! Callgrind switches its count on or off at the entry and exit of [`counted`] and [`aside`], which
//! it knows by name, and lists the calls of [`game`]. The allocator's count follows the same three.

use anyhow::{Context, Result, bail, ensure};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::OsStr;
use std::hint::black_box;
use std::io::ErrorKind;
use std::process::Command;
use std::{env, fs};
use workload::Part;

thread_local! {
    static IN_LIBRARY: Cell<bool> = const { Cell::new(false) };
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

/// Does `work`, which is a library's.
pub fn library<R>(work: impl FnOnce() -> R) -> R {
    IN_LIBRARY.set(true);
    let result = counted(work);
    IN_LIBRARY.set(false);
    result
}

#[inline(never)]
fn counted<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Within [`library`], does `work` that is the network's or the harness's. It must not nest.
#[inline(never)]
pub fn aside<R>(work: impl FnOnce() -> R) -> R {
    outside_library(work)
}

/// Like [`aside`], for `work` that is the game's and so counts towards the whole tick.
#[inline(never)]
pub fn game<R>(work: impl FnOnce() -> R) -> R {
    outside_library(work)
}

#[inline(always)]
fn outside_library<R>(work: impl FnOnce() -> R) -> R {
    let before = IN_LIBRARY.replace(false);
    let result = work();
    IN_LIBRARY.set(before);
    result
}

/// Forgets all that has been counted so far.
#[inline(never)]
pub fn begin() {
    ALLOCATIONS.set(black_box(0));
}

/// The libraries' allocations and reallocations since [`begin`].
pub fn allocations() -> u64 {
    ALLOCATIONS.get()
}

/// Marks the parts of a game that the library itself calls.
#[derive(Clone)]
pub struct Metered;

impl workload::Meter for Metered {
    fn aside<R>(_: Part, work: impl FnOnce() -> R) -> R {
        game(work)
    }
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn note_allocation() {
    ALLOCATIONS.set(ALLOCATIONS.get() + u64::from(IN_LIBRARY.get()));
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note_allocation();
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note_allocation();
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Instructions {
    pub library: u64,
    /// The library's and the game's.
    pub whole: u64,
}

/// Runs this program with `arguments` under callgrind, and returns the instructions counted.
pub fn instructions(arguments: &[&OsStr]) -> Result<Instructions> {
    // Callgrind would count `rep movsb` once for every byte.
    const TUNABLES: &str = "glibc.cpu.x86_rep_movsb_threshold=1000000000:\
                            glibc.cpu.x86_rep_stosb_threshold=1000000000";
    let (directory, module) = (tempfile::tempdir()?, module_path!());
    let output = Command::new("valgrind")
        .args(["--quiet", "--tool=callgrind", "--callgrind-out-file=counts"])
        .arg("--compress-strings=no")
        .arg(format!("--toggle-collect={module}::counted*"))
        .arg(format!("--toggle-collect={module}::aside*"))
        .arg(format!("--zero-before={module}::begin*"))
        .arg(env::current_exe()?)
        .args(arguments)
        .env("GLIBC_TUNABLES", TUNABLES)
        .current_dir(&directory)
        .output();
    let output = match output {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("valgrind is not on the path; install it, or run `.ci/setup valgrind`")
        }
        output => output.context("cannot start valgrind")?,
    };
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "the run under callgrind failed: {errors}");
    let counts = fs::read_to_string(directory.path().join("counts"))?;
    read_counts(&counts).context("callgrind counted nothing; are symbols stripped?")
}

/// In callgrind's file a call is three lines: whom it calls, how often, and what that cost.
fn read_counts(counts: &str) -> Option<Instructions> {
    let lines: Vec<_> = counts.lines().collect();
    let whole: u64 =
        lines.iter().find_map(|line| line.strip_prefix("totals: ")?.trim().parse().ok())?;
    let callee = format!("cfn={}::game", module_path!());
    let calls = lines.windows(3).filter(|call| call[0].starts_with(&callee));
    let game: u64 = calls.filter_map(|call| call[2].split(' ').nth(1)?.parse::<u64>().ok()).sum();
    (0 < game && game < whole).then(|| Instructions { library: whole - game, whole })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_games_calls_are_taken_from_the_librarys_count() {
        let call = |name, cost| format!("cfn=tickstep_benches::{name}\ncalls=2 0\n0 {cost}\n");
        let calls = [call("meter::game", 30), call("other", 5), call("meter::game", 10)].concat();
        let counts = read_counts(&(calls + "totals: 100\n"));
        assert_eq!(counts, Some(Instructions { library: 60, whole: 100 }));
        assert_eq!(read_counts("totals: 100\n"), None);
    }

    #[test]
    fn only_a_librarys_own_allocations_count() {
        let allocate = || drop(black_box(Box::new(0)));
        begin();
        allocate();
        library(|| {
            allocate();
            aside(allocate);
            game(allocate);
            allocate();
        });
        assert_eq!(allocations(), 2);
    }
}
