//! A tracked state of 64 KiB, with no snapshots.

#![no_std]
#![no_main]

use rig::{Files, Tally};
use tickstep::Storage;
use workload::large::BoardTracked;

rig::main!(run);

fn run(files: &mut Files) {
    static mut STORAGE: Storage<BoardTracked<Tally>, 2, 0> = Storage::new();
    // SAFETY: this runs once, and nothing else names the static.
    rig::play_large(files, unsafe { (&raw mut STORAGE).as_mut_unchecked() });
}
